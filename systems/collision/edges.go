package collision

import (
	"math/bits"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// A root that leaves the region is put back this far inside.
	edgeInset = 0.5

	rowsPerGroup = 8
	rowsPerWord  = 64
	rowsPerTask  = 256 * rowsPerWord
)

// limits repeats the region's corners for each row of a group.
type limits struct{ low, high [rowsPerGroup]vec.V3 }

// edges keeps roots within the region.
type edges struct {
	tables       *component.Tables
	ground       *shape.Heightfield
	width, depth float32
	limits       limits
	kinematic    *ecs.Filter
	stopped      []ecs.Entity
	// open says where a root may go outside. passing is the kinematic linksets and avatars that went there in this tick.
	open            func(x, y float32) bool
	passing, beyond []ecs.Entity

	// The table in hand, and a bit for each of its rows that is out of bounds.
	positions []vec.V3
	strays    []uint64
	scanJob   func(task, worker int)
}

func (e *edges) init(t *component.Tables, ground *shape.Heightfield, config Config) {
	e.tables, e.ground, e.width, e.depth = t, ground, float32(config.Width), float32(config.Depth)
	e.kinematic = ecs.NewFilter(t.World, ecs.With(t.Spawned, t.Kinematic, t.Position, t.Velocity), ecs.Without(t.Body))
	for i := range rowsPerGroup {
		e.limits.low[i], e.limits.high[i] = vec.V3{Z: component.Floor}, vec.V3{X: e.width, Y: e.depth, Z: component.Ceiling}
	}
	e.scanJob, e.stopped = e.scan, make([]ecs.Entity, 0, chunkSize)
}

// stopKinematics returns how many linksets it looked at.
func (e *edges) stopKinematics(tick *systems.Tick) (count int) {
	e.stopped, e.passing = e.stopped[:0], e.passing[:0]
	for table := range e.kinematic.Tables {
		rows := table.Len()
		words := (rows + rowsPerWord - 1) / rowsPerWord
		e.positions, e.strays = vec.View(e.tables.Position.Read(table)), resized(e.strays, words)
		tick.Workers.Each((rows+rowsPerTask-1)/rowsPerTask, e.scanJob)

		entities, velocities := table.Entities(), vec.View(e.tables.Velocity.Read(table))
		accelerations := vec.View(e.tables.Acceleration.Read(table))
		for word, strays := range e.strays {
			for ; strays != 0; strays &= strays - 1 {
				row := word*rowsPerWord + bits.TrailingZeros64(strays)
				if velocity := meanVelocity(velocities, accelerations, row, tick.Step); velocity != (vec.V3{}) {
					e.stop(entities[row], e.positions[row], velocity.Scale(tick.Step))
				}
			}
		}
		count += rows
	}
	e.positions = nil
	return count
}

// scan marks the rows of a task that are out of bounds.
func (e *edges) scan(task, _ int) {
	row, end := task*rowsPerTask, min((task+1)*rowsPerTask, len(e.positions))
	clear(e.strays[row/rowsPerWord : (end+rowsPerWord-1)/rowsPerWord])
	for row < end {
		row += skipInside(e.positions[row:end], &e.limits)
		for stop := min(row+rowsPerGroup, end); row < stop; row++ {
			if !e.inside(e.positions[row]) {
				e.strays[row/rowsPerWord] |= 1 << (row % rowsPerWord)
			}
		}
	}
}

func (e *edges) inside(p vec.V3) bool {
	return p.X >= 0 && p.X < e.width && p.Y >= 0 && p.Y < e.depth && p.Z >= component.Floor && p.Z < component.Ceiling
}

func (e *edges) stop(linkset ecs.Entity, to, move vec.V3) {
	from := to.Sub(move)
	// Undoing the move rounds, which must not put a root that was on an edge outside it.
	if rounding := move.Len() / (1 << 22); from.X > -rounding && from.Y > -rounding {
		from.X, from.Y = max(from.X, 0), max(from.Y, 0)
	}
	held, stopped := e.confine(from, to)
	floor := min(component.Floor, e.ground.Height(held.X, held.Y))
	if z, out := confineAxis(from.Z, to.Z, floor, component.Ceiling, true); out {
		held.Z, stopped = z, true
	}
	if stopped {
		e.tables.Position.Set(linkset, held.Public())
		e.tables.Velocity.Set(linkset, mgl32.Vec3{})
		e.note(linkset)
	} else if e.open != nil {
		e.passing = append(e.passing, linkset)
	}
}

// OpenEdges lets avatars and the roots of linksets go outside the region wherever a function says
// so, which workers call at once.
func (s *System) OpenEdges(open func(x, y float32) bool) { s.edges.open = open }

// Beyond lists the linksets that moved in the last tick and whose roots are more than a margin
// past an open edge, and the avatars whose centres walked past one at all. The slice lasts until the next call.
func (s *System) Beyond(margin float32) []ecs.Entity {
	e := &s.edges
	e.beyond = e.beyond[:0]
	add := func(linkset ecs.Entity, p vec.V3) {
		if max(-p.X, -p.Y, p.X-e.width, p.Y-e.depth) > margin && e.leadsOut(p) {
			e.beyond = append(e.beyond, linkset)
		}
	}
	for _, linkset := range e.passing {
		if e.tables.Avatar.Has(linkset) && !e.tables.Kinematic.Has(linkset) {
			e.beyond = append(e.beyond, linkset)
		} else {
			add(linkset, vec.From(*e.tables.Position.Get(linkset)))
		}
	}
	for i := range s.bodies {
		add(s.bodies[i].entity, s.bodies[i].root)
	}
	return e.beyond
}

func (e *edges) leadsOut(p vec.V3) bool { return e.open != nil && e.open(p.X, p.Y) }

// Stopped lists the linksets and avatars that a side, the floor or the ceiling of the
// region stopped in the last tick. The slice lasts until the next tick.
func (s *System) Stopped() []ecs.Entity { return s.edges.stopped }

// note lists what was stopped, and ends its acceleration.
func (e *edges) note(linkset ecs.Entity) {
	e.stopped = append(e.stopped, linkset)
	if a := e.tables.Acceleration.Get(linkset); a != nil && *a != (mgl32.Vec3{}) {
		e.tables.Acceleration.Set(linkset, mgl32.Vec3{})
	}
}

// confine returns where a root that moved is allowed to be horizontally, and
// whether an edge stopped it.
func (e *edges) confine(from, to vec.V3) (held vec.V3, stopped bool) {
	if e.leadsOut(to) {
		return to, false
	}
	inside := from.X >= 0 && from.X < e.width && from.Y >= 0 && from.Y < e.depth
	x, stoppedX := confineAxis(from.X, to.X, 0, e.width, inside)
	y, stoppedY := confineAxis(from.Y, to.Y, 0, e.depth, inside)
	return vec.V3{X: x, Y: y, Z: to.Z}, stoppedX || stoppedY
}

// confineAxis holds a move to [low, high). What was outside already, on this axis
// or another, stays where it was instead of being put inside.
func confineAxis(from, to, low, high float32, inside bool) (held float32, stopped bool) {
	switch {
	case to < low && to < from:
		held, inside = low+edgeInset, inside && from >= low
	case to >= high && to > from:
		held, inside = high-edgeInset, inside && from < high
	default:
		return to, false
	}
	if !inside {
		held = from
	}
	return held, true
}
