package region

import (
	"cmp"
	"fmt"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
)

// Namespace defines a namespace whose values are the struct T, kept in a column of its
// own and saved by the field rules of [property.Fields]. Only Name must be set.
//
// Stored keys that T lacks are kept and saved again, and fields that the stored data lacks
// have their defaults, so T may gain and lose fields. A hook's pointer lasts for the call.
type Namespace[T any] struct {
	Name string
	// Needs names namespaces that an object also joins, and that are ready before this one.
	Needs   []string
	Default T
	// Public has the values sent to all who see the object. Otherwise only its owner gets them.
	Public bool

	// Check refuses values that come from a template, an override or a Set.
	Check func(value *T) error
	// Generate runs when an object joins the namespace. An error undoes the whole change.
	Generate func(o Object, value *T) error
	// Load runs after the tagged fields have been read, and sees all that was saved.
	Load func(o Object, value *T, saved property.Map)
	// Save may add irregular data to what is saved. It must not change the region. Keys that
	// it added in an earlier run are there already, until it deletes them.
	Save func(o Object, value *T, saved property.Map) error
	// Unload and Delete run while the object is still in the namespaces that this one needs.
	// Unload comes after the last save, so it cannot change the object.
	Unload, Delete func(o Object, value *T)
}

// Get returns an object's values for reading, or nil if it is not in the namespace.
// The pointer lasts until an object is next created, deleted or changed in structure.
func (n *Namespace[T]) Get(o Object) *T {
	if o.IsZero() {
		return nil
	}
	return n.Column(o.Scene()).Get(o.entity)
}

// Mut is Get for writing: the values will be saved.
func (n *Namespace[T]) Mut(o Object) *T {
	if o.IsZero() {
		return nil
	}
	return n.Column(o.Scene()).Mut(o.entity)
}

// Column returns the namespace's component, for a system that works on whole columns.
func (n *Namespace[T]) Column(s *Scene) *ecs.Component[T] {
	column, ok := s.owner().bind(n.Name).column.(*ecs.Component[T])
	if !ok {
		panic(fmt.Sprintf("region: the namespace %q must be added to the catalog before the region is made", n.Name))
	}
	return column
}

func (n *Namespace[T]) define(d *definitions) error {
	if known, ok := d.namespaces[n.Name].(MapNamespace); ok && known.implied {
		delete(d.namespaces, n.Name)
	}
	err := cmp.Or(checkNamespaceName(n.Name), checkState(n.Default), guarded(func() error {
		ecs.Register[T](ecs.NewWorld(), n.Name)
		return nil
	}))
	if err != nil {
		return fmt.Errorf("namespace %q: %w", n.Name, err)
	}
	return defineOnce[namespace](d.namespaces, "namespace", n.Name, n)
}

func checkNamespaceName(name string) error {
	if name == headerName || name == InstanceSection {
		return property.Errorf("", "%q cannot name a namespace: it is reserved", name)
	}
	return checkName("namespace", name)
}

func (n *Namespace[T]) needs() []string { return n.Needs }

func (n *Namespace[T]) column(r *Region) ecs.Kind {
	return ecs.Register[T](r.tables.World, "namespace."+n.Name)
}

func (n *Namespace[T]) has(o Object) bool { return n.Get(o) != nil }

func (n *Namespace[T]) values(o Object) (property.Map, error) {
	return marshalMap(property.Marshal, n.Get(o))
}

func (n *Namespace[T]) prepare(d *draft, values property.Map) error {
	var value T
	if current := n.Get(d.object); current != nil {
		value = *current
	} else {
		value = freshState(n.Default)
	}
	if err := setState(&value, values, n.Check); err != nil {
		return err
	}
	d.then(func(o Object) error {
		column := n.Column(o.Scene())
		if current := column.Get(o.entity); current != nil {
			was := *current
			d.ifUndone(func(o Object) { column.Set(o.entity, was) })
		} else if err := n.generate(o, &value); err != nil {
			return err
		} else {
			d.ifUndone(func(o Object) { n.leave(o, true) })
		}
		column.Add(o.entity, value)
		return nil
	})
	return nil
}

func (n *Namespace[T]) generate(o Object, value *T) error {
	if n.Generate == nil {
		return nil
	}
	return cmp.Or(property.At(n.Name, o.guard(n.Name, func() error { return n.Generate(o, value) })), o.usable())
}

func (n *Namespace[T]) stored(o Object) (property.Map, error) {
	value := *n.Get(o)
	values, err := savedState(&value, o.leftovers(n.Name))
	if err != nil || n.Save == nil {
		return values, err
	}
	if err := o.guard(n.Name, func() error { return n.Save(o, &value, values) }); err != nil {
		return nil, err
	}
	return marshalMap(property.Marshal, values)
}

func (n *Namespace[T]) restore(o Object, values property.Map) {
	value := freshState(n.Default)
	o.keepLeftovers(n.Name, restoreState(o, n.Name, &value, values))
	n.Column(o.Scene()).Add(o.entity, value)
}

func (n *Namespace[T]) loaded(o Object, values property.Map) {
	if current := n.Get(o); current != nil && n.Load != nil {
		value := *current
		_ = o.guard(n.Name, func() error { n.Load(o, &value, values); return nil }) // guard logs a panic
		n.Column(o.Scene()).Set(o.entity, value)
	}
}

func (n *Namespace[T]) leave(o Object, deleted bool) {
	hook := n.Unload
	if deleted {
		hook = n.Delete
	}
	if value := *n.Get(o); hook != nil {
		_ = o.guard(n.Name, func() error { hook(o, &value); return nil })
	}
	n.Column(o.Scene()).Remove(o.entity)
}

// leftovers returns the stored keys that a namespace's struct does not have.
func (o Object) leftovers(namespace string) property.Map {
	if all := o.region.leftovers.Get(o.entity); all != nil {
		return (*all)[namespace]
	}
	return nil
}

func (o Object) keepLeftovers(namespace string, values property.Map) {
	if len(values) == 0 {
		return
	}
	all := Values{namespace: values}
	if others := o.region.leftovers.Get(o.entity); others != nil {
		all = others.overriddenBy(all)
	}
	o.region.leftovers.Add(o.entity, all)
}
