package collision

import (
	"testing"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
)

func TestKinematicsStopAtEdges(t *testing.T) {
	for name, c := range map[string]struct{ from, velocity, want v3 }{
		"west":             {v3{1, 9, 30}, v3{-3, 0, 0}, v3{0.5, 9, 30}},
		"east":             {v3{255, 9, 30}, v3{1, 0, 0}, v3{255.5, 9, 30}},
		"south":            {v3{9, 0, 30}, v3{0, -0.1, 0}, v3{9, 0.5, 30}},
		"corner":           {v3{255, 255, 30}, v3{500, 500, 0}, v3{255.5, 255.5, 30}},
		"floor":            {v3{9, 9, -99}, v3{0, 0, -5}, v3{9, 9, component.Floor + 0.5}},
		"ceiling":          {v3{9, 9, 49999}, v3{0, 0, 5}, v3{9, 9, component.Ceiling - 0.5}},
		"outside, leaving": {v3{812, 9, 30}, v3{2, 0, 0}, v3{812, 9, 30}},
		"outside, corner":  {v3{812, 1, 30}, v3{0, -2, 0}, v3{812, 1, 30}},
		"above, rising":    {v3{9, 9, 60000}, v3{0, 0, 2}, v3{9, 9, 60000}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, options{hz: 1})
			e := s.mover(c.from, c.velocity, cube(1))
			s.Solid.Remove(e)
			s.Acceleration.Add(e, c.velocity.Mul(0.5))
			s.AngularVelocity.Set(e, v3{0, 0, 1})
			s.step()
			if s.at(e) != c.want || s.velocity(e) != (v3{}) || *s.Acceleration.Get(e) != (v3{}) || s.AngularVelocity.Get(e)[2] != 1 {
				t.Errorf("at %v moving at %v, want stopped at %v and still spinning", s.at(e), s.velocity(e), c.want)
			}
		})
	}
}

func TestEdgesWriteOnlyRowsThatStop(t *testing.T) {
	s := newScene(t, options{workers: 3})
	batch := s.World.CreateBatch(2*rowsPerTask+70, s.Spawned, s.Kinematic, s.Position, s.Rotation, s.Velocity, s.AngularVelocity)
	for row := range batch.Entities() {
		s.Position.In(batch)[row], s.Velocity.In(batch)[row] = v3{100, 100, float32(row%200 - 99)}, v3{1, 0, 0}
	}
	leaver := batch.Entities()[2*rowsPerTask+69]
	s.Position.Set(leaver, v3{256.01, 9, 30})
	s.mover(v3{812, 9, 30}, v3{-1, 1, 0}, cube(1))
	s.mover(v3{812, 9, 30}, v3{}, cube(1))
	written := ecs.NewTracker(ecs.NewFilter(s.World, ecs.With(s.Kinematic)), s.Position, s.Velocity)
	written.Drain()
	s.collide()
	if got := written.Drain(); len(got) != 1 || got[0] != leaver {
		t.Errorf("%d rows were written, want only %v", len(got), leaver)
	}
}

func TestEveryRowOfATableIsHeldAtEveryEdge(t *testing.T) {
	const rows = 3*rowsPerGroup + 5
	for _, c := range []struct{ at, velocity v3 }{
		{v3{-0.01, 9, 30}, v3{-1, 0, 0}}, {v3{256, 9, 30}, v3{1, 0, 0}}, {v3{9, -0.01, 30}, v3{0, -1, 0}},
		{v3{9, 256, 30}, v3{0, 1, 0}}, {v3{9, 9, -100.01}, v3{0, 0, -1}}, {v3{9, 9, 50000}, v3{0, 0, 1}},
	} {
		s := newScene(t, options{})
		var movers []ecs.Entity
		for range rows {
			movers = append(movers, s.mover(v3{9, 9, 30}, c.velocity, cube(1)))
		}
		for row, e := range movers {
			s.Position.Set(e, c.at)
			s.collide()
			s.near("distance put back", s.at(e).Sub(c.at).Len(), 0.5, 0.02)
			if row+1 < rows && s.velocity(movers[row+1]) != c.velocity {
				t.Fatalf("row %d was stopped too", row+1)
			}
		}
	}
}

func TestBodiesStopAtEdgesAndGoOnFalling(t *testing.T) {
	s := newScene(t, options{})
	inside, outside, returning := s.body(v3{254, 9, 100}, cube(1)), s.body(v3{812, 9, 100}, cube(1)), s.body(v3{-50, 9, 100}, cube(1))
	s.Solid.Remove(inside)
	for _, e := range []ecs.Entity{inside, outside, returning} {
		s.Velocity.Set(e, v3{10, 0, 0})
	}
	rising := s.floater(v3{9, 9, 49995}, v3{0, 0, 20}, cube(1))
	s.run(1)
	for e, want := range map[ecs.Entity]v3{
		inside: {255.5, 9, 95.1}, outside: {812, 9, 95.1}, returning: {-40, 9, 95.1}, rising: {9, 9, 49999.5},
	} {
		s.near("distance from its place", s.at(e).Sub(want).Len(), 0, 0.01)
	}
	s.near("speed across", s.velocity(inside)[0], 0, 0)
	s.run(6)
	s.near("height outside the region", s.at(outside)[2], level+0.5, 0.005)
}

func TestGroundBelowTheFloorStillHoldsBodies(t *testing.T) {
	s := newScene(t, options{ground: func(_, _ float64) float64 { return -130 }})
	e := s.body(v3{9, 9, -95}, cube(1))
	s.run(5)
	s.near("height", s.at(e)[2], -129.5, 0.005)
}

func TestBodiesSleepWhereASlopeMeetsAnEdge(t *testing.T) {
	for _, slope := range []float64{0.1, 0.5, 1.5} {
		s := newScene(t, options{ground: func(x, y float64) float64 { return level + slope*(x+y/4) }})
		for i, p := range []prim{ball(0.5), cube(0.5).made(0, 0)} {
			y := 50 + 20*float32(i)
			e := s.body(v3{2, y, s.system.GroundHeight(2, y) + 1}, p)
			s.run(12)
			s.wantAsleep(true, e)
			s.near("x", s.at(e)[0], 0.25, 0.25)
			s.near("clearance", s.clearance(e), 0.45, 0.21)
		}
	}
}
