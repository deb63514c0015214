// Package archive reads and writes regions, objects and inventories in every format that Heartland
// knows, through one [Handler] and one [Writer]. It also has OpenSimulator's load and save options
// as functions on plain values.
package archive

import (
	"github.com/heartland-sim/heartland/formats/internal/hla"
	"github.com/heartland-sim/heartland/formats/oar"
)

// All formats share the model of package oar, which documents these.
type (
	// Handler receives content from [Read].
	Handler = oar.Handler
	// Manifest lists an archive's regions. An inventory has none.
	Manifest = oar.Manifest
	// Region is one region of an archive.
	Region = oar.Region
	// Settings is a region's settings.
	Settings = oar.Settings
	// Parcel is a piece of a region's land.
	Parcel = oar.Parcel
	// Asset describes an asset.
	Asset = oar.Asset
	// Entry describes a file of unknown meaning.
	Entry = oar.Entry
	// Folder is an inventory folder.
	Folder = oar.Folder
	// Item is an inventory item.
	Item = oar.Item
	// Error says why a file cannot be read.
	Error = oar.Error
	// Kind is the format that content was read from.
	Kind = oar.Kind
)

// The kinds of input.
const (
	KindOAR          = oar.KindOAR
	KindIAR          = oar.KindIAR
	KindNative       = hla.Kind
	KindXML     Kind = "xml"
	KindTerrain Kind = "terrain"
)

// CellSize is the unit of regions' sizes and places, in metres.
const CellSize = 256

// Size is a region's extent in metres, east and north.
type Size struct{ X, Y int }

// SizeOf returns a region's size.
func SizeOf(r *Region) Size { return Size{r.SizeX, r.SizeY} }

func oneRegion(kind Kind, size Size) *Manifest {
	return &Manifest{Kind: kind, Regions: []*Region{{SizeX: size.X, SizeY: size.Y}}}
}
