package api

import (
	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/host/internal/hosting"
)

// Networking is the host's place on its grid.
type Networking struct {
	// Grid is set before any service after the grid's starts.
	Grid *grid.Node
}

func gridRoutes() map[string]handler {
	return map[string]handler{
		"GET /grid":               func(c *call) (any, error) { return hosting.Status(c.Context(), c.host), nil },
		"DELETE /grid/hosts/{id}": forgetHost,

		"POST /regions/{name}/drain": drainRegion,
		"POST /regions/{name}/copy":  copyRegion,
	}
}

func forgetHost(c *call) (any, error) {
	id, err := parseID("id", c.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return nil, hosting.Node(c.host).Forget(c.Context(), id)
}
