package benchmarks

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/host/client"
	"github.com/heartland-sim/heartland/region"
)

const crowdSight = 64

// frameBuffer keeps a copy of each frame, as a connection does until it has written it.
type frameBuffer struct {
	frame []byte
	bytes int
	// mirror is nil for most, since a client's work is not the host's.
	mirror *client.World
}

func (*frameBuffer) Ready() bool { return true }

func (b *frameBuffer) Send(frame []byte) {
	b.frame, b.bytes = append(b.frame[:0], frame...), b.bytes+len(frame)
}

// allPairs is the baseline: every avatar's distance to the box of every linkset and avatar.
type allPairs struct {
	eyes, centres, halves []point
	// reaches are squared distances.
	reaches []float32
	// These count the pairs within sight.
	seen, seenBySphere int
}

func (a *allPairs) test() {
	beyond := func(offset, half float32) float32 {
		gap := math.Float32frombits(math.Float32bits(offset)&^(1<<31)) - half
		return math.Float32frombits(math.Float32bits(gap) &^ uint32(int32(math.Float32bits(gap))>>31))
	}
	seen, centres, halves := 0, a.centres, a.halves[:len(a.centres)]
	for _, eye := range a.eyes {
		for i := range centres {
			c, h := &centres[i], &halves[i]
			if x, y, z := beyond(c.x-eye.x, h.x), beyond(c.y-eye.y, h.y), beyond(c.z-eye.z, h.z); x*x+y*y+z*z <= crowdSight*crowdSight {
				seen++
			}
		}
	}
	a.seen = seen
}

// testSpheres is a cheaper and coarser test, of the sphere around each box.
func (a *allPairs) testSpheres() {
	seen, centres, reaches := 0, a.centres, a.reaches[:len(a.centres)]
	for _, eye := range a.eyes {
		for i := range centres {
			c := &centres[i]
			if x, y, z := c.x-eye.x, c.y-eye.y, c.z-eye.z; x*x+y*y+z*z <= reaches[i] {
				seen++
			}
		}
	}
	a.seenBySphere = seen
}

func (a *allPairs) read(scene *region.Scene, avatars []region.Object) {
	a.eyes, a.centres, a.halves, a.reaches = a.eyes[:0], a.centres[:0], a.halves[:0], a.reaches[:0]
	plain := func(v mgl32.Vec3) point { return point{v[0], v[1], v[2]} }
	for _, avatar := range avatars {
		a.eyes = append(a.eyes, plain(avatar.Position()))
	}
	for o := range scene.Objects(0) {
		low, high := scene.Tables().Bounds.Get(o.Entity()).World(o.Position(), o.Rotation())
		a.centres, a.halves = append(a.centres, plain(low.Add(high).Mul(0.5))), append(a.halves, plain(high.Sub(low).Mul(0.5)))
		reach := crowdSight + high.Sub(low).Len()/2
		a.reaches = append(a.reaches, reach*reach)
	}
}

