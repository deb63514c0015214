package solver

const (
	// An island with more contacts than this is split by colour.
	maxSmallIsland = 256
	// An island is relaxed until a pass changes no speed by more than settled, in
	// metres a second, shared among its contacts; or for maxPasses.
	settled   = 1e-3
	maxPasses = 24
	// Twice the passes cost little up to this many contacts, and calm a tall stack.
	maxTinyIsland = 32
	// Large islands get as many passes as fit in this many visits to a contact,
	// and at least minPasses.
	largeBudget = 1 << 17
	minPasses   = 8
	pushPasses  = 3

	contactsPerTask = 128
)

// Workers runs tasks in parallel.
type Workers interface {
	Count() int
	Each(tasks int, job func(task, worker int))
}

// Solver solves one step at a time and keeps nothing from one to the next but
// memory. Its result does not depend on the number of workers.
type Solver struct {
	// Motions and Masses are the bodies, filled by the caller. Solve changes Motions.
	Motions []Motion
	Masses  []Mass
	// Pushes is a motion to add for this step alone. The caller fills it, mostly with
	// zeros, and Solve changes it to undo overlaps.
	Pushes []Motion

	rate float32 // steps a second
	wide bool    // the vector kernels can run
	islands
	trends  []trend // by body
	scratch []batch // by worker, for one small island
	large   large

	smallJob, largeJob func(task, worker int)
}

// batch is contacts that are solved together.
type batch struct {
	constraints []constraint
	rows        []row
	bodies      []int32
}

// New returns a solver with no bodies.
func New() *Solver {
	s := &Solver{wide: hasLanes}
	s.smallJob, s.largeJob = s.solveSmallIslands, s.runStage
	return s
}

// Solve finds the impulses of the contacts for a step of some seconds, applies
// them to Motions and records them in the contacts.
func (s *Solver) Solve(groups [][]Contact, seconds float32, workers Workers) {
	s.rate = 1 / seconds
	s.trends = zeroed(s.trends, len(s.Motions))
	for len(s.scratch) < workers.Count() {
		s.scratch = append(s.scratch, batch{
			make([]constraint, maxSmallIsland), make([]row, maxSmallIsland*maxRows), make([]int32, 0, maxSmallIsland+1),
		})
	}
	s.partition(groups, len(s.Motions))
	workers.Each(len(s.tasks)-1, s.smallJob)
	if len(s.coloured) > 0 {
		s.solveLargeIslands(workers)
	}
}

func (s *Solver) solveSmallIslands(task, worker int) {
	for island := s.tasks[task]; island < s.tasks[task+1]; island++ {
		s.solveIsland(s.small[s.starts[island]:s.starts[island+1]], &s.scratch[worker])
	}
}

func (s *Solver) solveIsland(contacts []*Contact, scratch *batch) {
	constraints, rows, bodies := scratch.constraints[:len(contacts)], scratch.rows, scratch.bodies
	var first int32
	for i, c := range contacts {
		constraints[i].first = first
		first += rowCount(c.Count)
		s.prepare(c, &constraints[i], rows)
		bodies = s.enlist(s.enlist(bodies, c.A), c.B)
	}
	for i := range constraints {
		constraints[i].warm(s.Motions, rows)
	}
	s.startTrends(bodies)

	passes := maxPasses
	if len(contacts) <= maxTinyIsland {
		passes *= 2
	}
	var momentum, last float32
	for pass := 1; ; pass++ {
		var change progress
		for i := range constraints {
			constraints[i].relax(s.Motions, rows, momentum, &change)
		}
		if change.settled(len(contacts)) || pass == passes {
			break
		}
		momentum, last = change.momentum(last), change.energy
		s.followTrends(bodies, momentum)
	}

	overlaps := false
	for i, c := range contacts {
		overlaps = s.finish(c, &constraints[i], rows) || overlaps
	}
	for pass := 0; overlaps && pass < pushPasses; pass++ {
		for i := range constraints {
			constraints[i].push(s.Pushes, rows)
		}
	}
}
