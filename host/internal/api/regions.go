package api

import (
	"maps"
	"net/http"
	"slices"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

// listRegions is not paged, since a host has few.
func listRegions(c *call) (any, error) {
	return object{"regions": slices.DeleteFunc(c.host.Regions(), func(info hosting.RegionInfo) bool { return info.Instance })}, nil
}

func listInstances(c *call) (any, error) {
	byName := map[string]hosting.RegionInfo{}
	for _, info := range c.host.Regions() {
		if info.Instance {
			byName[info.Name] = info
		}
	}
	page, next, err := c.pageOf(slices.Sorted(maps.Keys(byName)))
	instances := []hosting.RegionInfo{}
	for _, name := range page {
		instances = append(instances, byName[name])
	}
	return object{"instances": instances, "next": next}, err
}

func createRegion(instance bool) handler {
	return func(c *call) (any, error) {
		body := struct {
			Name, Template string
			Size           int
			Cell           *[2]int
			Persistent     bool
		}{Persistent: !instance}
		if err := c.decode(&body); err != nil {
			return nil, err
		}
		if !instance && !body.Persistent {
			return nil, property.Errorf("persistent", "only an instance can be not persistent")
		}
		c.status = http.StatusCreated
		return c.host.Create(c.Context(), hosting.NewRegion{
			Name: body.Name, Template: body.Template, Size: body.Size, Cell: body.Cell, Instance: instance, Persistent: body.Persistent,
		})
	}
}

// RegionView is a region with what it holds, if it is loaded.
type RegionView struct {
	hosting.RegionInfo
	Tick     uint64 `json:"tick"`
	Linksets int    `json:"linksets"`
	Parts    int    `json:"parts"`
}

func getRegion(c *call) (any, error) {
	info, err := c.host.Info(c.PathValue("name"))
	if err != nil || !info.Loaded {
		return RegionView{RegionInfo: info}, err
	}
	return c.inScene(0, func(s *region.Scene) (any, error) {
		return RegionView{info, s.Tick(), s.Counts().Linksets, s.Counts().Parts}, nil
	})
}

func deleteRegion(c *call) (any, error) { return nil, c.host.Delete(c.Context(), c.PathValue("name")) }
func unloadRegion(c *call) (any, error) { return nil, c.host.Unload(c.Context(), c.PathValue("name")) }

func loadRegion(c *call) (any, error) {
	if _, err := c.host.Region(c.Context(), c.PathValue("name")); err != nil {
		return nil, err
	}
	return getRegion(c)
}

func listAccessors(c *call) (any, error) {
	r, err := c.host.Region(c.Context(), c.PathValue("name"))
	if err != nil {
		return nil, err
	}
	return object{"accessors": r.Accessors()}, nil
}
