package collision

import (
	"testing"

	"github.com/heartland-sim/heartland/ecs"
)

func (s *scene) heap(count int, at v3, kind func(i int) prim) (bodies []ecs.Entity) {
	for i := range count {
		bodies = append(bodies, s.body(at, kind(i)))
	}
	return bodies
}

// wantApart fails if the centres of any two bodies are within a distance.
func (s *scene) wantApart(bodies []ecs.Entity, distance float32) {
	s.tb.Helper()
	s.wantSane(bodies)
	for i, a := range bodies {
		for _, b := range bodies[:i] {
			if s.at(a).Sub(s.at(b)).Len() < distance {
				s.tb.Fatalf("the bodies at %v and %v are still inside each other", s.at(a), s.at(b))
			}
		}
	}
}

func TestThousandBodiesAtOnePointSpreadOut(t *testing.T) {
	skipUnderRace(t)
	s := newScene(t, options{})
	bodies := s.heap(1000, v3{100, 100, 21}, func(int) prim { return ball(0.5) })
	for range 88 {
		s.step()
		if got := s.system.Stats(); got.Pairs > 1000*maxBodyPairs || got.Contacts > 1000*(maxBodyContacts+4) {
			t.Fatalf("the work is not bounded: %+v", got)
		}
	}
	s.wantApart(bodies, 0.35)
}

func TestHeapOfAnyShapeComesApart(t *testing.T) {
	skipUnderRace(t)
	for kind := range 8 {
		s := newScene(t, options{})
		p := s.assortment()[kind].sized(0.5, 0.5, 0.5)
		bodies := s.heap(30, v3{100, 100, 21}, func(int) prim { return p })
		s.run(4)
		s.wantApart(bodies, 0.2)
	}
}

func TestHeapStaysInABinAndOnARaft(t *testing.T) {
	skipUnderRace(t)
	s := newScene(t, options{})
	wall := box(0.02, 3, 12)
	s.static(v3{100, 100, 26}, wall.at(-1, 0, 0), wall.at(1, 0, 0), wall.sized(3, 0.02, 12).at(0, -1, 0), wall.sized(3, 0.02, 12).at(0, 1, 0))
	s.body(v3{100, 100, 20.25}, box(1.9, 1.9, 0.5))
	bodies := s.heap(100, v3{100, 100, 21}, func(int) prim { return ball(0.5) })
	s.run(40)
	s.wantAsleep(true, bodies...)
	s.wantApart(bodies, 0.4)
	for _, e := range bodies {
		if at := s.at(e).Sub(v3{100, 100, 20.5}); max(at[0], -at[0], at[1], -at[1]) > 1 || at[2] < 0.2 {
			t.Fatalf("a body got out, to %v", s.at(e))
		}
	}
}
