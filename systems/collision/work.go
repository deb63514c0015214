package collision

import (
	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/internal/solver"
)

// The stages of a tick, as they are given to [systems.Tick.Lap].
const (
	// StageIndex follows edits and kinematic linksets.
	StageIndex     = "index"
	StageBroad     = "broad"
	StageNarrow    = "narrow"
	StageSolver    = "solver"
	StageIntegrate = "integrate"
	StageAvatars   = "avatars"
)

// A body, an avatar or a contact is about this many times the work of a pair.
const pairsPerUnit = 4

// SampleBodies picks from the bodies of the last tick, in proportion to the pairs and contacts
// that each had in its last step. With all their work laid end to end from 0 to 1, it picks
// whichever lies at first, at first+step, and so on. It looks at few besides those that it picks.
func (s *System) SampleBodies(first, step float64, pick func(ecs.Entity)) {
	contacts := s.contacts[s.step&1]
	work := func(chunk int) int {
		from, to := s.span(chunk)
		return pairsPerUnit*(to-from+len(contacts[chunk])) + s.chunks[chunk].tally.pairs
	}
	sample(len(s.chunks), first, step, work, func(chunk, offset int) {
		from, to := s.span(chunk)
		bodies, unit := s.bodies[from:to], offset/pairsPerUnit
		switch contact := unit - len(bodies); {
		case contact < 0:
			pick(bodies[unit].entity)
		case contact >= len(contacts[chunk]):
			pairs := func(i int) int { return int(bodies[i].pairsTo - bodies[i].pairsFrom) }
			along := 1 - (float64(work(chunk)-offset)-0.5)/float64(s.chunks[chunk].tally.pairs)
			sample(len(bodies), along, 1, pairs, func(i, _ int) { pick(bodies[i].entity) })
		case offset%2 == 0 || contacts[chunk][contact].B == solver.Immovable: // two bodies share their contact
			pick(s.bodies[contacts[chunk][contact].A].entity)
		default:
			pick(s.bodies[contacts[chunk][contact].B].entity)
		}
	})
}

// SampleAvatars is SampleBodies for the avatars that walked, by how much was near each.
func (s *System) SampleAvatars(first, step float64, pick func(ecs.Entity)) {
	all := s.crowd.avatars
	work := func(i int) int { return pairsPerUnit + int(all[i].nearTo-all[i].nearFrom) }
	sample(len(all), first, step, work, func(i, _ int) { pick(all[i].entity) })
}

// sample gives pick the item under each point, and how far into the item's work the point is.
func sample(items int, first, step float64, work func(item int) int, pick func(item, offset int)) {
	if first >= 1 {
		return
	}
	total := 0
	for i := range items {
		total += work(i)
	}
	next, start := first*float64(total), 0
	for i := range items {
		end := start + work(i)
		for ; next < float64(end); next += step * float64(total) {
			pick(i, int(next)-start)
		}
		start = end
	}
}
