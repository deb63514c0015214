package hosting

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

type chunkRequest struct {
	Blob     store.Blob
	Position int64
}

func (h *Host) answerChunk(_ context.Context, payload []byte) ([]byte, error) {
	var q chunkRequest
	if err := json.Unmarshal(payload, &q); err != nil {
		return nil, fmt.Errorf("%w: %w", grid.ErrMalformed, err)
	}
	return h.blobs.Chunk(q.Blob, q.Position)
}

// fetch streams a blob from this host's own store, or else from another host's.
func (h *Host) fetch(ctx context.Context, from uuid.UUID, blob store.Blob) io.Reader {
	return store.Fetch(blob, func(blob store.Blob, position int64) ([]byte, error) {
		chunk, err := h.blobs.Chunk(blob, position)
		if len(chunk) > 0 || err != nil || from == h.node.ID() {
			return chunk, err
		}
		question, _ := json.Marshal(chunkRequest{blob, position}) // it has only numbers
		return h.node.Request(ctx, from, chunkKind, question)
	})
}

// lend keeps content for another host to fetch, until it is withdrawn or the process ends.
func (h *Host) lend(content io.Reader) (blob store.Blob, withdraw func(), err error) {
	user := store.TemporaryUser()
	writer := h.blobs.Writer(user)
	if blob, err = writer.Put(content); err == nil {
		err = writer.Flush()
	}
	return blob, func() { _ = h.blobs.Release(user) }, err // or the next start does
}

// stock gives a region the assets of a parcel that it lacks, before the objects come.
func (h *Host) stock(ctx context.Context, r *running, p *parcel) error {
	if len(p.Assets) == 0 {
		return nil
	}
	var lacking []region.Asset
	if err := r.Do(ctx, func(s *region.Scene) error { lacking = s.Shelf().Lacks(p.Assets); return nil }); err != nil || len(lacking) == 0 {
		return err
	}
	// The sender's retries must not pile up behind a long transfer.
	if !r.stocking.TryLock() {
		return failure(region.ErrNotReady, "%q is busy with an import, or with other assets", r.Name())
	}
	defer r.stocking.Unlock()
	var fetched []region.Asset
	for _, asset := range lacking {
		writer := h.blobs.Writer(r.ID())
		blob, err := writer.Put(h.fetch(ctx, p.Host, asset.Blob))
		if err == nil {
			err = writer.Flush()
		}
		if errors.Is(err, store.ErrBlobDamaged) {
			h.logger.Warn("an asset is damaged where it comes from, and is left out", "region", r.Name(), "asset", asset.ID)
			continue
		} else if err != nil {
			return err
		}
		asset.Blob = blob
		fetched = append(fetched, asset)
	}
	return r.Do(ctx, func(s *region.Scene) error { s.AddAssets(fetched); return nil })
}
