package hosting

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

const (
	idKey = "id"
	// joinedKey has the outside servers that the folder last joined.
	joinedKey = "joined"
	// epochSpace has the epoch of each region that has changed folders.
	epochSpace = "epoch"
	natsFolder = "nats"
	// claimTimeout is how long a change to the set of regions waits for NATS.
	claimTimeout = 15 * time.Second
)

// Node returns a host's place on its grid. It is no method, since those are public.
func Node(h *Host) *grid.Node { return h.node }

// value is one of the folder's, as it was when it was opened.
func (h *Host) value(space, key string) string {
	for _, v := range h.values {
		if v.Space == space && v.Key == key {
			return v.Data
		}
	}
	return ""
}

// join enters the grid, and claims the stored regions before any of them runs. It returns those that are still its own.
func (h *Host) join(ctx context.Context, records []store.RegionRecord) (_ []store.RegionRecord, err error) {
	member := grid.Member{ID: uuid.New(), Logger: h.logger}
	if stored := h.value(hostSpace, idKey); stored == "" {
		err = h.keepValue(hostSpace, idKey, member.ID.String())
	} else if member.ID, err = uuid.Parse(stored); err != nil {
		err = fmt.Errorf("the host's stored id: %w", err)
	}
	if err != nil {
		return nil, err
	}
	if h.folder != nil {
		member.Folder = filepath.Join(h.config.Data, natsFolder)
	}
	// An address that has worked before is not a slip, so NATS is worth waiting for.
	// The address may hold a password, so only its digest is kept.
	servers := uuid.NewSHA1(member.ID, []byte(h.config.Grid.URL)).String()
	member.Patient = h.value(hostSpace, joinedKey) == servers
	if h.node, err = grid.Join(ctx, h.config.Grid, member); err != nil {
		return nil, err
	}
	if !h.node.Embedded() && !member.Patient {
		if err := h.keepValue(hostSpace, joinedKey, servers); err != nil {
			return nil, err
		}
	}
	if records, err = h.settleStored(ctx, records); err != nil {
		return nil, err
	}
	if err := h.removeStrays(ctx, records); err != nil {
		return nil, err
	}
	return records, h.node.Claim(ctx, h.listings(records)...)
}

// leave takes the regions of a host that keeps nothing off the grid with it.
func (h *Host) leave() (err error) {
	select {
	case <-h.node.Ousted():
		err = failure(region.ErrConflict, "another process has taken this host's place on the grid, or the host has been forgotten")
	default:
		if h.folder == nil && !h.node.Embedded() {
			h.tidyDirectory()
		}
	}
	return errors.Join(err, h.node.Close())
}

// listings returns the directory's entries for those records that are not of instances.
func (h *Host) listings(records []store.RegionRecord) (all []grid.Region) {
	for _, r := range records {
		if !r.Instance {
			all = append(all, grid.Region{
				ID: r.ID, Name: r.Name, Cell: [2]int{r.CellX, r.CellY}, Size: [2]int{r.SizeX, r.SizeY}, Host: h.node.ID(), Epoch: h.epochOf(r.ID),
			})
		}
	}
	return all
}

func (h *Host) records() (all []store.RegionRecord) {
	for _, e := range h.snapshot() {
		all = append(all, e.record)
	}
	return all
}

// strays lists what the directory gives this host and it does not have: regions that were
// deleted while NATS was away, or whose making failed.
func (h *Host) strays(records []store.RegionRecord) (ids []uuid.UUID) {
	has := map[uuid.UUID]bool{}
	for _, id := range h.contests.ids() {
		has[id] = true
	}
	for _, r := range records {
		has[r.ID] = true
	}
	for _, r := range h.node.Directory().Regions() {
		if r.Host == h.node.ID() && !has[r.ID] {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// removeStrays needs the turn.
func (h *Host) removeStrays(ctx context.Context, records []store.RegionRecord) error {
	for _, id := range h.strays(records) {
		if err := h.node.Remove(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// tidyDirectory needs the turn. What it cannot do now is done when NATS is back.
func (h *Host) tidyDirectory() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = h.removeStrays(ctx, h.records())
}

// claim enters new regions in the directory.
func (h *Host) claim(ctx context.Context, records []store.RegionRecord) error {
	listings := h.listings(records)
	if len(listings) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, claimTimeout)
	defer cancel()
	return h.node.Claim(ctx, listings...)
}

// eastEdge is the first column of cells that is east of every region on the grid.
func (h *Host) eastEdge() (east int) {
	for _, r := range h.node.Directory().Regions() {
		east = max(east, r.Cell[0]+r.Size[0]/region.CellSize)
	}
	return east
}
