package collision

import (
	"math"

	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// Parts this close, in metres, have a contact even when they are not closing.
	contactMargin = 0.02
	// The overlap that is left alone; thin parts get less.
	maxSlop = 0.0005
	// A body keeps its contacts with the ground until it has moved this far.
	maxStray = 0.0001

	groundFriction    = 0.3
	groundRestitution = 0.001
	groundKey         = math.MaxUint32

	// A body owns at most this many contacts of each kind, and contactsPerPart more
	// for each of its parts.
	maxFixedContacts = 256
	maxBodyContacts  = 16
	contactsPerPart  = 2
	// A deep overlap counts for this many more: a few part a heap as well as many.
	deepContactCost = 5
)

// tally is a chunk's share of Stats.
type tally struct {
	pairs, overlaps int
	depth, worst    float32
}

func (t *tally) count(c *solver.Contact) {
	if depth := c.Depth(); depth > 0 {
		t.overlaps, t.depth, t.worst = t.overlaps+1, t.depth+depth, max(t.worst, depth)
	}
}

// narrowPhase is one worker's scratch space. Solids and manifolds are in region
// axes, relative to the centre of the first collider.
type narrowPhase struct {
	a, b     shape.Solid
	manifold shape.Manifold
	ground   shape.Ground
	walker   walker

	// The contacts of the chunk in hand; and of the body in hand, those of the step
	// before and where to look first among them.
	contacts, previous []solver.Contact
	cursor             int
	holds              []hold
	tally              tally
}

func (s *System) findContacts(chunk, worker int) {
	c, n := &s.chunks[chunk], &s.scratch[worker]
	n.contacts, n.holds, n.tally = s.contacts[s.step&1][chunk][:0], c.holds[:0], tally{}
	from, to := s.span(chunk)
	for i := from; i < to; i++ {
		b := &s.bodies[i]
		n.previous, n.cursor = nil, 0
		if b.contactStep == s.step-1 && b.contactTo > b.contactFrom {
			n.previous = s.contacts[b.contactStep&1][b.contactChunk][b.contactFrom:b.contactTo]
		}
		first := len(n.contacts)
		if b.pending {
			n.holds = append(n.holds, hold{int32(i), b.entity})
		} else if !s.ground.Clears(&b.swept) {
			s.touchGround(n, int32(i))
		}
		s.touchPairs(n, int32(i), c.pairs[b.pairsFrom:b.pairsTo])
		b.contactStep, b.contactChunk, b.contactFrom, b.contactTo = s.step, int32(chunk), int32(first), int32(len(n.contacts))
	}
	s.contacts[s.step&1][chunk], c.holds, c.tally = n.contacts, n.holds, n.tally
}

func (s *System) touchGround(n *narrowPhase, body int32) {
	a := s.bodies[body].collider
	motion := a.motion.Linear.Scale(s.seconds)
	if len(n.previous) > 0 && a.strayed+motion.Len()+a.turn(s.seconds)*a.radius < min(maxStray, a.thinnest/16) {
		// The ground's contacts come first.
		for ; len(n.previous) > 0 && n.previous[0].Key>>32 == groundKey; n.previous = n.previous[1:] {
			n.previous[0].A = body
			n.contacts = append(n.contacts, n.previous[0])
			n.tally.count(&n.previous[0])
		}
		return
	}
	a.strayed = 0
	margin := contactMargin + a.turn(s.seconds)*a.lever + a.sag(s.seconds)
	for i := range a.parts {
		p := &a.parts[i]
		a.place(p, vec.V3{}, &n.a)
		manifolds := n.ground.Collide(s.ground, &n.a, a.center, motion, margin)
		for k := range manifolds {
			if a.cannotTurn() {
				manifolds[k].KeepDeepest()
			}
			c := n.add(&manifolds[k], body, solver.Immovable, groundKey<<32|uint64(i))
			c.Friction, c.Restitution = vec.Sqrt(p.friction*groundFriction), p.restitution*groundRestitution
			c.Slop = a.slop(a.thinnest)
		}
	}
}

func (s *System) touchPairs(n *narrowPhase, body int32, pairs []pair) {
	a := s.bodies[body].collider
	n.tally.pairs += len(pairs)
	fixedRoom, bodyRoom := maxFixedContacts+contactsPerPart*len(a.parts), maxBodyContacts+contactsPerPart*len(a.parts)
	first, deep, inHeap := len(n.contacts), 0, a.amid || a.inHeap && s.amidPeers(a, pairs)
	for _, p := range pairs {
		var b *collider
		other, room := int32(solver.Immovable), &fixedRoom
		switch p.state {
		case awake:
			if !a.swept.Overlaps(&s.broad.swept[p.id]) {
				continue
			}
			if b, other, room = s.bodies[p.id].collider, p.id, &bodyRoom; (inHeap || !a.inHeap && b.drifts) && a.isPeer(b) {
				a.letPass(b)
				continue
			}
		case asleep: // had they touched, it would be awake
			continue
		default:
			b = s.index.proxies[p.id].collider
		}
		if *room <= 0 || !a.swept.Overlaps(&b.swept) {
			continue
		}
		n.collide(a, b, s.seconds, func(partA, partB int32) bool {
			if a.pending || b.pending && (p.state == awake || b.parts[partB].pending) {
				n.holds = append(n.holds, hold{body, b.entity})
				if p.state == awake {
					n.holds = append(n.holds, hold{other, a.entity})
				}
				return false
			}
			if a.cannotTurn() && (p.state == static || b.cannotTurn()) {
				n.manifold.KeepDeepest()
			}
			c := n.add(&n.manifold, body, other, uint64(b.entity.Index())<<32|uint64(partA)<<16^uint64(partB))
			c.Friction = vec.Sqrt(a.parts[partA].friction * b.parts[partB].friction)
			c.Restitution = a.parts[partA].restitution * b.parts[partB].restitution
			c.Slop = a.slop(min(a.thinnest, b.thinnest))
			c.Offset = n.manifold.Shift.Add(a.center.Sub(b.center))
			if p.state == kinematic && b.motion != (solver.Motion{}) {
				c.Carrier, a.rest = b.motion, 0
			}
			if p.state == walking && c.Points[0].Impulse > 0 {
				a.rest = 0 // nothing would wake it when the avatar goes
			}
			*room--
			if depth := c.Depth(); p.state != awake {
				s.bodies[body].squeezed = s.bodies[body].squeezed || depth > a.thinnest/4
			} else if depth > min(a.thinnest, b.thinnest)/2 {
				*room, deep = *room-deepContactCost, deep+1
				if a.isPeer(b) && (a.inHeap || *room <= 0 && deep >= heapContacts && (len(pairs) >= heapPairs || a.within(b, 0.5))) {
					inHeap, *room = true, maxBodyContacts
					return false
				}
			}
			return *room > 0
		})
	}
	if a.inHeap = inHeap; inHeap {
		s.leaveHeap(n, body, first)
	}
}

