// Package perception tells each perceiver which objects enter and leave its view.
//
// A perceiver of radius r knows every spawned object whose bounds come within r of its
// position, itself included, and none beyond 1.25 r + 16 m. Bounds are the axis-aligned
// box of [component.Bounds.World]. An object's Visibility replaces r where it is larger.
//
// The gap between the two radii pays for doing almost nothing. Each object and each eye
// is anchored where it was last looked at, and is looked at again only when it has
// strayed from there. Who knows what is a function of the anchors alone, so no set is
// stored for any perceiver, and something that sways on the spot sends no events.
package perception

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/grid"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Event is one object entering or leaving one perceiver's view. For each pair, events
// alternate and start with an entry. Either entity of a leave may be dead by now.
type Event struct {
	Perceiver, Object ecs.Entity
	Entered           bool
}

// System keeps the anchors and lists each tick's events.
type System struct {
	tables          *component.Tables
	spawned         *ecs.Filter
	edited, shifted *ecs.Tracker
	strays          *strayFinder
	comparer        *comparer

	roster  roster
	objects *grid.Grid[object]
	eyes    *grid.Grid[eye]
	// pass counts runs. An anchor that carries the current one has changed in this run.
	pass          uint64
	objectChanges []objectChange
	eyeChanges    []int32
	runs          [][]object
}

// New returns the system of a world whose region is about side metres across.
func New(tables *component.Tables, side int) *System {
	w := tables.World
	placed := ecs.With(tables.Spawned, tables.Position, tables.Rotation, tables.Bounds)
	s := &System{
		tables:  tables,
		spawned: ecs.NewFilter(w, placed),
		objects: grid.New[object](side),
		eyes:    grid.New[eye](side),
	}
	s.edited = ecs.NewTracker(s.spawned, tables.Bounds, tables.Sight, tables.Visibility)
	resting := ecs.NewFilter(w, placed, ecs.Without(tables.Kinematic, tables.Awake))
	s.shifted = ecs.NewTracker(resting, tables.Position, tables.Rotation)
	s.strays, s.comparer = newStrayFinder(s, placed), newComparer(s)
	return s
}

// Run finds this tick's events and returns the number of movers and edits it looked at.
func (s *System) Run(tick *systems.Tick) (entities int) {
	s.pass++
	s.objectChanges, s.eyeChanges = s.objectChanges[:0], s.eyeChanges[:0]
	s.strays.attachLeashes()
	for _, tracker := range [...]*ecs.Tracker{s.edited, s.shifted} {
		for _, e := range tracker.Drain() {
			s.anchorAfresh(e)
			entities++
		}
	}
	// Room for the most that can change spares an allocation when many stray at once.
	movers := s.strays.count()
	s.objectChanges = slices.Grow(s.objectChanges, movers)
	s.eyeChanges = slices.Grow(s.eyeChanges, s.strays.perceivers.Count())
	s.strays.objects(tick.Workers)
	s.strays.eyes()
	s.comparer.run(tick.Workers)
	s.settle()
	return entities + movers
}

// Events returns the events of the last Run, in an order that does not depend on the
// number of workers, and at most one for each pair. The slice lasts until the next Run.
func (s *System) Events() []Event { return s.comparer.events }

// Knows reports whether an object was in a perceiver's view after the last Run.
func (s *System) Knows(perceiver, object ecs.Entity) bool {
	eyeID, perceiverListed := s.roster.find(perceiver)
	objectID, objectListed := s.roster.find(object)
	if !perceiverListed || !objectListed {
		return false
	}
	e := s.eyes.Value(eyeID)
	return e != nil && e.now.sees(&s.objects.Value(objectID).outline)
}

// Near appends the objects whose bounds, as of the last Run, may overlap a box. It may add
// a few that lie just outside.
func (s *System) Near(low, high mgl32.Vec3, found []ecs.Entity) []ecs.Entity {
	box := vec.Box{Min: vec.From(low), Max: vec.From(high)}.Grow(objectSlack)
	s.runs = s.objects.Near(box, s.runs[:0])
	for _, run := range s.runs {
		for i := range run {
			if run[i].bounds.Overlaps(&box) {
				found = append(found, run[i].entity)
			}
		}
	}
	return found
}

// Remember passes pointers to all that it keeps outside the tables, between ticks, to a
// function that saves or restores them.
func (s *System) Remember(visit func(pointers ...any)) {
	visit(s.roster.lend(), s.objects.Lend(), s.eyes, &s.pass)
	s.edited.Remember(visit)
	s.shifted.Remember(visit)
}
