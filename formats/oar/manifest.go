package oar

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Manifest is an archive's control file, archive.xml.
type Manifest struct {
	MajorVersion, MinorVersion int
	// Created is the zero time in archives that do not say.
	Created time.Time
	// AssetsIncluded is false only if the archive says so.
	AssetsIncluded bool
	// Regions is never empty. It runs west to east, then south to north.
	Regions []*Region
	// Raw is the file as it was, with whatever the fields above leave out.
	Raw []byte
}

// Region is one region of an archive.
type Region struct {
	// Index is the region's place in Manifest.Regions.
	Index int
	// ID is zero if the archive has none.
	ID uuid.UUID
	// Name is untrusted text. archive.xml does not hold it, so it is taken from the name of the
	// settings or terrain file as the read passes it. Until then it is a guess from Dir, or empty.
	Name string
	// Dir is the region's folder under regions/, or empty in an archive with the flat layout.
	Dir string
	// SizeX and SizeY are in metres, and 256 if the archive does not say. A terrain has a size of
	// its own, which may differ.
	SizeX, SizeY int
	// CellX and CellY place the south-west corner, in 256 m cells from the archive's own.
	CellX, CellY int
}

// Version returns the version as in "0.8".
func (m *Manifest) Version() string { return fmt.Sprintf("%d.%d", m.MajorVersion, m.MinorVersion) }

type controlFile struct {
	XMLName xml.Name `xml:"archive"`
	Major   string   `xml:"major_version,attr"`
	Minor   string   `xml:"minor_version,attr"`
	Created string   `xml:"creation_info>datetime"`
	ID      string   `xml:"creation_info>id"`
	Assets  string   `xml:"assets_included"`
	Size    string   `xml:"region_info>size_in_meters"`
	Rows    []struct {
		Regions []controlRegion `xml:"region"`
	} `xml:"regions>row"`
}

type controlRegion struct {
	ID   string `xml:"id"`
	Dir  string `xml:"dir"`
	Size string `xml:"size_in_meters"`
}

// parseManifest also reports whether the file says anything that only a region archive would.
func parseManifest(data []byte) (m *Manifest, surelyRegion bool, err error) {
	var control controlFile
	if err := unmarshal(data, &control); err != nil {
		return nil, false, err
	}
	m = &Manifest{Raw: data, AssetsIncluded: !strings.EqualFold(strings.TrimSpace(control.Assets), "false")}
	if m.MajorVersion, m.MinorVersion, err = control.version(); err != nil {
		return nil, false, err
	}
	if seconds, err := strconv.ParseInt(strings.TrimSpace(control.Created), 10, 64); err == nil {
		m.Created = time.Unix(seconds, 0).UTC()
	}
	if len(control.Rows) == 0 {
		err = m.addRegion(controlRegion{ID: control.ID, Size: control.Size}, 0, 0)
	} else {
		err = m.addRows(&control)
	}
	return m, len(control.Rows) > 0 || control.Size != "", err
}

func (c *controlFile) version() (major, minor int, err error) {
	major, majorErr := strconv.Atoi(strings.TrimSpace(c.Major))
	minor, minorErr := strconv.Atoi(strings.TrimSpace(c.Minor))
	if majorErr != nil || minorErr != nil || major < 0 || minor < 0 {
		return 0, 0, fmt.Errorf("%w: major_version %.20q and minor_version %.20q must be numbers", ErrVersion, c.Major, c.Minor)
	}
	if major > 1 {
		return 0, 0, fmt.Errorf("%w %d.%d; versions 0.1 to 1.0 can be read", ErrVersion, major, minor)
	}
	return major, minor, nil
}

func (m *Manifest) addRows(control *controlFile) error {
	dirs := map[string]bool{}
	for y, row := range control.Rows {
		for x, region := range row.Regions {
			region.Dir = strings.TrimSpace(region.Dir)
			switch {
			case region == controlRegion{}:
				continue
			case region.Dir == "":
				return fmt.Errorf("the region at cell %d,%d has no <dir>", x, y)
			case dirs[region.Dir]:
				return fmt.Errorf("two regions have the folder %.60q", region.Dir)
			}
			dirs[region.Dir] = true
			if err := m.addRegion(region, x, y); err != nil {
				return err
			}
		}
	}
	if len(m.Regions) == 0 {
		return errors.New("<regions> lists no region")
	}
	return nil
}

func (m *Manifest) addRegion(from controlRegion, x, y int) error {
	size := cmp.Or(strings.TrimSpace(from.Size), "256,256")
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
		Index: len(m.Regions), ID: lenientID(from.ID), Name: nameFromDir(from.Dir), Dir: from.Dir,
		SizeX: sizeX, SizeY: sizeY, CellX: x, CellY: y,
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
