package collision

import (
	"slices"

	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	chunkSize = 64
	// Lists start with room for this much, so that a steady tick rarely grows one.
	contactsPerBody, pairsPerBody = 6, 16
)

// body is an awake body for the length of a tick. The solver holds its motion
// under the same number.
type body struct {
	*collider
	// fat is its box in the broad phase, and oldFat the one that fat replaced.
	fat, oldFat vec.Box
	item        int32 // its place in the broad phase's tree
	// The pairs that it owns, within its chunk's.
	pairsFrom, pairsTo int32
	// stale is 1 if its pairs must be found again. Other workers set it.
	stale uint32
	// move is the last step's, if it may have passed through a wall.
	move vec.V3
	// start is the centre at the start of the tick.
	start vec.V3

	escaped  bool // fat was replaced in this step
	struck   bool // a blow took it off the path that its contacts foresaw
	squeezed bool // it is deep in something that does not give way
	held     bool // it waits for geometry in this step
	atEdge   bool // an edge stopped it in this tick
	asleep   bool // it fell asleep at the end of this tick
}

// chunk is one task's share of the bodies, and that task's results.
type chunk struct {
	pairs []pair
	// wanted is proxies for the heartbeat's goroutine to load or to wake.
	wanted  []int32
	holds   []hold
	touches []touch
	tally   tally
	// Whether any of its bodies escaped its fat box, is near a sleeper, or has a move.
	escapes, nearSleepers, fast bool
}

func (s *System) span(chunk int) (from, to int) {
	return chunk * chunkSize, min((chunk+1)*chunkSize, len(s.bodies))
}

// gatherBodies reads every awake body's row, so writes from outside need no tracking.
func (s *System) gatherBodies() {
	t := s.tables
	s.bodies, s.solver.Motions = s.bodies[:0], s.solver.Motions[:0]
	for table := range s.awake.Tables {
		positions, rotations := vec.View(t.Position.Read(table)), vec.ViewQuats(t.Rotation.Read(table))
		velocities, spins := vec.View(t.Velocity.Read(table)), vec.View(t.AngularVelocity.Read(table))
		for row, e := range table.Entities() {
			c := s.index.proxies[s.index.find(e)].collider
			c.follow(positions[row], rotations[row])
			s.addBody(c, limited(solver.Motion{Linear: velocities[row], Angular: spins[row]}))
		}
	}
	s.gatherWoken()
}

func (s *System) gatherWoken() {
	x := &s.index
	s.wakeDisturbed()
	for _, e := range x.woken {
		if p := &x.proxies[x.find(e)]; p.entity == e && x.isAsleep.Matches(e) && p.collider.usedAt != s.ticks {
			if p.state == asleep {
				x.sleepers.Remove(x.find(e))
				p.state = awake
			}
			p.collider.setPose(s.pose(e))
			s.addBody(p.collider, s.motion(e))
		}
	}
	x.woken = x.woken[:0]

	s.solver.Masses = resized(s.solver.Masses, len(s.bodies))
	s.solver.Pushes = resized(s.solver.Pushes, len(s.bodies))
	s.broad.swept = resized(s.broad.swept, len(s.bodies))
	chunks := (len(s.bodies) + chunkSize - 1) / chunkSize
	s.chunks = resized(s.chunks, chunks)
	for parity := range s.contacts {
		for len(s.contacts[parity]) < chunks {
			s.contacts[parity] = append(s.contacts[parity], make([]solver.Contact, 0, contactsPerBody*chunkSize))
		}
	}
}

// resized keeps the elements, even those past the old length.
func resized[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }

func (s *System) addBody(c *collider, motion solver.Motion) {
	if force := s.force(c.entity); force != c.force {
		c.force, c.rest = force, 0
	}
	c.pull = shortened(vec.From(c.force.Linear).Scale(c.inverseMass), gravity*maxGravityScale).Add(vec.V3{Z: c.gravity})
	s.scout(c, motion.Linear)
	c.usedAt, motion.Angular = s.ticks, c.unlocked(motion.Angular)
	s.bodies = append(s.bodies, body{collider: c, start: c.center})
	s.solver.Motions = append(s.solver.Motions, motion)
}

// storeBodies writes the bodies back, and queues the changes of state.
func (s *System) storeBodies() {
	t, changes := s.tables, s.tick.Changes
	next := 0
	for table := range s.awake.Tables {
		positions, rotations := vec.View(t.Position.Write(table)), vec.ViewQuats(t.Rotation.Write(table))
		velocities, spins := vec.View(t.Velocity.Write(table)), vec.View(t.AngularVelocity.Write(table))
		for row := range positions {
			b, motion := &s.bodies[next], &s.solver.Motions[next]
			positions[row], rotations[row], velocities[row], spins[row] = b.root, b.rotation, motion.Linear, motion.Angular
			if b.asleep {
				t.Awake.QueueRemove(changes, b.entity)
				t.Asleep.QueueAdd(changes, b.entity)
			}
			next++
		}
	}
	for ; next < len(s.bodies); next++ {
		b, motion := &s.bodies[next], &s.solver.Motions[next]
		t.Position.Set(b.entity, b.root.Public())
		t.Rotation.Set(b.entity, b.rotation.Public())
		t.Velocity.Set(b.entity, motion.Linear.Public())
		t.AngularVelocity.Set(b.entity, motion.Angular.Public())
		if !b.asleep {
			t.Asleep.QueueRemove(changes, b.entity)
			t.Awake.QueueAdd(changes, b.entity)
		}
	}
	for i := range s.bodies {
		if s.bodies[i].atEdge {
			s.edges.note(s.bodies[i].entity)
		}
	}
}
