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
	x, n, moved := &s.index, &s.scratch[0], false
	var back vec.V3
	limit := func(move vec.V3, allowed float32) {
		if undo := move.Scale(allowed - 1); undo.LenSq() > back.LenSq() {
			back = undo
		}
	}
	takeBack := func() {
		if back != (vec.V3{}) {
			b.advance(back, vec.V3{})
			b.move, back, moved = b.move.Add(back), vec.V3{}, true
		}
	}
	tryStill := func(wall *collider) { limit(b.move, n.allowedShare(b, wall, b.move, b.move)) }

	box := b.box()
	path := box.Swept(b.move.Neg())
	x.kinematics.Search(&path, func(item *bvh.Item) {
		if theirs := s.path(x.proxies[item.ID].entity); theirs.Overlaps(&path) {
			wall := s.borrow(item.ID) // it is where the step began
			move := b.move.Plus(wall.velocityAt(b.center), -s.seconds)
			limit(move, n.allowedShare(b, wall, b.move, move))
		}
	})
	// On the path that was foreseen, it has contacts with the bodies that it can meet.
	if !b.inHeap && (b.struck || !b.swept.Holds(&box)) {
		x.sleepers.Search(&path, func(item *bvh.Item) {
			if wall := x.proxies[item.ID].collider; wall.solid && wall.stance == nil {
				tryStill(wall)
			}
		})
		tries := maxBodyContacts
		s.broad.tree.Search(&path, func(item *bvh.Item) bool {
			// It goes back along its own path: along another's it could end in the ground.
			wall, move := &s.bodies[item.ID], b.move.Plus(s.solver.Motions[item.ID].Linear, -s.seconds)
			if wall != b && !wall.inHeap && move.Dot(b.move) > 0 {
				limit(b.move, n.allowedShare(b, wall.collider, move, move))
				tries--
			}
			return tries > 0
		})
	}
	takeBack()

	// Statics have the last word, so a mover passes through what it presses against one.
	path = b.box().Swept(b.move.Neg())
	x.statics.Search(&path, func(item *bvh.Item) { tryStill(s.borrow(item.ID)) })
	if takeBack(); moved {
		motion := b.motion
		s.holdAboveGround(b, b.move, &motion)
	}
}

// allowedShare casts a ray along move for each part of a, from behind its centre. If a
// was struck, it sweeps the whole part too.
func (n *narrowPhase) allowedShare(a *body, wall *collider, behind, move vec.V3) float32 {
	allowed, length := float32(1), move.Len()
	if length < 1e-9 {
		return 1
	}
	for i := range a.parts {
		a.place(&a.parts[i], a.center.Sub(wall.center).Sub(behind), &n.a)
		// The ray goes a little further, so that a centre never rests on a surface.
		from, inner := n.a.Center, n.a.InnerRadius()
		ray := move.Scale(1 + inner/2/length)
		start := vec.Box{Min: from, Max: from}
		if a.struck {
			start = n.a.Bounds()
		}
		wall.partsNear(start.Swept(ray), func(k int32) bool {
			wall.place(&wall.parts[k], vec.V3{}, &n.b)
			if m, hit := n.b.Cast(from, ray); hit {
				allowed = min(allowed, max(m.Share*(length+inner/2)-inner, 0)/length)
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
