package region_test

import (
	"errors"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

func (s *strip) runner(i int, at vector, direction mgl32.Vec2) uuid.UUID {
	return s.add(i, "avatar", at, region.Values{"avatar": {"direction": direction, "gait": "run"}})
}

func TestEveryChangeToAHeldObjectSaysThatItIsInTransit(t *testing.T) {
	s := newStrip(t, 2)
	id := s.add(0, "avatar", vector{9, 9, 22}, nil)
	s.send(0, id, 1)
	s.with(0, id, func(o region.Object) {
		_, set := o.Set(drifting(vector{}))
		for change, err := range map[string]error{
			"Set": set, "SetPosition": o.SetPosition(vector{}), "SetPersistent": o.SetPersistent(false), "Rename": o.Rename("other"),
			"Intend": o.Intend(region.Intent{Jump: true}), "Halt": o.Halt(), "SetParent": o.SetParent(region.Object{}),
		} {
			if !errors.Is(err, region.ErrInTransit) {
				t.Errorf("%s: got %v", change, err)
			}
		}
	})
}

func TestATemporaryObjectKeepsItsAge(t *testing.T) {
	for _, capacity := range []int{0, 1} { // taken, and refused
		s := newStrip(t, 2)
		s.add(1, "box", vector{9, 9, 30}, nil)
		id := s.add(0, "box", vector{9, 9, 30}, region.Values{"physics": {"temporary": true}})
		step(s.regions[0], 550)
		s.send(0, id, 1)
		s.settle(0, 1, s.admit(1, s.outbox(0, 1), capacity))
		s.run(45)
		s.wantIn(id, 1-capacity)
		s.run(10)
		s.wantIn(id)
	}
}

func TestAnAvatarCrossesACornerWithNoSides(t *testing.T) {
	s := newStrip(t, 2)
	s.in(0, func(scene *region.Scene) {
		scene.SetNeighbours([]region.Neighbour{{ID: stripID(1), CellX: 1, CellY: 1, SizeX: 256, SizeY: 256}})
	})
	through, walled := s.runner(0, vector{254, 252, 22}, mgl32.Vec2{1, 1}), s.runner(0, vector{254, 9, 22}, mgl32.Vec2{1, 0})
	s.run(20)
	s.wantIn(through, 1)
	s.wantIn(walled, 0)
}

func TestAWallJustOverTheBorderStopsAnAvatar(t *testing.T) {
	for start := float32(250); start < 250.5; start += 0.1 {
		s := newStrip(t, 2)
		s.add(1, "box", vector{0.1, 9, 22}, region.Values{"world": {"scale": vector{0.05, 8, 8}}})
		id := s.runner(0, vector{start, 9, 22}, mgl32.Vec2{1, 0})
		s.run(40)
		s.with(1, id, func(o region.Object) {
			if o.Position()[0] > 0 || o.Ownership() != 1 {
				t.Errorf("from %v it is at %v, after %d crossings", start, o.Position(), o.Ownership())
			}
			check(t, o.Intend(region.Intent{Direction: mgl32.Vec2{-1, 0}}))
		})
		s.run(5)
		s.wantIn(id, 0)
	}
}

func TestARefusedAvatarWalksOnTheSpotAndThenCrosses(t *testing.T) {
	s := newStrip(t, 2)
	s.add(1, "box", vector{9, 99, 30}, nil)
	id := s.runner(0, vector{250, 9, 22}, mgl32.Vec2{1, 0})
	step(s.regions[0], 15)
	s.settle(0, 1, s.admit(1, s.outbox(0, 1), 1))
	for range 15 {
		s.run(1)
		s.with(0, id, func(o region.Object) {
			if x := o.Position()[0]; x < 255.98 || x >= 256 {
				t.Fatalf("it is at %v", o.Position())
			}
		})
	}
	s.run(10)
	s.wantIn(id, 1)
}
