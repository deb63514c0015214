package oar

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/heartland-sim/heartland/formats/internal/xmltree"
)

// mostCells bounds the gaps that archive.xml must spell out.
const mostCells = 1 << 16

// Encode returns archive.xml: version 0.8 for one region, 1.0 for several or for one with a Dir or
// a cell, and 0.3 for an inventory. It fails on a manifest that could not be read back.
func (m *Manifest) Encode() ([]byte, error) {
	switch {
	case len(m.Regions) == 0:
		return m.encode("0", "3")
	case m.flat():
		return m.encode("0", "8")
	}
	return m.encode("1", "0")
}

func (m *Manifest) flat() bool {
	return len(m.Regions) == 1 && m.Regions[0].Dir == "" && m.Regions[0].CellX == 0 && m.Regions[0].CellY == 0
}

// dir is the region's folder in an archive that is not flat.
func (r *Region) dir() string {
	if r.Dir != "" && r.Dir == strings.TrimSpace(plainName(r.Dir)) && r.Dir != ".." {
		return r.Dir
	}
	return fmt.Sprintf("%d_%d_%s", r.CellX+1, r.CellY+1, strings.ReplaceAll(plainName(r.Name), " ", "_"))
}

func reopenExtra(extra, root string) (*xmltree.Node, error) {
	element, _, err := reopen([]byte(extra), root, func(*xmltree.Node) error { return nil }, nil)
	return element, err
}

func (m *Manifest) encode(major, minor string) ([]byte, error) {
	extra, err := reopenExtra(m.Extra, "archive")
	if err != nil {
		return nil, err
	}
	version := []xmltree.Attribute{{Name: "major_version", Value: major}, {Name: "minor_version", Value: minor}}
	control := &xmltree.Node{Name: "archive", Attributes: append(version, extra.Attributes...)}
	creation := extra.Take("creation_info")
	if !m.Created.IsZero() {
		creation.Add("datetime", strconv.FormatInt(m.Created.Unix(), 10))
	}
	if m.flat() {
		creation.Add("id", m.Regions[0].ID.String())
	}
	if !creation.Empty() {
		control.Children = append(control.Children, creation)
	}
	control.Add("assets_included", formatValue(&m.AssetsIncluded))
	if m.flat() {
		err = m.Regions[0].describe(control.Add("region_info", ""))
	} else if len(m.Regions) > 0 {
		err = m.writeRows(control.Add("regions", ""))
	}
	if err != nil {
		return nil, err
	}
	control.Children = append(control.Children, extra.Children...)
	data := control.Indented()
	if _, err := ParseManifest(data); err != nil {
		return nil, err
	}
	return data, overLimit(int64(len(data)), MaxDocumentSize, "bytes in "+controlName)
}

func (m *Manifest) writeRows(grid *xmltree.Node) error {
	cells := 0
	for _, region := range m.Regions {
		if cells += region.CellX; min(region.CellX, region.CellY) < 0 || max(region.CellX, region.CellY, cells/16) > mostCells {
			return fmt.Errorf("region %q is at cell %d,%d; count cells from the south-west region", region.Name, region.CellX, region.CellY)
		}
		for len(grid.Children) <= region.CellY {
			grid.Add("row", "")
		}
		row := grid.Children[region.CellY]
		for len(row.Children) <= region.CellX {
			row.Add("region", "")
		}
		cell := row.Children[region.CellX]
		if !cell.Empty() {
			return fmt.Errorf("two regions are at cell %d,%d", region.CellX, region.CellY)
		}
		cell.Add("id", region.ID.String())
		cell.Add("dir", region.dir())
		if err := region.describe(cell); err != nil {
			return err
		}
	}
	return nil
}

func (r *Region) describe(into *xmltree.Node) error {
	extra, err := reopenExtra(r.Extra, "region")
	if err != nil {
		return err
	}
	into.Attributes, into.Children = extra.Attributes, append(into.Children, extra.Children...)
	into.Add("size_in_meters", fmt.Sprintf("%d,%d", r.SizeX, r.SizeY))
	return nil
}
