package hosting

import "github.com/google/uuid"

// Placement is a region as a config file describes it.
type Placement struct {
	Name string
	// ID is chosen by the host if unset.
	ID uuid.UUID
	// CellX and CellY place the south-west corner on the grid, in cells of 256 m.
	CellX, CellY int
	// SizeX and SizeY are in metres.
	SizeX, SizeY int
	// Hz is the host's if unset.
	Hz float64
	// Source is the file and line that describe it, for errors.
	Source string
}
