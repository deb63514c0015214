package perception

import "github.com/heartland-sim/heartland/ecs"

// Known appends the objects that were in a perceiver's view after the last Run.
func (s *System) Known(perceiver ecs.Entity, found []ecs.Entity) []ecs.Entity {
	id, listed := s.roster.find(perceiver)
	if !listed {
		return found
	}
	e := s.eyes.Value(id)
	if e == nil {
		return found
	}
	s.runs = s.objects.Near(e.now.extent(), s.runs[:0])
	for _, run := range s.runs {
		for i := range run {
			if e.now.sees(&run[i].outline) {
				found = append(found, run[i].entity)
			}
		}
	}
	return found
}
