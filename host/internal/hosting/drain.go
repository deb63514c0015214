package hosting

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// A drain gives both hosts a whole copy of a stopped region at a new epoch, marked as contested.
// The directory then lets one of them claim it, and the other deletes its copy. So whatever
// fails, each host need only try to claim, at once or at its next start.

const stockKind, adoptKind = "drain-stock", "drain-adopt"

// offer is a region on its way. Its File is unset while only the assets are being sent ahead.
type offer struct {
	From   uuid.UUID
	Record store.RegionRecord
	Epoch  uint64
	Assets []store.Blob
	File   store.Blob
}

// Drain moves a region to another host, whole and with its id. It is no method, since those are public.
func Drain(ctx context.Context, h *Host, name, to string) (grid.Region, error) {
	_, found, err := h.find(name)
	if err != nil {
		return grid.Region{}, err
	}
	target, err := h.hostNamed(to)
	switch {
	case err != nil:
		return grid.Region{}, err
	case target == h.node.ID():
		return grid.Region{}, failure(region.ErrConflict, "%q is on that host already", found.record.Name)
	case found.record.Instance || h.folder == nil:
		return grid.Region{}, failure(region.ErrConflict, "only a region in a data folder can be drained: copy its content instead")
	}
	if !h.draining.TryLock() {
		return grid.Region{}, failure(region.ErrConflict, "its host is draining a region already")
	}
	defer h.draining.Unlock()
	// Assets go ahead, while the region still runs.
	o := offer{From: h.node.ID(), Record: found.record}
	if o.Assets, err = h.blobs.UsedBy(o.Record.ID); err == nil {
		_, err = grid.CallLong[struct{}](ctx, h.node, target, stockKind, o)
	}
	if err == nil {
		err = h.inTurn(ctx, func() error { return h.handOver(ctx, o, target) })
	}
	listed, _ := h.node.Directory().Region(o.Record.ID)
	return listed, err
}

// hostNamed finds a live host by its name or id.
func (h *Host) hostNamed(name string) (uuid.UUID, error) {
	hosts := slices.DeleteFunc(h.node.Directory().Hosts(), func(host grid.Host) bool {
		return !host.Alive || !strings.EqualFold(host.Name, name) && !strings.EqualFold(host.ID.String(), name)
	})
	if len(hosts) != 1 {
		return uuid.Nil, property.Errorf("host", "%d live hosts go by %.140q: 'heartland grid' lists their names and ids", len(hosts), name)
	}
	return hosts[0].ID, nil
}

func (h *Host) handOver(ctx context.Context, o offer, target uuid.UUID) error {
	e, found, err := h.find(o.Record.ID.String())
	if err != nil {
		return err
	}
	r := found.running
	unseal, err := h.seal(ctx, r)
	defer unseal()
	if o.Epoch = h.epochOf(r.ID()) + 1; err == nil {
		err = r.Commit(ctx, func(*region.Scene) error { return nil }) // so that a failing disk is found while it is in memory
	}
	if err == nil {
		err = h.contest(e.record, o.Epoch)
	}
	if err != nil {
		return err
	}
	defer h.contests.hide(r.Has)()
	h.mutex.Lock()
	h.entries = slices.DeleteFunc(h.entries, func(other *entry) bool { return other == e })
	h.mutex.Unlock()
	if err = h.shut(r); err == nil {
		err = h.send(h.life, o, target)
	}
	kept, unsettled := h.settleAndRun(e.record)
	if unsettled != nil || kept {
		cause := cmp.Or(unsettled, err, errors.New("the other host did not claim it"))
		return failure(cause, "region %q was not drained: %v", e.record.Name, cause)
	}
	return nil
}

func (h *Host) send(ctx context.Context, o offer, target uuid.UUID) error {
	file, err := h.folder.ReadRegion(o.Record.ID)
	if err != nil {
		return err
	}
	var withdraw func()
	o.File, withdraw, err = h.lend(file)
	defer withdraw()
	if err = errors.Join(err, file.Close()); err == nil {
		o.Assets, err = h.blobs.UsedBy(o.Record.ID)
	}
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, claimTimeout)
	defer cancel()
	if err := h.node.Release(limited, o.Record.ID); err != nil {
		return err
	}
	_, err = grid.CallLong[struct{}](ctx, h.node, target, adoptKind, o)
	return err
}

// stockFor fetches the assets of an offer that this host has not fetched yet.
func (h *Host) stockFor(ctx context.Context, o offer) (_ struct{}, err error) {
	id := o.Record.ID
	if h.folder == nil {
		return struct{}{}, failure(region.ErrConflict, "that host has no data folder")
	} else if _, _, err := h.find(o.Record.Name); err == nil {
		return struct{}{}, failure(region.ErrConflict, "that host has a region or an instance %q already", o.Record.Name)
	}
	if err := cmp.Or(h.checkRoom(1), h.keep(func(f *store.Folder) error { return f.Expect(id) })); err != nil {
		return struct{}{}, err
	}
	stocked, err := h.blobs.UsedBy(id)
	has, writer := map[store.Blob]bool{}, h.blobs.Writer(id)
	for _, blob := range stocked {
		has[blob] = true
	}
	for i := 0; i < len(o.Assets) && err == nil; i++ {
		if !has[o.Assets[i]] {
			_, err = writer.Put(h.fetch(ctx, o.From, o.Assets[i]))
		}
	}
	if err != nil {
		return struct{}{}, err
	}
	return struct{}{}, writer.Flush()
}

func (h *Host) adopt(ctx context.Context, o offer) (struct{}, error) {
	// Two hosts that drain to each other at once would otherwise wait for ever.
	waiting, cancel := context.WithTimeout(ctx, claimTimeout)
	defer cancel()
	return struct{}{}, h.inTurn(waiting, func() error {
		if _, err := h.stockFor(ctx, o); err != nil {
			return err
		}
		err := h.folder.WriteRegion(o.Record.ID, h.fetch(ctx, o.From, o.File))
		if err == nil {
			err = h.contest(o.Record, o.Epoch)
		}
		if err != nil {
			return err
		}
		defer h.contests.hide(func(uuid.UUID) bool { return true })() // its ids are not known until it has loaded
		if won, err := h.settleAndRun(o.Record); err != nil || won {
			return err
		}
		return failure(region.ErrConflict, "its own host has taken it back")
	})
}

// contest stores a region's record at a new epoch, which it has yet to claim.
func (h *Host) contest(record store.RegionRecord, epoch uint64) error {
	id := record.ID.String()
	err := h.keep(func(f *store.Folder) error {
		return f.Put([]store.RegionRecord{record},
			store.Value{Space: epochSpace, Key: id, Data: strconv.FormatUint(epoch, 10)}, store.Value{Space: contestedSpace, Key: id, Data: "1"})
	})
	if err == nil {
		h.contests.enter(record.ID, epoch)
	}
	return err
}

// settleAndRun needs the turn, and keeps it for as long as NATS is away.
func (h *Host) settleAndRun(record store.RegionRecord) (won bool, err error) {
	if won, err = h.settle(h.life, record); !won {
		return false, err
	}
	e := &entry{record: record}
	loaded := *e
	if loaded.running, err = h.launch(record, h.folder.OpenRegion); err != nil {
		h.logger.Error("a drained region belongs to this host, and cannot run until it starts again", "region", record.Name, "error", err)
		return true, err
	}
	h.publish(e, loaded)
	h.mutex.Lock()
	h.entries = append(h.entries, e)
	h.mutex.Unlock()
	h.contests.end(record.ID)
	h.openEdges()
	return true, nil
}
