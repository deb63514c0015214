package benchmarks

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/collision"
	"github.com/heartland-sim/heartland/systems/component"
)

const (
	yardSize       = 256
	ticksPerSecond = 11
	// A scene fails above this mean overlap, in metres: speed must not come from a softer solver.
	maxMeanPenetration = 0.02
)

// yard is a region that has only bodies and the collision system.
type yard struct {
	*component.Tables
	system *collision.System
	tick   systems.Tick
	random *rand.Rand
	bodies []ecs.Entity
}

func newYard(s *suite, ground func(x, y float64) float64, noSleep bool) *yard {
	heights := make([]float32, yardSize*yardSize)
	for i := range heights {
		heights[i] = float32(ground(float64(i%yardSize), float64(i/yardSize)))
	}
	world := ecs.NewWorld()
	y := &yard{Tables: component.Register(world), random: rand.New(rand.NewPCG(1, 2))}
	y.system = collision.New(y.Tables, collision.Config{Width: yardSize, Depth: yardSize, Heights: heights, NoSleep: noSleep})
	y.tick = systems.Tick{Step: 1.0 / ticksPerSecond, Workers: systems.NewWorkers(s.workers), Changes: ecs.NewBuffer(world)}
	return y
}

func yardHills(x, y float64) float64 { return 20 + 2*math.Sin(x/16)*math.Cos(y/16) }

func (y *yard) between(low, high float32) float32 { return low + (high-low)*y.random.Float32() }

// add makes a box of an even number and a sphere of an odd one.
func (y *yard) add(number int, at mgl32.Vec3, size, restitution float32) ecs.Entity {
	e := y.World.Create(y.Position, y.Rotation, y.Bounds, y.Spawned, y.Solid, y.Body, y.Awake, y.Velocity, y.AngularVelocity)
	y.Position.Set(e, at)
	y.Rotation.Set(e, mgl32.QuatIdent())
	y.Body.Set(e, component.Body{GravityScale: 1})
	part, _ := y.PartOf.CreateChildren(e, 1, y.Local, y.Shape, y.Surface) // fails only for a dead parent
	y.Local.In(part)[0].Rotation = mgl32.QuatIdent()
	y.Shape.In(part)[0] = component.Shape{Kind: [...]component.ShapeKind{component.ShapeBox, component.ShapeSphere}[number%2], Size: mgl32.Vec3{size, size, size}}
	y.Surface.In(part)[0] = component.Surface{Friction: 0.6, Restitution: restitution, Density: 1000}
	y.Refit(e)
	y.bodies = append(y.bodies, e)
	return e
}

// measure times five simulated seconds, after some that are not timed, and closes the yard.
func (y *yard) measure(s *suite, skipSeconds int, timeName string, clock func() (time.Duration, error)) ([]result, error) {
	const ticks = 5 * ticksPerSecond
	defer y.tick.Workers.Close()
	var start time.Duration
	var mean, worst float32
	for n := -skipSeconds * ticksPerSecond; n < ticks; n++ {
		var err error
		if n == 0 {
			start, err = clock()
			mean, worst = 0, 0
		}
		y.tick.Number++
		y.system.Run(&y.tick)
		if err = errors.Join(err, y.tick.Changes.Apply(), s.ctx.Err()); err != nil {
			return nil, err
		}
		stats := y.system.Stats()
		mean, worst = mean+stats.MeanPenetration/ticks, max(worst, stats.WorstPenetration)
	}
	end, err := clock()
	if !(mean < maxMeanPenetration) {
		err = errors.Join(err, fmt.Errorf("the mean penetration is %v m", mean))
	}
	return []result{{
		Case: fmt.Sprintf("%s for a tick of %d", timeName, len(y.bodies)), Value: (end - start).Seconds() * 1000 / ticks, Unit: "ms",
		Note: fmt.Sprintf("penetration: mean %.2f mm, worst %.0f mm", 1000*mean, 1000*worst),
	}}, errors.Join(err, y.checkAboveGround())
}

func (y *yard) checkAboveGround() error {
	const least = 0.15 // of a centre; no body is smaller than 0.5 m
	for _, e := range y.bodies {
		if at := *y.Position.Get(e); !(at[2]-y.system.GroundHeight(at[0], at[1]) > least) {
			return fmt.Errorf("a body is in the ground at %v", at)
		}
	}
	return nil
}

// drop is wooden bodies of 0.5 to 1 m, turned at random, falling 5 to 25 m onto flat ground.
func drop(s *suite) ([]result, error) {
	const ground = 25
	y, count := newYard(s, func(_, _ float64) float64 { return ground }, false), s.scaled(5000)
	side := int(math.Ceil(math.Sqrt(float64(count))))
	place := func(n int) float32 { return 16 + 224*(float32(n)+0.5)/float32(side) + y.between(-0.2, 0.2) }
	normal := func() float32 { return float32(y.random.NormFloat64()) }
	for i := range count {
		e := y.add(i, mgl32.Vec3{place(i % side), place(i / side), ground + y.between(5, 25)}, y.between(0.5, 1), 0.5)
		y.Rotation.Set(e, mgl32.Quat{W: normal(), V: mgl32.Vec3{normal(), normal(), normal()}}.Normalize())
	}
	began := time.Now()
	return y.measure(s, 0, "wall time", func() (time.Duration, error) { return time.Since(began), nil })
}

func scatter(s *suite) ([]result, error) {
	y := newYard(s, yardHills, true)
	for i := range s.scaled(10_000) {
		y.add(i, mgl32.Vec3{y.between(16, 240), y.between(16, 240), y.between(23, 27)}, 0.5, 0)
	}
	return y.measure(s, 1, "CPU", processorTime)
}

// pile is columns ten high and 0.6 m apart, set slightly askew so that they fall into one heap.
func pile(s *suite) ([]result, error) {
	y, count := newYard(s, yardHills, true), s.scaled(10_000)
	side := int(math.Ceil(math.Sqrt(float64(count) / 10)))
	place := func(n int) float32 { return 118 + 0.6*float32(n) + y.between(0, 0.04) }
	for i := range count {
		column := i / 10
		y.add(i+column, mgl32.Vec3{place(column % side), place(column / side), 23 + 0.6*float32(i%10)}, 0.5, 0)
	}
	return y.measure(s, 1, "CPU", processorTime)
}
