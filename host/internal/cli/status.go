package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
)

// meters follows the beats of a run's regions, for its status line and its summary.
type meters struct {
	interval time.Duration
	updates  chan status
	stop     func()

	mutex  sync.Mutex
	totals map[*region.Region]*totals
}

// status covers a region's beats since the last one was shown.
type status struct {
	region.Counts
	name            string
	tick            uint64
	beats, overruns int
	busy, wall      time.Duration
	dilation        float64
}

func (s status) String() string {
	return fmt.Sprintf("%+q: tick %d, %.1f Hz, %.2f ms, dilation %.2f, %d overruns, %d linksets, %d parts, %d awake, %d perceivers",
		s.name, s.tick, float64(s.beats)/s.wall.Seconds(), milliseconds(s.busy)/float64(s.beats), s.dilation, s.overruns,
		s.Linksets, s.Parts, s.AwakeBodies, s.Perceivers)
}

// newMeters keeps a status line on a terminal, or logs one every minute. The writing is
// done beside the heartbeats, which must not wait for a slow terminal.
func newMeters(screen *terminal.Screen, logger *slog.Logger) *meters {
	m := &meters{interval: time.Minute, updates: make(chan status, 16), totals: map[*region.Region]*totals{}}
	if screen.Interactive() {
		m.interval = time.Second
	}
	quit, done := make(chan struct{}), make(chan struct{})
	m.stop = sync.OnceFunc(func() { close(quit); <-done })
	go func() {
		defer close(done)
		defer screen.Status("")
		for {
			select {
			case <-quit:
				return
			case update := <-m.updates:
				if screen.Interactive() {
					screen.Status(update.String())
				} else {
					logger.Info("status", "line", update)
				}
			}
		}
	}()
	return m
}

func (m *meters) forget(r *region.Region) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.totals, r)
}

// observer is for a region's OnBeat.
func (m *meters) observer(r *region.Region) func(*region.Beat) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	sum, current := &totals{}, status{name: r.Name()}
	m.totals[r] = sum
	var since time.Time
	return func(beat *region.Beat) {
		if sum.record(beat); since.IsZero() {
			since = time.Now()
			return
		}
		current.beats++
		current.busy += beat.Duration
		if current.wall = time.Since(since); current.wall < m.interval {
			return
		}
		current.Counts, current.tick, current.dilation, current.overruns = beat.Counts, beat.Tick, beat.Dilation, sum.overruns
		select {
		case m.updates <- current:
		default:
		}
		current.beats, current.busy, since = 0, 0, time.Now()
	}
}

// summary describes the oldest region, and lists any others.
func (m *meters) summary(ctx context.Context, h *hosting.Host) (report, error) {
	all := []*summary{}
	for _, r := range mainRegions(h) {
		m.mutex.Lock()
		sum := m.totals[r]
		m.mutex.Unlock()
		r.Pause()
		err := r.Do(ctx, func(s *region.Scene) error { all = append(all, sum.summary(s)); return nil })
		if err != nil && !errors.Is(err, region.ErrClosed) && !errors.Is(err, region.ErrQueueFull) {
			return nil, err
		}
	}
	if len(all) == 0 {
		return &summary{Systems: []systemSummary{}}, nil
	}
	all[0].Others = all[1:]
	return all[0], nil
}
