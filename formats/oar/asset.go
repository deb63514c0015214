package oar

import (
	"strings"

	"github.com/google/uuid"
)

// Asset describes an entry in assets/. Its content may be empty and its id may be zero.
type Asset struct {
	ID uuid.UUID
	// Type is OpenSimulator's asset type, or [UnknownAssetType].
	Type int
	// Suffix follows the id and an underscore in the entry's name, as in "texture.jp2". It is
	// untrusted text, and empty if the name is a bare id.
	Suffix string
	Size   int64
}

// UnknownAssetType is the type of an asset whose suffix names none.
const UnknownAssetType = -1

var assetTypes = map[string]int{
	"texture.jp2": 0, "sound.ogg": 1, "callingcard.txt": 2, "landmark.txt": 3, "clothing.txt": 5,
	"object.xml": 6, "notecard.txt": 7, "folder.txt": 8, "script.lsl": 10, "bytecode.lso": 11,
	"texture.tga": 12, "bodypart.txt": 13, "sound.wav": 17, "image.tga": 18, "image.jpg": 19,
	"animation.bvh": 20, "gesture.txt": 21, "simstate.bin": 22, "mesh.llmesh": 49, "settings.bin": 56,
	"prmat.dat": 57, "material.xml": -2,
}

// ParseAssetName is the reverse of [Asset.FileName].
func ParseAssetName(name string, size int64) (Asset, bool) {
	const idLength = 36
	idText, suffix, _ := strings.Cut(name, "_")
	id, err := uuid.Parse(idText)
	if err != nil || len(idText) != idLength {
		return Asset{}, false
	}
	assetType, known := assetTypes[suffix]
	if !known {
		assetType = UnknownAssetType
	}
	return Asset{ID: id, Type: assetType, Suffix: suffix, Size: size}, true
}

// FileName returns the asset's name in assets/. Without a Suffix it has the one for its Type.
func (a Asset) FileName() string {
	for suffix, assetType := range assetTypes {
		if a.Suffix == "" && assetType == a.Type {
			a.Suffix = suffix
		}
	}
	if a.Suffix == "" {
		return a.ID.String()
	}
	return a.ID.String() + "_" + a.Suffix
}
