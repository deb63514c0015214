package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/host/internal/survey"
)

// conversion streams objects and assets to the writer. Land and inventory follow at the end.
type conversion struct {
	*convertFlags
	report conversionReport
	out    string
	writer *archive.Writer

	// chosen is the index of the only region to take, or -1.
	chosen  int
	source  *archive.Manifest
	targets map[*archive.Region]*convertedRegion
	lands   archive.Lands
	// base is what the output held before, with --merge.
	base *mergeBase

	folders []archive.Folder
	items   []*archive.Item
	// rezzedInto is set when an inventory goes to a format that has only objects.
	rezzedInto *convertedRegion

	// A selection carries only the assets that it uses, so they wait in spool until that is known.
	selective bool
	spool     archive.AssetSpool
	used      archive.References
}

type convertedRegion struct {
	*archive.Region
	placer *archive.Placer
}

func convert(f *convertFlags, read archiveReader, in, out string) (report, error) {
	c := &conversion{
		convertFlags: f, out: out, report: conversionReport{Output: out, Dropped: []archive.Omission{}, Skipped: []string{}},
		targets: map[*archive.Region]*convertedRegion{}, lands: archive.Lands{}, used: archive.References{},
		selective: f.region != "" || f.item != "" || f.save.Require != 0 || len(f.excludeItems)+len(f.excludeFolders) > 0,
	}
	defer c.release()
	var err error
	if c.chosen, err = chooseRegion(read, in, f.region); err != nil {
		return nil, err
	}
	if c.base, err = surveyBase(read, out, f.load.Merge); err != nil {
		return nil, err
	}
	if _, err := read(in, c.handler()); err != nil {
		return nil, err
	}
	for _, step := range []func() error{c.finishInventory, c.finishLand, c.finishAssets, func() error { return c.copyBase(read) }, c.writer.Close} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	c.report.LeftOut = c.writer.LeftOut()
	return &c.report, nil
}

func (c *conversion) release() {
	if c.spool.Close(); c.writer != nil {
		c.writer.Abort()
	}
}

// chooseRegion takes a pass of its own, since an OAR's names may come last.
func chooseRegion(read archiveReader, path, wanted string) (index int, _ error) {
	if wanted == "" {
		return -1, nil
	}
	m, err := read(path, archive.Handler{})
	if err != nil {
		return -1, err
	}
	var names []string
	for _, r := range m.Regions {
		if strings.EqualFold(r.Name, wanted) || strings.EqualFold(r.ID.String(), wanted) {
			return r.Index, nil
		}
		names = append(names, r.Name)
	}
	return -1, fmt.Errorf("%s has no region %q, only %q", path, wanted, names)
}

func (c *conversion) handler() archive.Handler {
	h := archive.Handler{
		Manifest: c.start,
		Linkset:  func(r *archive.Region, l *linkset.Linkset) error { return c.takeLinkset(c.targets[r], l) },
		Folder:   func(f archive.Folder) error { c.folders = append(c.folders, f); return nil },
		Item:     func(item *archive.Item) error { c.items = append(c.items, item); return nil },
		Asset:    c.takeAsset,
		Other:    c.takeOther,
	}
	if c.load.SkipBad {
		h.BadEntry = func(e *archive.Error) error { c.report.Skipped = append(c.report.Skipped, e.Error()); return nil }
	}
	c.lands.Gather(&h)
	h.Terrain = countRepeats(&c.report, "terrains that a later one overrules", h.Terrain)
	h.Settings = countRepeats(&c.report, "settings that later ones overrule", h.Settings)
	return h
}

// countRepeats is for what a region has only one of.
func countRepeats[T any](report *conversionReport, what string, take func(*archive.Region, T) error) func(*archive.Region, T) error {
	seen := map[*archive.Region]int{}
	return func(r *archive.Region, value T) error {
		report.drop(what, seen[r])
		seen[r] = 1
		return take(r, value)
	}
}

func (c *conversion) start(source *archive.Manifest) (err error) {
	m := *source
	c.source, m.Regions, m.AssetsIncluded = source, nil, source.AssetsIncluded && c.takesAssets()
	sources := source.Regions
	switch holdsInventory := slices.Contains([]string{".iar", ".hla"}, strings.ToLower(filepath.Ext(c.out))); {
	case len(sources) > 0 && c.item != "":
		return errors.New("--item needs an inventory, and this holds regions")
	case len(sources) > 0 && c.save.Require != 0 && c.save.EstateOwner == uuid.Nil:
		return errors.New("--perm needs --estate-owner, since an archive does not name one")
	case c.chosen >= 0:
		sources = sources[c.chosen:][:1]
	case len(sources) == 0 && (!holdsInventory || c.base != nil && len(c.base.manifest.Regions) > 0):
		sources = []*archive.Region{{Name: "Objects", SizeX: archive.CellSize, SizeY: archive.CellSize}}
	}
	if c.base != nil {
		if m = *c.base.manifest; len(m.Regions) > 0 && len(m.Regions) != len(sources) {
			return fmt.Errorf("%s cannot be merged into %s; choose one with --region", countOf(len(sources), "region"), countOf(len(m.Regions), "region"))
		}
	}
	for i, r := range sources {
		if i == len(m.Regions) {
			m.Regions = append(m.Regions, c.newRegion(r))
		}
		if err := c.addTarget(r, m.Regions[i]); err != nil {
			return err
		}
	}
	c.writer, err = archive.Create(c.out, &m, c.write)
	return err
}

