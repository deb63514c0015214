package collision

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// A contact starts when it pushes or its gap is under this many metres, and lasts
// while its gap is under contactMargin.
const touchingGap = 0.001

// Contact is the start or the end of two linksets touching, of which at least one has
// ReportsContacts. Either may be an avatar, and either may be dead by an end.
type Contact struct {
	// B is zero for the terrain.
	A, B    ecs.Entity
	Started bool
	// Normal points from B to A, and Speed is how fast they closed along it. An end
	// has the last point and normal, and no speed.
	Point, Normal mgl32.Vec3
	Speed         float32
}

// Contacts lists the last tick's events, in a repeatable order. A pair has at most
// one a tick. The slice lasts until the next tick.
func (s *System) Contacts() []Contact { return s.events.contacts }

type events struct {
	reporters *ecs.Filter
	asked     bool // there is a reporter

	touching, visiting ledger
	contacts           []Contact
	visits             []Visit
}

func (e *events) init(t *component.Tables) {
	e.reporters = ecs.NewFilter(t.World, ecs.With(t.Spawned, t.ReportsContacts))
}

func (e *events) begin() {
	e.asked, e.contacts, e.visits = e.reporters.Count() > 0, e.contacts[:0], e.visits[:0]
}

// newTouch names the pair in the same order whichever side saw it.
func newTouch(a, b ecs.Entity, point, normal vec.V3, speed float32, starts bool) touch {
	if !b.IsZero() && b.Index() < a.Index() {
		a, b, normal = b, a, normal.Neg()
	}
	return touch{a: a, b: b, point: point, normal: normal, speed: max(speed, 0), starts: starts, keeps: true}
}

// noteContacts runs between solving and moving a chunk's bodies.
func (s *System) noteContacts(chunk int) {
	out, contacts := &s.chunks[chunk], s.contacts[s.step&1][chunk]
	for i := range contacts {
		c := &contacts[i]
		a := s.bodies[c.A].collider
		var other ecs.Entity
		var theirs solver.Motion
		reports := a.reports
		if index := c.Key >> 32; index != groundKey {
			b := s.index.proxies[s.index.proxyOf[index]].collider
			other, theirs, reports = b.entity, b.motion, reports || b.reports
		}
		if !reports {
			continue
		}
		nearest := &c.Points[0]
		for k := range c.Count {
			if c.Points[k].Gap < nearest.Gap {
				nearest = &c.Points[k]
			}
		}
		if !c.Loaded && nearest.Gap > contactMargin {
			continue
		}
		own := a.motion.Linear.Add(a.motion.Angular.Cross(nearest.Anchor))
		speed := c.Normal.Dot(theirs.Linear.Add(theirs.Angular.Cross(nearest.Anchor.Add(c.Offset))).Sub(own))
		// The point is where it will be once the gap has closed.
		point := a.center.Add(nearest.Anchor)
		if speed*s.seconds > nearest.Gap && nearest.Gap > 0 {
			point = point.Plus(own, nearest.Gap/speed)
		}
		out.touches = append(out.touches, newTouch(a.entity, other, point, c.Normal, speed, c.Loaded || nearest.Gap < touchingGap))
	}
}

func (s *System) reportEvents() {
	e := &s.events
	for i := range s.chunks {
		e.touching.seen, s.chunks[i].touches = append(e.touching.seen, s.chunks[i].touches...), s.chunks[i].touches[:0]
	}
	e.touching.settle(s.contactLasts, func(t *touch, started bool) {
		event := Contact{A: t.a, B: t.b, Started: started, Point: t.point.Public(), Normal: t.normal.Public()}
		if started {
			event.Speed = t.speed
		}
		e.contacts = append(e.contacts, event)
	})
	s.reportVisits()
}

// contactLasts holds for a pair that is still there, with nothing of it moved in this tick.
func (s *System) contactLasts(t *touch) bool {
	fixed := func(e ecs.Entity) bool {
		p := s.index.proxy(e)
		return e.IsZero() || p != nil && (p.state == static || p.state == kinematic)
	}
	a, b := s.resting(t.a), s.resting(t.b)
	return (a && b || a && fixed(t.b) || b && fixed(t.a)) && (s.events.reporters.Matches(t.a) || s.events.reporters.Matches(t.b))
}

// resting reports whether an entity is a body or an avatar that this tick left alone.
func (s *System) resting(e ecs.Entity) bool {
	p := s.index.proxy(e)
	return p != nil && !p.state.lends() && (p.collider.usedAt != s.ticks || p.collider.stance != nil && p.collider.stance.held)
}

// proxy is nil if the entity has none.
func (x *index) proxy(e ecs.Entity) *proxy {
	if id := x.find(e); id != 0 && x.proxies[id].entity == e {
		return &x.proxies[id]
	}
	return nil
}
