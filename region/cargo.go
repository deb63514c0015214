package region

import (
	"context"
	"errors"
	"io"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region/store"
)

// Cargo is an archive that has been read to its end and found sound. Its objects and land
// are in memory, and its assets on disk. Close it when the imports from it are done.
type Cargo struct {
	Manifest *archive.Manifest
	// Skipped lists the entries that SkipBad left out.
	Skipped []string

	options archive.LoadOptions
	objects map[*archive.Region][]*linkset.Linkset
	lands   archive.Lands
	items   []*archive.Item
	// shared has the assets, and entries has each region's unknown files.
	shared  *fileSet
	entries map[*archive.Region][]file
	data    map[*archive.Region]Values
	// passedOver counts the assets that the options left out.
	passedOver int
	user       uuid.UUID
}

// dataEntry is where a region's keyed data rides in an archive.
const (
	dataEntry        = "heartland/data"
	maxDataEntrySize = 256 << 20
)

// ReadCargo reads any archive that package archive knows. The blobs must be those of the
// regions that will import it. Progress may be nil.
func ReadCargo(ctx context.Context, path string, blobs *store.Blobs, options archive.LoadOptions, progress func(done, total int64)) (*Cargo, error) {
	c := &Cargo{
		options: options, objects: map[*archive.Region][]*linkset.Linkset{}, lands: archive.Lands{}, shared: newFileSet(blobs),
		entries: map[*archive.Region][]file{}, data: map[*archive.Region]Values{}, user: store.TemporaryUser(),
	}
	writer := blobs.Writer(c.user)
	keep := func(f file, content io.Reader) (file, error) {
		blob, err := writer.Put(content)
		f.Hash, f.Size = blob.Hash[:], blob.Size
		return f, err
	}
	handler := archive.Handler{
		Progress: progress, Linkset: c.addObject,
		Item: func(item *archive.Item) error { c.items = append(c.items, item); return nil },
		Asset: func(a archive.Asset, content io.Reader) error {
			if !options.TakesAssets() {
				c.passedOver++
				return nil
			}
			content, err := options.Owners.Asset(a, content)
			if err != nil {
				return err
			}
			f, err := keep(file{ID: a.ID, Type: a.Type, Suffix: a.Suffix}, content)
			c.shared.add(f)
			return err
		},
		Other: func(e archive.Entry, content io.Reader) error {
			if e.Name == dataEntry && e.Region != nil && e.Size <= maxDataEntrySize {
				return c.addData(path, e, content)
			}
			f, err := keep(file{Name: e.Name, Shared: e.Region == nil}, content)
			c.entries[e.Region] = append(c.entries[e.Region], f)
			return err
		},
	}
	if options.SkipBad {
		handler.BadEntry = func(bad *archive.Error) error { c.Skipped = append(c.Skipped, bad.Error()); return nil }
	}
	c.lands.Gather(&handler)
	var err error
	if c.Manifest, err = archive.Read(ctx, path, handler); err == nil {
		err = writer.Flush()
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// IDs returns the ids of its regions' objects, in no order.
func (c *Cargo) IDs() (ids []uuid.UUID) {
	for _, objects := range c.objects {
		for _, l := range objects {
			ids = append(ids, l.ID)
		}
	}
	return ids
}

func (c *Cargo) addObject(from *archive.Region, l *linkset.Linkset) error {
	c.objects[from] = append(c.objects[from], l)
	return c.options.Owners.Linkset(l)
}

func (c *Cargo) addData(path string, e archive.Entry, content io.Reader) error {
	encoded, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	var data Values
	if err := decodeStruct(string(encoded), &data); err != nil {
		return &archive.Error{File: path, Entry: e.Name, Err: err}
	}
	c.data[e.Region] = data
	return nil
}

// Close lets go of the assets that no import has taken.
func (c *Cargo) Close() error {
	if c.Manifest != nil && len(c.shared.assets)+len(c.entries) == 0 {
		return nil
	}
	return c.shared.blobs.Release(c.user)
}

// rez returns an inventory item's objects, and the assets that they need.
func (c *Cargo) rez(wanted string, at mgl32.Vec3) ([]*linkset.Linkset, *fileSet, error) {
	if wanted == "" {
		return nil, nil, property.Errorf("item", "this is an inventory: name one of its %d items to rez", len(c.items))
	}
	item, err := archive.FindItem(c.items, wanted)
	if err != nil {
		return nil, nil, property.At("item", err)
	}
	objects, err := archive.Rez(item, c.shared.open, at)
	if err != nil {
		return nil, nil, property.At("item", err)
	}
	needed, err := c.shared.neededBy(objects, nil)
	return objects, needed, err
}

// neededBy returns the assets that some objects and any land use, directly or through other assets.
func (s *fileSet) neededBy(objects []*linkset.Linkset, land *archive.Land) (*fileSet, error) {
	references, needed := archive.References{}, newFileSet(s.blobs)
	for _, l := range objects {
		if err := references.AddLinkset(l); err != nil {
			return nil, err
		}
	}
	if land != nil {
		references.AddLand(land)
	}
	closure, err := references.Follow(s.open)
	if err != nil {
		return nil, err
	}
	for _, a := range closure.Found {
		needed.assets[a.ID] = s.assets[a.ID]
	}
	return needed, nil
}
