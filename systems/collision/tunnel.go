package collision

import (
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// A body that was struck may end the step this many metres inside another.
const struckOverlap = 0.02

// catchTunnellers takes back the part of a move that went into something. Contacts
// foresee a body's own motion, but not a blow, a bounce or a squeeze within the step.
func (s *System) catchTunnellers() {
	for chunk := range s.chunks {
		from, to := s.span(chunk)
		for i := from; s.chunks[chunk].fast && i < to; i++ {
			if b := &s.bodies[i]; b.move != (vec.V3{}) {
				s.catch(b)
			}
		}
	}
}

func (s *System) catch(b *body) {
	x, n := &s.index, &s.scratch[0]
	box := b.box()
	path := box.Swept(b.move.Neg())
	var back vec.V3
	takeBack := func(move vec.V3, allowed float32) {
		if undo := move.Scale(allowed - 1); undo.LenSq() > back.LenSq() {
			back = undo
		}
	}
	tryStill := func(wall *collider) { takeBack(b.move, n.allowedShare(b, wall, b.move, b.move)) }
	x.statics.Search(&path, func(item *bvh.Item) { tryStill(s.borrow(item.ID)) })
	x.kinematics.Search(&path, func(item *bvh.Item) {
		if theirs := s.path(x.proxies[item.ID].entity); theirs.Overlaps(&path) {
			wall := s.borrow(item.ID) // it is where the step began
			move := b.move.Plus(wall.velocityAt(b.center), -s.seconds)
			takeBack(move, n.allowedShare(b, wall, b.move, move))
		}
	})
	// On the path that was foreseen, it has contacts with the bodies that it can meet.
	if b.struck || !b.swept.Holds(&box) {
		x.sleepers.Search(&path, func(item *bvh.Item) {
			if wall := x.proxies[item.ID].collider; wall.solid && wall.stance == nil {
				tryStill(wall)
			}
		})
		tries := maxBodyContacts
		s.broad.tree.Search(&path, func(item *bvh.Item) bool {
			// It goes back along its own path: to be carried along another's could take it through a wall.
			wall, move := &s.bodies[item.ID], b.move.Plus(s.solver.Motions[item.ID].Linear, -s.seconds)
			if wall != b && move.Dot(b.move) > 0 {
				takeBack(b.move, n.allowedShare(b, wall.collider, move, move))
				tries--
			}
			return tries > 0
		})
	}
	if back != (vec.V3{}) {
		b.advance(back, vec.V3{})
		motion := b.motion
		s.holdAboveGround(b, b.move.Add(back), &motion)
	}
}

// allowedShare casts a ray along move for each part of a, from behind its centre. If a
// was struck, it sweeps the whole part too.
func (n *narrowPhase) allowedShare(a *body, wall *collider, behind, move vec.V3) float32 {
	allowed := float32(1)
	for i := range a.parts {
		a.place(&a.parts[i], a.center.Sub(wall.center).Sub(behind), &n.a)
		from := n.a.Center
		start := vec.Box{Min: from, Max: from}
		if a.struck {
			start = n.a.Bounds()
		}
		wall.partsNear(start.Swept(move), func(k int32) bool {
			wall.place(&wall.parts[k], vec.V3{}, &n.b)
			if m, hit := n.b.Cast(from, move); hit {
				allowed = min(allowed, max(m.Share-n.a.InnerRadius()/move.Len(), 0))
			}
			if a.struck && n.b.Kind != shape.Surface {
				if m, met := shape.Sweep(&n.a, &n.b, move, -struckOverlap); met && -m.Normal.Dot(move)*(1-m.Share) > struckOverlap/2 {
					allowed = min(allowed, m.Share)
				}
			}
			return true
		})
	}
	return allowed
}

func (c *collider) velocityAt(point vec.V3) vec.V3 {
	return c.motion.Linear.Add(c.motion.Angular.Cross(point.Sub(c.center)))
}
