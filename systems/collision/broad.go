package collision

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// The tree of awake bodies is built afresh at the start of a tick and after this
	// many steps. In between, a body's fat box stands for it until it escapes.
	stepsPerRebuild = 6
	fatMargin       = 0.04
	// A fat box follows a body's path for at most this many metres beyond the step.
	maxLookahead = 2

	// These bound the work and memory when many things are in one place.
	maxBodyPairs  = 96
	maxFixedPairs = 4096
	// A body stops looking when it has passed this many of its own size.
	maxEquals = 512
)

// pair is something whose box overlaps a body's fat box.
type pair struct {
	id    int32 // a body if state is awake, else a proxy
	state state
}

// broadPhase finds pairs. Of two awake bodies, the one of lower rank owns their
// pair. That is the smaller, so a raft with a crowd on it owns none.
type broadPhase struct {
	tree   bvh.Tree
	ranks  []uint64  // by body
	swept  []vec.Box // by body: a dense copy, since most pairs get no further
	afresh bool
}

// fatten gives a body a new fat box.
func (s *System) fatten(b *body) {
	ahead := float32(min(s.stepsLeft, stepsPerRebuild)-1) * s.seconds
	path := b.motion.Linear.Scale(ahead)
	if length := path.Len(); length > maxLookahead {
		path = path.Scale(maxLookahead / length)
	}
	b.oldFat, b.fat = b.fat, b.swept.Grow(fatMargin+0.25*b.turn(ahead)*b.lever).Swept(path)
}

func (s *System) updatePairs() {
	broad := &s.broad
	switch {
	case broad.afresh:
		s.rebuildTree()
	case slices.ContainsFunc(s.chunks, func(c chunk) bool { return c.escapes }):
		broad.tree.Refit()
		s.eachChunk(s.jobs.markOwners)
	default:
		return
	}
	s.eachChunk(s.jobs.findPairs)
	for i := range s.chunks {
		for _, id := range s.chunks[i].wanted {
			s.borrow(id)
		}
	}
}

func (s *System) rebuildTree() {
	broad := &s.broad
	broad.tree.Clear()
	broad.ranks = broad.ranks[:0]
	for i := range s.bodies {
		b := &s.bodies[i]
		broad.ranks = append(broad.ranks, uint64(math.Float32bits(b.radius))<<32|uint64(b.entity.Index()))
		if b.solid {
			broad.tree.Items = append(broad.tree.Items, bvh.Item{Box: b.fat, ID: int32(i)})
		}
	}
	s.builder.Build(&broad.tree)
	for i := range broad.tree.Items {
		s.bodies[broad.tree.Items[i].ID].item = int32(i)
	}
}

// markOwners finds the bodies that gained a pair by another's escape.
func (s *System) markOwners(chunk, _ int) {
	if !s.chunks[chunk].escapes {
		return
	}
	from, to := s.span(chunk)
	for i := from; i < to; i++ {
		b := &s.bodies[i]
		// In a crowd past the limit on pairs, this search would be the one unbounded cost.
		if !b.escaped || b.pairsTo-b.pairsFrom >= maxBodyPairs && s.chunks[chunk].pairs[b.pairsTo-maxBodyPairs].state == awake {
			continue
		}
		rank := s.broad.ranks[i]
		s.broad.tree.Search(&b.fat, func(item *bvh.Item) bool {
			if s.broad.ranks[item.ID] < rank && !item.Box.Overlaps(&b.oldFat) {
				atomic.StoreUint32(&s.bodies[item.ID].stale, 1)
			}
			return true
		})
	}
}

func (s *System) findPairs(chunk, _ int) {
	c := &s.chunks[chunk]
	c.wanted = c.wanted[:0]
	if s.broad.afresh {
		c.pairs, c.nearSleepers = slices.Grow(c.pairs[:0], pairsPerBody*chunkSize), false
	}
	from, to := s.span(chunk)
	for i := from; i < to; i++ {
		if b := &s.bodies[i]; b.solid && (s.broad.afresh || b.escaped || b.stale != 0) {
			b.stale, b.pairsFrom = 0, int32(len(c.pairs))
			s.findFixedPairs(b, c)
			s.findBodyPairs(b, s.broad.ranks[i], c)
			b.pairsTo = int32(len(c.pairs))
		}
	}
}

func (s *System) findFixedPairs(b *body, c *chunk) {
	x := &s.index
	limit := len(c.pairs) + maxFixedPairs
	add := func(id int32, state state) {
		if len(c.pairs) < limit {
			c.pairs = append(c.pairs, pair{id, state})
			if state.lends() {
				c.wanted = append(c.wanted, id)
			}
		}
	}
	x.statics.Search(&b.fat, func(item *bvh.Item) { add(item.ID, static) })
	x.kinematics.Search(&b.fat, func(item *bvh.Item) {
		if path := s.path(x.proxies[item.ID].entity); path.Overlaps(&b.fat) {
			add(item.ID, kinematic)
		}
	})
	x.sleepers.Search(&b.fat, func(item *bvh.Item) {
		if other := x.proxies[item.ID].collider; other.stance != nil && b.light() {
			add(item.ID, walking)
		} else if other.solid {
			add(item.ID, asleep)
			c.nearSleepers = true
		}
	})
	// A light body gives way to an avatar. An avatar gives way to any other.
	if b.light() {
		s.crowd.tree.Search(&b.fat, func(item *bvh.Item) bool {
			add(item.ID, walking)
			return true
		})
	}
}

func (s *System) findBodyPairs(b *body, rank uint64, c *chunk) {
	limit, equals := len(c.pairs)+maxBodyPairs, 0
	s.broad.tree.Search(&b.fat, func(item *bvh.Item) bool {
		if other := s.broad.ranks[item.ID]; other > rank {
			c.pairs = append(c.pairs, pair{item.ID, awake})
		} else if other>>32 == rank>>32 {
			equals++
		}
		return len(c.pairs) < limit && equals < maxEquals
	})
}
