// Package kinematics moves the linksets that physics does not: velocity, acceleration and spin.
package kinematics

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/lanes"
	"github.com/heartland-sim/heartland/systems/internal/simd"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Fewer rows than this are done sooner than a worker wakes.
const grain = 8192

// System advances every spawned kinematic linkset. Constant acceleration and spin are
// integrated exactly, so the path does not depend on the tick rate.
type System struct {
	tables *component.Tables
	// turn caches one tick of AngularVelocity as a rotation, which spares a sine for each row.
	turn     *ecs.Component[vec.Quat]
	movers   *ecs.Filter
	respun   *ecs.Tracker
	step     float32
	columns  columns
	moveLane func(lane, worker int)
}

type columns struct {
	split                            lanes.Split
	position, velocity, acceleration []vec.V3
	rotation, turn                   []vec.Quat
}

// New returns the system of a world.
func New(tables *component.Tables) *System {
	moving := ecs.With(tables.Spawned, tables.Kinematic, tables.Position, tables.Rotation, tables.Velocity, tables.AngularVelocity)
	s := &System{
		tables: tables,
		turn:   ecs.Register[vec.Quat](tables.World, "kinematics.turn"),
		movers: ecs.NewFilter(tables.World, moving),
	}
	// A mover that was stripped of its cache is listed when it gets a new one.
	s.respun = ecs.NewTracker(ecs.NewFilter(tables.World, moving, ecs.With(s.turn)), tables.AngularVelocity)
	s.moveLane = s.move
	return s
}

// Run moves by one tick and returns the number of movers.
func (s *System) Run(tick *systems.Tick) (entities int) {
	s.updateTurns(tick.Step)
	c := s.tables
	for t := range s.movers.Tables {
		s.columns = columns{
			split:    lanes.Of(t.Len(), grain),
			position: vec.View(c.Position.Write(t)), velocity: vec.View(c.Velocity.Read(t)),
			rotation: vec.ViewQuats(c.Rotation.Write(t)), turn: s.turn.Read(t),
		}
		if t.Has(c.Acceleration) {
			s.columns.velocity, s.columns.acceleration = vec.View(c.Velocity.Write(t)), vec.View(c.Acceleration.Read(t))
		}
		tick.Workers.Each(s.columns.split.Count(), s.moveLane)
		entities += t.Len()
	}
	return entities
}

func (s *System) updateTurns(step float32) {
	s.turn.AddAll(s.movers, vec.Quat{W: 1})
	if step != s.step {
		s.step = step
		for t := range s.movers.Tables {
			s.tables.AngularVelocity.Write(t) // has the tracker list every row
		}
	}
	for _, e := range s.respun.Drain() {
		if rate := s.tables.AngularVelocity.Get(e); rate != nil {
			s.turn.Set(e, vec.Turn(vec.From(*rate), step))
		}
	}
}

func (s *System) move(lane, _ int) {
	c := &s.columns
	from, to := c.split.Rows(lane)
	position, velocity := c.position[from:to], c.velocity[from:to]
	simd.AddScaled(position, velocity, s.step)
	if c.acceleration != nil {
		simd.AddScaled(position, c.acceleration[from:to], s.step*s.step/2)
		simd.AddScaled(velocity, c.acceleration[from:to], s.step)
	}
	simd.Turn(c.rotation[from:to], c.turn[from:to])
}

// Advance adds seconds of each rate to the same row of values, with the system's vector
// kernel. It gives the same bits on every processor, and panics if rates is too short.
func Advance(values, rates []mgl32.Vec3, seconds float32) {
	simd.AddScaled(vec.View(values), vec.View(rates), seconds)
}

// Remember passes pointers to all that it keeps outside the tables, between ticks, to a
// function that saves or restores them.
func (s *System) Remember(visit func(pointers ...any)) {
	visit(&s.step)
	s.respun.Remember(visit)
}
