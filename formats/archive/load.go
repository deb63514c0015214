package archive

// LoadOptions is OpenSimulator's options for bringing an archive into a region. The zero value
// takes everything as it is.
type LoadOptions struct {
	Placement
	// Merge adds to what is there. It passes over settings, terrain and parcels, and objects whose
	// ids are there already.
	Merge bool
	// With Merge, these take objects of known ids, terrain and parcels after all.
	MergeReplaceObjects, MergeTerrain, MergeParcels bool
	// NoObjects takes no objects, and deletes none.
	NoObjects bool
	// SkipAssets takes no assets. ForceAssets overrules it, and replaces assets of known ids.
	SkipAssets, ForceAssets bool
	// SkipBad passes over entries that cannot be parsed.
	SkipBad bool
	// Owners is nil to keep them.
	Owners Owners
}

// TakesAssets reports whether assets are loaded.
func (o *LoadOptions) TakesAssets() bool { return !o.SkipAssets || o.ForceAssets }

// Land returns a region's land once incoming has been loaded onto existing, and changes neither.
// What incoming lacks, or the options pass over, stays. For a new region, existing has one parcel
// from oar.NewParcel.
func (o *LoadOptions) Land(p *Placer, incoming, existing *Land) *Land {
	land := *existing
	if !o.Merge {
		land.ManifestExtra, land.RegionExtra = incoming.ManifestExtra, incoming.RegionExtra
	}
	if incoming.Settings != nil && !o.Merge {
		land.Settings = incoming.Settings
	}
	if incoming.Terrain != nil && (!o.Merge || o.MergeTerrain) {
		land.Terrain = p.Terrain(incoming.Terrain, existing.Terrain)
	}
	if len(incoming.Parcels) > 0 && (!o.Merge || o.MergeParcels) {
		parcels := make([]*Parcel, len(incoming.Parcels))
		for i, parcel := range incoming.Parcels {
			parcels[i] = new(*parcel)
			o.Owners.Parcel(parcels[i])
		}
		land.Parcels = p.Parcels(parcels, existing.Parcels)
	}
	return &land
}
