package api

import (
	"net/http"

	"github.com/heartland-sim/heartland/host/internal/tile"
)

func getMap(c *call) (any, error) {
	if info, err := c.host.Info(c.PathValue("name")); err == nil && !info.Loaded {
		return nil, refuse(http.StatusConflict, "%q is not loaded, so it has no map", info.Name)
	}
	r, err := c.host.Region(c.Context(), c.PathValue("name"))
	if err != nil {
		return nil, err
	}
	return nil, c.sendPicture(c.server.tiles.Get(c.Context(), r.ID(), func() ([]byte, error) { return tile.OfRegion(c.Context(), c.host, r) }))
}

func (c *call) sendPicture(picture []byte, err error) error {
	if err != nil {
		return err
	}
	c.answered = true
	limitWrite(c.writer)
	c.writer.Header().Set("Content-Type", "image/png")
	_, err = c.writer.Write(picture)
	return err
}
