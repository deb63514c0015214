package region

import (
	"fmt"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
)

// Dump describes each of an object's components, and each of its parts', for debugging.
// The names and the text may change from one release to the next.
func (o Object) Dump() (components map[string]string, parts []map[string]string, err error) {
	if err := o.present(); err != nil {
		return nil, nil, err
	}
	c := o.region.tables
	for part := range c.PartOf.Children(o.entity) {
		parts = append(parts, describe(c.World.Inspect(part)))
	}
	return describe(c.World.Inspect(o.entity)), parts, nil
}

func describe(components map[string]any) map[string]string {
	described := make(map[string]string, len(components))
	for name, value := range components {
		switch value := value.(type) {
		case *linkset.Linkset:
			described[name] = fmt.Sprintf("%d parts, flags %v", len(value.Parts), value.Flags)
		case []*attachment:
			for _, a := range value {
				described["behaviour."+a.name] = fmt.Sprintf("state:%+v ticks:%d timers:%+v disabled:%t absent:%t", a.state, a.ticks, a.timers, a.stopped, a.spec == nil)
			}
		case string:
			values, _ := property.Decode(value) // a map namespace
			described[name] = fmt.Sprint(values)
		default:
			described[name] = fmt.Sprintf("%+v", value)
		}
	}
	return described
}
