package region

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/stream"
	"github.com/heartland-sim/heartland/region/internal/feed"
	"github.com/heartland-sim/heartland/systems/perception"
)

// roamer is the part of a view that outlasts its avatar's stay. The view follows the avatar's
// own perception while that is here, and a lookout's otherwise, and the feed sends only the difference.
type roamer struct {
	avatar uuid.UUID
	aim    atomic.Pointer[feed.Camera]

	lookout perception.Lookout
	// from is where the lookout stands, and heeded the last aim that was taken or passed over.
	from, heeded *feed.Camera
	// last is where the avatar stood in the last beat.
	last feed.Camera
}

// roam runs after perception, in every beat.
func (s *scout) roam(view *View) {
	r, ro := s.region, view.roamer
	eye := view.eye
	if !r.perception.Knows(eye, eye) {
		eye = r.directory.byID[ro.avatar]
	}
	if !r.perception.Knows(eye, eye) || !r.tables.Sight.Has(eye) {
		eye = ecs.Entity{}
	}
	vantage, moved := feed.Vantage{Viewer: &view.viewer}, eye != view.eye
	if moved {
		s.unfollow(view)
		s.batch.Sightings = append(s.batch.Sightings, feed.Sighting{Viewer: &view.viewer, Slot: feed.Everything})
		if view.eye, ro.lookout = eye, (perception.Lookout{}); eye.IsZero() {
			ro.from = new(ro.last)
		} else {
			ro.from, vantage.Avatar = nil, s.attach(view)
		}
	}
	aim := ro.aim.Load()
	if !eye.IsZero() {
		ro.last = feed.Camera{Eye: *r.tables.Position.Get(eye), Radius: *r.tables.Sight.Get(eye)}
	} else if !moved && aim != ro.heeded && (aim.Radius > 0 || ro.from == nil) {
		ro.from, moved = aim, true
	}
	if ro.heeded, vantage.Point = aim, ro.from; moved {
		s.batch.Vantages = append(s.batch.Vantages, vantage)
	}
	if ro.from != nil && ro.from.Radius > 0 {
		s.events = r.perception.Look(&ro.lookout, ro.from.Eye, ro.from.Radius, s.events[:0])
		for _, event := range s.events {
			s.sight(view, event.Object, event.Entered)
		}
	}
}

// coastSeconds is how long viewers are not told that an object is held at an edge. The other
// region advances it by its time in transit, so their prediction leads to where it will enter.
const coastSeconds = 0.5

type coaster struct {
	entity ecs.Entity
	until  uint64
}

func (s *scout) noteCrossing(c Crossing) {
	number, found := s.find(c.Object.entity)
	if !found {
		return
	}
	switch at := &s.slots[number]; {
	case c.Kind == Departing && c.Edge && at.shown:
		at.coasts = s.region.tick.Number + 1 + uint64(math.Ceil(coastSeconds*s.region.config.Hz))
		s.coasting = append(s.coasting, coaster{at.entity, at.coasts})
	case c.Kind == Returned:
		at.coasts = 0
		s.noteMotion(at.entity)
	case c.Kind == Departed:
		passage := stream.Passage{ID: c.Object.id, To: c.Region, Edge: c.Edge, Ownership: uint32(c.Object.Ownership() + 1)}
		s.batch.Departures = append(s.batch.Departures, feed.Departure{Slot: number, Passage: passage})
	}
}

// endCoasting shows those that are still held as they are.
func (s *scout) endCoasting() {
	s.coasting = slices.DeleteFunc(s.coasting, func(c coaster) bool {
		number, found := s.find(c.entity)
		if !found || s.slots[number].coasts != c.until {
			return true
		} else if s.region.tick.Number < c.until {
			return false
		}
		s.slots[number].coasts = 0
		s.noteMotion(c.entity)
		return true
	})
}
