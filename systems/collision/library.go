package collision

import (
	"slices"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// A part with a geometry number beyond this does not collide.
	maxGeometries = 1 << 24

	// Every scoutPeriod seconds, what moves asks for the geometry within scoutMargin
	// metres of where it is heading in the next scoutSeconds, up to scoutMetres away.
	scoutPeriod  = 0.7
	scoutMargin  = 5
	scoutSeconds = 2
	scoutMetres  = 128
)

// library holds geometry by number.
type library struct {
	entries []libraryEntry
	wanted  []uint32
	arrived bool // since the last tick
}

type libraryEntry struct {
	geometry *Geometry `imprint:"shared"`
	asked    bool
}

// Wanted returns the geometry numbers that were first wanted since the last call,
// because something that moves, or a query, is near a part that has one. Each is listed
// once, and must be provided. The slice lasts until the next tick or query.
func (s *System) Wanted() []uint32 {
	wanted := s.library.wanted
	s.library.wanted = wanted[:0]
	return wanted
}

// Provide hands over a geometry between ticks, wanted or not. A number keeps its
// geometry while any part has it. After that, nil forgets it so that it can be used again.
func (s *System) Provide(number uint32, geometry *Geometry) {
	if number < maxGeometries {
		*s.library.entry(number) = libraryEntry{geometry: geometry}
		s.library.arrived = true
	}
}

func (l *library) entry(number uint32) *libraryEntry {
	if missing := int(number) + 1 - len(l.entries); missing > 0 {
		l.entries = slices.Grow(l.entries, missing)[:number+1]
	}
	return &l.entries[number]
}

var noGeometry = Geometry{kind: component.ShapeNone}

// find returns nil for what has not come.
func (l *library) find(number uint32) *Geometry {
	switch {
	case number >= maxGeometries:
		return &noGeometry
	case int(number) >= len(l.entries):
		return nil
	}
	return l.entries[number].geometry
}

func (l *library) want(number uint32) {
	if l.find(number) != nil {
		return
	}
	if e := l.entry(number); !e.asked {
		e.asked, l.wanted = true, append(l.wanted, number)
	}
}

// wantParts asks for all of a linkset's geometry.
func (s *System) wantParts(linkset ecs.Entity) {
	for child := range s.tables.PartOf.Children(linkset) {
		if form := s.tables.Shape.Get(child); form != nil && form.Kind == component.ShapeGeometry {
			s.library.want(form.Geometry)
		}
	}
}

// useArrivals makes again the colliders that stood in for geometry that has now come.
func (s *System) useArrivals() {
	if !s.library.arrived {
		return
	}
	s.library.arrived = false
	x := &s.index
	for id := range x.proxies {
		p := &x.proxies[id]
		if p.collider == nil || !p.collider.pending || !slices.ContainsFunc(p.collider.parts, func(p part) bool {
			return p.pending && s.library.find(p.geometry) != nil
		}) {
			continue
		}
		s.colliders.release(p)
		switch p.state {
		case trigger:
			x.stir(int32(id))
		case awake:
			p.collider = s.newCollider(p.entity)
		case asleep:
			p.collider = s.newCollider(p.entity)
			x.sleepers.Remove(int32(id))
			s.putToSleep(int32(id))
		}
	}
}

// scout asks ahead for the geometry that a body or an avatar may soon need.
func (s *System) scout(c *collider, velocity vec.V3) {
	if c.pending {
		s.wantParts(c.entity)
	}
	period := uint64(max(1, min(scoutPeriod/s.tick.Step, 1000)))
	if c.usedAt+1 == s.ticks && c.usedAt != 0 && (s.ticks+uint64(c.entity.Index()))%period != 0 {
		return
	}
	x := &s.index
	if x.unscouted == 0 {
		return
	}
	ahead := velocity.Plus(c.pull, scoutSeconds/2).Scale(scoutSeconds)
	box := vec.Around(c.center, vec.Splat(c.radius+scoutMargin)).Swept(shortened(ahead, scoutMetres))
	visit := func(item *bvh.Item) {
		if p := &x.proxies[item.ID]; !p.scouted {
			x.markScouted(p)
			s.wantParts(p.entity)
		}
	}
	for _, forest := range [...]*bvh.Forest{&x.statics, &x.kinematics, &x.sleepers, &x.triggers} {
		forest.Search(&box, visit)
	}
}

func (x *index) markScouted(p *proxy) {
	if !p.scouted {
		p.scouted = true
		x.unscouted--
	}
}

// holdBodies takes the bodies that lack geometry, or would touch a part that does,
// out of this step. Others meet them as they would a static.
func (s *System) holdBodies() {
	for i := range s.chunks {
		for _, h := range s.chunks[i].holds {
			s.bodies[h.body].held = true
			s.solver.Motions[h.body], s.solver.Masses[h.body] = solver.Motion{}, solver.Mass{}
			s.solver.Pushes[h.body] = solver.Motion{}
			if !s.bodies[h.body].pending {
				s.wantParts(h.by)
			}
		}
	}
}

// hold is a body and the linkset whose geometry it waits for.
type hold struct {
	body int32
	by   ecs.Entity
}
