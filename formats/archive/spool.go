package archive

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/spool"
)

// AssetSpool keeps assets in a temporary file, to be opened by id. The zero value is ready. Once
// nothing more is added, Open may be called concurrently.
type AssetSpool struct {
	bytes  spool.Spool
	assets map[uuid.UUID]spooledAsset
}

type spooledAsset struct {
	Asset
	span spool.Span
}

// Add keeps an asset, unless one of its id is there already. It fits [Handler].Asset.
func (s *AssetSpool) Add(a Asset, content io.Reader) error {
	if _, ok := s.assets[a.ID]; ok {
		return nil
	}
	span, err := s.bytes.AddFrom(content, a.Size)
	if err != nil {
		return fmt.Errorf("asset %s: %w", a.ID, err)
	}
	if s.assets == nil {
		s.assets = map[uuid.UUID]spooledAsset{}
	}
	s.assets[a.ID] = spooledAsset{a, span}
	return nil
}

// Open is an [OpenAsset].
func (s *AssetSpool) Open(id uuid.UUID) (Asset, io.ReadCloser, error) {
	kept, ok := s.assets[id]
	if !ok {
		return Asset{}, nil, fmt.Errorf("asset %s: %w", id, fs.ErrNotExist)
	}
	return kept.Asset, io.NopCloser(s.bytes.Open(kept.span)), nil
}

// IDs lists the assets, in order.
func (s *AssetSpool) IDs() []uuid.UUID { return slices.SortedFunc(maps.Keys(s.assets), compareIDs) }

// Close removes the file.
func (s *AssetSpool) Close() {
	s.bytes.Close()
	s.assets = nil
}
