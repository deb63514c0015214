package benchmarks

import (
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region"
)

type quaternion struct{ w, x, y, z float32 }

// drifters is the baseline. It is given each tick's turn ready-made, and so needs no sine or root.
type drifters struct {
	positions, velocities []point
	rotations, turns      []quaternion
}

func (d *drifters) step(seconds float32) {
	positions := d.positions
	velocities, rotations, turns := d.velocities[:len(positions)], d.rotations[:len(positions)], d.turns[:len(positions)]
	for i := range positions {
		p, v, q, s := &positions[i], &velocities[i], &rotations[i], &turns[i]
		p.x += v.x * seconds
		p.y += v.y * seconds
		p.z += v.z * seconds
		w := s.w*q.w - s.x*q.x - s.y*q.y - s.z*q.z
		x := s.w*q.x + s.x*q.w + s.y*q.z - s.z*q.y
		y := s.w*q.y - s.x*q.z + s.y*q.w + s.z*q.x
		z := s.w*q.z + s.x*q.y - s.y*q.x + s.z*q.w
		scale := 1.5 - 0.5*(w*w+x*x+y*y+z*z)
		*q = quaternion{w * scale, x * scale, y * scale, z * scale}
	}
}

func drift(s *suite) (results []result, err error) {
	const ticks, rounds = 20, 21
	count := s.scaled(100_000)
	r, err := region.New(region.Config{SizeX: 1024, SizeY: 1024, Workers: s.workers})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	var courses []course
	if err := r.Edit(func(scene *region.Scene) (err error) {
		courses, err = addMovers(scene, count, linkset.FlagPhantom, 1024, 3)
		return err
	}); err != nil {
		return nil, err
	}

	var plain drifters
	seconds := float32(r.Period().Seconds())
	for _, c := range courses {
		at, v, spin := c.start.Position, c.start.Velocity, c.start.AngularVelocity
		turn := mgl32.QuatRotate(spin.Len()*seconds, spin.Normalize())
		plain.positions, plain.velocities = append(plain.positions, point{at[0], at[1], at[2]}), append(plain.velocities, point{v[0], v[1], v[2]})
		plain.rotations, plain.turns = append(plain.rotations, quaternion{w: 1}), append(plain.turns, quaternion{turn.W, turn.V[0], turn.V[1], turn.V[2]})
	}
	times := s.race(rounds, timed(ticks, func() { r.Step() }), timed(ticks, func() { plain.step(seconds) }))
	each := float64(ticks * count)
	return []result{{Case: fmt.Sprintf("tick for each of %d", count), Value: times[0] / each, Baseline: times[1] / each, Unit: "ns"}},
		checkCourses(r, courses)
}
