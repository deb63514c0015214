package archive_test

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"maps"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
)

func TestMain(m *testing.M) { fixture.RunSeeded(m) }

// tester is what a test and a property test have in common.
type tester interface {
	Helper()
	Fatal(...any)
	Context() context.Context
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// content is all of an archive.
type content struct {
	manifest *archive.Manifest
	lands    archive.Lands
	linksets map[*archive.Region]map[uuid.UUID]*linkset.Linkset
	folders  []archive.Folder
	items    []*archive.Item
	assets   map[archive.Asset]string
	others   map[archive.Entry]string
}

func newContent(regions ...*archive.Region) *content {
	c := &content{
		manifest: &archive.Manifest{Regions: regions, AssetsIncluded: true}, lands: archive.Lands{},
		linksets: map[*archive.Region]map[uuid.UUID]*linkset.Linkset{}, assets: map[archive.Asset]string{}, others: map[archive.Entry]string{},
	}
	for _, r := range regions {
		c.lands[r] = &archive.Land{}
	}
	return c
}

func (c *content) add(r *archive.Region, l *linkset.Linkset) error {
	if c.linksets[r] == nil {
		c.linksets[r] = map[uuid.UUID]*linkset.Linkset{}
	}
	c.linksets[r][l.ID] = l
	return nil
}

// first returns the land and the objects of the first region.
func (c *content) first() (*archive.Land, map[uuid.UUID]*linkset.Linkset) {
	return c.lands[c.manifest.Regions[0]], c.linksets[c.manifest.Regions[0]]
}

func keepText[K comparable](into map[K]string) func(K, io.Reader) error {
	return func(key K, r io.Reader) error {
		data, err := io.ReadAll(r)
		into[key] = string(data)
		return err
	}
}

func (c *content) handler() archive.Handler {
	h := archive.Handler{
		Manifest: func(m *archive.Manifest) error { c.manifest = m; return nil },
		Folder:   func(f archive.Folder) error { c.folders = append(c.folders, f); return nil },
		Item:     func(item *archive.Item) error { c.items = append(c.items, item); return nil },
		Linkset:  c.add, Asset: keepText(c.assets), Other: keepText(c.others),
	}
	c.lands.Gather(&h)
	return h
}

func (c *content) open(id uuid.UUID) (archive.Asset, io.ReadCloser, error) {
	for a, data := range c.assets {
		if a.ID == id {
			return a, io.NopCloser(strings.NewReader(data)), nil
		}
	}
	return archive.Asset{}, nil, fs.ErrNotExist
}

func mustRead(t tester, path string) *content {
	t.Helper()
	c := newContent()
	_, err := archive.Read(t.Context(), path, c.handler())
	check(t, err)
	return c
}

func tryBytes(t tester, name string, data []byte) (*content, error) {
	c := newContent()
	_, err := archive.ReadFrom(t.Context(), name, bytes.NewReader(data), int64(len(data)), c.handler())
	return c, err
}

func readBytes(t tester, data []byte) *content {
	t.Helper()
	c, err := tryBytes(t, "download", data)
	check(t, err)
	return c
}

// feed goes in the order of maps, which differs each time. The writer keeps the first error.
func (c *content) feed(w *archive.Writer) {
	for a, data := range c.assets {
		_ = w.Asset(a, strings.NewReader(data))
	}
	for r, linksets := range c.linksets {
		for l := range maps.Values(linksets) {
			_ = w.Linkset(r, l)
		}
	}
	for r, land := range c.lands {
		_ = w.Land(r, land)
	}
	for _, item := range c.items {
		_ = w.Item(item)
	}
	for _, f := range c.folders {
		_ = w.Folder(f)
	}
	for e, data := range c.others {
		_ = w.Other(e, strings.NewReader(data))
	}
}

func (c *content) write(t tester, name string, options archive.WriteOptions) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := archive.NewWriter(&out, name, c.manifest, options)
	check(t, err)
	c.feed(w)
	check(t, w.Close())
	return out.Bytes()
}

// canonical is equal for equal content.
func (c *content) canonical(t tester) string {
	t.Helper()
	return string(c.write(t, "a.hla", archive.WriteOptions{}))
}
