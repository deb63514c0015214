package dirty

import (
	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/lanes"
	"github.com/heartland-sim/heartland/systems/internal/simd"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// How far a mover may differ from its prediction before it is listed. These are
// OpenSimulator's thresholds. Stopping dead is always listed.
const (
	positionTolerance     = 0.05  // m
	velocityTolerance     = 0.1   // m/s
	accelerationTolerance = 0.1   // m/s²
	spinTolerance         = 0.002 // rad/s
	rotationTolerance     = 0.002 // between unit quaternions, so about 0.004 rad
)

const (
	grain = 2048
	// Rows are turned and then compared in runs that stay in the first-level cache.
	runRows = 256
)

// report is a mover's motion when it was last listed. An onlooker predicts
// position + velocity t + acceleration t²/2, and a steady spin.
type report struct {
	position, velocity, spin vec.V3
	// age counts ticks from 1. It is 0 when there is no report to predict from.
	age uint32
}

// reckoner compares each mover with its prediction.
type reckoner struct {
	tables       *component.Tables
	report       *ecs.Component[report]
	acceleration *ecs.Component[vec.V3]
	// The predicted rotation is advanced by turn each tick, which spares a sine for each row.
	rotation, turn *ecs.Component[vec.Quat]
	movers         [2]*ecs.Filter
	accelerating   *ecs.Filter

	step     float32
	split    lanes.Split
	columns  columns
	found    lanes.Lists[ecs.Entity]
	scanLane func(lane, worker int)
}

type columns struct {
	entities                           []ecs.Entity
	position, velocity, spin           []vec.V3
	acceleration, reportedAcceleration []vec.V3 // nil where no row has or had any
	rotation, predicted, turn          []vec.Quat
	reports                            []report
}

func newReckoner(tables *component.Tables, placed ecs.Condition) *reckoner {
	w := tables.World
	moving := ecs.With(tables.Velocity, tables.AngularVelocity)
	r := &reckoner{
		tables:       tables,
		report:       ecs.Register[report](w, "dirty.report"),
		acceleration: ecs.Register[vec.V3](w, "dirty.acceleration"),
		rotation:     ecs.Register[vec.Quat](w, "dirty.rotation"),
		turn:         ecs.Register[vec.Quat](w, "dirty.turn"),
		movers: [...]*ecs.Filter{
			ecs.NewFilter(w, placed, moving, ecs.With(tables.Kinematic)),
			ecs.NewFilter(w, placed, moving, ecs.With(tables.Awake)),
		},
		accelerating: ecs.NewFilter(w, placed, ecs.With(tables.Acceleration)),
	}
	r.scanLane = r.scan
	return r
}

func (r *reckoner) count() int { return r.movers[0].Count() + r.movers[1].Count() }

// forget has a mover reported afresh in this tick.
func (r *reckoner) forget(e ecs.Entity) { r.report.Set(e, report{}) }

func (r *reckoner) run(tick *systems.Tick, moved func(ecs.Entity)) {
	stepChanged := tick.Step != r.step
	r.step = tick.Step
	r.acceleration.AddAll(r.accelerating, vec.V3{})
	for _, movers := range r.movers {
		r.report.AddAll(movers, report{})
		r.rotation.AddAll(movers, vec.Quat{})
		r.turn.AddAll(movers, vec.Quat{})
		for t := range movers.Tables {
			r.split, r.columns = lanes.Of(t.Len(), grain), r.columnsOf(t)
			if stepChanged {
				clear(r.columns.reports)
			}
			tick.Workers.Each(r.split.Count(), r.scanLane)
			for _, found := range r.found.Of(r.split) {
				for _, e := range found {
					moved(e)
				}
			}
		}
	}
}

func (r *reckoner) columnsOf(t *ecs.Table) columns {
	c := r.tables
	return columns{
		entities: t.Entities(), reports: r.report.Write(t),
		position: vec.View(c.Position.Read(t)), velocity: vec.View(c.Velocity.Read(t)),
		spin:         vec.View(c.AngularVelocity.Read(t)),
		acceleration: vec.View(c.Acceleration.Read(t)), reportedAcceleration: r.acceleration.Write(t),
		rotation: vec.ViewQuats(c.Rotation.Read(t)), predicted: r.rotation.Write(t), turn: r.turn.Write(t),
	}
}

func (r *reckoner) scan(lane, _ int) {
	c := &r.columns
	start, end := r.split.Rows(lane)
	found := r.found.Take(lane, end-start)
	for from := start; from < end; from += runRows {
		to := min(from+runRows, end)
		simd.Turn(c.predicted[from:to], c.turn[from:to])
		for row := c.nextSurprise(from, to, r.step); row < to; row = c.nextSurprise(row+1, to, r.step) {
			c.restart(row, r.step)
			found = append(found, c.entities[row])
		}
	}
	r.found.Put(lane, found)
}

// nextSurprise ages each report up to the first row that differs from its prediction,
// and returns that row, or to.
func (c *columns) nextSurprise(from, to int, step float32) int {
	reports := c.reports[:to]
	positions, velocities, spins := c.position[:to], c.velocity[:to], c.spin[:to]
	rotations, predicted := c.rotation[:to], c.predicted[:to]
	for row := from; row < to; row++ {
		last := &reports[row]
		if last.age == 0 {
			return row
		}
		seconds := float32(last.age) * step
		last.age++
		position, velocity := last.position.Add(last.velocity.Scale(seconds)), last.velocity
		if c.reportedAcceleration != nil {
			reported := c.reportedAcceleration[row]
			if c.accelerationAt(row).Sub(reported).LenSq() > accelerationTolerance*accelerationTolerance {
				return row
			}
			position, velocity = position.Add(reported.Scale(seconds*seconds/2)), velocity.Add(reported.Scale(seconds))
		}
		q, p := &rotations[row], &predicted[row]
		off := vec.Quat{W: q.W - p.W, X: q.X - p.X, Y: q.Y - p.Y, Z: q.Z - p.Z}
		velocityOff := velocities[row].Sub(velocity).LenSq()
		if positions[row].Sub(position).LenSq() > positionTolerance*positionTolerance ||
			velocityOff > 0 && (velocityOff > velocityTolerance*velocityTolerance || velocities[row] == vec.V3{}) ||
			spins[row].Sub(last.spin).LenSq() > spinTolerance*spinTolerance ||
			off.Dot(off) > rotationTolerance*rotationTolerance {
			return row
		}
	}
	return to
}

func (c *columns) accelerationAt(row int) vec.V3 {
	if c.acceleration == nil {
		return vec.V3{}
	}
	return c.acceleration[row]
}

func (c *columns) restart(row int, step float32) {
	c.reports[row] = report{c.position[row], c.velocity[row], c.spin[row], 1}
	c.predicted[row], c.turn[row] = c.rotation[row], vec.Turn(c.spin[row], step)
	if c.reportedAcceleration != nil {
		c.reportedAcceleration[row] = c.accelerationAt(row)
	}
}
