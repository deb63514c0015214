package api

import "github.com/heartland-sim/heartland/host/internal/grid"

// Networking is the host's place on its grid.
type Networking struct {
	// Grid is set before any service after the grid's starts.
	Grid *grid.Node
}

func gridRoutes() map[string]handler { return nil }
