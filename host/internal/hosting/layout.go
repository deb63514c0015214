package hosting

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// Placement is a region as a config file describes it.
type Placement struct {
	Name string
	// ID is chosen by the host if unset.
	ID uuid.UUID
	// CellX and CellY place the south-west corner on the grid, in cells of 256 m.
	CellX, CellY int
	// SizeX and SizeY are in metres.
	SizeX, SizeY int
	// Hz is the host's if unset.
	Hz float64
	// Source is the file and line that describe it, for errors.
	Source string
}

func (p Placement) record() store.RegionRecord {
	return store.RegionRecord{
		ID: p.ID, Name: p.Name, CellX: p.CellX, CellY: p.CellY, SizeX: cmp.Or(p.SizeX, region.CellSize), SizeY: cmp.Or(p.SizeY, region.CellSize),
	}
}

func (p Placement) fault(err error) error {
	if err == nil || p.Source == "" {
		return err
	}
	return fmt.Errorf("%s: %w", p.Source, err)
}

// describes goes by id or by name.
func (p Placement) describes(r store.RegionRecord) bool {
	return p.ID == r.ID || strings.EqualFold(p.Name, r.Name)
}

// missingPlacements returns the part of the layout that is not stored, or how it differs from what is.
func (h *Host) missingPlacements(stored []store.RegionRecord) (missing []Placement, err error) {
	for _, p := range h.config.Layout {
		wanted, at := p.record(), slices.IndexFunc(stored, p.describes)
		if at < 0 {
			missing = append(missing, p)
			continue
		}
		var difference string
		switch r := stored[at]; {
		case r.Instance:
			difference = "is an instance"
		case !strings.EqualFold(r.Name, p.Name):
			difference = fmt.Sprintf("has the id %s, which is given to %q", r.ID, p.Name)
		case p.ID != uuid.Nil && p.ID != r.ID:
			difference = fmt.Sprintf("has the id %s, not %s", r.ID, p.ID)
		case r.CellX != p.CellX || r.CellY != p.CellY:
			difference = fmt.Sprintf("is at %d,%d, not %d,%d", r.CellX, r.CellY, p.CellX, p.CellY)
		case r.SizeX != wanted.SizeX || r.SizeY != wanted.SizeY:
			difference = fmt.Sprintf("is %d by %d m, not %d by %d", r.SizeX, r.SizeY, wanted.SizeX, wanted.SizeY)
		default:
			continue
		}
		return nil, p.fault(failure(region.ErrConflict, "the stored region %q %s: describe it as it is, or export it and import it into a region of another name",
			stored[at].Name, difference))
	}
	return missing, nil
}

// place makes the regions of a layout, all or none.
func (h *Host) place(ctx context.Context, placements []Placement) error {
	var records []store.RegionRecord
	for i, p := range placements {
		records = append(records, p.record())
		if err := cmp.Or(checkRegionName(p.Name), h.node.Directory().Check(h.listings(records[i:])[0])); err != nil {
			return p.fault(err)
		}
		for _, earlier := range h.listings(records[:i]) {
			if p.ID != uuid.Nil && p.ID == earlier.ID || strings.EqualFold(p.Name, earlier.Name) || earlier.Within(0, h.listings(records[i:])[0]) {
				return p.fault(failure(region.ErrConflict, "region %q has the name, the id or a cell of %q", p.Name, earlier.Name))
			}
		}
	}
	return h.create(ctx, records, "", func([]*region.Region) error { return nil })
}

// rateOf is the rate that the layout gives a region, or else the host's.
func (h *Host) rateOf(r store.RegionRecord) float64 {
	for _, p := range h.config.Layout {
		if p.describes(r) && p.Hz != 0 {
			return p.Hz
		}
	}
	return h.config.Region.Hz
}
