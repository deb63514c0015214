package region

import (
	"cmp"
	"context"
	"fmt"
	"maps"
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
	before  survey

	objects  []*linkset.Linkset
	replaced []uuid.UUID
	land     *archive.Land
	files    *fileSet
	newFiles []file

	span     store.Span
	adoption *adoption
}

// survey is what an import needs to know of its region.
type survey struct {
	land      archive.Land
	files     *fileSet
	untouched bool
	// kept is the players and their descendants.
	kept map[uuid.UUID]bool
}

func (s *Scene) survey() survey {
	r := s.owner()
	found := survey{land: *r.estate.land, files: r.estate.files, kept: map[uuid.UUID]bool{}}
	found.land.Terrain = s.Terrain()
	found.untouched = len(r.estate.stored)+len(r.estate.tiles)+len(r.directory.byKey) == 0
	for _, player := range s.Players() {
		for _, member := range player.Family() {
			found.kept[member.id] = true
		}
	}
	return found
}

// PlanImport works out what importing a cargo would do. It uses up the cargo's objects for
// that source. The region must be running, and take no other import until this one is done.
func (r *Region) PlanImport(ctx context.Context, cargo *Cargo, options ImportOptions) (_ *Import, err error) {
	p := &Import{region: r, cargo: cargo, options: options, Report: ImportReport{Region: r.Name(), LandTaken: []string{}, LandSkipped: []string{}}}
	if options.Replace && cargo.options.Merge {
		return nil, badValue("replace", "cannot go with merge")
	}
	if err := r.patiently(ctx, func(s *Scene) error { p.before = s.survey(); return nil }); err != nil {
		return nil, err
	}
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
		count := len(all)
		p.objects = slices.DeleteFunc(all, func(l *linkset.Linkset) bool { return !placer.Linkset(l) })
		p.Report.Cropped = count - len(p.objects)
	}

	incoming, existing := p.cargo.lands[p.options.Source], p.before.land
	load.Merge = load.Merge || !p.options.Replace && !p.before.untouched
	if !load.Merge && len(incoming.Parcels) > 0 {
		existing.Parcels = []*archive.Parcel{oar.NewParcel(uuid.NewSHA1(incoming.Parcels[0].GlobalID, nil), existing.Parcels[0].OwnerID, target.X, target.Y)}
	}
	if p.before.untouched {
		existing.Terrain = nil
	}
	p.land = load.Land(placer, incoming, &existing)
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

func (p *Import) planObjects() error {
	r, load := p.region, p.cargo.options
	leaving := map[uuid.UUID]bool{}
	if p.options.Replace && !load.NoObjects {
		for _, id := range r.IDs() {
			leaving[id] = !p.before.kept[id]
		}
	}
	if count := len(p.objects); load.Merge {
		p.objects = slices.DeleteFunc(p.objects, func(l *linkset.Linkset) bool {
			leaving[l.ID] = r.Has(l.ID) && load.MergeReplaceObjects && !p.before.kept[l.ID]
			return r.Has(l.ID) && !leaving[l.ID]
		})
		p.Report.Skipped += count - len(p.objects)
	}
	maps.DeleteFunc(leaving, func(_ uuid.UUID, leaves bool) bool { return !leaves })
	p.replaced = slices.SortedFunc(maps.Keys(leaving), compareIDs)

	// By id, so that the order of an archive's entries changes nothing.
	slices.SortStableFunc(p.objects, func(a, b *linkset.Linkset) int { return compareIDs(a.ID, b.ID) })
	if err := p.resolveClashes(func(id uuid.UUID) bool {
		return r.Has(id) && !leaving[id] || p.options.Elsewhere != nil && p.options.Elsewhere(id)
	}); err != nil {
		return err
	}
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
	if len(namespaces) > MaxImportedNamespaces {
		return badValue("", "the archive has %d namespaces, and the limit is %d", len(namespaces), MaxImportedNamespaces)
	}
	p.Report.Added, p.Report.Replaced = len(p.objects), len(p.replaced)
	return nil
}

// MaxImportedNamespaces is how many different namespaces one import may bring.
const MaxImportedNamespaces = 1024

// resolveClashes gives new ids to each object whose own is in use, and has references follow.
func (p *Import) resolveClashes(taken func(uuid.UUID) bool) error {
	given, moved := map[uuid.UUID]bool{}, map[uuid.UUID]uuid.UUID{}
	// New ids are derived, so that a run repeats.
	fresh := func(old uuid.UUID, salt int) uuid.UUID {
		for id := uuid.NewSHA1(old, fmt.Append(p.region.config.ID[:], salt)); ; id = uuid.NewSHA1(id, nil) {
			if !taken(id) && !given[id] {
				return id
			}
		}
	}
	for i, l := range p.objects {
		// A twin in the archive itself is not what references mean.
		twin := l.ID == uuid.Nil || given[l.ID]
		if given[l.ID] = true; !twin && !taken(l.ID) && p.options.Source != nil {
			continue
		}
		p.Report.NewIDs++
		old := l.ID
		l.ID = fresh(old, i)
		if given[l.ID] = true; !twin {
			moved[old] = l.ID
		}
		for at := range l.Parts {
			was := l.Parts[at].ID
			if l.Parts[at].ID = l.ID; at > 0 {
				l.Parts[at].ID = uuid.NewSHA1(l.ID, fmt.Append(nil, at))
			}
			if !twin && was != uuid.Nil {
				moved[was] = l.Parts[at].ID
			}
		}
	}
	for i := 0; i < len(p.objects) && len(moved) > 0; i++ {
		if err := p.objects[i].RemapIDs(moved); err != nil {
			return property.At("", err)
		}
	}
	if slices.Contains(p.Report.LandTaken, "settings") && moved[p.land.Settings.TelehubObject] != uuid.Nil {
		p.land.Settings.TelehubObject = moved[p.land.Settings.TelehubObject]
	}
	for _, values := range p.cargo.data[p.options.Source] {
		for key, value := range values {
			values[key] = property.MapRefs(value, func(ref property.Ref) property.Ref { return property.Ref(cmp.Or(moved[ref.ID()], ref.ID())) })
		}
	}
	return nil
}
