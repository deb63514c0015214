package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// mergeBase is the file that "convert --merge" adds to. Its methods take nil for no such file.
type mergeBase struct {
	manifest *archive.Manifest
	lands    archive.Lands
	// stays has all that the file holds, and is false for what has been replaced.
	stays   map[mergeKey]bool
	folders map[string]archive.Folder
}

type mergeKey struct{ kind, name string }

func entryKey(e archive.Entry) mergeKey {
	if e.Region == nil {
		return mergeKey{"entry", e.Name}
	}
	return mergeKey{fmt.Sprint("entry of region ", e.Region.Index), e.Name}
}

func folderKey(f archive.Folder) string { return strings.Join(f.Names(), "\x00") }

func surveyBase(read archiveReader, path string, merge bool) (b *mergeBase, err error) {
	if _, err := os.Stat(path); !merge || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	b = &mergeBase{lands: archive.Lands{}, stays: map[mergeKey]bool{}, folders: map[string]archive.Folder{}}
	note := func(key mergeKey) error { b.stays[key] = true; return nil }
	h := archive.Handler{
		Linkset: func(_ *archive.Region, l *linkset.Linkset) error { return note(mergeKey{"object", l.ID.String()}) },
		Item:    func(item *archive.Item) error { return note(mergeKey{"item", item.ID.String()}) },
		Asset:   func(a archive.Asset, _ io.Reader) error { return note(mergeKey{"asset", a.ID.String()}) },
		Other:   func(e archive.Entry, _ io.Reader) error { return note(entryKey(e)) },
		Folder: func(f archive.Folder) error {
			if key := folderKey(f); b.folders[key] == "" {
				b.folders[key] = f
			}
			return nil
		},
	}
	b.lands.Gather(&h)
	b.manifest, err = read(path, h)
	return b, err
}

// admit reports whether something incoming is to be written.
func (b *mergeBase) admit(key mergeKey, replace bool) bool {
	if b == nil || !b.stays[key] {
		return true
	}
	b.stays[key] = !replace
	return replace
}

func (b *mergeBase) land(r *archive.Region) *archive.Land {
	if b == nil {
		return nil
	}
	return b.lands[r]
}

// folderFor reuses the folders that have the same path of names.
func (b *mergeBase) folderFor(f archive.Folder) archive.Folder {
	if b == nil || f == "" {
		return f
	}
	if existing := b.folders[folderKey(f)]; existing != "" {
		return existing
	}
	return b.folderFor(f.Parent()).Child(f.Name(), f.ID())
}

// copyBase writes what stays of the old file. Its land has been written already.
func (c *conversion) copyBase(read archiveReader) error {
	b, w := c.base, c.writer
	if b == nil {
		return nil
	}
	ifStaying := func(key mergeKey, write func() error) error {
		if !b.stays[key] {
			return nil
		}
		return write()
	}
	_, err := read(c.out, archive.Handler{
		Manifest: func(m *archive.Manifest) error {
			if len(m.Regions) != len(b.manifest.Regions) {
				return fmt.Errorf("%s changed during the merge", c.out)
			}
			return nil
		},
		Folder: w.Folder,
		Linkset: func(r *archive.Region, l *linkset.Linkset) error {
			return ifStaying(mergeKey{"object", l.ID.String()}, func() error { return w.Linkset(b.manifest.Regions[r.Index], l) })
		},
		Item: func(item *archive.Item) error {
			return ifStaying(mergeKey{"item", item.ID.String()}, func() error { return w.Item(item) })
		},
		Asset: func(a archive.Asset, content io.Reader) error {
			return ifStaying(mergeKey{"asset", a.ID.String()}, func() error { return w.Asset(a, content) })
		},
		Other: func(e archive.Entry, content io.Reader) error {
			if e.Region != nil {
				e.Region = b.manifest.Regions[e.Region.Index]
			}
			return w.Other(e, content)
		},
	})
	return err
}
