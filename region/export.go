package region

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
)

// ExportOptions says what an export holds. The zero value is everything but people (see [PlayerNamespace])
// and the avatars, players and temporary objects that are not persistent, which go only if picked by id.
type ExportOptions struct {
	// Selection picks objects, which bring their descendants. Unless it picks all, the
	// export has no land, and only the assets that those objects need.
	Selection Selection
	// Save takes its EstateOwner from each region, unless that is set.
	Save     archive.SaveOptions
	NoAssets bool
	// Progress, if set, is told how many objects and files have been written.
	Progress func(done, total int64)
}

// ExportReport says what an export holds.
type ExportReport struct {
	Regions int `json:"regions"`
	Objects int `json:"objects"`
	Parts   int `json:"parts"`
	Assets  int `json:"assets"`
	// Skipped counts the objects that lack the required permissions.
	Skipped int `json:"skipped"`
	// LeftOut is what the format cannot hold.
	LeftOut []archive.Omission `json:"left_out"`
}

// export is the plan of what to write.
type export struct {
	ExportOptions
	report   ExportReport
	manifest *archive.Manifest
	writer   *archive.Writer
	steps    []func() error
	// written names the files that regions share.
	written map[string]bool
}

// Export writes the contents of one or more regions to the writer that create returns, and closes it.
func Export(ctx context.Context, regions []*Contents, options ExportOptions, create func(*archive.Manifest) (*archive.Writer, error)) (_ *ExportReport, err error) {
	if len(regions) == 0 {
		return nil, failure(ErrNotFound, "there is no region to export")
	}
	for _, id := range options.Selection.IDs {
		if !slices.ContainsFunc(regions, func(c *Contents) bool { return c.has(id) }) {
			return nil, failure(ErrNotFound, "there is no object %s to export", id)
		}
	}
	regions = slices.SortedStableFunc(slices.Values(regions), func(a, b *Contents) int {
		return cmp.Or(a.region.CellY-b.region.CellY, a.region.CellX-b.region.CellX)
	})
	x := &export{ExportOptions: options, written: map[string]bool{}, report: ExportReport{Regions: len(regions)}}
	x.manifest = &archive.Manifest{Created: time.Now(), AssetsIncluded: !options.NoAssets, Extra: regions[0].land.ManifestExtra}
	west := slices.MinFunc(regions, func(a, b *Contents) int { return a.region.CellX - b.region.CellX }).region.CellX
	var files []func() error
	for i, contents := range regions {
		place := new(contents.region)
		place.Index, place.CellX, place.CellY = i, place.CellX-west, place.CellY-regions[0].region.CellY
		x.manifest.Regions = append(x.manifest.Regions, place)
		objects, err := x.planObjects(contents, place)
		if err != nil {
			return nil, err
		}
		more, err := x.planFiles(contents, place, objects)
		if files = append(files, more...); err != nil {
			return nil, err
		}
	}
	if !options.Selection.All() && x.report.Objects+x.report.Skipped == 0 {
		return nil, failure(ErrNotFound, "no object matches the selection")
	}
	if x.writer, err = create(x.manifest); err != nil {
		return nil, err
	}
	defer x.writer.Abort()
	steps := append(x.steps, files...)
	for i, step := range steps {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return nil, err
		}
		if options.Progress != nil {
			options.Progress(int64(i+1), int64(len(steps)))
		}
	}
	if err := x.writer.Close(); err != nil {
		return nil, err
	}
	x.report.LeftOut = append([]archive.Omission{}, x.writer.LeftOut()...)
	return &x.report, nil
}

func (x *export) planObjects(contents *Contents, place *archive.Region) ([]*linkset.Linkset, error) {
	save := x.Save
	save.EstateOwner = cmp.Or(save.EstateOwner, contents.owner)
	if x.Selection.All() {
		land := contents.land
		land.Parcels = nil
		for _, parcel := range contents.land.Parcels {
			land.Parcels = append(land.Parcels, new(*parcel))
			save.Parcel(land.Parcels[len(land.Parcels)-1])
		}
		x.steps = append(x.steps, func() error { return x.writer.Land(place, &land) })
	}
	picked, err := contents.pick(x.Selection)
	if err != nil {
		return nil, err
	}
	var objects []*linkset.Linkset
	for _, l := range picked {
		if save.Publish || save.Home != "" || save.Require != 0 { // each rewrites the parts, which the region shares
			l = l.Clone()
		}
		if keep, err := save.Linkset(l); err != nil {
			return nil, err
		} else if !keep {
			x.report.Skipped++
			continue
		}
		objects, x.steps = append(objects, l), append(x.steps, func() error { return x.writer.Linkset(place, l) })
		x.report.Objects++
		x.report.Parts += len(l.Parts)
	}
	return objects, nil
}

func (x *export) planFiles(contents *Contents, place *archive.Region, objects []*linkset.Linkset) (steps []func() error, err error) {
	files, whole := contents.files, x.Selection.All() && x.Save.Require == 0
	if !whole && !x.NoAssets {
		// What a withheld object uses must be withheld with it.
		var land *archive.Land
		if x.Selection.All() {
			land = &contents.land
		}
		if files, err = files.neededBy(objects, land); err != nil {
			return nil, err
		}
	}
	once := func(f file, write func(io.Reader) error) {
		if key := f.value().Key; !x.written[key] {
			if x.written[key] = f.Name == "" || f.Shared; f.Name == "" {
				x.report.Assets++
			}
			steps = append(steps, func() error { return write(files.blobs.Open(f.blob())) })
		}
	}
	for _, id := range files.assetIDs() {
		for i := 0; i < len(files.assets[id]) && !x.NoAssets; i++ {
			f := files.assets[id][i]
			once(f, func(content io.Reader) error { return x.writer.Asset(f.asset(), content) })
		}
	}
	if !x.Selection.All() {
		return steps, nil
	}
	for _, key := range slices.Sorted(maps.Keys(contents.files.entries)) {
		f := contents.files.entries[key]
		entry := archive.Entry{Name: f.Name, Size: f.Size, Region: place}
		if f.Shared {
			entry.Region = nil
		}
		once(f, func(content io.Reader) error { return x.writer.Other(entry, content) })
	}
	if len(contents.data) > 0 {
		steps = append(steps, func() error { return x.writeData(contents.data, place) })
	}
	return steps, nil
}

func (x *export) writeData(data map[dataKey]string, place *archive.Region) error {
	all := property.Map{}
	for at, encoded := range data {
		wrapped, err := property.Decode(encoded)
		if err != nil {
			return err
		}
		if all[at.namespace] == nil {
			all[at.namespace] = property.Map{}
		}
		all[at.namespace].(property.Map)[at.key] = wrapped["value"]
	}
	encoded := property.Encode(all)
	return x.writer.Other(archive.Entry{Name: dataEntry, Size: int64(len(encoded)), Region: place}, strings.NewReader(encoded))
}
