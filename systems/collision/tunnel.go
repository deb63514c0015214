package collision

import (
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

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
	// The wall moves by drift in this step, and its collider has made done of that.
	try := func(wall *collider, drift, done vec.V3) {
		move := b.move.Sub(drift)
		if undo := move.Scale(n.allowedShare(b.collider, wall, b.move.Sub(done), move) - 1); undo.LenSq() > back.LenSq() {
			back = undo
		}
	}
	x.statics.Search(&path, func(item *bvh.Item) { try(s.borrow(item.ID), vec.V3{}, vec.V3{}) })
	x.kinematics.Search(&path, func(item *bvh.Item) {
		if theirs := s.path(x.proxies[item.ID].entity); theirs.Overlaps(&path) {
			wall := s.borrow(item.ID)
			try(wall, wall.velocityAt(b.center).Scale(s.seconds), vec.V3{})
		}
	})
	// Within its swept box, it has contacts with the bodies that it can meet.
	if !b.swept.Holds(&box) {
		x.sleepers.Search(&path, func(item *bvh.Item) {
			if wall := x.proxies[item.ID].collider; wall.solid && wall.stance == nil {
				try(wall, vec.V3{}, vec.V3{})
			}
		})
		tries := maxBodyContacts
		s.broad.tree.Search(&path, func(item *bvh.Item) bool {
			if wall := &s.bodies[item.ID]; wall != b && wall.inverseMass <= b.inverseMass {
				drift := s.solver.Motions[item.ID].Linear.Scale(s.seconds)
				try(wall.collider, drift, drift)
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

// allowedShare casts a ray along move for each part of a, from behind its centre.
func (n *narrowPhase) allowedShare(a, wall *collider, behind, move vec.V3) float32 {
	allowed := float32(1)
	for i := range a.parts {
		from := a.center.Sub(wall.center).Add(a.axes.Apply(a.parts[i].Center)).Sub(behind)
		wall.partsNear(vec.Box{Min: from, Max: from}.Swept(move), func(k int32) bool {
			wall.place(&wall.parts[k], vec.V3{}, &n.b)
			if m, hit := n.b.Cast(from, move); hit {
				allowed = min(allowed, max(m.Share-a.parts[i].InnerRadius()/move.Len(), 0))
			}
			return true
		})
	}
	return allowed
}

func (c *collider) velocityAt(point vec.V3) vec.V3 {
	return c.motion.Linear.Add(c.motion.Angular.Cross(point.Sub(c.center)))
}