// slop allows for how coarse float32 is high up.
func (c *collider) slop(thinnest float32) float32 {
	return min(maxSlop, thinnest/4) + vec.Abs(c.center.Z)/(1<<22)
}

// add makes a contact of a manifold, warm-started if it was there a step ago.
func (n *narrowPhase) add(m *shape.Manifold, a, b int32, key uint64) *solver.Contact {
	n.contacts = append(n.contacts, solver.Contact{})
	c := &n.contacts[len(n.contacts)-1]
	c.A, c.B, c.Key, c.Normal, c.Count = a, b, key, m.Normal, int32(m.Count)
	for i := range m.Count {
		c.Points[i].Anchor, c.Points[i].Gap = m.Points[i].Position.Sub(m.Shift), m.Points[i].Gap
	}
	n.tally.count(c)

	// Contacts mostly come in the same order as before.
	for range n.previous {
		if n.cursor == len(n.previous) {
			n.cursor = 0
		}
		old := &n.previous[n.cursor]
		n.cursor++
		if old.Key == key && old.Count > 0 && old.Normal.Dot(c.Normal) > 0.9 {
			c.Inherit(old)
			old.Count = 0
			break
		}
	}
	return c
}

// touches reports whether two colliders have a contact within some seconds.
func (n *narrowPhase) touches(a, b *collider, seconds float32) (touches bool) {
	n.collide(a, b, seconds, func(_, _ int32) bool {
		touches = true
		return false
	})
	return touches
}

// collide calls found, until it returns false, with n.manifold set for each pair
// of parts that touch within some seconds.
func (n *narrowPhase) collide(a, b *collider, seconds float32, found func(partA, partB int32) bool) {
	offset := b.center.Sub(a.center)
	velocity, leverB := a.motion.Linear.Sub(b.motion.Linear), b.lever
	if leverB > 2*a.radius {
		// What counts of a large turning thing is how it moves where the small one is.
		velocity, leverB = velocity.Add(b.motion.Angular.Cross(offset)), a.radius+b.turn(seconds)*leverB/2
	}
	motion := velocity.Scale(seconds)
	margin := contactMargin + a.turn(seconds)*a.lever + b.turn(seconds)*leverB + a.pull.Sub(b.pull).Len()*seconds*seconds
	if n.b.Loose = b.inverseMass > 0; n.b.Loose {
		// Of two bodies that travel together, the leader may be stopped within the step.
		shared := min(a.motion.Linear.LenSq(), b.motion.Linear.LenSq(), max(a.motion.Linear.Dot(b.motion.Linear), 0))
		margin = max(margin, min(vec.Sqrt(shared)*seconds, a.radius))
	}

	if len(a.parts) == 1 && len(b.parts) == 1 {
		a.place(&a.parts[0], vec.V3{}, &n.a)
		b.place(&b.parts[0], offset, &n.b)
		if n.b.Kind == shape.Surface {
			n.collideSurface(motion, margin, 0, 0, found)
		} else if shape.Collide(&n.a, &n.b, motion, margin, &n.manifold) {
			found(0, 0)
		}
		return
	}
	more := true
	boxB := b.box()
	a.partsNear(boxB.From(a.center).Grow(margin).Swept(motion.Scale(-1)), func(partA int32) bool {
		a.place(&a.parts[partA], vec.V3{}, &n.a)
		b.partsNear(vec.Around(n.a.Center.Sub(offset), n.a.Extent()).Grow(margin).Swept(motion), func(partB int32) bool {
			b.place(&b.parts[partB], offset, &n.b)
			if n.b.Kind == shape.Surface {
				more = n.collideSurface(motion, margin, partA, partB, found)
			} else if shape.Collide(&n.a, &n.b, motion, margin, &n.manifold) {
				more = found(partA, partB)
			}
			return more
		})
		return more
	})
}

func (n *narrowPhase) collideSurface(motion vec.V3, margin float32, partA, partB int32, found func(partA, partB int32) bool) bool {
	for _, n.manifold = range n.ground.CollideSurface(&n.a, &n.b, motion, margin) {
		if !found(partA, partB) {
			return false
		}
	}
	return true
}
