package ecs

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Kind is a registered component whatever its type: a *[Component], a *[Tag], or one
// end of a [Relation].
type Kind interface {
	// Name is the name it was registered under.
	Name() string
	info() *kind
}

// kind is the untyped part of a component's handle.
type kind struct {
	world *World
	// homes is indexed by table and may be shorter than the list of tables.
	homes []home
	id    int
	name  string
	*layout
}

// home is what a component knows of one table.
type home struct {
	base   unsafe.Pointer // column.base, one load nearer
	column *column        // nil if the table lacks the component
	toggle *transition    // adds the component if the table lacks it, else removes it
}

// layout is how values of one type are stored. Those with pointers go through typed
// code, so that the garbage collector sees them.
type layout struct {
	typ      reflect.Type
	size     uintptr
	pointers bool
	plan     *hashPlan
	allocate func(rows int) unsafe.Pointer
	copy     func(to, from unsafe.Pointer, rows int)
	clear    func(at unsafe.Pointer, rows int)
	// run returns a *[]T.
	run func(at unsafe.Pointer, rows int) any
}

func layoutOf[T any]() *layout {
	typ := reflect.TypeFor[T]()
	plan := planFor(typ)
	return &layout{
		typ: typ, size: typ.Size(), pointers: plan.pointers, plan: plan,
		allocate: func(rows int) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(make([]T, rows))) },
		copy: func(to, from unsafe.Pointer, rows int) {
			copy(unsafe.Slice((*T)(to), rows), unsafe.Slice((*T)(from), rows))
		},
		clear: func(at unsafe.Pointer, rows int) { clear(unsafe.Slice((*T)(at), rows)) },
		run:   func(at unsafe.Pointer, rows int) any { return new(unsafe.Slice((*T)(at), rows)) },
	}
}

func (w *World) register(name string, l *layout) *kind {
	if k := w.kindByName[name]; k != nil {
		if k.typ != l.typ {
			panic(fmt.Sprintf("ecs: component %q is registered as %v, not %v: choose another name", name, k.typ, l.typ))
		}
		return k
	}
	k := &kind{world: w, id: len(w.kinds), name: name, layout: l}
	w.kinds = append(w.kinds, k)
	w.kindByName[name] = k
	return k
}

// Name is the name it was registered under.
func (k *kind) Name() string { return k.name }

// Has reports whether e is alive and has the component.
func (k *kind) Has(e Entity) bool {
	s := k.world.locate(e)
	return s != nil && k.columnIn(s.table) != nil
}

func (k *kind) info() *kind { return k }

func (k *kind) columnIn(table uint32) *column {
	if int(table) < len(k.homes) {
		return k.homes[table].column
	}
	return nil
}

func (k *kind) homeIn(table uint32) *home {
	if missing := int(table) + 1 - len(k.homes); missing > 0 {
		k.homes = append(k.homes, make([]home, missing)...)
	}
	return &k.homes[table]
}

// add gives e the component if it lacks it, and returns its value for the caller
// to overwrite. It returns nil if e is not alive.
func (k *kind) add(e Entity) unsafe.Pointer {
	w := k.world
	w.mustBeIdle("Add")
	s := w.locate(e)
	if s == nil {
		return nil
	}
	h := k.homeIn(s.table)
	if h.column != nil {
		return h.column.edit(e, int(s.row))
	}
	step := h.toggle
	if step == nil {
		step = k.transitionFrom(w.tables[s.table])
	}
	step.move(e, s)
	return step.added.at(int(s.row))
}

func (k *kind) remove(e Entity) bool {
	w := k.world
	w.mustBeIdle("Remove")
	s := w.locate(e)
	if s == nil || k.columnIn(s.table) == nil {
		return false
	}
	step := k.homes[s.table].toggle
	if step == nil {
		step = k.transitionFrom(w.tables[s.table])
	}
	step.move(e, s)
	return true
}
