// Package stage sets up worlds for the tests of systems.
package stage

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/component"
)

// Stage is a world that is stepped by hand at 11 Hz.
type Stage struct {
	*component.Tables
	Tick systems.Tick
	t    testing.TB
}

// New returns an empty stage.
func New(t testing.TB, workers int) *Stage {
	w := ecs.NewWorld()
	s := &Stage{Tables: component.Register(w), t: t}
	s.Tick = systems.Tick{Step: 1.0 / 11, Workers: systems.NewWorkers(workers), Changes: ecs.NewBuffer(w)}
	t.Cleanup(s.Tick.Workers.Close)
	return s
}

// Static spawns a linkset at rest whose bounds are a 1 m cube.
func (s *Stage) Static(position mgl32.Vec3) ecs.Entity {
	e := s.World.Create(s.Spawned, s.Position, s.Rotation, s.Bounds)
	s.Position.Set(e, position)
	s.Rotation.Set(e, mgl32.QuatIdent())
	s.Bounds.Set(e, component.Bounds{Half: mgl32.Vec3{0.5, 0.5, 0.5}})
	return e
}

// Move makes a linkset kinematic and returns it.
func (s *Stage) Move(e ecs.Entity, velocity, spin mgl32.Vec3) ecs.Entity {
	s.Kinematic.Add(e)
	s.Velocity.Add(e, velocity)
	s.AngularVelocity.Add(e, spin)
	return e
}

// Step runs some systems for one tick.
func (s *Stage) Step(order ...systems.System) {
	s.Tick.Number++
	for _, system := range order {
		system.Run(&s.Tick)
		if err := s.Tick.Changes.Apply(); err != nil {
			s.t.Fatal(err)
		}
	}
}
