package oar

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const controlName = "archive.xml"

// regionFolders are the folders that hold one region's content.
var regionFolders = []string{"objects", "terrains", "landdata", "settings"}

// layout is what must be known before the first entry can be understood.
type layout struct {
	manifest *Manifest
	// wrapper is the folder that holds archive.xml, with its final slash, or empty.
	wrapper string
	byDir   map[string]*Region
}

// survey is the first pass over an archive. It usually ends at the first entry; where archive.xml
// stands last, the archive is unpacked twice, which keeps memory bounded.
type survey struct {
	layout
	surelyRegion, inventory bool
	// found says that wrapper holds an archive.xml. If that is at fault, an outer one may yet
	// take its place.
	found        bool
	controlFault error
	// shared is the folder, with its final slash, that every file so far lies in.
	shared  string
	started bool
}

var errSurveyed = errors.New("surveyed")

func findLayout(ctx context.Context, src source, wantInventory bool) (*layout, error) {
	var s survey
	if err := src.walk(ctx, s.visit); err != nil && !errors.Is(err, errSurveyed) {
		return nil, err
	}
	switch {
	case s.controlFault != nil:
		return nil, s.controlFault
	case s.inventory && !s.surelyRegion && !wantInventory:
		return nil, &fault{cause: ErrInventoryArchive}
	case !s.found:
		return nil, &fault{cause: fmt.Errorf("%w: it has no %s", ErrNotArchive, controlName)}
	case s.inventory && !s.surelyRegion:
		s.manifest.Kind, s.manifest.Regions = KindIAR, nil
	}
	s.byDir = map[string]*Region{}
	for _, region := range s.manifest.Regions {
		s.byDir[region.Dir] = region
	}
	return &s.layout, nil
}

func (s *survey) visit(m member) error {
	// Version numbers overlap, so only the folders tell an inventory archive from an old OAR.
	folder := firstKnownFolder(m.name)
	s.inventory = s.inventory || folder == "inventory"
	s.surelyRegion = s.surelyRegion || slices.Contains(regionFolders, folder)
	if litter, err := m.isLitter(); litter || err != nil {
		return err
	}
	dir, base := path.Split(m.name)
	if !m.isFolder() {
		s.narrowShared(dir)
	}
	if base == controlName && folder == "" && (!s.found || len(dir) < len(s.wrapper)) {
		s.found, s.wrapper, s.controlFault = true, dir, s.readControl(m)
	}
	// A file outside the wrapper means that an outer archive.xml may yet come.
	if s.found && s.shared == s.wrapper && (s.surelyRegion || s.inventory || s.controlFault != nil) {
		return errSurveyed
	}
	return nil
}

func (s *survey) narrowShared(dir string) {
	if !s.started {
		s.shared, s.started = dir, true
	}
	for !strings.HasPrefix(dir, s.shared) {
		s.shared, _ = path.Split(strings.TrimSuffix(s.shared, "/"))
	}
}

func (s *survey) readControl(m member) error {
	data, err := m.readAll(MaxDocumentSize)
	if err != nil {
		return err
	}
	manifest, surelyRegion, err := parseManifest(data)
	if err != nil {
		return &fault{m.name, err}
	}
	s.manifest, s.surelyRegion = manifest, s.surelyRegion || surelyRegion
	return nil
}

// firstKnownFolder returns the outermost folder of name that an archive gives a meaning.
func firstKnownFolder(name string) string {
	for {
		folder, rest, found := strings.Cut(name, "/")
		if !found {
			return ""
		}
		// A wrapping folder may itself be called "objects" or "assets".
		if rest != controlName && (folder == "inventory" || folder == "assets" || slices.Contains(regionFolders, folder)) {
			return folder
		}
		name = rest
	}
}

// place says where an entry stands: its folder, such as "objects", and its name in there.
type place struct {
	Entry
	folder, rest string
	// local is Name less the region's folder.
	local string
}

func (l *layout) locate(m member) (place, error) {
	name, inside := strings.CutPrefix(m.name, l.wrapper)
	p := place{Entry: Entry{Name: name, Size: m.size, Region: l.byDir[""]}, local: name}
	if !inside {
		if path.Base(name) == controlName {
			return p, errors.New("there is more than one archive in here; name one of them")
		}
		return p, nil
	}
	p.folder, p.rest = cutFolder(name)
	if p.folder == "regions" {
		if p.Region, p.rest = l.cutRegion(p.rest); p.Region != nil {
			p.local = p.rest
		}
		p.folder, p.rest = cutFolder(p.rest)
	}
	if p.Region == nil && slices.Contains(regionFolders, p.folder) {
		return p, fmt.Errorf("it is in no region that %s lists", controlName)
	}
	return p, nil
}

// cutRegion tries each slash in turn, since a region's name may hold one.
func (l *layout) cutRegion(name string) (*Region, string) {
	for i := 1; i < len(name); i++ {
		if name[i] == '/' && l.byDir[name[:i]] != nil {
			return l.byDir[name[:i]], name[i+1:]
		}
	}
	_, rest := cutFolder(name)
	return nil, rest
}

func cutFolder(name string) (folder, rest string) {
	if folder, rest, found := strings.Cut(name, "/"); found {
		return folder, rest
	}
	return "", name
}
