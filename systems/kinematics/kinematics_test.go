package kinematics_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/stage"
	"github.com/heartland-sim/heartland/systems/kinematics"
)

type vector = mgl32.Vec3

func apart(a, b mgl32.Quat) float32 { return min(a.Sub(b).Len(), a.Add(b).Len()) }

func TestPathIsExactAtAnyRate(t *testing.T) {
	for _, hz := range []int{1, 11, 120} {
		s := stage.New(t, 1)
		s.Tick.Step = 1 / float32(hz)
		system := kinematics.New(s.Tables)
		tilt, spin := mgl32.QuatRotate(1, vector{1, 0, 0}), vector{0, 6, 8}
		e := s.Move(s.Static(vector{10, 20, 30}), vector{1, 2, 3}, spin)
		s.Acceleration.Add(e, vector{0, 0, -2})
		s.Rotation.Set(e, tilt)
		for range 4 * hz {
			s.Step(system)
		}
		if got := *s.Position.Get(e); got.Sub(vector{14, 28, 26}).Len() > 1e-3 {
			t.Errorf("at %d Hz, position = %v", hz, got)
		}
		if got := *s.Velocity.Get(e); got.Sub(vector{1, 2, -5}).Len() > 1e-4 {
			t.Errorf("at %d Hz, velocity = %v", hz, got)
		}
		// The spin is about a region axis, not the object's own.
		if got, want := *s.Rotation.Get(e), mgl32.QuatRotate(40, spin.Normalize()).Mul(tilt); apart(got, want) > 1e-4 {
			t.Errorf("at %d Hz, rotation = %v, want %v", hz, got, want)
		}
	}
}

func TestSpinFollowsItsRateAndTheStep(t *testing.T) {
	s := stage.New(t, 1)
	system := kinematics.New(s.Tables)
	e := s.Move(s.Static(vector{}), vector{}, vector{0, 0, 1})
	s.Tick.Step = 0.5
	s.Step(system)
	s.AngularVelocity.Set(e, vector{0, 0, 2})
	s.Step(system)
	s.Tick.Step = 0.25
	s.Step(system)
	if got := *s.Rotation.Get(e); apart(got, mgl32.QuatRotate(2, vector{0, 0, 1})) > 1e-6 {
		t.Errorf("rotation = %v, want 2 rad about Z", got)
	}
}

func TestRotationKeepsUnitLengthForDays(t *testing.T) {
	s := stage.New(t, 1)
	system := kinematics.New(s.Tables)
	e := s.Move(s.Static(vector{}), vector{}, vector{0.3, 1.7, -2.9})
	for range 200_000 {
		s.Step(system)
	}
	if length := s.Rotation.Get(e).Len(); math.Abs(float64(length-1)) > 1e-6 {
		t.Errorf("length = %v", length)
	}
}

func TestOnlySpawnedKinematicRowsMove(t *testing.T) {
	s := stage.New(t, 1)
	system := kinematics.New(s.Tables)
	despawned, body := s.Move(s.Static(vector{}), vector{1}, vector{}), s.Move(s.Static(vector{}), vector{1}, vector{})
	s.Spawned.Remove(despawned)
	s.Kinematic.Remove(body)
	s.Awake.Add(body)
	if visited := system.Run(&s.Tick); visited != 0 || s.Position.Get(despawned).Len()+s.Position.Get(body).Len() != 0 {
		t.Errorf("visited %d rows", visited)
	}
}

func TestEveryRowMovesOnceWithAnyWorkers(t *testing.T) {
	for _, workers := range []int{1, 8} {
		s := stage.New(t, workers)
		s.Tick.Step = 1
		system := kinematics.New(s.Tables)
		movers := make([]ecs.Entity, 30_001)
		for i := range movers {
			movers[i] = s.Move(s.Static(vector{float32(i)}), vector{0, float32(i)}, vector{})
		}
		s.Step(system)
		for i, e := range movers {
			if got := *s.Position.Get(e); got != (vector{float32(i), float32(i)}) {
				t.Fatalf("with %d workers, row %d is at %v", workers, i, got)
			}
		}
	}
}

func TestStrippedMoverGoesOnSpinning(t *testing.T) {
	c := component.Register(ecs.NewWorld())
	system, tick := kinematics.New(c), &systems.Tick{Step: 0.5, Workers: systems.NewWorkers(1)}
	kinds := []ecs.Kind{c.Spawned, c.Kinematic, c.Position, c.Rotation, c.Velocity, c.AngularVelocity}
	e := c.World.Create(kinds...)
	c.Rotation.Set(e, mgl32.QuatIdent())
	c.AngularVelocity.Set(e, mgl32.Vec3{0, 0, 1})
	system.Run(tick)
	c.World.Strip(e, kinds...)
	system.Run(tick)
	if got, want := *c.Rotation.Get(e), mgl32.QuatRotate(1, mgl32.Vec3{0, 0, 1}); !got.ApproxEqualThreshold(want, 1e-3) {
		t.Errorf("the rotation is %v, want %v", got, want)
	}
}
