// Package dirty lists, once a tick, the linksets that changed in a way an onlooker
// could not have predicted.
package dirty

import (
	"slices"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/component"
)

// Aspects is a set of things that changed about a linkset.
type Aspects uint8

// The aspects. Appeared and Gone always stand alone.
const (
	// Appeared means that the linkset was spawned, so all about it is new.
	Appeared Aspects = 1 << iota
	// Gone means that it was despawned or destroyed. The entity may be dead.
	Gone
	// Moved means that its pose or motion is no longer what was predicted from its last
	// Appeared or Moved, or that it started or stopped being a mover.
	Moved
	// Reshaped means that its parts changed.
	Reshaped
)

// Change is one linkset's entry in a tick's list. Its components hold the new values.
type Change struct {
	Entity  ecs.Entity
	Aspects Aspects
}

// System makes the list. What is at rest costs it nothing, and a mover is listed only
// when dead reckoning would go wrong.
type System struct {
	spawned                     *ecs.Filter
	presence, reshaped, shifted *ecs.Tracker
	reckoner                    *reckoner

	changes []Change
	// By entity index: whether it has appeared, and its place in changes counted from 1.
	present []bool
	listed  []int32
}

// New returns the system of a world.
func New(tables *component.Tables) *System {
	w := tables.World
	placed := ecs.With(tables.Spawned, tables.Position, tables.Rotation)
	spawned := ecs.NewFilter(w, placed)
	resting := ecs.NewFilter(w, placed, ecs.Without(tables.Kinematic, tables.Awake))
	return &System{
		spawned:  spawned,
		presence: ecs.NewTracker(spawned),
		reshaped: ecs.NewTracker(spawned, tables.Bounds),
		shifted:  ecs.NewTracker(resting, tables.Position, tables.Rotation),
		reckoner: newReckoner(tables, placed),
	}
}

// Changes returns the list of the last Run, with each linkset at most once, in an order
// that does not depend on the number of workers. The slice lasts until the next Run.
func (s *System) Changes() []Change { return s.changes }

// Run makes this tick's list and returns the number of movers and edits it looked at.
func (s *System) Run(tick *systems.Tick) (entities int) {
	for _, change := range s.changes {
		s.listed[change.Entity.Index()] = 0
	}
	s.changes = s.changes[:0]
	for _, e := range s.presence.Drain() {
		s.notePresence(e)
	}
	s.noteAll(s.reshaped.Drain(), Reshaped)
	s.noteAll(s.shifted.Drain(), Moved)
	for _, change := range s.changes {
		if change.Aspects&(Appeared|Moved) != 0 {
			s.reckoner.forget(change.Entity)
		}
	}
	entities = len(s.changes) + s.reckoner.count()
	s.changes = slices.Grow(s.changes, entities-len(s.changes))
	s.reckoner.run(tick, func(e ecs.Entity) { s.note(e, Moved) })
	return entities
}

func (s *System) notePresence(e ecs.Entity) {
	index := int(e.Index())
	if missing := index + 1 - len(s.present); missing > 0 {
		s.present = append(s.present, make([]bool, missing)...)
		s.listed = append(s.listed, make([]int32, missing)...)
	}
	was, is := s.present[index], s.spawned.Matches(e)
	s.present[index] = is
	switch {
	case is && !was:
		s.note(e, Appeared)
	case is: // it was away for part of the tick, and anything may have happened there
		s.note(e, Moved|Reshaped)
	case was: // not through note, since its index may have a new user in this same tick
		s.changes = append(s.changes, Change{e, Gone})
	}
}

func (s *System) noteAll(entities []ecs.Entity, aspects Aspects) {
	for _, e := range entities {
		if s.spawned.Matches(e) {
			s.note(e, aspects)
		}
	}
}

func (s *System) note(e ecs.Entity, aspects Aspects) {
	if place := &s.listed[e.Index()]; *place == 0 {
		s.changes = append(s.changes, Change{e, aspects})
		*place = int32(len(s.changes))
	} else if change := &s.changes[*place-1]; change.Aspects != Appeared {
		change.Aspects |= aspects
	}
}

// Remember passes pointers to all that it keeps outside the tables, between ticks, to a
// function that saves or restores them.
func (s *System) Remember(visit func(pointers ...any)) {
	visit(&s.changes, &s.present, &s.listed, &s.reckoner.step)
	s.presence.Remember(visit)
	s.reshaped.Remember(visit)
	s.shifted.Remember(visit)
}
