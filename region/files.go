package region

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/region/store"
)

// The spaces in which a region lists the files that came with its archives.
const (
	assetSpace = "asset"
	entrySpace = "entry"
)

// file is an asset, or an entry of unknown meaning, whose bytes are a blob.
type file struct {
	// ID, Type and Suffix are an asset's.
	ID     uuid.UUID
	Type   int
	Suffix string
	// Name is an entry's. Shared says that it belonged to no one region of its archive.
	Name   string
	Shared bool
	Hash   []byte
	Size   int64
}

func (f file) blob() (blob store.Blob) {
	copy(blob.Hash[:], f.Hash)
	blob.Size = f.Size
	return blob
}

func (f file) asset() archive.Asset {
	return archive.Asset{ID: f.ID, Type: f.Type, Suffix: f.Suffix, Size: f.Size}
}

func (f file) entryKey() string { return fmt.Sprint(f.Shared, "/", f.Name) }

func (f file) value() store.Value {
	if f.Name != "" {
		return store.Value{Space: entrySpace, Key: f.entryKey(), Data: encodeStruct(f)}
	}
	return store.Value{Space: assetSpace, Key: f.ID.String() + "_" + f.Suffix, Data: encodeStruct(f)}
}

// fileSet never changes once it is a region's, so any goroutine may read it.
type fileSet struct {
	blobs *store.Blobs
	// An archive may have one id under several types.
	assets  map[uuid.UUID][]file
	entries map[string]file
}

func newFileSet(blobs *store.Blobs) *fileSet {
	return &fileSet{blobs, map[uuid.UUID][]file{}, map[string]file{}}
}

func (s *fileSet) clone() *fileSet {
	return &fileSet{s.blobs, maps.Clone(s.assets), maps.Clone(s.entries)}
}

func (s *fileSet) add(f file) {
	if f.Name != "" {
		s.entries[f.entryKey()] = f
		return
	}
	sameType := func(other file) bool { return other.Suffix == f.Suffix }
	s.assets[f.ID] = append(slices.DeleteFunc(slices.Clone(s.assets[f.ID]), sameType), f)
}

func (s *fileSet) assetIDs() []uuid.UUID { return slices.SortedFunc(maps.Keys(s.assets), compareIDs) }

func compareIDs(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) }

// hashOf is that of what open reads, or nil.
func (s *fileSet) hashOf(id uuid.UUID) []byte {
	if len(s.assets[id]) == 0 {
		return nil
	}
	return s.assets[id][0].Hash
}

// open is an [archive.OpenAsset].
func (s *fileSet) open(id uuid.UUID) (archive.Asset, io.ReadCloser, error) {
	if len(s.assets[id]) == 0 {
		return archive.Asset{}, nil, fmt.Errorf("asset %s: %w", id, fs.ErrNotExist)
	}
	f := s.assets[id][0]
	return f.asset(), io.NopCloser(s.blobs.Open(f.blob())), nil
}

// Assets returns a function that opens the assets which the region has now, on any goroutine.
func (s *Scene) Assets() archive.OpenAsset { return s.owner().estate.files.open }
