package hosting

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
)

const (
	sightKind    = "sight"
	lookInterval = 250 * time.Millisecond
	// One neighbour is asked for at most maxLookouts, and tells each of its maxSighted nearest objects.
	maxLookouts, maxSighted = 256, 256
)

// An object enters a view over a border a little early and leaves it late, within the perception contract.
func entersAt(sight float32) float32 { return sight + 4 }
func leavesAt(sight float32) float32 { return 1.125*sight + 8 }

// sights is what each lookout sees beyond the borders.
type sights map[uuid.UUID]map[uuid.UUID]region.Distant

// watchtower looks over one region's borders for its lookouts, beside its heartbeat.
type watchtower struct {
	courier *courier
	// Whoever has set busy may use seen.
	busy atomic.Bool
	seen sights
}

type sightRequest struct {
	Region   uuid.UUID
	Lookouts []region.Lookout
}

func watchBeyond(c *courier, s *region.Scene) {
	if c.host.config.Run.Ticks > 0 { // answers come when they come, and such a run must repeat
		return
	}
	w, beats := &watchtower{courier: c}, uint64(max(lookInterval/s.Region().Period(), 1))
	s.OnBeat(func(beat *region.Beat) {
		if beat.Tick%beats != 0 || w.busy.Load() {
			return
		}
		if lookouts := s.Lookouts(); len(lookouts)+len(w.seen) > 0 {
			w.busy.Store(true)
			c.work.Go(func() { w.look(lookouts); w.busy.Store(false) })
		}
	})
}

func (w *watchtower) look(lookouts []region.Lookout) {
	c, now := w.courier, sights{}
	directory := c.host.node.Directory()
	if here, listed := directory.Region(c.region.ID()); listed {
		for _, there := range directory.Neighbours(here) {
			if directory.Host(there.Host).Alive {
				w.lookInto(here, there, lookouts, now)
			}
		}
	}
	if len(now)+len(w.seen) == 0 {
		return
	}
	if c.region.Do(c.life, func(s *region.Scene) error { tellSights(s, w.seen, now); return nil }) == nil {
		w.seen = now
	}
}

// lookInto adds what is seen in one neighbour. One that does not answer shows nothing.
func (w *watchtower) lookInto(here, there grid.Region, lookouts []region.Lookout, into sights) {
	shift := here.ShiftTo(there)
	h, q := w.courier.host, sightRequest{Region: there.ID}
	for _, l := range lookouts {
		l.Eye = l.Eye.Add(shift)
		if there.DistanceTo(l.Eye) <= leavesAt(l.Sight) && len(q.Lookouts) < maxLookouts {
			q.Lookouts = append(q.Lookouts, l)
		}
	}
	if len(q.Lookouts) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(w.courier.life, answerTimeout)
	defer cancel()
	var found [][]region.Distant
	if there.Host == h.node.ID() {
		found, _ = h.answerSight(ctx, q)
	} else {
		found, _ = grid.Call[[][]region.Distant](ctx, h.node, there.Host, sightKind, q)
	}
	for i, l := range q.Lookouts[:min(len(found), len(q.Lookouts))] {
		for _, other := range found[i] {
			if _, known := w.seen[l.ID][other.ID]; other.ID == l.ID || !known && other.Distance > entersAt(l.Sight) {
				continue
			}
			if other.Position = other.Position.Sub(shift); into[l.ID] == nil {
				into[l.ID] = map[uuid.UUID]region.Distant{}
			}
			into[l.ID][other.ID] = other
		}
	}
}

// answerSight has a command for each lookout, so that the heartbeat's budget for commands holds.
func (h *Host) answerSight(ctx context.Context, q sightRequest) (found [][]region.Distant, err error) {
	r := h.runningByID(q.Region)
	if r == nil {
		return nil, failure(region.ErrNotFound, "there is no region %s", q.Region)
	}
	for i := 0; i < min(len(q.Lookouts), maxLookouts) && err == nil; i++ {
		err = r.Do(ctx, func(s *region.Scene) error {
			all := s.InSight(q.Lookouts[i].Eye, leavesAt(q.Lookouts[i].Sight))
			found = append(found, all[:min(len(all), maxSighted)])
			return nil
		})
	}
	return found, err
}

func tellSights(s *region.Scene, was, now sights) {
	inOrder := func(a, b uuid.UUID) int { return slices.Compare(a[:], b[:]) }
	tell := func(these, butNot sights, entered bool) {
		for _, id := range slices.SortedFunc(maps.Keys(these), inOrder) {
			lookout, _ := s.Find(id) // one that has gone has no behaviours to tell
			for _, other := range slices.SortedFunc(maps.Keys(these[id]), inOrder) {
				if _, both := butNot[id][other]; !both {
					lookout.Glimpse(these[id][other], entered)
				}
			}
		}
	}
	tell(was, now, false)
	tell(now, was, true)
}
