package collision

import "github.com/heartland-sim/heartland/ecs"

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

// A body, an avatar or a contact is about this many times the work of a pair or a part.
const pairsPerUnit = 4

// SampleBodies picks from the bodies of the last tick, in proportion to the parts, pairs and
// contacts that each had. With all their work laid end to end from 0 to 1, it picks whichever
// lies at first, at first+step, and so on.
func (s *System) SampleBodies(first, step float64, pick func(ecs.Entity)) {
	sample(s.bodies, first, step, pick, func(b *body) (ecs.Entity, int) {
		return b.entity, pairsPerUnit*int(1+b.contactTo-b.contactFrom) + int(b.pairsTo-b.pairsFrom) + len(b.parts)
	})
}

// SampleAvatars is SampleBodies for the avatars that walked, by how much was near each.
func (s *System) SampleAvatars(first, step float64, pick func(ecs.Entity)) {
	sample(s.crowd.avatars, first, step, pick, func(a *avatar) (ecs.Entity, int) {
		return a.entity, pairsPerUnit + int(a.nearTo-a.nearFrom)
	})
}

// Counting every one's work would cost a large scene more than the profile is worth. So of
// more than this many, only every so-manieth takes part in one tick's sample.
const maxCounted = 1024

func sample[T any](all []T, first, step float64, pick func(ecs.Entity), work func(*T) (ecs.Entity, int)) {
	if first >= 1 {
		return
	}
	stride, total := 1+len(all)/maxCounted, 0
	// The low digits of first serve as a second random number.
	from := int(first/step*(1<<20)) % stride
	for i := from; i < len(all); i += stride {
		_, units := work(&all[i])
		total += units
	}
	next, passed := first*float64(total), 0
	for i := from; i < len(all); i += stride {
		e, units := work(&all[i])
		for passed += units; next < float64(passed); next += step * float64(total) {
			pick(e)
		}
	}
}
