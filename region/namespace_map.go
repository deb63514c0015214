package region

import (
	"cmp"
	"maps"
	"slices"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
)

// MapNamespace defines a namespace of free keys, with a component of its own and no Go type.
// A key keeps the kind of value it has, and setting it to nil removes it.
type MapNamespace struct {
	Name string
	// Transient names the keys that are never stored.
	Transient []string
	// Public has the values sent to all who see the object. Otherwise only its owner gets them.
	Public bool
	// implied says that only a template has named it.
	implied bool
	plain
}

func (n MapNamespace) define(d *definitions) error {
	if known, ok := d.namespaces[n.Name].(MapNamespace); ok && known.implied {
		delete(d.namespaces, n.Name)
	}
	return cmp.Or(checkNamespaceName(n.Name), defineOnce[namespace](d.namespaces, "namespace", n.Name, n))
}

// The column holds encoded maps, which are compact and decoded on demand.
func (n MapNamespace) column(r *Region) ecs.Kind {
	return ecs.Register[string](r.tables.World, "namespace."+n.Name)
}

func (n MapNamespace) in(o Object) *ecs.Component[string] {
	return o.region.bind(n.Name).column.(*ecs.Component[string])
}

func (n MapNamespace) has(o Object) bool { return !o.IsZero() && n.in(o).Has(o.entity) }

func (n MapNamespace) values(o Object) (property.Map, error) {
	return property.Decode(*n.in(o).Get(o.entity))
}

func (n MapNamespace) prepare(d *draft, values property.Map) (err error) {
	all, model := property.Map{}, d.template.Values[n.Name]
	if n.has(d.object) {
		if all, err = n.values(d.object); err != nil {
			return err
		}
		model = maps.Clone(all)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		if was := model[key]; was != nil && value != nil && property.Describe(was) != property.Describe(value) {
			return property.Errorf(key, "wants %s, not %s", property.Describe(was), property.Describe(value))
		}
		if all[key] = value; value == nil {
			delete(all, key)
		}
	}
	d.then(func(o Object) error {
		if current := n.in(o).Get(o.entity); current != nil {
			was := *current
			d.ifUndone(func(o Object) { n.in(o).Set(o.entity, was) })
		} else {
			d.ifUndone(func(o Object) { n.leave(o, true) })
		}
		n.restore(o, all)
		return nil
	})
	return checkSize(all)
}

func (n MapNamespace) stored(o Object) (property.Map, error) {
	values, err := n.values(o)
	// The catalog may have learnt of the namespace since the region did.
	declared, _ := o.region.definitions().namespaces[n.Name].(MapNamespace)
	for _, key := range declared.Transient {
		delete(values, key)
	}
	return values, err
}

func (n MapNamespace) restore(o Object, values property.Map) {
	n.in(o).Add(o.entity, property.Encode(values))
}

func (n MapNamespace) leave(o Object, _ bool) { n.in(o).Remove(o.entity) }
