package oar

import (
	"fmt"

	"github.com/heartland-sim/heartland/formats/terrain"
)

// Limits on an archive. Past one, reading fails with [ErrLimit]. Packages objectxml and terrain
// have limits of their own.
const (
	// MaxObjectSize is the most bytes of XML in one linkset.
	MaxObjectSize = 128 << 20
	// MaxDocumentSize is the most bytes in archive.xml, a parcel, an item or a settings file.
	MaxDocumentSize = 4 << 20
	// MaxEntrySize is the most bytes in any other entry.
	MaxEntrySize int64 = 2 << 30
	// MaxTotalSize is the most bytes that an archive may unpack to.
	MaxTotalSize int64 = 256 << 30
	// MaxEntries counts files and folders.
	MaxEntries = 20_000_000
	// MaxParts counts the parts of all linksets.
	MaxParts = 20_000_000
	// MaxInventorySize is the most bytes in all of an inventory's items and paths.
	MaxInventorySize = 1 << 30
	// MaxFolderDepth is how deep inventory folders may nest.
	MaxFolderDepth = 128
	// MaxRegions counts the regions in archive.xml.
	MaxRegions = 4096
	// MaxRegionSize is the longest side of a region, in metres.
	MaxRegionSize = terrain.MaxSide
)

func overLimit(count, limit int64, unit string) error {
	if count <= limit {
		return nil
	}
	return fmt.Errorf("%w: %d %s, where at most %d are allowed", ErrLimit, count, unit, limit)
}
