package oar

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/xmltree"
)

// Kind is the format that content was read from.
type Kind string

// The kinds that this package reads.
const (
	KindOAR Kind = "oar"
	KindIAR Kind = "iar"
)

// Manifest is an archive's control file, archive.xml.
type Manifest struct {
	// Kind and the version describe the file that was read. Writers ignore them.
	Kind                       Kind
	MajorVersion, MinorVersion int
	// Created is the zero time in archives that do not say.
	Created time.Time
	// AssetsIncluded is false only if the archive says so.
	AssetsIncluded bool
	// Regions is empty for an inventory, and for nothing else. It runs west to east, then south to north.
	Regions []*Region
	// Extra is an archive element with what the fields above leave out, or empty.
	Extra string
}

// Region is one region of an archive.
type Region struct {
	// Index is the region's place in Manifest.Regions.
	Index int
	// ID is zero if the archive has none.
	ID uuid.UUID
	// Name is untrusted text. archive.xml does not hold it, so it is taken from the name of the
	// settings or terrain file as the read passes it. It is final once the read has ended.
	Name string
	// Dir is the region's folder under regions/, or empty in an archive with the flat layout.
	Dir string
	// SizeX and SizeY are in metres, and 256 if the archive does not say. A terrain has a size of
	// its own, which may differ.
	SizeX, SizeY int
	// CellX and CellY place the south-west corner, in 256 m cells from the archive's own.
	CellX, CellY int
	// Extra is a region element with what the fields above leave out, or empty.
	Extra string
}

// Version returns the version as in "0.8".
func (m *Manifest) Version() string { return fmt.Sprintf("%d.%d", m.MajorVersion, m.MinorVersion) }

// ParseManifest reads archive.xml as that of a region archive.
func ParseManifest(data []byte) (*Manifest, error) {
	m, _, err := parseManifest(data)
	return m, err
}

// parseManifest also reports whether the file says anything that only a region archive would. It
// takes what it knows out of the tree, so that the rest is left over.
func parseManifest(data []byte) (m *Manifest, surelyRegion bool, err error) {
	control, err := xmltree.Parse(data, "archive")
	if err != nil {
		return nil, false, err
	}
	m = &Manifest{Kind: KindOAR, AssetsIncluded: !strings.EqualFold(takeText(control, "assets_included"), "false")}
	if err := m.setVersion(control.TakeAttribute("major_version"), control.TakeAttribute("minor_version")); err != nil {
		return nil, false, err
	}
	creation, single, rows := control.Take("creation_info"), control.Take("region_info"), control.Take("regions").All("row")
	if seconds, err := strconv.ParseInt(takeText(creation, "datetime"), 10, 64); err == nil {
		m.Created = time.Unix(seconds, 0).UTC()
	}
	surelyRegion = len(rows) > 0 || single.Child("size_in_meters") != nil
	if id := takeText(creation, "id"); len(rows) == 0 {
		single.Name, single.Ensure("id").Text = "region", id
		err = m.addRegion(single, "", 0, 0)
	} else {
		err = m.addRows(rows)
	}
	if !creation.Empty() {
		control.Children = append(control.Children, creation)
	}
	m.Extra = leftOver(control)
	return m, surelyRegion, err
}

func takeText(parent *xmltree.Node, name string) string {
	return strings.TrimSpace(parent.Take(name).Text)
}

func leftOver(element *xmltree.Node) string {
	if element.Empty() {
		return ""
	}
	return element.String()
}

func (m *Manifest) setVersion(majorText, minorText string) error {
	major, majorErr := strconv.Atoi(strings.TrimSpace(majorText))
	minor, minorErr := strconv.Atoi(strings.TrimSpace(minorText))
	if majorErr != nil || minorErr != nil || major < 0 || minor < 0 {
		return fmt.Errorf("%w: major_version %.20q and minor_version %.20q must be numbers", ErrVersion, majorText, minorText)
	}
	if major > 1 {
		return fmt.Errorf("%w %d.%d; major versions 0 and 1 can be read", ErrVersion, major, minor)
	}
	m.MajorVersion, m.MinorVersion = major, minor
	return nil
}

func (m *Manifest) addRows(rows []*xmltree.Node) error {
	dirs := map[string]bool{}
	for y, row := range rows {
		for x, region := range row.All("region") {
			if region.Empty() {
				continue
			}
			dir := takeText(region, "dir")
			switch {
			case dir == "":
				return fmt.Errorf("the region at cell %d,%d has no <dir>", x, y)
			case dirs[dir]:
				return fmt.Errorf("two regions have the folder %.60q", dir)
			}
			dirs[dir] = true
			if err := m.addRegion(region, dir, x, y); err != nil {
				return err
			}
		}
	}
	if len(m.Regions) == 0 {
		return errors.New("<regions> lists no region")
	}
	return nil
}

func (m *Manifest) addRegion(from *xmltree.Node, dir string, x, y int) error {
	size, id := cmp.Or(takeText(from, "size_in_meters"), "256,256"), lenientID(takeText(from, "id"))
	textX, textY, _ := strings.Cut(size, ",")
	sizeX, errX := strconv.Atoi(strings.TrimSpace(textX))
	sizeY, errY := strconv.Atoi(strings.TrimSpace(textY))
	if errX != nil || errY != nil || sizeX < 1 || sizeY < 1 {
		return fmt.Errorf("<size_in_meters> is %.40q, not a size such as 256,256", size)
	}
	if err := cmp.Or(
		overLimit(int64(max(sizeX, sizeY)), MaxRegionSize, "metres to a region's side"),
		overLimit(int64(len(m.Regions)+1), MaxRegions, "regions"),
	); err != nil {
		return err
	}
	m.Regions = append(m.Regions, &Region{
		Index: len(m.Regions), ID: id, Name: nameFromDir(dir), Dir: dir,
		SizeX: sizeX, SizeY: sizeY, CellX: x, CellY: y, Extra: leftOver(from),
	})
	return nil
}

// nameFromDir undoes "<column>_<row>_<name with spaces as underscores>".
func nameFromDir(dir string) string {
	if pieces := strings.SplitN(dir, "_", 3); len(pieces) == 3 {
		return strings.ReplaceAll(pieces[2], "_", " ")
	}
	return dir
}
