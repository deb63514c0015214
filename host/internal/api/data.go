package api

import (
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

func listData(c *call) (any, error) {
	return c.inScene(0, func(s *region.Scene) (any, error) {
		keys, next, err := c.pageOf(s.DataKeys(c.PathValue("namespace")))
		return object{"keys": keys, "next": next}, err
	})
}

func getData(c *call) (any, error) {
	return c.inScene(0, func(s *region.Scene) (any, error) {
		var value any
		err := s.Data(c.PathValue("namespace"), c.PathValue("key"), &value)
		return object{"value": value}, err
	})
}

// decodeValue reads a body of the form {"value": …}.
func (c *call) decodeValue() (any, error) {
	var body property.Map
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	value, given := body["value"]
	if !given || len(body) > 1 {
		return nil, property.Errorf("value", `the body must be {"value": …}`)
	}
	return value, nil
}

func putData(c *call) (any, error) {
	value, err := c.decodeValue()
	if err != nil {
		return nil, err
	}
	return c.setData(value)
}

func deleteData(c *call) (any, error) { return c.setData(nil) }

func (c *call) setData(value any) (any, error) {
	return c.inScene(hosting.Writing, func(s *region.Scene) (any, error) {
		return nil, s.SetData(c.PathValue("namespace"), c.PathValue("key"), value)
	})
}
