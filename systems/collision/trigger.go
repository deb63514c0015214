package collision

import (
	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Visit is a solid body or an avatar entering or leaving a trigger. Either may be dead
// by the leaving.
type Visit struct {
	Trigger, Visitor ecs.Entity
	Entered          bool
}

// Visits lists the last tick's events, in a repeatable order. What passes right through a
// trigger enters in that tick and leaves in the next. The slice lasts until the next tick.
func (s *System) Visits() []Visit { return s.events.visits }

// stir has a trigger look for sleepers, which do not look for it.
func (x *index) stir(id int32) {
	if !x.proxies[id].stirred {
		x.proxies[id].stirred, x.stirred = true, append(x.stirred, id)
	}
}

func (s *System) reportVisits() {
	x, e := &s.index, &s.events
	if x.triggers.Len() > 0 {
		for i := range s.bodies {
			s.visitTriggers(s.bodies[i].collider, s.bodies[i].start)
		}
		for i := range s.crowd.avatars {
			s.visitTriggers(s.crowd.avatars[i].collider, s.crowd.avatars[i].start)
		}
	}
	for _, id := range x.stirred {
		if x.proxies[id].state == trigger {
			x.sleepers.Search(x.triggers.Box(id), func(item *bvh.Item) {
				if visitor := x.proxies[item.ID].collider; visitor.solid {
					s.visit(visitor, s.borrow(id), vec.V3{})
				}
			})
		}
	}
	e.visiting.settle(func(t *touch) bool {
		p := x.proxy(t.a)
		return p != nil && p.state == trigger && !p.stirred && s.resting(t.b)
	}, func(t *touch, entered bool) { e.visits = append(e.visits, Visit{t.a, t.b, entered}) })
	for _, id := range x.stirred {
		x.proxies[id].stirred = false
	}
	x.stirred = x.stirred[:0]
}

func (s *System) visitTriggers(visitor *collider, start vec.V3) {
	if visitor.solid {
		back := start.Sub(visitor.center)
		path := visitor.box().Swept(back)
		s.index.triggers.Search(&path, func(item *bvh.Item) { s.visit(visitor, s.borrow(item.ID), back) })
	}
}

// visit looks for a visitor in a trigger, where it is and back along its path.
func (s *System) visit(visitor, trigger *collider, back vec.V3) {
	n, offset := &s.scratch[0], trigger.center.Sub(visitor.center)
	seen := touch{a: trigger.entity, b: visitor.entity}
	for i := 0; i < len(visitor.parts) && (!seen.starts || !seen.keeps); i++ {
		visitor.place(&visitor.parts[i], vec.V3{}, &n.a)
		trigger.partsNear(n.a.Bounds().From(offset).Swept(back), func(k int32) bool {
			trigger.place(&trigger.parts[k], offset, &n.b)
			gap, _ := shape.Separation(&n.a, &n.b, 0)
			passed := false
			if gap > 0 {
				_, passed = shape.Sweep(&n.a, &n.b, back, 0)
			}
			if unknown := visitor.parts[i].pending || trigger.parts[k].pending; unknown && (gap <= 0 || passed) {
				s.wantParts(trigger.entity)
				s.wantParts(visitor.entity)
				seen.keeps = true
			} else {
				seen.starts, seen.keeps = seen.starts || gap <= 0 || passed, seen.keeps || gap <= 0
			}
			return !seen.starts || !seen.keeps
		})
	}
	if seen.starts || seen.keeps {
		s.events.visiting.seen = append(s.events.visiting.seen, seen)
	}
}
