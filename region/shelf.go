package region

import (
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/store"
)

// Asset is one of a region's assets, and the blob that has its bytes.
type Asset struct {
	ID     uuid.UUID
	Type   int
	Suffix string
	store.Blob
}

// Shelf is the assets that a region had at one moment. Any goroutine may use it.
type Shelf struct{ files *fileSet }

// Shelf returns the assets that the region has now.
func (s *Scene) Shelf() Shelf { return Shelf{s.owner().estate.files} }

// NeededBy lists the assets that a delivery uses, directly or through other assets.
func (s Shelf) NeededBy(delivery Delivery) (assets []Asset, err error) {
	if len(s.files.assets) == 0 {
		return nil, nil
	}
	var objects []*linkset.Linkset
	for _, h := range delivery.Handovers {
		for _, t := range h.Travellers {
			objects = append(objects, t.Linkset)
		}
	}
	needed, err := s.files.neededBy(objects, nil)
	if err != nil {
		return nil, err
	}
	for _, id := range needed.assetIDs() {
		for _, f := range needed.assets[id] {
			assets = append(assets, Asset{f.ID, f.Type, f.Suffix, f.blob()})
		}
	}
	return assets, nil
}

// Lacks returns those of some assets whose ids are not on the shelf.
func (s Shelf) Lacks(assets []Asset) []Asset {
	return slices.DeleteFunc(slices.Clone(assets), func(a Asset) bool { return len(s.files.assets[a.ID]) > 0 })
}

// AddAssets gives the region those of some assets that it lacks. It must have claimed their
// blobs, and no import into it may be under way.
func (s *Scene) AddAssets(assets []Asset) {
	r := s.owner()
	before, files := r.estate.files, r.estate.files.clone()
	for _, a := range s.Shelf().Lacks(assets) {
		f := file{ID: a.ID, Type: a.Type, Suffix: a.Suffix, Hash: a.Hash[:], Size: a.Size}
		files.add(f)
		v := f.value()
		r.saver.putValue(v.Space, v.Key, v.Data)
	}
	r.estate.files = files
	r.geometries.rebuildFrom(r, before)
}
