package api

import "github.com/heartland-sim/heartland/host/internal/hosting"

func drainRegion(c *call) (any, error) {
	var body struct{ Host string }
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	return hosting.Drain(c.Context(), c.host, c.PathValue("name"), body.Host)
}

func copyRegion(c *call) (any, error) {
	var request hosting.CopyRequest
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	return hosting.Copy(c.Context(), c.host, c.PathValue("name"), request)
}
