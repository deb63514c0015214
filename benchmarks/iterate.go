package benchmarks

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/kinematics"
)

// point is the plain struct that baselines compute on.
type point struct{ x, y, z float32 }

// addPoints is never inlined, so that the baseline and the query run the very same loop.
//
//go:noinline
func addPoints(positions, velocities []point) {
	velocities = velocities[:len(positions)]
	for i := range positions {
		p, v := &positions[i], &velocities[i]
		p.x += v.x
		p.y += v.y
		p.z += v.z
	}
}

func iterate(s *suite) (results []result, err error) {
	for _, count := range []int{s.scaled(100_000), s.scaled(1_000_000)} {
		w := ecs.NewWorld()
		position, velocity := ecs.Register[point](w, "position"), ecs.Register[point](w, "velocity")
		widePosition, wideVelocity := ecs.Register[mgl32.Vec3](w, "wide position"), ecs.Register[mgl32.Vec3](w, "wide velocity")
		plain, wide := w.CreateBatch(count, position, velocity), w.CreateBatch(count, widePosition, wideVelocity)
		positions, velocities := make([]point, count), make([]point, count)
		for i := range count {
			v := point{float32(i % 7), 0.5, -float32(i % 3)}
			velocities[i], velocity.In(plain)[i], wideVelocity.In(wide)[i] = v, v, mgl32.Vec3{v.x, v.y, v.z}
		}
		query := ecs.NewQuery2(ecs.Write(position), ecs.Read(velocity))
		wideQuery := ecs.NewQuery2(ecs.Write(widePosition), ecs.Read(wideVelocity))

		const passes = 10
		times := s.race(41,
			timed(passes, func() { addPoints(positions, velocities) }),
			timed(passes, func() { query.Each(func(_ []ecs.Entity, p, v []point) { addPoints(p, v) }) }),
			timed(passes, func() { wideQuery.Each(func(_ []ecs.Entity, p, v []mgl32.Vec3) { kinematics.Advance(p, v, 1) }) }),
		)
		same := func(a point, b mgl32.Vec3) bool { return a == point{b[0], b[1], b[2]} }
		if positions[0].y == 0 || !slices.Equal(positions, position.In(plain)) || !slices.EqualFunc(positions, widePosition.In(wide), same) {
			return nil, errors.New("the queries and the plain slices disagree")
		}
		for i, name := range []string{"plain loop", "vector kernel"} {
			each := float64(passes * count)
			results = append(results, result{Case: fmt.Sprintf("%s, %d", name, count), Value: times[i+1] / each, Baseline: times[0] / each, Unit: "ns"})
		}
	}
	return results, nil
}
