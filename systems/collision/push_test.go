package collision

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
)

var nan, infinity = float32(math.NaN()), float32(math.Inf(1))

func (s *scene) must(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}

func TestConstantForceAndTorque(t *testing.T) {
	s := newScene(t, options{})
	e := s.floater(v3{100, 100, 50}, v3{}, cube(1)) // a mass of 10, and moments of 10/6
	s.run(1)
	s.wantAsleep(true, e)
	s.Force.Add(e, component.Force{Linear: v3{20}, Torque: v3{0, 0, 1}})
	s.run(2)
	s.near("distance", s.at(e)[0]-100, 4, 0.01)
	s.near("spin", s.AngularVelocity.Get(e)[2], 1.2, 0.01)

	resting := s.body(v3{50, 50, level + 0.5}, cube(1))
	s.Force.Add(resting, component.Force{Linear: v3{5}})
	s.run(2)
	s.wantAsleep(true, resting)
}

func TestImpulses(t *testing.T) {
	s := newScene(t, options{})
	e := s.floater(v3{100, 100, 50}, v3{}, cube(1))
	s.run(1)
	s.must(s.system.ApplyImpulseAt(e, v3{10}, v3{100, 100.5, 50}))
	s.must(s.system.ApplyImpulse(e, v3{0, 0, 5}, v3{0, 0, 2.5}))
	s.run(2)
	s.near("error of position", s.at(e).Sub(v3{102, 100, 51}).Len(), 0, 0.01)
	s.near("spin", s.AngularVelocity.Get(e)[2], -1.5, 0.01)
	if err := s.system.ApplyImpulse(s.static(v3{}, cube(1)), v3{1}, v3{}); !errors.Is(err, ErrNotBody) {
		t.Errorf("pushing a static: %v", err)
	}
	if err := s.system.ApplyImpulse(e, v3{nan}, v3{}); !errors.Is(err, ErrOutOfRange) {
		t.Errorf("pushing by NaN: %v", err)
	}
}

func TestTumblingKeepsAngularMomentum(t *testing.T) {
	s := newScene(t, options{})
	e := s.floater(v3{100, 100, 50}, v3{}, box(1, 2, 3))
	s.AngularVelocity.Set(e, v3{0.1, 4, 0.1}) // near the middle axis, which is unstable
	mass, err := s.system.Mass(e)
	s.must(err)
	momentum := func() v3 {
		q := *s.Rotation.Get(e)
		return q.Rotate(mass.Inertia.Mul3x1(q.Inverse().Rotate(*s.AngularVelocity.Get(e))))
	}
	before, flipped := momentum(), false
	for range 110 {
		s.step()
		flipped = flipped || s.Rotation.Get(e).Rotate(v3{0, 1})[1] < -0.9
	}
	s.near("change of momentum", momentum().Sub(before).Len()/before.Len(), 0, 0.01)
	if !flipped {
		t.Error("the box never turned over")
	}
}

func TestEditedGroundWakesWhatLiesOnIt(t *testing.T) {
	s := newScene(t, options{})
	sunk, raised, far := s.body(v3{100, 100, 20.5}, cube(1)), s.body(v3{120, 100, 20.5}, cube(1)), s.body(v3{140, 100, 20.5}, cube(1))
	walker := s.avatar(v3{102, 102, level})
	s.run(2)
	before := s.system.Heights()
	s.must(s.system.SetHeights(95, 95, 10, 10, slices.Repeat([]float32{15}, 100)))
	s.must(s.system.SetHeights(115, 95, 10, 10, slices.Repeat([]float32{26}, 100)))
	s.step()
	s.wantAsleep(true, far)
	s.run(3)
	s.near("height in the pit", s.at(sunk)[2], 15.5, 0.01)
	s.near("height on the mound", s.at(raised)[2], 26.5, 0.01)
	s.near("the avatar's height", s.foot(walker)[2], 15, 0.01)
	if slices.Min(before) != level || slices.Max(before) != level || slices.Max(s.system.Heights()) != 26 {
		t.Error("the edit changed the old slice, or not the new one")
	}
	for _, err := range []error{
		s.system.SetHeights(255, 0, 2, 1, []float32{1, 1}), s.system.SetHeights(0, 0, 1, 1, []float32{nan}), s.system.SetHeights(0, 0, 2, 2, nil),
	} {
		if !errors.Is(err, ErrOutOfRange) {
			t.Errorf("a bad edit gave %v", err)
		}
	}
}

func TestStoppedListsWhatReachedAnEdge(t *testing.T) {
	s := newScene(t, options{})
	want := []ecs.Entity{s.mover(v3{255, 9, 50}, v3{20}, cube(1)), s.floater(v3{9, 1, 50}, v3{0, -20}, cube(1))}
	s.floater(v3{100, 100, 50}, v3{20}, cube(1))
	for range 2 {
		if s.step(); !slices.Equal(s.system.Stopped(), want) {
			t.Errorf("stopped %v, want %v", s.system.Stopped(), want)
		}
		want = nil
	}
}

func TestBadNumbersDoNotSpread(t *testing.T) {
	for _, bad := range []float32{nan, infinity, -infinity, 0, 3e38} {
		s := newScene(t, options{})
		s.static(v3{100, 100, 30}, box(20, 20, 1))
		good := s.body(v3{105, 105, 32}, cube(1))
		all, turn := v3{bad, bad, bad}, mgl32.Quat{W: bad}
		s.static(all, cube(1))
		s.static(v3{50, 50, 30}, cube(bad).at(bad, 0, 0))
		s.mover(all, all, cube(1))
		s.Rotation.Set(s.static(v3{95, 95, 31}, cube(1)), turn)
		bodies := []ecs.Entity{good, s.body(v3{20, 20, 200}, cube(bad).dense(bad).made(bad, bad)), s.avatar(v3{98, 98, 31})}
		s.Avatar.Set(bodies[2], component.Avatar{Radius: bad, Height: bad, Direction: mgl32.Vec2{bad, bad}, Climb: bad, Gait: 9})
		for i := range 3 {
			e := s.body(v3{92, 100 + float32(i), 31}, cube(1))
			s.Body.Set(e, component.Body{GravityScale: bad})
			s.Force.Add(e, component.Force{Linear: all, Torque: all})
			bodies = append(bodies, e)
		}
		s.step()
		for _, e := range bodies[2:] {
			s.Velocity.Set(e, all)
			s.AngularVelocity.Set(e, all)
			s.Rotation.Set(e, turn)
			s.Position.Set(e, all)
		}
		s.run(2)
		s.wantSane(bodies)
		s.near("the good body's height", s.at(good)[2], 31, 0.01)
		if hit, _, err := s.system.Ray(v3{105, 105, 40}, v3{105, 105, 0}, Filter{}); err != nil || hit.Linkset != good {
			t.Errorf("with %v about, a ray found %+v, %v", bad, hit, err)
		}
	}
}
