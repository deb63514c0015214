package archive

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/formats/internal/hla"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// Land is all of a region but its objects, assets and unknown entries. Any field may be unset.
type Land struct {
	Settings *Settings
	Parcels  []*Parcel
	Terrain  *terrain.Heightmap
	// ManifestExtra and RegionExtra are the Extra of the [Manifest] and the [Region] it came from.
	ManifestExtra, RegionExtra string
}

// The names of blobs are stored, so they never change.
const (
	manifestBlob  = "manifest.xml"
	regionBlob    = "region.xml"
	settingsBlob  = "settings.xml"
	parcelPrefix  = "parcels/"
	terrainPrefix = "terrain/"
)

// Blobs encodes the land as named byte strings, for a store to keep as a set. Equal values give
// equal blobs, and later releases can read them.
func (l *Land) Blobs() (blobs map[string][]byte, err error) {
	blobs = map[string][]byte{}
	for name, extra := range map[string]string{manifestBlob: l.ManifestExtra, regionBlob: l.RegionExtra} {
		if extra != "" {
			blobs[name] = []byte(extra)
		}
	}
	if l.Terrain != nil {
		name, data := hla.EncodeTerrain(l.Terrain)
		blobs[terrainPrefix+name] = data
	}
	if l.Settings != nil {
		if blobs[settingsBlob], err = l.Settings.Encode(); err != nil {
			return nil, fmt.Errorf("settings: %w", err)
		}
	}
	for i, p := range l.Parcels {
		if blobs[fmt.Sprintf("%s%08d.xml", parcelPrefix, i)], err = p.Encode(); err != nil {
			return nil, fmt.Errorf("parcel %s: %w", p.GlobalID, err)
		}
	}
	return blobs, nil
}

// LandFromBlobs is the reverse of [Land.Blobs]. It passes over names that it does not know, and
// its result refers to the blobs.
func LandFromBlobs(blobs map[string][]byte) (_ *Land, err error) {
	l := &Land{ManifestExtra: string(blobs[manifestBlob]), RegionExtra: string(blobs[regionBlob])}
	for _, name := range slices.Sorted(maps.Keys(blobs)) {
		switch {
		case name == settingsBlob:
			l.Settings, err = oar.ParseSettings(blobs[name])
		case strings.HasPrefix(name, terrainPrefix):
			l.Terrain, err = hla.DecodeTerrain(name[len(terrainPrefix):], blobs[name])
		case strings.HasPrefix(name, parcelPrefix):
			var p *Parcel
			p, err = oar.ParseParcel(blobs[name])
			l.Parcels = append(l.Parcels, p)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return l, nil
}

// Lands gathers the land of each region during a read. Make one with Lands{}.
type Lands map[*Region]*Land

// Gather sets h's Settings, Parcel and Terrain. It wraps Manifest, so set that first. Of two
// terrains or settings for one region, the later counts.
func (lands Lands) Gather(h *Handler) {
	next := h.Manifest
	h.Manifest = func(m *Manifest) error {
		for _, r := range m.Regions {
			lands[r] = &Land{ManifestExtra: m.Extra, RegionExtra: r.Extra}
		}
		if next == nil {
			return nil
		}
		return next(m)
	}
	h.Settings = func(r *Region, s *Settings) error { lands[r].Settings = s; return nil }
	h.Terrain = func(r *Region, ground *terrain.Heightmap) error { lands[r].Terrain = ground; return nil }
	h.Parcel = func(r *Region, p *Parcel) error { lands[r].Parcels = append(lands[r].Parcels, p); return nil }
}

// Land adds a region's settings, parcels and terrain. The extras go by way of the manifest.
func (w *Writer) Land(r *Region, l *Land) (err error) {
	if l.Settings != nil {
		err = w.Settings(r, l.Settings)
	}
	for _, p := range l.Parcels {
		err = cmp.Or(err, w.Parcel(r, p))
	}
	if l.Terrain != nil {
		err = cmp.Or(err, w.Terrain(r, l.Terrain))
	}
	return err
}
