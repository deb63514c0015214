package region

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region/store"
)

// ImportOptions is what an import needs besides the load options of its [Cargo].
//
// With neither Replace nor Merge, objects are added, those whose ids are in use get new
// ones, and the land is taken only by a region that is empty and whose land is untouched.
type ImportOptions struct {
	// Source is one of the cargo's regions. It is nil for an inventory.
	Source *archive.Region
	// Replace deletes every object but players and what they hold, and takes the land.
	// With a terrain file it replaces only the terrain.
	Replace bool
	// Item is the path, name or id of the inventory item to rez, and At is where.
	Item string
	At   mgl32.Vec3
	// Transient makes the objects not persistent.
	Transient bool
	// Elsewhere reports whether another region has an id. It may be nil.
	Elsewhere func(uuid.UUID) bool
}

// ImportReport says what an import did, or would do.
type ImportReport struct {
	Region string `json:"region"`
	// Added counts objects, and Parts their parts. NewIDs of them had ids that were in use.
	Added  int `json:"added"`
	Parts  int `json:"parts"`
	NewIDs int `json:"new_ids"`
	// Replaced counts the objects deleted to make way.
	Replaced int `json:"replaced"`
	Skipped  int `json:"skipped"`
	Cropped  int `json:"cropped"`
	// Repaired counts objects with a number that cannot be simulated. It is kept for export.
	Repaired      int `json:"repaired"`
	AssetsAdded   int `json:"assets_added"`
	AssetsSkipped int `json:"assets_skipped"`
	// LandTaken and LandSkipped each name some of terrain, parcels and settings.
	LandTaken   []string `json:"land_taken"`
	LandSkipped []string `json:"land_skipped"`
}

// Import is a planned import. Nothing has changed until [Import.Apply].
type Import struct {
	Report ImportReport

	region  *Region
	cargo   *Cargo
	options ImportOptions
	before  *Contents
	// kept is the players and their descendants, which no import replaces.
	kept map[uuid.UUID]bool

	objects []*linkset.Linkset
	// replaced has the numbers of the objects that make way.
	replaced map[int64]bool
	// unloaded is the objects that were so when they were exported.
	unloaded []uuid.UUID
	land     *archive.Land
	files    *fileSet
	newFiles []file

	span     store.Span
	staged   []store.Object
	adoption *adoption
}

// PlanImport works out what importing a cargo would do. It uses up the cargo's objects for
// that source. The region must be running, and take no other import until this one is done.
func (r *Region) PlanImport(ctx context.Context, cargo *Cargo, options ImportOptions) (_ *Import, err error) {
	p := &Import{region: r, cargo: cargo, options: options, Report: ImportReport{Region: r.Name(), LandTaken: []string{}, LandSkipped: []string{}}}
	switch {
	case options.Replace && cargo.options.Merge:
		return nil, property.Errorf("replace", "cannot go with merge")
	case options.Source == nil && (options.Replace || cargo.options.Merge || cargo.options.Active()):
		return nil, property.Errorf("item", "is always added as new, at one point: it takes no replace, merge or placement option")
	}
	if p.before, err = r.Capture(ctx); err != nil {
		return nil, err
	}
	p.kept = p.before.families(func(o captured) bool { return o.player })
	assets := cargo.shared
	if options.Source == nil {
		p.objects, assets, err = cargo.rez(options.Item, options.At)
	} else {
		err = p.place()
	}
	if err != nil {
		return nil, err
	}
	p.planFiles(assets)
	return p, p.planObjects()
}

// IDs lists the ids that the objects will have.
func (p *Import) IDs() []uuid.UUID {
	ids := make([]uuid.UUID, len(p.objects))
	for i, l := range p.objects {
		ids[i] = l.ID
	}
	return ids
}

func (p *Import) place() error {
	load, source, target := p.cargo.options, archive.SizeOf(p.options.Source), p.region.extent()
	if (source.X > target.X || source.Y > target.Y) && !load.Crop && load.BoundingOrigin == nil && load.BoundingSize == nil {
		return failure(ErrConflict, "the archive is %d by %d m and the region %q only %d by %d: ask for cropping, or use a larger region",
			source.X, source.Y, p.region.Name(), target.X, target.Y)
	}
	placer, all := load.Between(source, target), p.cargo.objects[p.options.Source]
	delete(p.cargo.objects, p.options.Source)
	if load.NoObjects {
		p.Report.Skipped = len(all)
	} else {
		p.objects = placeObjects(placer, all)
		p.Report.Cropped = len(all) - len(p.objects)
	}

	incoming, existing := p.cargo.lands[p.options.Source], p.before.land
	load.Merge = load.Merge || !p.options.Replace && !p.before.untouched
	if !load.Merge && len(incoming.Parcels) > 0 {
		existing.Parcels = []*archive.Parcel{oar.NewParcel(uuid.NewSHA1(incoming.Parcels[0].GlobalID, nil), existing.Parcels[0].OwnerID, target.X, target.Y)}
	}
	if p.before.untouched {
		existing.Terrain = nil
	}
	if p.land = load.Land(placer, incoming, &existing); incoming.Settings == nil && !p.before.untouched {
		// Loose objects or a terrain say nothing of the region that they join.
		p.land.ManifestExtra, p.land.RegionExtra = existing.ManifestExtra, existing.RegionExtra
	}
	for _, part := range []struct {
		name           string
		offered, taken bool
	}{
		{"terrain", incoming.Terrain != nil, !load.Merge || load.MergeTerrain},
		{"parcels", len(incoming.Parcels) > 0, !load.Merge || load.MergeParcels},
		{"settings", incoming.Settings != nil, !load.Merge},
	} {
		if part.offered && part.taken {
			p.Report.LandTaken = append(p.Report.LandTaken, part.name)
		} else if part.offered {
			p.Report.LandSkipped = append(p.Report.LandSkipped, part.name)
		}
	}
	return nil
}

