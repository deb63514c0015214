package benchmarks

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/host"
	"github.com/heartland-sim/heartland/region"
)

const (
	crossingParts = 10
	// A linkset waits this far from the border, and is pushed over it in one beat.
	crossingGap, crossingSpeed = 0.1, region.DefaultHz
)

// crossing sends linksets to and fro between two stored regions, in real time.
func crossing(s *suite) (results []result, err error) {
	folder, err := os.MkdirTemp("", "heartland-crossing-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	nats, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true, JetStream: true, StoreDir: folder})
	if err != nil {
		return nil, err
	}
	nats.Start()
	defer func() { nats.Shutdown(); nats.WaitForShutdown() }()
	if !nats.ReadyForConnections(time.Minute) {
		return nil, errors.New("NATS did not start")
	}
	for i, name := range []string{"one host", "two hosts"} {
		f := &ferry{perBeat: (s.scaled(1000) + 2*region.DefaultHz - 1) / (2 * region.DefaultHz), left: map[uuid.UUID]time.Time{}}
		f.beats = min(max(s.scaled(110), 3), 110)
		if err := f.run(s, filepath.Join(folder, name), []string{"", nats.ClientURL()}[i]); err != nil {
			return nil, err
		}
		slices.Sort(f.latencies)
		ticks := func(percent int) float64 {
			return f.latencies[len(f.latencies)*percent/100].Seconds() * region.DefaultHz
		}
		results = append(results,
			result{Case: name + ", p99 until it has run a beat", Value: ticks(99), Unit: "ticks", Note: fmt.Sprintf("median %.2f", ticks(50))},
			result{Case: name + ", rate", Value: float64(len(f.latencies)) / f.sending.Seconds(), Unit: "/s",
				Note: fmt.Sprintf("%d overruns; the longest beat took %.1f ms", f.overruns, f.longest.Seconds()*1000)})
	}
	return results, nil
}

// ferry is one case of the scene. Each region sends perBeat linksets in each of a number of beats.
type ferry struct {
	perBeat, beats int

	mutex     sync.Mutex
	left      map[uuid.UUID]time.Time
	latencies []time.Duration
	// sending is the longer of the regions' times for those beats.
	sending, longest time.Duration
	overruns         int
	fault            error
}

func (f *ferry) run(s *suite, folder, url string) (err error) {
	var hosts []*host.Host
	for side, name := range []string{"West", "East"} {
		if side == 0 || url != "" {
			config := host.Config{Data: filepath.Join(folder, name), Region: region.Config{Workers: s.workers, Logger: slog.New(slog.DiscardHandler)}}
			config.Grid.URL = url
			h, openErr := host.Open(s.ctx, config)
			if openErr != nil {
				return openErr
			}
			defer func() { err = errors.Join(err, h.Close()) }()
			hosts = append(hosts, h)
		}
		build := func(scene *region.Scene) error { return f.build(scene, side) }
		if _, err := hosts[len(hosts)-1].Create(s.ctx, host.NewRegion{Name: name, Cell: &[2]int{side, 0}, Build: build}); err != nil {
			return err
		}
	}
	for _, h := range hosts {
		h.Begin()
	}
	for deadline := time.Now().Add(time.Minute); s.ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		f.mutex.Lock()
		arrived, fault := len(f.latencies), f.fault
		if f.mutex.Unlock(); fault != nil || arrived == 2*f.perBeat*f.beats {
			return fault
		} else if time.Now().After(deadline) {
			return fmt.Errorf("only %d of %d linksets arrived", arrived, 2*f.perBeat*f.beats)
		}
	}
	return s.ctx.Err()
}

// build fills the western or the eastern region, and has it send in turn what it has and what comes.
func (f *ferry) build(scene *region.Scene, side int) error {
	const warmUp, inReserve = 4, 12
	berth, push := float32(region.CellSize-crossingGap), mgl32.Vec3{crossingSpeed}
	if side == 1 {
		berth, push = crossingGap, push.Mul(-1)
	}
	var waiting, arrived, landed []region.Object
	for i := range inReserve * f.perBeat {
		parts := slices.Repeat([]linkset.Part{linkset.Box(mgl32.Vec3{0.5, 0.5, 0.5})}, crossingParts)
		for at := 1; at < len(parts); at++ {
			parts[at].ID, parts[at].Offset = scene.NewID(), mgl32.Vec3{2: 0.5 * float32(at)}
		}
		o, err := scene.Add(linkset.New(scene.NewID(), mgl32.Vec3{berth, float32(1 + i%127*2 + side), float32(30 + i/127*6)}, parts[0], parts[1:]...), true)
		if err != nil {
			return err
		}
		waiting = append(waiting, o)
	}
	sent, began := 0, time.Time{}
	scene.OnHeartbeat(func(scene *region.Scene) {
		for _, o := range landed {
			_, _ = o.SetVelocity(mgl32.Vec3{}), o.SetPosition(mgl32.Vec3{berth, o.Position()[1], o.Position()[2]}) // it has just been checked
		}
		if waiting, landed = append(waiting, landed...), landed[:0]; scene.Tick() == warmUp {
			began = time.Now()
		}
		for due := min(int(scene.Tick())-warmUp, f.beats) * f.perBeat; sent < due && len(waiting) > 0; sent, waiting = sent+1, waiting[1:] {
			_ = waiting[0].SetVelocity(push)
			if sent+1 == f.beats*f.perBeat {
				f.note(func() { f.sending = max(f.sending, time.Since(began)) })
			}
		}
	})
	scene.OnCrossing(func(c region.Crossing) {
		switch c.Kind {
		case region.Departing:
			f.note(func() { f.left[c.Object.ID()] = time.Now() })
		case region.Arrived:
			arrived = append(arrived, c.Object)
		}
	})
	scene.OnBeat(func(beat *region.Beat) {
		f.note(func() {
			for _, o := range arrived {
				if o.Velocity() != push.Mul(-1) || len(o.Linkset().Parts) != crossingParts {
					f.fault = fmt.Errorf("%s arrived going %v", o, o.Velocity())
				}
				f.latencies = append(f.latencies, time.Since(f.left[o.ID()]))
			}
			if beat.Tick > warmUp {
				if f.longest = max(f.longest, beat.Duration); beat.Overrun {
					f.overruns++
				}
			}
		})
		landed, arrived = append(landed, arrived...), arrived[:0]
	})
	return nil
}

func (f *ferry) note(change func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	change()
}
