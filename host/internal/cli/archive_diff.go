package cli

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/terrain"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

type diffReport struct {
	Differences []difference `json:"differences"`
}

type difference struct {
	// Change is "added", "removed" or "changed".
	Change string `json:"change"`
	diffKey
	Name string `json:"name,omitempty"`
	// Field, Before and After are set for a change.
	Field  string `json:"field,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

type diffKey struct {
	Kind string `json:"kind"`
	// Region is the cell of any region but the one at 0,0.
	Region string `json:"region,omitempty"`
	ID     string `json:"id,omitempty"`
}

// diffValue is a thing's name, and the thing as a *linkset.Linkset, a *terrain.Heightmap or fieldTexts.
type diffValue struct {
	name  string
	value any
}

// diffSide has a list for each key, since a damaged archive may repeat one.
type diffSide map[diffKey][]diffValue

func (s diffSide) add(kind string, r *archive.Region, id, name string, value any) {
	key := diffKey{Kind: kind, ID: id}
	if r != nil && (r.CellX != 0 || r.CellY != 0) {
		key.Region = fmt.Sprintf("%d,%d", r.CellX, r.CellY)
	}
	s[key] = append(s[key], diffValue{name, value})
}

func (s diffSide) addBytes(kind string, r *archive.Region, id, name string, content io.Reader) error {
	hash := sha256.New()
	size, err := io.Copy(hash, content)
	s.add(kind, r, id, name, fieldTexts{"content": fmt.Sprintf("%d bytes, SHA-256 %x", size, hash.Sum(nil)), "type": name})
	return err
}

func (s diffSide) addDocument(kind string, r *archive.Region, id, name string, encode func() ([]byte, error), more fieldTexts) error {
	document, err := encode()
	fields := documentFields(document)
	maps.Copy(fields, more)
	s.add(kind, r, id, name, fields)
	return err
}

func readDiffSide(read archiveReader, path string) (diffSide, error) {
	s := diffSide{}
	m, err := read(path, archive.Handler{
		Linkset: func(r *archive.Region, l *linkset.Linkset) error {
			s.add("object", r, l.ID.String(), l.Name(), l)
			return nil
		},
		Terrain: func(r *archive.Region, h *terrain.Heightmap) error { s.add("terrain", r, "", "", h); return nil },
		Settings: func(r *archive.Region, settings *archive.Settings) error {
			return s.addDocument("settings", r, "", "", settings.Encode, nil)
		},
		Parcel: func(r *archive.Region, p *archive.Parcel) error {
			return s.addDocument("parcel", r, p.GlobalID.String(), p.Name, p.Encode, nil)
		},
		Folder: func(f archive.Folder) error {
			s.add("folder", nil, f.ID().String(), f.Name(), fieldTexts{"path": string(f)})
			return nil
		},
		Item: func(item *archive.Item) error {
			return s.addDocument("item", nil, item.ID.String(), item.Name, item.Encode, fieldTexts{"folder": string(item.Folder)})
		},
		Asset: func(a archive.Asset, content io.Reader) error {
			return s.addBytes("asset", nil, a.ID.String(), a.Suffix, content)
		},
		Other: func(e archive.Entry, content io.Reader) error {
			return s.addBytes("entry", e.Region, e.Name, "", content)
		},
	})
	if err != nil {
		return nil, err
	}
	s.add("manifest", nil, "", "", documentFields([]byte(m.Extra)))
	for _, r := range m.Regions {
		fields := documentFields([]byte(r.Extra))
		maps.Copy(fields, fieldTexts{"name": r.Name, "id": r.ID.String(), "size": fmt.Sprintf("%d,%d", r.SizeX, r.SizeY)})
		s.add("region", r, "", r.Name, fields)
	}
	return s, nil
}

func diffArchives(read archiveReader, files []string) (report, error) {
	a, err := readDiffSide(read, files[0])
	if err != nil {
		return nil, err
	}
	b, err := readDiffSide(read, files[1])
	if err != nil {
		return nil, err
	}
	result := &diffReport{Differences: []difference{}}
	for key, before := range a {
		result.compare(key, before, b[key])
		delete(b, key)
	}
	for key, after := range b {
		result.compare(key, nil, after)
	}
	slices.SortFunc(result.Differences, func(x, y difference) int {
		return cmp.Or(strings.Compare(x.Region, y.Region), strings.Compare(x.Kind, y.Kind), strings.Compare(x.ID, y.ID), strings.Compare(x.Field, y.Field))
	})
	return result, nil
}

func (r *diffReport) compare(key diffKey, before, after []diffValue) {
	for i := range max(len(before), len(after)) {
		switch {
		case i >= len(before):
			r.Differences = append(r.Differences, difference{Change: "added", diffKey: key, Name: after[i].name})
		case i >= len(after):
			r.Differences = append(r.Differences, difference{Change: "removed", diffKey: key, Name: before[i].name})
		case !reflect.DeepEqual(before[i].value, after[i].value):
			old, now := comparedFields(before[i].value, after[i].value)
			for field := range changedFields(old, now) {
				r.Differences = append(r.Differences, difference{"changed", key, before[i].name, field, old[field], now[field]})
			}
		}
	}
}

func (r *diffReport) failure() error { return foundAny(len(r.Differences), "difference") }

func (r *diffReport) writeText(out io.Writer) {
	for _, d := range r.Differences {
		line := strings.TrimSpace(d.Change + " " + d.Kind + " " + d.ID)
		if d.Name != "" {
			line += fmt.Sprintf(" %q", d.Name)
		}
		if d.Region != "" {
			line += " in region " + d.Region
		}
		if d.Field != "" {
			line += fmt.Sprintf(": %s: %.100s -> %.100s", d.Field, cmp.Or(d.Before, "nothing"), cmp.Or(d.After, "nothing"))
		}
		fmt.Fprintln(out, terminal.Text(line))
	}
	if len(r.Differences) == 0 {
		fmt.Fprintln(out, "no differences")
	}
}
