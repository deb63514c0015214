package collision

import (
	"math/rand/v2"

	"github.com/heartland-sim/heartland/ecs"
)

func boxOrBall(i int) prim {
	if i%2 == 0 {
		return cube(0.5)
	}
	return ball(0.5)
}

// scatter drops bodies from a few metres over a square 224 m wide.
func (s *scene) scatter(count int) (bodies []ecs.Entity) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		bodies = append(bodies, s.body(v3{16 + 224*random.Float32(), 16 + 224*random.Float32(), 23 + 4*random.Float32()}, boxOrBall(i)))
	}
	return bodies
}

// pile drops columns ten high, 0.6 m apart, in rows of side columns.
func (s *scene) pile(count, side int) (bodies []ecs.Entity) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		column := i / 10
		x, y := 118+0.6*float32(column%side)+0.04*random.Float32(), 118+0.6*float32(column/side)+0.04*random.Float32()
		bodies = append(bodies, s.body(v3{x, y, 23 + 0.6*float32(i%10)}, boxOrBall(i+column)))
	}
	return bodies
}

// build fills the sky with static linksets of ten parts.
func (s *scene) build(linksets int) {
	random := rand.New(rand.NewPCG(3, 4))
	var prims []prim
	for i := range 10 {
		prims = append(prims, cube(0.5).at(float32(i%3), float32(i/3), 0))
	}
	for range linksets {
		s.static(v3{256 * random.Float32(), 256 * random.Float32(), 40 + 3000*random.Float32()}, prims...)
	}
}

func (s *scene) traffic(count int, solid bool) (movers []ecs.Entity) {
	random := rand.New(rand.NewPCG(5, 6))
	for range count {
		at := v3{256 * random.Float32(), 256 * random.Float32(), 25 + 100*random.Float32()}
		e := s.mover(at, v3{4*random.Float32() - 2, 4*random.Float32() - 2, 0}, cube(1))
		s.AngularVelocity.Set(e, v3{0, 0, 1})
		if !solid {
			s.Solid.Remove(e)
		}
		movers = append(movers, e)
	}
	return movers
}
