package collision

import (
	"slices"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// What moves is given a box this much larger, that covers this many seconds of its path.
	finderMargin  = 0.5
	finderSeconds = 1
	// A finder is dropped after this many ticks with no query, lest its list of changes grow for ever.
	finderTicks = 2048
)

// finder is the index of queries. It is apart from that of the tick, so asking
// changes nothing that happens afterwards. It costs nothing until it is first used.
type finder struct {
	filter   *ecs.Filter
	changes  *ecs.Tracker
	forest   bvh.Forest   // by entity index
	entities []ecs.Entity // by entity index; zero if it is not in the forest
	usedAt   uint64
}

func (s *System) dropIdleFinders() {
	for i := range s.finders {
		if f := &s.finders[i]; s.ticks-f.usedAt > finderTicks {
			f.drop()
		}
	}
}

func (f *finder) drop() {
	if f.changes != nil {
		f.changes.Close()
		*f = finder{filter: f.filter}
	}
}

func (f *finder) start(t *component.Tables, solid bool) {
	if f.filter == nil {
		kind := ecs.Without
		if solid {
			kind = ecs.With
		}
		f.filter = ecs.NewFilter(t.World, placed(t), kind(t.Solid))
	}
	if f.changes == nil {
		f.changes = ecs.NewTracker(f.filter, t.Position, t.Rotation, t.Bounds, t.Avatar)
	}
}

// updatedFinder returns the finder of what is solid, or of what is not.
func (s *System) updatedFinder(solid bool) *finder {
	t := s.tables
	f := &s.finders[0]
	if !solid {
		f = &s.finders[1]
	}
	f.start(t, solid)
	f.usedAt = s.ticks
	for _, e := range f.changes.Drain() {
		id := int32(e.Index())
		if missing := int(id) + 1 - len(f.entities); missing > 0 {
			f.entities = slices.Grow(f.entities, missing)[:id+1]
		}
		matches := f.filter.Matches(e)
		var box vec.Box
		if matches {
			box = s.queryBounds(e)
		}
		if known := f.entities[id]; !known.IsZero() {
			if matches && known == e && f.forest.Box(id).Holds(&box) || !matches && known != e {
				continue
			}
			f.forest.Remove(id)
			f.entities[id] = ecs.Entity{}
		}
		if !matches {
			continue
		}
		if velocity := t.Velocity.Get(e); velocity != nil {
			box = box.Grow(finderMargin).Swept(shortened(vec.From(*velocity).Scale(finderSeconds), roamMetres))
		}
		f.forest.Insert(id, box)
		f.entities[id] = e
	}
	f.forest.Commit(&s.builder)
	return f
}

func (s *System) queryBounds(e ecs.Entity) vec.Box {
	if avatar := s.tables.Avatar.Get(e); avatar != nil {
		position, _ := s.pose(e)
		return vec.Around(position, capsuleOf(avatar).Half)
	}
	return s.bounds(e)
}
