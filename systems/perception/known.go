package perception

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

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

// Lookout is a perceiver that is no object, such as one in another region. The system keeps
// nothing of it. The zero value has seen nothing.
type Lookout struct {
	anchor viewpoint
	pass   uint64
}

// Look appends what has entered and left a lookout's view. Call it at least once after each Run.
// The contract holds while the true eye is within 1 m + radius/16 of the point given.
func (s *System) Look(l *Lookout, at mgl32.Vec3, radius float32, events []Event) []Event {
	was, now := l.anchor, viewpoint{vec.From(at), radius, objectSlack + eyeSlack(radius)}
	if was == (viewpoint{}) {
		was = noViewpoint
	} else if l.pass != s.pass {
		for i := range s.objectChanges {
			if o := &s.objectChanges[i]; was.sees(&o.now) != was.sees(&o.was) {
				events = append(events, Event{Object: o.entity, Entered: was.sees(&o.now)})
			}
		}
	}
	l.pass = s.pass
	if length := eyeSlack(radius) * leashShare / 2; was.radius == radius && now.at.Sub(was.at).LenSq() < length*length {
		return events
	}
	l.anchor = now
	// No run is ever that far on, so that no object is passed over.
	return s.compareEye(&eye{was: was, now: now}, ^uint64(0), &s.runs, events)
}
