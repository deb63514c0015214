// Package hla reads and writes Heartland's native archive, which docs/native-format.md specifies.
package hla

import (
	"fmt"
	"hash/crc32"
	"path"
	"strings"

	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// Kind is the manifest's kind for this format.
const Kind oar.Kind = "hla"

// Magic starts a file. It opens a frame that zstd passes over, whose last byte is the version.
const Magic = "\x5e\x2a\x4d\x18\x04\x00\x00\x00HLA"

const (
	version = 1
	// frameSize is the most that one zstd frame unpacks to.
	frameSize = 4 << 20
	// longestName bounds the name of a record.
	longestName = 1 << 20
)

// recordKind is stored, and also gives the order of records.
type recordKind byte

const (
	manifestRecord recordKind = 1 + iota
	nameRecord
	settingsRecord
	parcelRecord
	terrainRecord
	linksetRecord
	folderRecord
	itemRecord
	otherRecord
	assetRecord
	endRecord
)

// inventoryName is the name of the manifest record of an inventory.
const inventoryName = "inventory"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// EncodeTerrain returns a terrain's file, and a name that gives its size and format.
func EncodeTerrain(h *terrain.Heightmap) (name string, data []byte) {
	file := h.File()
	return fmt.Sprintf("%dx%d%s", h.Width, h.Height, file.Extension), file.Data
}

// DecodeTerrain is the reverse of [EncodeTerrain].
func DecodeTerrain(name string, data []byte) (*terrain.Heightmap, error) {
	var width, height int
	if _, err := fmt.Sscanf(name, "%dx%d", &width, &height); err != nil {
		return nil, fmt.Errorf("%.40q does not give the terrain's size", name)
	}
	return terrain.Decode(path.Ext(name), data, width, height)
}

func (k recordKind) needsRegion() bool { return k >= nameRecord && k <= linksetRecord }

// limit is the most bytes in a record's content.
func (k recordKind) limit() int64 {
	switch k {
	case terrainRecord:
		return terrain.MaxFileSize
	case linksetRecord:
		return oar.MaxObjectSize
	case otherRecord, assetRecord:
		return oar.MaxEntrySize
	}
	return oar.MaxDocumentSize
}

var kindNames = map[recordKind]string{
	manifestRecord: "manifest", nameRecord: "region name", settingsRecord: "settings", parcelRecord: "parcel",
	terrainRecord: "terrain", linksetRecord: "object", folderRecord: "folder", itemRecord: "item in",
	otherRecord: "file", assetRecord: "asset", endRecord: "end",
}

func (r *record) describe() string { return strings.TrimSpace(kindNames[r.kind] + " " + r.name) }
