package hosting

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

// watchGrid keeps the regions' edges, and this host's entries in the directory, up to date.
func (h *Host) watchGrid() {
	// Nothing tells when a disk fails or mends.
	check := time.NewTicker(500 * time.Millisecond)
	defer check.Stop()
	for {
		outdated := h.node.Directory().Outdated()
		h.openEdges()
		select {
		case <-h.life.Done():
			return
		case <-outdated:
		case <-check.C:
			if len(h.strays(h.records())) > 0 {
				ctx, cancel := context.WithTimeout(h.life, shortestPause)
				_ = h.inTurn(ctx, func() error { h.tidyDirectory(); return nil }) // or next time
				cancel()
			}
		}
	}
}

// openEdges tells each region which of its neighbours take arrivals. One that cannot save, or is
// being deleted, neither takes nor sends.
func (h *Host) openEdges() {
	h.bordering.Lock()
	defer h.bordering.Unlock()
	directory, entries, takes, closed := h.node.Directory(), h.snapshot(), map[uuid.UUID]bool{}, []uuid.UUID{}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.record.Instance || e.running == nil })
	for _, e := range entries {
		if takes[e.record.ID] = !e.running.sealed.Load() && e.running.Health() == nil; !takes[e.record.ID] {
			closed = append(closed, e.record.ID)
		}
	}
	h.node.SetClosed(closed)
	for _, e := range entries {
		var open []region.Neighbour
		if listed, found := directory.Region(e.record.ID); found && takes[listed.ID] && !e.running.confined.Load() {
			for _, n := range directory.Neighbours(listed) {
				if takes[n.ID] || n.Host != h.node.ID() && directory.Open(n) {
					open = append(open, region.Neighbour{ID: n.ID, Host: n.Host, CellX: n.Cell[0], CellY: n.Cell[1], SizeX: n.Size[0], SizeY: n.Size[1]})
				}
			}
		}
		// With a full queue, the next look tries again.
		if r := e.running; !slices.Equal(open, r.neighbours) && r.Submit(func(s *region.Scene) { s.SetNeighbours(open) }) == nil {
			r.neighbours = open
		}
	}
}

// seal keeps anything from coming to a region or leaving it, and waits for what is on its way out.
// It needs the turn. A region that is to stay must be unsealed, whatever the outcome.
func (h *Host) seal(ctx context.Context, r *running) (unseal func(), err error) {
	return h.closeBorder(ctx, r, &r.sealed)
}

// confine is seal for departures alone.
func (h *Host) confine(ctx context.Context, r *running) (release func(), err error) {
	return h.closeBorder(ctx, r, &r.confined)
}

func (h *Host) closeBorder(ctx context.Context, r *running, closed *atomic.Bool) (reopen func(), err error) {
	closed.Store(true)
	h.openEdges()
	h.bordering.Lock()
	r.neighbours = nil // even if its queue was full just now
	h.bordering.Unlock()
	reopen = func() { closed.Store(false); h.openEdges() }
	// The commands that missed the closing are before this one.
	err = insist(r.Do, func(s *region.Scene) error { s.SetNeighbours(nil); return nil })
	for _, j := range r.courier.unsettled() {
		if err == nil {
			err = r.courier.await(ctx, j)
		}
	}
	return reopen, err
}
