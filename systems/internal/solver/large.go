package solver

// large is all large islands of a step, solved together colour by colour.
type large struct {
	batch
	// What the tasks in hand are to do, and to which contacts.
	stage    stage
	from, to int
	momentum float32
	results  []result // by task
}

type result struct {
	progress
	overlaps bool
}

type stage uint8

const (
	preparing stage = iota
	warming
	relaxing
	finishing
	pushing
)

func (s *Solver) solveLargeIslands(workers Workers) {
	l, count := &s.large, len(s.coloured)
	l.constraints, l.rows, l.bodies = resized(l.constraints, count), resized(l.rows, int(s.rowTotal)), l.bodies[:0]
	for body, root := range s.parents {
		if s.counts[root] == largeIsland {
			l.bodies = append(l.bodies, int32(body))
		}
	}

	s.spread(preparing, 0, count, workers)
	s.byColour(warming, workers)
	s.startTrends(l.bodies)
	var last float32
	l.momentum = 0
	for passes := max(minPasses, min(largeBudget/count, maxPasses)); ; passes-- {
		change := s.byColour(relaxing, workers)
		if change.settled(count) || passes == 1 {
			break
		}
		l.momentum, last = change.momentum(last), change.energy
		s.followTrends(l.bodies, l.momentum)
	}
	if s.spread(finishing, 0, count, workers).overlaps {
		for range pushPasses {
			s.byColour(pushing, workers)
		}
	}
}

func (s *Solver) byColour(stage stage, workers Workers) (total result) {
	for colour := range colourCount {
		from, to := int(s.colourStarts[colour]), int(s.colourStarts[colour+1])
		if colour == uncoloured {
			total.merge(s.run(stage, from, to, false))
		} else if from < to {
			total.merge(s.spread(stage, from, to, workers))
		}
	}
	return total
}

func (s *Solver) spread(stage stage, from, to int, workers Workers) (total result) {
	l := &s.large
	l.stage, l.from, l.to = stage, from, to
	l.results = resized(l.results, (to-from+contactsPerTask-1)/contactsPerTask)
	workers.Each(len(l.results), s.largeJob)
	for _, r := range l.results {
		total.merge(r)
	}
	return total
}

func (r *result) merge(other result) {
	r.energy, r.worstSq, r.overlaps = r.energy+other.energy, max(r.worstSq, other.worstSq), r.overlaps || other.overlaps
}

func (s *Solver) runStage(task, _ int) {
	from := s.large.from + task*contactsPerTask
	s.large.results[task] = s.run(s.large.stage, from, min(from+contactsPerTask, s.large.to), s.wide)
}

// run prepares and finishes in the order of the contacts, which are large, and
// does the rest in the order of the colours.
func (s *Solver) run(stage stage, from, to int, wide bool) (r result) {
	constraints, rows := s.large.constraints, s.large.rows
	wide = wide && (stage == relaxing || stage == pushing)
	for i := from; i < to; i++ {
		if wide && i+lanes <= to && constraints[i].points == constraints[i+lanes-1].points {
			s.runLanes(stage, (*[lanes]constraint)(constraints[i:]), &r.progress)
			i += lanes - 1
			continue
		}
		switch stage {
		case preparing:
			l := &s.coloured[i]
			constraints[l.slot].first = l.firstRow
			s.prepare(l.contact, &constraints[l.slot], rows)
		case warming:
			constraints[i].warm(s.Motions, rows)
		case relaxing:
			constraints[i].relax(s.Motions, rows, s.large.momentum, &r.progress)
		case finishing:
			l := &s.coloured[i]
			r.overlaps = s.finish(l.contact, &constraints[l.slot], rows) || r.overlaps
		case pushing:
			constraints[i].push(s.Pushes, rows)
		}
	}
	return r
}
