package archive

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/objectxml"
)

// OpenAsset opens an asset by id. For one that is missing, its error is [fs.ErrNotExist].
type OpenAsset func(uuid.UUID) (Asset, io.ReadCloser, error)

// Content is open as a geometry.Opener.
func (open OpenAsset) Content(id uuid.UUID) (io.ReadCloser, error) {
	_, content, err := open(id)
	return content, err
}

func (open OpenAsset) read(id uuid.UUID, wanted func(Asset) bool) (Asset, []byte, error) {
	asset, content, err := open(id)
	if err != nil {
		return asset, nil, err
	}
	defer func() { _ = content.Close() }()
	if !wanted(asset) {
		return asset, nil, nil
	}
	data, err := readAsset(asset, content)
	return asset, data, err
}

// Closure is all the assets that some references lead to.
type Closure struct {
	// Found is in order of id.
	Found []Asset
	// Missing has the assets that are surely used and are not there. Its value is the first of the
	// original references that leads to each, which may be the asset itself.
	Missing map[uuid.UUID]uuid.UUID
}

// Follow opens every asset in r, and then those that objects, wearables, gestures, notecards,
// scripts, materials and settings refer to in turn. It does not change r.
func (r References) Follow(open OpenAsset) (*Closure, error) {
	w := walk{open: open, Closure: Closure{Missing: map[uuid.UUID]uuid.UUID{}}, present: map[uuid.UUID]bool{}}
	for _, id := range r.sorted() {
		w.queue = append(w.queue, lead{id, id, r[id]})
	}
	for ; len(w.queue) > 0; w.queue = w.queue[1:] {
		if err := w.visit(w.queue[0]); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(w.Found, func(a, b Asset) int { return compareIDs(a.ID, b.ID) })
	return &w.Closure, nil
}

func compareIDs(a, b uuid.UUID) int { return slices.Compare(a[:], b[:]) }

func (r References) sorted() []uuid.UUID { return slices.SortedFunc(maps.Keys(r), compareIDs) }

type lead struct {
	id, root uuid.UUID
	sure     bool
}

type walk struct {
	Closure
	open    OpenAsset
	queue   []lead
	present map[uuid.UUID]bool
	parser  objectxml.Parser
}

func (w *walk) visit(next lead) error {
	if _, tried := w.present[next.id]; !tried {
		asset, data, err := w.open.read(next.id, func(a Asset) bool { return slices.Contains(referringTypes, a.Type) })
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if w.present[next.id] = err == nil; err == nil {
			w.Found = append(w.Found, asset)
			inside := w.referencesIn(asset, data)
			for _, id := range inside.sorted() {
				w.queue = append(w.queue, lead{id, next.root, inside[id]})
			}
		}
	}
	if _, noted := w.Missing[next.id]; next.sure && !noted && !w.present[next.id] {
		w.Missing[next.id] = next.root
	}
	return nil
}

var referringTypes = []int{
	objectAsset, clothingAsset, bodyPartAsset, gestureAsset, notecardAsset, scriptAsset,
	settingsAsset, materialAsset, legacyMaterialAsset,
}

var wearableTexture = regexp.MustCompile(`(?m)^\s*\d+[ \t]+(` + idPattern + `)`)

func (w *walk) referencesIn(asset Asset, data []byte) References {
	inside := References{}
	switch asset.Type {
	case objectAsset:
		if w.parser.ParseEach(data, func(l *linkset.Linkset, err error) error {
			if err != nil {
				return err
			}
			return inside.AddLinkset(l)
		}) == nil {
			return inside
		}
	case clothingAsset, bodyPartAsset:
		inside.addMatches(wearableTexture, string(data))
		return inside
	case legacyMaterialAsset:
		inside.addMatches(materialMap, string(data))
	}
	// This also serves for an object that cannot be parsed, so that nothing it needs is left behind.
	inside.addMentioned(string(data))
	return inside
}
