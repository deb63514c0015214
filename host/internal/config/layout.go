package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/pflag"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
)

const (
	maxRegions = 1024
	// maxCell keeps a region's corner, in metres, within 32 bits.
	maxCell = 1<<24 - 1
)

// Layout is regions that differ in name and id, and do not overlap.
type Layout struct {
	Regions []hosting.Placement
	// Warnings is what was read otherwise than it was written.
	Warnings []string
}

func (l *Layout) add(p hosting.Placement) error {
	if len(l.Regions) == maxRegions {
		return fmt.Errorf("%s: a host has at most %d regions", p.Source, maxRegions)
	}
	overlap := func(cell, size, otherCell, otherSize int) bool {
		return cell < otherCell+otherSize/region.CellSize && otherCell < cell+size/region.CellSize
	}
	for _, other := range l.Regions {
		fault := ""
		switch {
		case strings.EqualFold(p.Name, other.Name):
			fault = "has the name of"
		case p.ID == other.ID && p.ID != uuid.Nil:
			fault = "has the id of"
		case overlap(p.CellX, p.SizeX, other.CellX, other.SizeX) && overlap(p.CellY, p.SizeY, other.CellY, other.SizeY):
			fault = fmt.Sprintf("at %d,%d overlaps", p.CellX, p.CellY)
		default:
			continue
		}
		return fmt.Errorf("%s: the region %.80q %s %.80q (%s)", p.Source, p.Name, fault, other.Name, other.Source)
	}
	l.Regions = append(l.Regions, p)
	return nil
}

func (f *File) addRegions(value any, layout *Layout, flags *pflag.FlagSet) error {
	tables, isList := value.([]any)
	if !isList {
		return f.errorf("region", "start each region with [[region]], in double brackets")
	}
	for i, item := range tables {
		path := fmt.Sprintf("region[%d]", i)
		table, _ := item.(map[string]any)
		p := hosting.Placement{SizeX: region.CellSize, SizeY: region.CellSize, Source: f.source(path)}
		for _, key := range f.inOrder(path+".", table) {
			if wanted, known := setRegionKey(&p, key, table[key]); !known && flags.Lookup(strings.ReplaceAll(key, "_", "-")) != nil {
				return f.errorf(path+"."+key, "this key is the host's: move it above the first table")
			} else if !known {
				return f.errorf(path+"."+key, "there is no such key: a region has name, id, position, size and hz")
			} else if wanted != "" {
				return f.errorf(path+"."+key, "wants %s", wanted)
			}
		}
		if p.Name == "" {
			return f.errorf(path, "needs a name")
		} else if err := layout.add(p); err != nil {
			return err
		}
	}
	return nil
}

// setRegionKey says what is wanted, if the value is not that.
func setRegionKey(p *hosting.Placement, key string, value any) (wanted string, known bool) {
	text, _ := value.(string)
	var fits bool
	switch key {
	case "name":
		p.Name, fits, wanted = text, isName(text), wantedName
	case "id":
		var err error
		p.ID, err = uuid.Parse(text)
		fits, wanted = err == nil && p.ID != uuid.Nil, "a UUID in quotes, and not all zeros"
	case "position":
		p.CellX, p.CellY, fits = pairOf(value, 0, maxCell)
		wanted = fmt.Sprintf("[x, y] in whole cells of %d m, from 0 to %d", region.CellSize, maxCell)
	case "size":
		if _, isPair := value.([]any); !isPair {
			value = []any{value, value}
		}
		p.SizeX, p.SizeY, fits = pairOf(value, region.CellSize, region.MaxSize)
		fits = fits && p.SizeX%region.CellSize == 0 && p.SizeY%region.CellSize == 0
		wanted = fmt.Sprintf("metres, or [x, y], in multiples of %d up to %d", region.CellSize, region.MaxSize)
	case "hz":
		p.Hz = numberOf(value)
		fits, wanted = p.Hz >= region.MinHz && p.Hz <= region.MaxHz, fmt.Sprintf("a number from %d to %d", region.MinHz, region.MaxHz)
	default:
		return "", false
	}
	if fits {
		return "", true
	}
	return wanted, true
}

var wantedName = fmt.Sprintf("a name of 1 to %d bytes of UTF-8, with no control characters or outer spaces, and neither a UUID nor only dots and slashes", hosting.MaxNameBytes)

func isName(text string) bool {
	return len(text) <= hosting.MaxNameBytes && text == strings.TrimSpace(terminal.Text(text)) && strings.Trim(text, "./") != "" && uuid.Validate(text) != nil
}

// numberOf gives NaN for what is no number.
func numberOf(value any) float64 {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case float64:
		return value
	case string:
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			return number
		}
	}
	return math.NaN()
}

func pairOf(value any, least, most float64) (x, y int, fits bool) {
	list, _ := value.([]any)
	for _, item := range list {
		if number := numberOf(item); number != math.Trunc(number) || number < least || number > most {
			return 0, 0, false
		}
	}
	if len(list) != 2 {
		return 0, 0, false
	}
	return int(numberOf(list[0])), int(numberOf(list[1])), true
}