func (c *conversion) newRegion(source *archive.Region) *archive.Region {
	r := *source
	if r.SizeX, r.SizeY = cmp.Or(c.regionSize, r.SizeX), cmp.Or(c.regionSize, r.SizeY); c.chosen >= 0 {
		r.Index, r.Dir, r.CellX, r.CellY = 0, "", 0, 0
	}
	return &r
}

func (c *conversion) addTarget(source, target *archive.Region) error {
	switch {
	case c.regionSize != 0 && (c.base != nil || c.chosen < 0 && len(c.source.Regions) > 1):
		return errors.New("--region-size needs a single region and a new file")
	case (source.SizeX > target.SizeX || source.SizeY > target.SizeY) && !c.load.Active():
		return fmt.Errorf("a region of %d by %d m does not fit into %d by %d m; add --crop, or a bounding box",
			source.SizeX, source.SizeY, target.SizeX, target.SizeY)
	}
	c.targets[source] = &convertedRegion{target, c.load.Between(archive.SizeOf(source), archive.SizeOf(target))}
	if len(c.source.Regions) == 0 {
		c.rezzedInto = c.targets[source]
	}
	return nil
}

func (c *conversion) takeLinkset(target *convertedRegion, l *linkset.Linkset) error {
	switch {
	case target == nil:
		return nil
	case c.load.NoObjects:
		c.report.drop("objects, as asked", 1)
		return nil
	case !target.placer.Linkset(l):
		c.report.drop("objects outside the bounds", 1)
		return nil
	}
	if err := c.load.Owners.Linkset(l); err != nil {
		return err
	}
	save := c.save.SaveOptions
	if c.rezzedInto != nil {
		save.Require = 0 // the item has passed the test
	}
	if keep, err := save.Linkset(l); err != nil || !keep {
		c.report.drop("objects without the permissions", 1)
		return err
	}
	if !c.base.admit(mergeKey{"object", l.ID.String()}, c.load.MergeReplaceObjects) {
		c.report.drop("objects that are there already", 1)
		return nil
	}
	if c.selective {
		if err := c.used.AddLinkset(l); err != nil {
			return err
		}
	}
	c.report.Add(survey.PrimCount{Linksets: 1, Parts: len(l.Parts)})
	return c.writer.Linkset(target.Region, l)
}

func (c *conversion) takeOther(e archive.Entry, content io.Reader) error {
	if target := c.targets[e.Region]; target != nil {
		e.Region = target.Region
	} else if e.Region != nil {
		return nil
	}
	if !c.base.admit(entryKey(e), false) {
		c.report.drop("unknown entries that are there already", 1)
		return nil
	}
	return c.writer.Other(e, content)
}

func (c *conversion) finishLand() error {
	for _, source := range c.source.Regions {
		target := c.targets[source]
		if target == nil {
			continue
		}
		land, existing := c.lands[source], c.base.land(target.Region)
		if existing == nil {
			target.Name, existing = source.Name, c.newLand(land, target.Region)
		}
		if c.load.Merge || c.load.Active() || c.regionSize != 0 {
			land = c.load.Land(target.placer, land, existing)
		} else {
			for _, p := range land.Parcels {
				c.load.Owners.Parcel(p)
			}
		}
		if err := c.writeLand(target.Region, land); err != nil {
			return err
		}
	}
	if c.rezzedInto != nil && c.base != nil {
		return c.writeLand(c.rezzedInto.Region, c.base.land(c.rezzedInto.Region))
	}
	return nil
}

// newLand is a region in which the owner of the first incoming parcel has whatever is left bare.
func (c *conversion) newLand(incoming *archive.Land, r *archive.Region) *archive.Land {
	if len(incoming.Parcels) == 0 {
		return &archive.Land{}
	}
	first := incoming.Parcels[0]
	bare := oar.NewParcel(uuid.NewSHA1(first.GlobalID, nil), first.OwnerID, r.SizeX, r.SizeY)
	c.load.Owners.Parcel(bare)
	return &archive.Land{Parcels: []*archive.Parcel{bare}}
}

func (c *conversion) writeLand(r *archive.Region, land *archive.Land) error {
	for _, p := range land.Parcels {
		c.save.Parcel(p)
	}
	c.used.AddLand(land)
	c.report.Parcels += len(land.Parcels)
	return c.writer.Land(r, land)
}

func (c *conversion) takesAssets() bool { return c.load.TakesAssets() && !c.save.noAssets }

func (c *conversion) takeAsset(a archive.Asset, content io.Reader) error {
	if c.selective || c.rezzedInto != nil || c.skipBadAssets {
		return c.spool.Add(a, content)
	}
	return c.writeAsset(a, content)
}

func (c *conversion) writeAsset(a archive.Asset, content io.Reader) error {
	if !c.takesAssets() {
		c.report.drop("assets, as asked", 1)
		return nil
	}
	if !c.base.admit(mergeKey{"asset", a.ID.String()}, c.load.ForceAssets) {
		return nil
	}
	content, err := c.load.Owners.Asset(a, content)
	if err != nil {
		return err
	}
	c.report.Assets++
	return c.writer.Asset(a, content)
}

func (c *conversion) finishAssets() error {
	ids := c.spool.IDs()
	if c.selective {
		closure, err := c.used.Follow(c.spool.Open)
		if err != nil {
			return err
		}
		c.report.drop("assets that nothing taken uses", len(ids)-len(closure.Found))
		ids = ids[:0]
		for _, a := range closure.Found {
			ids = append(ids, a.ID)
		}
	}
	for _, id := range ids {
		a, content, _ := c.spool.Open(id) // it is there, and needs no closing
		if err := c.writeAsset(a, content); err != nil {
			return err
		}
	}
	return nil
}
