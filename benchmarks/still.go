package benchmarks

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region"
)

// still has 100 solid movers wander among the prims of a 1024 m region.
func still(s *suite) (results []result, err error) {
	const movers, ticks, rounds = 100, 50, 21
	prims := s.scaled(1_000_000)
	var regions [2]*region.Region
	var courses [2][]course
	for i, count := range []int{prims, 1000} {
		if regions[i], err = region.New(region.Config{SizeX: 1024, SizeY: 1024, Workers: s.workers}); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, regions[i].Close()) }()
		err = regions[i].Edit(func(scene *region.Scene) (err error) {
			for building := range buildings(count, 1024, func(float32, float32) float32 { return 21 }) {
				if _, err := scene.Add(building, false); err != nil {
					return err
				}
			}
			// Slow enough to stay off the edges, and the same in both regions.
			courses[i], err = addMovers(scene, movers, 0, 1024, 3)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	times := s.race(rounds, timed(ticks, func() { regions[0].Step() }), timed(ticks, func() { regions[1].Step() }))
	return []result{{Case: fmt.Sprintf("tick, %d prims", prims), Value: times[0] / ticks / 1000, Baseline: times[1] / ticks / 1000, Unit: "µs"}},
		errors.Join(checkCourses(regions[0], courses[0]), checkCourses(regions[1], courses[1]))
}

// course is a mover and how it began.
type course struct {
	mover region.Object
	start *linkset.Linkset
}

// addMovers puts moving, spinning boxes in the middle quarter of a region's side.
func addMovers(scene *region.Scene, count int, flags linkset.Flags, side, speed float32) ([]course, error) {
	random := rand.New(rand.NewPCG(2, 2))
	courses := make([]course, count)
	for i := range courses {
		at := mgl32.Vec3{side * between(random, 0.375, 0.625), side * between(random, 0.375, 0.625), between(random, 22, 60)}
		l := linkset.New(scene.NewID(), at, linkset.Box(mgl32.Vec3{1, 1, 1}))
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		l.Velocity = mgl32.Vec3{float32(cos), float32(sin), 0}.Mul(speed * between(random, 0.3, 1))
		l.AngularVelocity = mgl32.Vec3{between(random, -1, 1), between(random, -1, 1), between(random, 0.1, 1)}
		l.Flags = flags
		o, err := scene.Add(l, false)
		if err != nil {
			return nil, err
		}
		courses[i] = course{o, l}
	}
	return courses, nil
}

// checkCourses compares each mover with the closed form of its motion.
func checkCourses(r *region.Region, courses []course) error {
	return r.Edit(func(scene *region.Scene) error {
		seconds := float32(scene.Tick()) * float32(r.Period().Seconds())
		for _, c := range courses {
			position, rotation := c.mover.Position(), c.mover.Rotation()
			spin := c.start.AngularVelocity
			want := c.start.Position.Add(c.start.Velocity.Mul(seconds))
			if !(position.Sub(want).Len() < 0.1 && rotation.Sub(mgl32.QuatRotate(spin.Len()*seconds, spin.Normalize())).Len() < 0.01) {
				return fmt.Errorf("a mover is at %v, turned %v, and should be at %v", position, rotation, want)
			}
		}
		return nil
	})
}
