package solver

const (
	// An island with more contacts than this is split by colour.
	maxSmallIsland = 256
	// A small island is relaxed until no pass changes a speed by more than settled,
	// in metres a second, or for smallPasses. A large one gets largePasses.
	settled     = 5e-4
	smallPasses = 24
	largePasses = 8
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
	// Pushes is set by Solve: a motion to add for this step alone, to undo overlaps.
	Pushes []Motion

	rate float32 // steps a second
	islands
	large   batch
	scratch []batch // by worker, for one small island

	stage    stage
	from, to int // the constraints of large that the stage covers

	smallJob, largeJob func(task, worker int)
}

type batch struct {
	constraints []constraint
	rows        []row
}

type stage uint8

const (
	preparing stage = iota
	warming
	relaxing
	finishing
	pushing
)

// New returns a solver with no bodies.
func New() *Solver {
	s := &Solver{}
	s.smallJob, s.largeJob = s.solveSmallIslands, s.runStage
	return s
}

// Solve finds the impulses of the contacts for a step of some seconds, applies
// them to Motions and records them in the contacts.
func (s *Solver) Solve(groups [][]Contact, seconds float32, workers Workers) {
	s.rate = 1 / seconds
	s.Pushes = zeroed(s.Pushes, len(s.Motions))
	for len(s.scratch) < workers.Count() {
		s.scratch = append(s.scratch, batch{make([]constraint, maxSmallIsland), make([]row, maxSmallIsland*maxRows)})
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
	constraints, rows := scratch.constraints[:len(contacts)], scratch.rows
	var first int32
	for i, c := range contacts {
		k := &constraints[i]
		k.contact, k.first, k.points = c, first, c.Count
		first += rowCount(c.Count)
		s.prepare(k, rows)
	}
	for i := range constraints {
		constraints[i].warm(s.Motions, rows)
	}
	for range smallPasses {
		var worst float32
		for i := range constraints {
			k := &constraints[i]
			worst = max(worst, k.relax(s.Motions, rows)*(k.inverseA+k.inverseB))
		}
		if worst < settled {
			break
		}
	}
	overlaps := false
	for i := range constraints {
		overlaps = s.finish(&constraints[i], rows) || overlaps
	}
	for pass := 0; overlaps && pass < pushPasses; pass++ {
		for i := range constraints {
			constraints[i].push(s.Pushes, rows)
		}
	}
}

func (s *Solver) solveLargeIslands(workers Workers) {
	s.large.constraints = resized(s.large.constraints, len(s.coloured))
	var first int32
	for i, l := range s.coloured {
		k := &s.large.constraints[i]
		k.contact, k.first, k.points = l.contact, first, l.points
		first += rowCount(l.points)
	}
	s.large.rows = resized(s.large.rows, int(first))

	s.spread(preparing, 0, len(s.coloured), workers)
	s.byColour(warming, workers)
	for range largePasses {
		s.byColour(relaxing, workers)
	}
	s.spread(finishing, 0, len(s.coloured), workers)
	for range pushPasses {
		s.byColour(pushing, workers)
	}
}

func (s *Solver) byColour(stage stage, workers Workers) {
	for colour := range colourCount {
		from, to := int(s.colourStarts[colour]), int(s.colourStarts[colour+1])
		if colour == uncoloured {
			s.run(stage, from, to)
		} else if from < to {
			s.spread(stage, from, to, workers)
		}
	}
}

func (s *Solver) spread(stage stage, from, to int, workers Workers) {
	s.stage, s.from, s.to = stage, from, to
	workers.Each((to-from+contactsPerTask-1)/contactsPerTask, s.largeJob)
}

func (s *Solver) runStage(task, _ int) {
	from := s.from + task*contactsPerTask
	s.run(s.stage, from, min(from+contactsPerTask, s.to))
}

func (s *Solver) run(stage stage, from, to int) {
	constraints, rows := s.large.constraints[from:to], s.large.rows
	for i := range constraints {
		switch k := &constraints[i]; stage {
		case preparing:
			s.prepare(k, rows)
		case warming:
			k.warm(s.Motions, rows)
		case relaxing:
			k.relax(s.Motions, rows)
		case finishing:
			s.finish(k, rows)
		case pushing:
			k.push(s.Pushes, rows)
		}
	}
}
