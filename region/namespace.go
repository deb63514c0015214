package region

import (
	"slices"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
)

// The built-in namespaces that are not plain structs, and the row that holds an object's header.
const (
	worldName      = "world"
	physicsName    = "physics"
	inventoryName  = "inventory"
	avatarName     = "avatar"
	pathName       = "path"
	behavioursName = "behaviours"
	headerName     = "object"
)

// MaxNamespaceSize is the most bytes that a write may leave in one namespace of one object.
const MaxNamespaceSize = 1 << 20

// namespace is how a region works with one namespace. It has no state of its own.
type namespace interface {
	// needs names the namespaces that must be ready before this one.
	needs() []string
	// column registers the component that is written whenever what the namespace stores
	// changes, and returns it; or nil if the parts and the pose hold everything.
	column(r *Region) ecs.Kind
	has(o Object) bool
	values(o Object) (property.Map, error)
	// prepare checks new values and adds the steps that will apply them. It changes nothing.
	prepare(d *draft, values property.Map) error

	// stored returns what is to be kept, or nil for no row.
	stored(o Object) (property.Map, error)
	// restore sets stored values and runs no plug-in code; loaded runs it afterwards.
	restore(o Object, values property.Map)
	loaded(o Object, values property.Map)
	// leave takes an object out of the namespace, as it is deleted or unloaded.
	leave(o Object, deleted bool)
}

// plain is the defaults of a namespace.
type plain struct{}

func (plain) needs() []string                     { return nil }
func (plain) column(*Region) ecs.Kind             { return nil }
func (plain) stored(Object) (property.Map, error) { return nil, nil }
func (plain) restore(Object, property.Map)        {}
func (plain) loaded(Object, property.Map)         {}
func (plain) leave(Object, bool)                  {}

// binding is a namespace in one region.
type binding struct {
	namespace
	name   string
	column ecs.Kind
}

// bind returns a namespace by name. One that the catalog lacks is held as a map, so that
// the data of an absent plug-in is kept.
func (r *Region) bind(name string) *binding {
	if b := r.bindings[name]; b != nil {
		return b
	}
	d := r.definitions()
	b := &binding{name: name, namespace: d.namespaces[name]}
	if b.namespace == nil {
		b.namespace = MapNamespace{Name: name}
	}
	b.column = b.namespace.column(r)
	r.bindings[name] = b
	// A new slice, since a loop may be ranging over the old one.
	r.namespaces = append(slices.Clone(r.namespaces), b)
	slices.SortFunc(r.namespaces, func(a, b *binding) int { return d.compare(a.name, b.name) })
	if b.column != nil {
		r.saver.follow(r, b)
	}
	return b
}

// KnowsNamespace reports whether a namespace is defined, or is one whose data the region keeps
// for an absent plug-in.
func (s *Scene) KnowsNamespace(name string) bool {
	return s.owner().bindings[name] != nil || s.region.definitions().namespaces[name] != nil
}

func (r *Region) definitions() *definitions {
	if j := &r.journal; j.definitions != nil && !j.open {
		return j.definitions
	}
	return r.config.Catalog.current.Load()
}

func marshalMap(convert func(any) (any, error), value any) (property.Map, error) {
	plain, err := convert(value)
	values, _ := plain.(property.Map)
	return values, err
}

func checkSize(values property.Map) error {
	if size := len(property.Encode(values)); size > MaxNamespaceSize {
		return property.Errorf("", "would take %d bytes, and the limit is %d", size, MaxNamespaceSize)
	}
	return nil
}