// crowd gives each walking avatar a view. A stepped region serves its views within the beat,
// so the time includes all the work that a running one does beside it, short of the sockets.
func crowd(s *suite) (results []result, err error) {
	const warmUp, ticks, rounds, mirrors = 110, 11, 21, 8
	count := s.scaled(1000)
	side := min(region.CellSize*int(math.Ceil(math.Sqrt(s.scale))), region.MaxSize)
	r, err := region.New(region.Config{SizeX: side, SizeY: side, Workers: s.workers})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	avatars, sinks := make([]region.Object, count), make([]frameBuffer, count)
	for i := range min(count, mirrors) {
		sinks[i].mirror = new(client.World)
	}
	if err := r.Edit(func(scene *region.Scene) error {
		return gather(scene, s.scaled(15_000), float32(min(float64(side), region.CellSize*math.Sqrt(max(s.scale, 1)))), avatars, sinks)
	}); err != nil {
		return nil, err
	}

	phases := map[string][]time.Duration{}
	second := func() (total time.Duration) {
		sums := map[string]time.Duration{}
		for range ticks {
			beat := r.Step()
			total += beat.Duration
			for _, system := range beat.Systems {
				sums[system.Name] += system.Duration
			}
			for i := range min(count, mirrors) {
				if b := &sinks[i]; len(b.frame) > 0 && err == nil {
					_, err = b.mirror.Apply(b.frame, clockAt(beat.Tick))
					b.frame = b.frame[:0]
				}
			}
		}
		for name, sum := range sums {
			phases[name] = append(phases[name], sum)
		}
		return total
	}
	for range warmUp / ticks {
		second()
	}
	clear(phases)
	for i := range sinks {
		sinks[i].bytes = 0
	}
	var pairs allPairs
	times := s.race(rounds, second, func() time.Duration {
		_ = r.Edit(func(scene *region.Scene) error { pairs.read(scene, avatars); return nil })
		return timed(1, pairs.test)()
	}, timed(1, pairs.testSpheres))
	if err != nil {
		return nil, err
	}
	bytes, perAvatar := 0, 1000*float64(ticks*count)
	for i := range sinks {
		bytes += sinks[i].bytes
	}
	median := func(phase string) float64 {
		return float64(slices.Sorted(slices.Values(phases[phase]))[len(phases[phase])/2]) / perAvatar
	}
	return []result{
		{Case: fmt.Sprintf("tick for each of %d avatars", count), Value: times[0] / perAvatar, Unit: "µs", Note: fmt.Sprintf(
			"collision %.2f, views %.2f; %d bytes each", median(region.PhaseCollision), median(region.PhasePublish),
			bytes/(count*ticks*len(phases[region.PhasePublish])))},
		{Case: "perception, beside all boxes", Value: median(region.PhasePerception), Baseline: times[1] * ticks / perAvatar, Unit: "µs",
			Note: fmt.Sprintf("%d within sight of each", pairs.seen/count)},
		{Case: "perception, beside all spheres", Value: median(region.PhasePerception), Baseline: times[2] * ticks / perAvatar, Unit: "µs",
			Note: fmt.Sprintf("%d within sight of each", pairs.seenBySphere/count)},
	}, r.Edit(func(scene *region.Scene) error { return checkMirrors(scene, avatars, sinks[:min(count, mirrors)]) })
}

func gather(scene *region.Scene, prims int, side float32, avatars []region.Object, sinks []frameBuffer) (err error) {
	for building := range buildings(prims, side, scene.GroundHeight) {
		if _, err := scene.Add(building, false); err != nil {
			return err
		}
	}
	random := rand.New(rand.NewPCG(3, 3))
	for i := range avatars {
		x, y := between(random, 1, side-1), between(random, 1, side-1)
		world := map[string]any{"position": mgl32.Vec3{x, y, scene.GroundHeight(x, y) + 1}, "sight": crowdSight}
		if avatars[i], err = scene.Generate(region.Spec{Template: region.BotTemplate, Overrides: region.Values{"world": world}, Spawn: true}); err != nil {
			return err
		}
		if _, err := scene.OpenView(region.Viewer{Avatar: avatars[i].ID(), Sink: &sinks[i]}); err != nil {
			return err
		}
	}
	return nil
}

// clockAt is a client's time at a beat. A quiet view has no frame for most beats.
func clockAt(tick uint64) time.Time {
	return time.Time{}.Add(time.Duration(tick) * time.Second / region.DefaultHz)
}

// checkMirrors wants each to hold just what its avatar perceives, which is all within sight, where it is.
func checkMirrors(scene *region.Scene, avatars []region.Object, sinks []frameBuffer) error {
	for i := range sinks {
		for o := range scene.Objects(0) {
			copied, view := sinks[i].mirror.Find(o.ID())
			near := o.Position().Sub(avatars[i].Position()).Len() <= crowdSight
			if perceived := avatars[i].Perceives(o); perceived != (copied != nil) || near && !perceived {
				return fmt.Errorf("%s: within sight %v, perceived %v, in the client's mirror %v", o, near, perceived, copied != nil)
			} else if !perceived {
				continue
			}
			if at, _ := view.Pose(copied, clockAt(scene.Tick())); at.Sub(o.Position()).Len() > 0.06 {
				return fmt.Errorf("%s is at %v, and a client has it at %v", o, o.Position(), at)
			}
		}
	}
	return nil
}
