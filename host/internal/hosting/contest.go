package hosting

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

const (
	// contestedSpace marks the regions of an unfinished drain.
	contestedSpace = "contested"
	// drainedSpace has the names, in lower case, of those that have gone to other hosts.
	drainedSpace = "drained"
)

// contests is what drains have changed since the folder was opened.
type contests struct {
	mutex  sync.Mutex
	epochs map[uuid.UUID]uint64
	// open has the regions that the folder has, or the directory may give it, and that are not running.
	open map[uuid.UUID]bool
	// hidden reports whether an object may be in one of those.
	hidden func(uuid.UUID) bool
}

func (c *contests) enter(id uuid.UUID, epoch uint64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.epochs == nil {
		c.epochs, c.open = map[uuid.UUID]uint64{}, map[uuid.UUID]bool{}
	}
	c.epochs[id], c.open[id] = epoch, true
}

func (c *contests) end(id uuid.UUID) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.open, id)
}

func (c *contests) ids() []uuid.UUID {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Collect(maps.Keys(c.open))
}

// hide needs the turn.
func (c *contests) hide(hidden func(uuid.UUID) bool) (show func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.hidden = hidden
	return func() { c.hide(nil) }
}

// hides keeps an object in a region that is being drained from being taken for deleted.
func (c *contests) hides(id uuid.UUID) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.hidden != nil && c.hidden(id)
}

func (h *Host) epochOf(id uuid.UUID) uint64 {
	stored, _ := strconv.ParseUint(h.value(epochSpace, id.String()), 10, 64) // without one, it is the first
	h.contests.mutex.Lock()
	defer h.contests.mutex.Unlock()
	return max(stored, h.contests.epochs[id], 1)
}

// settle claims a contested region, or deletes it if the directory has given it to another host.
func (h *Host) settle(ctx context.Context, record store.RegionRecord) (won bool, err error) {
	unmark := store.Value{Space: contestedSpace, Key: record.ID.String()}
	err = h.node.Claim(ctx, h.listings([]store.RegionRecord{record})...)
	if err == nil {
		// A mark that stays only has the next start claim it by this way.
		_ = h.keep(func(f *store.Folder) error { return f.Put(nil, unmark) })
		return true, nil
	}
	if listed, found := h.node.Directory().Region(record.ID); !errors.Is(err, region.ErrConflict) || !found || listed.Host == h.node.ID() {
		return false, err
	}
	defer h.contests.end(record.ID)
	return false, h.keep(func(f *store.Folder) error {
		if err := f.DeleteRegion(record, nil); err != nil {
			return err
		}
		return errors.Join(f.Put(nil, unmark, store.Value{Space: drainedSpace, Key: strings.ToLower(record.Name), Data: "1"}), f.RemoveFiles(record.ID))
	})
}

// settleStored ends the drains that the last run left unfinished, and returns the records that remain.
func (h *Host) settleStored(ctx context.Context, records []store.RegionRecord) (kept []store.RegionRecord, err error) {
	for _, record := range records {
		won := h.value(contestedSpace, record.ID.String()) == ""
		if !won && h.node.Embedded() {
			return nil, failure(region.ErrConflict, "region %q was being drained, and only its grid knows who has it: start with --nats", record.Name)
		} else if !won {
			if won, err = h.settle(ctx, record); err != nil {
				return nil, err
			}
		}
		if won {
			kept = append(kept, record)
		}
	}
	return kept, nil
}

// withoutDrained leaves out of a layout what this host has given to another.
func (h *Host) withoutDrained(placements []Placement) []Placement {
	return slices.DeleteFunc(placements, func(p Placement) bool {
		_, listed := h.node.Directory().Named(p.Name)
		drained := listed && h.value(drainedSpace, strings.ToLower(p.Name)) != ""
		if drained {
			h.logger.Warn("a region in the config has been drained to another host", "region", p.Name, "described_at", p.Source)
		}
		return drained
	})
}
