package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

var iniKey = regexp.MustCompile(`(?im)^[ \t]*(RegionUUID|Location)[ \t]*=`)

// isINI goes by content, since a Regions.ini is often copied under another name.
func isINI(text []byte) bool {
	return iniKey.Match(text) && !strings.Contains(string(text), "[[region]]")
}

// AddINI adds the regions of an OpenSimulator Regions.ini, or of each .ini file in a folder.
func (l *Layout) AddINI(path string) error {
	paths := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		paths = nil
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".ini") && !strings.HasPrefix(name, ".") {
				paths = append(paths, filepath.Join(path, name))
			}
		}
	}
	if len(paths) == 0 {
		return fmt.Errorf("%s has no .ini file", path)
	}
	for _, path := range paths {
		text, err := readText(path)
		if err == nil {
			err = l.addINI(path, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// entry is a key's value, or a section's name, with its file and line.
type entry struct{ text, source string }

type section struct {
	entry
	// keys are in lower case.
	keys map[string]entry
}

var (
	sectionLine = regexp.MustCompile(`^\[(.*?)\]\s*([;#].*)?$`)
	keyLine     = regexp.MustCompile(`^([^=\[]+?)\s*=\s*(?:"([^"]*)"\s*(?:[;#].*)?|(.*?)(?:;.*|\s#.*)?)$`)
)

// parseINI keeps each entry's line, which the libraries for the format do not.
func parseINI(path, text string) (sections []section, err error) {
	for i, line := range strings.Split(text, "\n") {
		line, source := strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")), fmt.Sprintf("%s:%d", path, i+1)
		if line == "" || line[0] == ';' || line[0] == '#' {
			continue
		} else if match := sectionLine.FindStringSubmatch(line); match != nil {
			sections = append(sections, section{entry{strings.TrimSpace(match[1]), source}, map[string]entry{}})
			continue
		}
		match := keyLine.FindStringSubmatch(line)
		if match == nil || len(sections) == 0 {
			return nil, fmt.Errorf("%s: %.80q is neither a region's [name] nor a key = value below one", source, line)
		}
		keys, key, value := sections[len(sections)-1].keys, strings.ToLower(match[1]), strings.TrimSpace(match[2]+match[3])
		before, repeated := keys[key]
		if used := key == "regionuuid" || key == "location" || key == "sizex" || key == "sizey"; used && repeated && before.text != value {
			return nil, fmt.Errorf("%s: %s has another value at %s", source, match[1], before.source)
		}
		keys[key] = entry{value, source}
	}
	if len(sections) == 0 {
		return nil, fmt.Errorf("%s:1: it has no region", path)
	}
	return sections, nil
}

func (l *Layout) addINI(path string, text []byte) error {
	sections, err := parseINI(path, string(text))
	for i := 0; i < len(sections) && err == nil; i++ {
		err = l.addSection(sections[i])
	}
	return err
}

// addSection passes over other keys, since OpenSimulator's modules add their own.
func (l *Layout) addSection(s section) (err error) {
	p := hosting.Placement{Name: s.text, Source: s.source}
	if !isName(p.Name) {
		return fmt.Errorf("%s: a region wants %s", s.source, wantedName)
	}
	if id := s.keys["regionuuid"]; id.text != "" {
		if p.ID, err = uuid.Parse(id.text); err != nil {
			return fmt.Errorf("%s: RegionUUID: wants a UUID, not %.80q", id.source, id.text)
		}
	}
	location := s.keys["location"]
	x, y, _ := strings.Cut(location.text, ",")
	var badX, badY error
	p.CellX, badX = strconv.Atoi(strings.TrimSpace(x))
	p.CellY, badY = strconv.Atoi(strings.TrimSpace(y))
	if location.source == "" {
		return fmt.Errorf("%s: the region %.80q has no Location", s.source, p.Name)
	} else if cmp.Or(badX, badY) != nil || min(p.CellX, p.CellY) < 0 || max(p.CellX, p.CellY) > maxCell {
		return fmt.Errorf("%s: Location: wants x,y in whole cells from 0 to %d, not %.80q", location.source, maxCell, location.text)
	}
	sizeX, badX := s.size("SizeX")
	sizeY, badY := s.size("SizeY")
	if err := cmp.Or(badX, badY); err != nil {
		return err
	}
	p.SizeX = max(min(sizeX, sizeY, region.MaxSize)/region.CellSize, 1) * region.CellSize
	if p.SizeY = p.SizeX; p.SizeX != sizeX || p.SizeY != sizeY {
		l.Warnings = append(l.Warnings, fmt.Sprintf("%s: %.80q is a square of %d m, as in OpenSimulator, not %d m by %d m", s.source, p.Name, p.SizeX, sizeX, sizeY))
	}
	return l.add(p)
}

func (s section) size(key string) (int, error) {
	given := s.keys[strings.ToLower(key)]
	size, err := strconv.Atoi(cmp.Or(given.text, strconv.Itoa(region.CellSize)))
	if err != nil || size < 1 {
		return 0, fmt.Errorf("%s: %s: wants metres, not %.80q", given.source, key, given.text)
	}
	return size, nil
}