// placeObjects returns those that are not cropped. An item shares the fate of its holder.
func placeObjects(placer *archive.Placer, all []*linkset.Linkset) []*linkset.Linkset {
	var outside []uuid.UUID
	var inside []*linkset.Linkset
	items := map[uuid.UUID][]uuid.UUID{}
	for _, l := range all {
		if !placer.Linkset(l) {
			outside = append(outside, l.ID)
			continue
		}
		inside = append(inside, l)
		if _, saved, _ := decodeRows(l); saved.Held { // planObjects reports a damaged row
			items[saved.Parent.ID()] = append(items[saved.Parent.ID()], l.ID)
		}
	}
	var stranded []uuid.UUID
	for _, id := range outside {
		stranded = append(stranded, items[id]...)
	}
	cropped := withDescendants(stranded, items)
	return slices.DeleteFunc(inside, func(l *linkset.Linkset) bool { return cropped[l.ID] })
}

func (p *Import) planFiles(assets *fileSet) {
	p.files, p.Report.AssetsSkipped = p.before.files.clone(), p.cargo.passedOver
	for id, types := range assets.assets {
		if len(p.before.files.assets[id]) > 0 && !p.cargo.options.ForceAssets && !p.options.Replace {
			p.Report.AssetsSkipped += len(types)
		} else {
			p.newFiles = append(p.newFiles, types...)
		}
	}
	if p.Report.AssetsAdded = len(p.newFiles); p.options.Source != nil {
		p.newFiles = slices.Concat(p.newFiles, p.cargo.entries[p.options.Source], p.cargo.entries[nil])
	}
	for _, f := range p.newFiles {
		p.files.add(f)
	}
}

// planLeaving decides which objects make way, and passes over the incoming ones that cannot come.
func (p *Import) planLeaving() (leaving map[uuid.UUID]bool) {
	load, count := p.cargo.options, len(p.objects)
	leaving = map[uuid.UUID]bool{}
	if p.options.Replace && !load.NoObjects && p.cargo.Manifest.Kind != archive.KindTerrain {
		for _, o := range p.before.objects {
			leaving[o.ID] = !p.kept[o.ID]
		}
	}
	p.objects = slices.DeleteFunc(p.objects, func(l *linkset.Linkset) bool {
		known := p.region.Has(l.ID)
		if load.Merge && load.MergeReplaceObjects {
			leaving[l.ID] = known && !p.kept[l.ID]
		}
		return known && (load.Merge && !leaving[l.ID] || p.options.Replace && p.kept[l.ID])
	})
	p.Report.Skipped += count - len(p.objects)
	maps.DeleteFunc(leaving, func(_ uuid.UUID, leaves bool) bool { return !leaves })
	// An item goes with its holder; any other child stays.
	items := map[uuid.UUID][]uuid.UUID{}
	for _, o := range p.before.objects {
		if o.held && !p.kept[o.ID] {
			items[o.parent] = append(items[o.parent], o.ID)
		}
	}
	return withDescendants(slices.Collect(maps.Keys(leaving)), items)
}

func (p *Import) planObjects() error {
	leaving, linked := p.planLeaving(), map[uuid.UUID]bool{}
	p.replaced = map[int64]bool{}
	for _, o := range p.before.objects {
		if leaving[o.ID] {
			p.replaced[o.number] = true
		}
		for i := 1; i < len(o.Parts) && !leaving[o.ID]; i++ {
			linked[o.Parts[i].ID] = true
		}
	}
	// By id, so that the order of an archive's entries changes nothing.
	slices.SortStableFunc(p.objects, func(a, b *linkset.Linkset) int { return compareIDs(a.ID, b.ID) })
	if err := p.resolveClashes(func(id uuid.UUID) bool {
		return p.region.Has(id) && !leaving[id] || linked[id] || p.options.Elsewhere != nil && p.options.Elsewhere(id)
	}); err != nil {
		return err
	}
	p.orderArrivals()
	namespaces := map[string]bool{}
	for _, l := range p.objects {
		if _, fault := simulable(l); fault != "" {
			p.Report.Repaired++
		}
		if _, _, err := decodeRows(l); err != nil {
			return property.At("", err)
		}
		for _, row := range l.Namespaces {
			namespaces[row.Name] = true
		}
		p.Report.Parts += len(l.Parts)
	}
	if len(namespaces) > maxImportedNamespaces {
		return property.Errorf("", "the archive has %d namespaces, and the limit is %d", len(namespaces), maxImportedNamespaces)
	}
	p.Report.Added, p.Report.Replaced = len(p.objects), len(p.replaced)
	return nil
}

// maxImportedNamespaces is how many different namespaces one import may bring.
const maxImportedNamespaces = 1024

// orderArrivals keeps each parent's children in their order. What can fall comes last, since
// beats run between the slices and its floor must be there first.
func (p *Import) orderArrivals() {
	ranks := map[*linkset.Linkset]int{}
	for _, l := range p.objects {
		var portable portableHeader
		header := rowOf(l, headerName)
		_ = property.UnmarshalLenient(header, &portable) // without it, the order is by id
		if portable.Unloaded && !p.options.Transient {
			p.unloaded = append(p.unloaded, l.ID)
		}
		if header["parent"] != nil {
			ranks[l] = portable.Order
		} else if l.Physical() || len(rowOf(l, avatarName)) > 0 {
			ranks[l] = math.MaxInt
		}
	}
	slices.SortStableFunc(p.objects, func(a, b *linkset.Linkset) int { return cmp.Compare(ranks[a], ranks[b]) })
}
