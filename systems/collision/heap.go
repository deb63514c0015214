package collision

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Contacts cannot part a heap of bodies that were put in one place: equal ones all push
// along one line, and hollow ones catch in each other. So a body in a heap lets its peers
// pass, and drifts off in a direction of its own until it is deep in none of them.

const (
	// A body joins a heap when this many deep contacts use up its room, and it has
	// this many pairs or shares its centre with another.
	heapContacts, heapPairs = 3, 8
	// It drifts at up to this many of its radii a second.
	heapDrift = 12
	// It turns after this many steps, in case it is in a corner.
	heapSteps = 64
)

type heapState struct {
	inHeap bool
	// drifts is inHeap as the step began, for other workers to read.
	drifts bool
	// A body sees only the pairs that it owns. The owners of the rest set passing while it
	// is within them, and that becomes amid for the next step.
	amid    bool
	passing uint32
}

func (h *heapState) beginHeapStep() {
	h.amid, h.passing = h.passing != 0, 0
	h.drifts = h.inHeap || h.amid
}

// letPass keeps a peer that is passing through a settled body in its heap.
func (c *collider) letPass(peer *collider) {
	if !c.drifts && peer.drifts && c.within(peer, 1.5) {
		atomic.StoreUint32(&peer.passing, 1)
	}
}

// isPeer reports whether the other side of a pair is of about the owner's size, which is the smaller.
func (c *collider) isPeer(other *collider) bool { return other.radius < 2*c.radius }

// within reports whether another's centre is within so many of the collider's radii.
func (c *collider) within(other *collider, radii float32) bool {
	return other.center.Sub(c.center).Len() < radii*c.radius
}

// amidPeers spares most of a heap the narrow phase, which is slowest for deep overlaps.
func (s *System) amidPeers(a *collider, pairs []pair) bool {
	return slices.ContainsFunc(pairs, func(p pair) bool {
		return p.state == awake && a.isPeer(s.bodies[p.id].collider) && a.within(s.bodies[p.id].collider, 1)
	})
}

// leaveHeap drops a body's contacts with its peers, which start at first, and has it drift.
func (s *System) leaveHeap(n *narrowPhase, body int32, first int) {
	a := s.bodies[body].collider
	kept := slices.DeleteFunc(n.contacts[first:], func(c solver.Contact) bool {
		return c.B != solver.Immovable && a.isPeer(s.bodies[c.B].collider)
	})
	n.contacts = n.contacts[:first+len(kept)]

	// Multiples of these fractions of 2^32 cover a dome evenly.
	lot := a.entity.Index() + uint32(s.step/heapSteps)*7919
	share := func(step uint32) float32 { return float32(lot*step>>8) / (1 << 24) }
	sin, cos := math.Sincos(2 * math.Pi * float64(share(0xd1b54a33)))
	rise, speed := share(0xabc98389), heapDrift*a.radius*(0.5+share(0x8cb92ba7)/2)
	level := vec.Sqrt(1 - rise*rise)
	s.solver.Pushes[body].Linear = vec.V3{X: level * float32(cos), Y: level * float32(sin), Z: rise}.Scale(speed)
	// Nothing holds it up meanwhile, so it must neither fall nor sleep.
	motion, mass := &s.solver.Motions[body], &s.solver.Masses[body]
	motion.Linear, mass.Fall, a.rest = motion.Linear.Sub(mass.Fall), vec.V3{}, 0
}
