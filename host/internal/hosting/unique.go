package hosting

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
)

const idsKind, idsAtOnce = "ids", 100_000

// elsewhere returns a test of whether any of the host's regions but one has an id.
func (h *Host) elsewhere(but *region.Region) func(uuid.UUID) bool {
	others := slices.DeleteFunc(h.Loaded(), func(r *region.Region) bool { return r == but })
	anyUnloaded := slices.ContainsFunc(h.Regions(), func(info RegionInfo) bool { return !info.Loaded })
	return func(id uuid.UUID) bool {
		if slices.ContainsFunc(others, func(r *region.Region) bool { return r.Has(id) }) {
			return true
		} else if !anyUnloaded {
			return false
		}
		name, deleted, err := h.folder.Residence(id)
		return name != "" && !deleted && err == nil
	}
}

// inUse returns those of some ids that this host has.
func (h *Host) inUse(_ context.Context, ids []uuid.UUID) ([]uuid.UUID, error) {
	has := h.elsewhere(nil)
	return slices.DeleteFunc(ids, func(id uuid.UUID) bool { return !has(id) }), nil
}

// inUseAtOthers returns those of some ids that the other hosts have. One that is down cannot say.
func (h *Host) inUseAtOthers(ctx context.Context, ids []uuid.UUID) map[uuid.UUID]bool {
	taken := map[uuid.UUID]bool{}
	for some := range slices.Chunk(ids, idsAtOnce) {
		for _, reply := range grid.CallOthers[[]uuid.UUID](ctx, h.node, idsKind, some) {
			if reply.Err != nil {
				h.logger.Warn("an import cannot tell whether a host has its ids already", "host", h.node.Directory().Host(reply.Host).Name, "cause", reply.Err)
			}
			for _, id := range reply.Answer {
				taken[id] = true
			}
		}
	}
	return taken
}
