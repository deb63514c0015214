package hosting

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

const copyKind = "copy"

// movesAtOnce lets many hand-overs share their commits.
const movesAtOnce = 256

// CopyRequest says where a region's content goes.
type CopyRequest struct {
	// To names a region or an instance at any host. With Host, it is a region to make there, which takes the land too.
	To, Host string
	// Move takes the objects themselves, with their ids. Copies get new ones.
	Move bool
	// Land replaces the terrain and adds the parcels.
	Land bool
}

// CopyResult reports a copy or a move.
type CopyResult struct {
	Region  string `json:"region"`
	Objects int    `json:"objects"`
}

type shipment struct {
	From                    uuid.UUID
	File                    store.Blob
	To                      string
	Create, Land, NoObjects bool
}

// Copy adds a region's objects, but not its players, to another. It is no method, since those are public.
func Copy(ctx context.Context, h *Host, name string, request CopyRequest) (result CopyResult, err error) {
	from, err := h.reach(ctx, name)
	if err != nil {
		return result, err
	}
	var to region.Destination
	if request.To == "" {
		return result, property.Errorf("to", "must name a region")
	} else if to, err = h.destination(ctx, request.To); request.Host == "" && errors.Is(err, region.ErrNotFound) {
		return result, failure(err, "%v: to have it made, name its host", err)
	} else if request.Host != "" && errors.Is(err, region.ErrNotFound) {
		to.Host, err = h.hostNamed(request.Host)
	} else if err == nil && (request.Host != "" || to.Region == from.ID()) {
		err = failure(region.ErrConflict, "%q is the same region, or cannot be made since it exists", request.To)
	}
	s := shipment{From: h.node.ID(), To: request.To, Create: request.Host != "", Land: request.Land, NoObjects: request.Move}
	if result.Region = request.To; err == nil && (!request.Move || s.Create || s.Land) {
		result.Objects, err = h.ship(ctx, from, to.Host, s)
	}
	if err == nil && request.Move {
		result.Objects, err = h.moveAll(ctx, from, request.To)
	}
	return result, err
}

func (h *Host) ship(ctx context.Context, from *running, host uuid.UUID, s shipment) (added int, err error) {
	err = h.InScratch("copy.hla", func(path string) error {
		if _, err := h.ExportFile(ctx, path, ExportRequest{Region: from.ID().String()}); err != nil {
			return err
		} else if host == h.node.ID() {
			added, err = h.unpack(ctx, path, s)
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		var withdraw func()
		s.File, withdraw, err = h.lend(file)
		defer withdraw()
		if err = errors.Join(err, file.Close()); err == nil {
			added, err = grid.CallLong[int](ctx, h.node, host, copyKind, s)
		}
		return err
	})
	return added, err
}

func (h *Host) takeShipment(ctx context.Context, s shipment) (added int, err error) {
	err = h.InScratch("copy.hla", func(path string) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, h.fetch(ctx, s.From, s.File))
		if err = errors.Join(err, file.Close()); err == nil {
			added, err = h.unpack(ctx, path, s)
		}
		return err
	})
	return added, err
}

func (h *Host) unpack(ctx context.Context, path string, s shipment) (added int, err error) {
	result, err := h.Import(ctx, path, ImportRequest{
		Name: "the copy", Region: s.To, Create: s.Create, NoObjects: s.NoObjects,
		Merge: !s.Create, MergeTerrain: s.Land && !s.Create, MergeParcels: s.Land && !s.Create,
	})
	if err != nil {
		return 0, err
	}
	return result.Regions[0].Added, nil
}

// moveAll hands each object over by itself, so a failure leaves every one in one region or the other.
func (h *Host) moveAll(ctx context.Context, from *running, to string) (int, error) {
	var moved atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(movesAtOnce)
	for _, id := range from.IDs() {
		group.Go(func() error {
			var point *region.RestorePoint
			count := 0
			_, err := withObject(ctx, from.Region, id, 0, func(o region.Object) error {
				if o.Parent().IsZero() && !o.InTransit() {
					point = &region.RestorePoint{Instance: to}
				}
				return nil
			})
			if err == nil && point != nil { // only now, since loading an item would load its holder
				_, err = withObject(ctx, from.Region, id, Loading, func(o region.Object) error {
					isPlayer := func(member region.Object) bool { return member.Type() == region.TypePlayer }
					if point.Position, count = o.Position(), len(o.Family()); slices.ContainsFunc(o.Family(), isPlayer) {
						point = nil
					}
					return nil
				})
			}
			if err == nil && point != nil {
				if err = h.Move(ctx, id, *point, false); err == nil {
					moved.Add(int64(count))
				}
			}
			if errors.Is(err, region.ErrNotFound) && !from.Has(id) { // it has gone with another, or by itself
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return 0, failure(err, "%d objects were moved, and the rest stay: %v", moved.Load(), err)
	}
	return int(moved.Load()), nil
}
