package api

import (
	"net/http"
	"strings"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

func getProperties(c *call) (any, error) {
	return c.onObject(hosting.Loading, func(o region.Object) (any, error) {
		if !c.query.Has("key") {
			return o.Values(c.list("namespace")...)
		}
		values := region.Values{}
		for _, name := range c.list("key") {
			namespace, key, _ := strings.Cut(name, ".")
			value, err := o.Get(namespace, key)
			if err != nil {
				return nil, err
			}
			if values[namespace] == nil {
				values[namespace] = property.Map{}
			}
			values[namespace][key] = value
		}
		return values, nil
	})
}

func getProperty(c *call) (any, error) {
	return c.onObject(hosting.Loading, func(o region.Object) (any, error) {
		value, err := o.Get(c.PathValue("namespace"), c.PathValue("key"))
		return object{"value": value}, err
	})
}

func setProperties(c *call) (any, error) {
	values, err := c.decodeValues()
	if err != nil {
		return nil, err
	}
	return c.set(values, func(previous region.Values) any { return previous })
}

func setProperty(c *call) (any, error) {
	value, err := c.decodeValue()
	if err != nil {
		return nil, err
	}
	namespace, key := c.PathValue("namespace"), c.PathValue("key")
	return c.set(region.Values{namespace: {key: value}}, func(previous region.Values) any { return previous[namespace][key] })
}

// set with wait=false still checks and applies the values, but does not wait for the disk.
func (c *call) set(values region.Values, pick func(region.Values) any) (any, error) {
	wait, err := c.flag("wait", true)
	if err != nil {
		return nil, err
	}
	set := func(o region.Object) (region.Values, error) {
		if err := c.caller.maySet(o, values); err != nil {
			return nil, err
		}
		return o.Set(values)
	}
	if !wait {
		c.status = http.StatusAccepted
		return c.onObject(hosting.Loading, func(o region.Object) (any, error) {
			_, err := set(o)
			return object{}, err
		})
	}
	return c.onObject(changing, func(o region.Object) (any, error) {
		previous, err := set(o)
		return object{"previous": pick(previous)}, err
	})
}
