package collision

import (
	"slices"

	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// An island sleeps when no point of it has moved faster than stillSpeed, in metres
// a second, for sleepSeconds.
const (
	stillSpeed   = 0.04
	sleepSeconds = 0.5
)

// sleepIslands uses the islands of the tick's last step.
func (s *System) sleepIslands() {
	s.stats.AwakeBodies = len(s.bodies)
	if s.noSleep {
		return
	}
	s.restless = resized(s.restless, len(s.bodies))
	clear(s.restless)
	for i := range s.bodies {
		if s.bodies[i].rest < sleepSeconds {
			s.restless[s.solver.Island(int32(i))] = true
		}
	}
	for i := range s.bodies {
		if b := &s.bodies[i]; !s.restless[s.solver.Island(int32(i))] {
			s.putToSleep(s.index.find(b.entity))
			b.asleep, s.solver.Motions[i] = true, solver.Motion{}
			s.stats.AwakeBodies--
		}
	}
}

// reserveSleep makes room for all that can sleep to do so, or to wake, in one tick.
func (x *index) reserveSleep(count int) {
	if count > x.sleepRoom {
		x.sleepRoom = count + count/2
		x.sleepers.Reserve(x.sleepRoom)
		x.disturbed, x.woken = slices.Grow(x.disturbed, x.sleepRoom), slices.Grow(x.woken, x.sleepRoom)
	}
}

// putToSleep indexes a body where its collider is.
func (s *System) putToSleep(id int32) {
	x := &s.index
	p := &x.proxies[id]
	p.state = asleep
	p.collider.sweep(solver.Motion{}, 0, contactMargin)
	x.sleepers.Insert(id, p.collider.swept)
	x.kinematics.Search(&p.collider.swept, func(item *bvh.Item) {
		near := &x.proxies[item.ID]
		if m := &x.movers[near.mover]; !m.nearSleepers && s.index.isKinematic.Matches(near.entity) {
			m.nearSleepers = true
			s.remember(near.entity, m)
		}
	})
}

// wake wakes a sleeper now, and its neighbours at the next wakeDisturbed.
func (s *System) wake(id int32) {
	x := &s.index
	p := &x.proxies[id]
	if p.collider.stance != nil {
		s.crowd.rouse(p.collider)
		return
	}
	p.state, p.collider.rest = awake, 0
	x.woken = append(x.woken, p.entity)
	if box := x.sleepers.Remove(id); p.collider.solid {
		x.disturb(box)
	}
}

func (x *index) disturb(box vec.Box) {
	if x.sleepers.Len() > 0 {
		x.disturbed = append(x.disturbed, box)
	}
}

// wakeDisturbed spreads from box to overlapping box, so sleeping islands need no record.
func (s *System) wakeDisturbed() {
	x := &s.index
	for len(x.disturbed) > 0 {
		last := len(x.disturbed) - 1
		box := x.disturbed[last]
		x.disturbed = x.disturbed[:last]
		x.sleepers.Search(&box, func(item *bvh.Item) {
			if x.proxies[item.ID].collider.solid {
				s.wake(item.ID)
			}
		})
	}
}

// nudge handles a sleeper's row being written, or a body's tags being swapped. The
// system's own writes come back here too, and are known by changing nothing.
func (s *System) nudge(id int32) {
	p := &s.index.proxies[id]
	if p.state != awake && p.state != asleep || p.collider.stance != nil {
		return
	}
	if !s.index.isAsleep.Matches(p.entity) {
		if p.state == asleep {
			s.wake(id)
		}
		return
	}
	c := p.collider
	position, rotation := s.pose(p.entity)
	if p.state == awake {
		c.setPose(position, rotation)
		s.putToSleep(id)
	}
	if position != c.root || rotation != c.rotation || s.motion(p.entity) != (solver.Motion{}) || s.noSleep || s.force(p.entity) != c.force {
		s.wake(id)
	}
}

// wakeTouched brings the sleepers that awake bodies touch into the step.
func (s *System) wakeTouched() {
	if !slices.ContainsFunc(s.chunks, func(c chunk) bool { return c.nearSleepers }) {
		return
	}
	s.eachChunk(s.jobs.findWakers)
	for i := range s.chunks {
		for _, id := range s.chunks[i].wanted {
			if s.index.proxies[id].state == asleep {
				s.wake(id)
			}
		}
	}
	first := len(s.bodies)
	s.gatherWoken()
	if len(s.bodies) > first {
		s.broad.afresh = true
		for i := range s.bodies {
			if i >= first {
				s.beginBody(i)
			}
			s.fatten(&s.bodies[i])
		}
		s.updatePairs()
	}
}

func (s *System) findWakers(chunk, worker int) {
	c := &s.chunks[chunk]
	c.wanted = c.wanted[:0]
	if !c.nearSleepers {
		return
	}
	from, to := s.span(chunk)
	for i := from; i < to; i++ {
		b := &s.bodies[i]
		for _, p := range c.pairs[b.pairsFrom:b.pairsTo] {
			if p.state != asleep {
				continue
			}
			if other := s.index.proxies[p.id].collider; b.swept.Overlaps(&other.swept) && s.scratch[worker].touches(b.collider, other, s.seconds) {
				c.wanted = append(c.wanted, p.id)
			}
		}
	}
}
