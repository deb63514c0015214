package perception

import (
	"math/bits"

	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/internal/lanes"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	compareGrain = 128
	// eventRoom is the room that a lane's list starts with.
	eventRoom = 1024
)

// comparer turns changed anchors into events. A changed object is compared with every eye
// near it, and a changed eye with every unchanged object, so each pair is met once.
type comparer struct {
	system *System
	events []Event

	split      lanes.Split
	found      lanes.Lists[Event]
	eyeRuns    lanes.Lists[[]eye]
	objectRuns lanes.Lists[[]object]
	objectLane func(lane, worker int)
	eyeLane    func(lane, worker int)
}

func newComparer(s *System) *comparer {
	c := &comparer{system: s}
	c.objectLane, c.eyeLane = c.compareObjects, c.compareEyes
	return c
}

func (c *comparer) run(workers *systems.Workers) {
	c.events = c.events[:0]
	if s := c.system; s.eyes.Len() > 0 {
		c.gather(workers, len(s.objectChanges), c.objectLane)
		c.gather(workers, len(s.eyeChanges), c.eyeLane)
	}
}

func (c *comparer) gather(workers *systems.Workers, changes int, job func(lane, worker int)) {
	c.split = lanes.Of(changes, compareGrain)
	workers.Each(c.split.Count(), job)
	for _, found := range c.found.Of(c.split) {
		c.events = append(c.events, found...)
	}
}

// sweep is a place to look, and which kinds of event to take from there.
type sweep struct {
	extent           vec.Box
	leaves, entering bool
}

// sweeps looks once over a small move, and at both ends of a jump.
func sweeps(room *[2]sweep, was, now vec.Box, wasThere, isThere bool) []sweep {
	if wasThere && isThere {
		if near := was.Grow(2 * objectSlack); near.Overlaps(&now) {
			return append(room[:0], sweep{was.Union(now), true, true})
		}
	}
	all := room[:0]
	if wasThere {
		all = append(all, sweep{extent: was, leaves: true})
	}
	if isThere {
		all = append(all, sweep{extent: now, entering: true})
	}
	return all
}

// takes returns the bits of the pairs that give it an event.
func (s *sweep) takes(seen sightings) (changed uint32) {
	if s.entering {
		changed = seen.now &^ seen.was
	}
	if s.leaves {
		changed |= seen.was &^ seen.now
	}
	return changed
}

func (c *comparer) compareObjects(lane, _ int) {
	s := c.system
	from, to := c.split.Rows(lane)
	events, runs := c.found.Take(lane, eventRoom), c.eyeRuns.Take(lane, s.eyes.MostRuns())
	var room [2]sweep
	for i := from; i < to; i++ {
		o := &s.objectChanges[i]
		for _, sweep := range sweeps(&room, o.was.extent(), o.now.extent(), o.was != noOutline, o.now != noOutline) {
			for _, run := range s.eyes.Near(sweep.extent, runs) {
				seen := siftEyes(run, &o.was, &o.now)
				for left := sweep.takes(seen); left != 0; left &= left - 1 {
					j := bits.TrailingZeros32(left)
					events = append(events, Event{run[j].entity, o.entity, seen.now>>j&1 != 0})
				}
			}
		}
	}
	c.found.Put(lane, events)
	c.eyeRuns.Put(lane, runs)
}

func (c *comparer) compareEyes(lane, _ int) {
	s := c.system
	from, to := c.split.Rows(lane)
	events, runs := c.found.Take(lane, eventRoom), c.objectRuns.Take(lane, s.objects.MostRuns())
	for _, id := range s.eyeChanges[from:to] {
		events = s.compareEye(s.eyes.Value(id), s.pass, &runs, events)
	}
	c.found.Put(lane, events)
	c.objectRuns.Put(lane, runs)
}

// compareEye appends the events of a changed eye, but for objects that were anchored in some pass.
func (s *System) compareEye(e *eye, pass uint64, runs *[][]object, events []Event) []Event {
	var room [2]sweep
	for _, sweep := range sweeps(&room, e.was.extent(), e.now.extent(), e.was != noViewpoint, e.now != noViewpoint) {
		*runs = s.objects.Near(sweep.extent, (*runs)[:0])
		for _, run := range *runs {
			seen := siftObjects(run, &e.was, &e.now)
			for left := sweep.takes(seen); left != 0; left &= left - 1 {
				if j := bits.TrailingZeros32(left); run[j].pass != pass {
					events = append(events, Event{e.entity, run[j].entity, seen.now>>j&1 != 0})
				}
			}
		}
	}
	return events
}
