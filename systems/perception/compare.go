package perception

import (
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/internal/lanes"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	compareGrain = 32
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

func (s *sweep) takes(entered bool) bool { return entered && s.entering || !entered && s.leaves }

// Only what lies near the rim of a view can enter or leave it. So each run is first sifted, by one
// distance between points and with no branch, and the few that remain get the exact test.

// shortlist has room for the indexes of a run's items.
type shortlist [32]uint8

// rounding widens a rim, in metres.
const rounding = 0.25

// onRim is 1 if a squared distance lies between two lengths, or is not a number, and otherwise 0.
func onRim(distanceSq, inner, outer float32) (hit uint8) {
	if !((distanceSq-inner*inner)*(distanceSq-outer*outer) > 0) {
		hit = 1
	}
	return hit
}

// siftEyes keeps those whose reach ends within spread of a point, and those that have changed in this pass.
func (list *shortlist) siftEyes(run []eye, at vec.V3, spread float32, pass uint64) []uint8 {
	var count uint8
	for j := range run {
		e := &run[j]
		reach := e.now.radius + e.now.slack
		hit := onRim(e.now.at.Sub(at).LenSq(), reach-spread, reach+spread)
		if e.pass == pass || reach < spread {
			hit = 1
		}
		list[count%uint8(len(list))] = uint8(j)
		count += hit
	}
	return list[:count]
}

// siftObjects keeps those that may lie between two distances from a point, and those with a visibility of their own.
func (list *shortlist) siftObjects(run []object, at vec.V3, inner, outer float32) []uint8 {
	var count uint8
	for j := range run {
		o := &run[j]
		// All of the box lies within the sum of its sides from a corner.
		size := o.bounds.Max.Sub(o.bounds.Min)
		list[count%uint8(len(list))] = uint8(j)
		count += onRim(o.bounds.Min.Sub(at).LenSq(), inner, outer+size.X+size.Y+size.Z+o.visibility)
	}
	return list[:count]
}

func (c *comparer) compareObjects(lane, _ int) {
	s := c.system
	from, to := c.split.Rows(lane)
	events, runs := c.found.Take(lane, eventRoom), c.eyeRuns.Take(lane, s.eyes.MostRuns())
	var room [2]sweep
	var list shortlist
	for i := from; i < to; i++ {
		o := &s.objectChanges[i]
		// Both boxes lie within spread of the middle. For one that comes or goes, that takes in every eye.
		both := o.was.extent().Union(o.now.extent())
		middle, spread := both.Center(), both.Half().Len()+rounding
		for _, sweep := range sweeps(&room, o.was.extent(), o.now.extent(), o.was != noOutline, o.now != noOutline) {
			for _, run := range s.eyes.Near(sweep.extent, runs) {
				for _, j := range list.siftEyes(run, middle, spread, s.pass) {
					e := &run[j]
					if sees := e.now.sees(&o.now); sees != e.was.sees(&o.was) && sweep.takes(sees) {
						events = append(events, Event{e.entity, o.entity, sees})
					}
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
	var list shortlist
	was, now := e.was.radius+e.was.slack, e.now.radius+e.now.slack
	for _, sweep := range sweeps(&room, e.was.extent(), e.now.extent(), e.was != noViewpoint, e.now != noViewpoint) {
		middle, inner, outer := e.was.at, float32(0), was+rounding
		if sweep.leaves && sweep.entering {
			spread := e.now.at.Sub(e.was.at).Len()/2 + rounding
			middle, inner, outer = e.now.at.Add(e.was.at).Scale(0.5), max(min(was, now)-spread, 0), max(was, now)+spread
		} else if sweep.entering {
			middle, outer = e.now.at, now+rounding
		}
		*runs = s.objects.Near(sweep.extent, (*runs)[:0])
		for _, run := range *runs {
			for _, j := range list.siftObjects(run, middle, inner, outer) {
				o := &run[j]
				if sees := e.now.sees(&o.outline); sees != e.was.sees(&o.outline) && o.pass != pass && sweep.takes(sees) {
					events = append(events, Event{e.entity, o.entity, sees})
				}
			}
		}
	}
	return events
}
