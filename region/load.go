package region

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// estate is what an archive holds besides objects and terrain.
type estate struct {
	manifest *oar.Manifest
	settings *oar.Settings
	parcels  []*oar.Parcel
	spool    spool
	assets   map[uuid.UUID]*io.SectionReader
	others   map[string]*io.SectionReader
}

// mostRepairWarnings keeps a damaged archive from flooding the log.
const mostRepairWarnings = 10

// Load makes a region from an OpenSimulator archive of one region, which sets its size,
// its terrain and, if config has none, its name. Progress may be nil.
func Load(ctx context.Context, path string, config Config, progress func(done, total int64)) (r *Region, err error) {
	land := estate{assets: map[uuid.UUID]*io.SectionReader{}, others: map[string]*io.SectionReader{}}
	defer func() {
		if err != nil {
			err = errors.Join(err, land.spool.close())
		}
	}()
	var linksets []*linkset.Linkset
	land.manifest, err = oar.Read(ctx, path, oar.Handler{
		Progress: progress,
		Manifest: func(m *oar.Manifest) error {
			if len(m.Regions) > 1 {
				return &oar.Error{File: path, Entry: "archive.xml", Err: fmt.Errorf("it holds %d regions, and only one can be run", len(m.Regions))}
			}
			return nil
		},
		Linkset:  func(_ *oar.Region, l *linkset.Linkset) error { linksets = append(linksets, l); return nil },
		Terrain:  func(_ *oar.Region, h *terrain.Heightmap) error { config.Terrain = h; return nil },
		Parcel:   func(_ *oar.Region, p *oar.Parcel) error { land.parcels = append(land.parcels, p); return nil },
		Settings: func(_ *oar.Region, s *oar.Settings) error { land.settings = s; return nil },
		Asset: func(a oar.Asset, content io.Reader) (err error) {
			land.assets[a.ID], err = land.spool.keep(content)
			return err
		},
		Other: func(e oar.Entry, content io.Reader) (err error) {
			land.others[e.Name], err = land.spool.keep(content)
			return err
		},
	})
	if err != nil {
		return nil, err
	}
	source := land.manifest.Regions[0]
	config.Name, config.SizeX, config.SizeY = cmp.Or(config.Name, source.Name), source.SizeX, source.SizeY
	if r, err = New(config); err != nil {
		return nil, &oar.Error{File: path, Entry: "archive.xml", Err: err}
	}
	r.estate = land
	return r, r.Edit(func(s *Scene) error { s.addAll(linksets); return nil })
}

// addAll spawns an archive's linksets, repairing what Add would refuse.
func (s *Scene) addAll(linksets []*linkset.Linkset) {
	r := s.owner()
	// By id, so that the order of an archive's entries changes nothing.
	slices.SortStableFunc(linksets, func(a, b *linkset.Linkset) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	parts := 0
	for _, l := range linksets {
		parts += len(l.Parts)
	}
	c := r.tables
	c.World.Reserve(parts, c.PartOf.AsChild(), c.Local, c.Shape, c.Surface)
	repaired := 0
	for _, l := range linksets {
		fit, fault := simulable(l)
		if _, taken := r.byID[l.ID]; taken || l.ID == uuid.Nil {
			fit, fault = fit.Clone(), "id"
			fit.ID = s.NewID()
		}
		if fault != "" {
			if repaired++; repaired <= mostRepairWarnings {
				r.config.Logger.Warn("a value cannot be simulated, so the nearest usable one stands in", "object", l.Name(), "id", l.ID, "field", fault)
			}
		}
		r.spawn(l, fit)
	}
	if repaired > mostRepairWarnings {
		r.config.Logger.Warn("more objects have such values", "objects", repaired-mostRepairWarnings)
	}
}
