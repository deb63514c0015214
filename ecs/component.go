package ecs

import (
	"fmt"
	"unsafe"
)

// Component reads and writes one component of one world.
type Component[T any] struct{ *kind }

// Register adds a component to a world, at any time, or returns the one that has that
// name. Several components may share a type. It panics if the name has another type, or
// if T holds a function or a channel, which no hash can cover, and is not a [Hasher].
func Register[T any](w *World, name string) *Component[T] {
	return &Component[T]{w.register(name, layoutOf[T]())}
}

// Get returns e's value for reading, or nil if e lacks the component or is not alive.
func (c *Component[T]) Get(e Entity) *T {
	k := c.kind
	if slots := k.world.slots; int(e.index) < len(slots) {
		// Tables of entities that are not alive have no components, so no base.
		if s := &slots[e.index]; s.generation == e.generation && int(s.table) < len(k.homes) {
			if base := k.homes[s.table].base; base != nil {
				return (*T)(unsafe.Add(base, uintptr(s.row)*k.size))
			}
		}
	}
	return nil
}

// Mut is Get for writing: the value counts as changed.
func (c *Component[T]) Mut(e Entity) *T {
	if s := c.world.locate(e); s != nil {
		if column := c.columnIn(s.table); column != nil {
			return (*T)(column.edit(e, int(s.row)))
		}
	}
	return nil
}

// Set overwrites e's value, and reports whether e had one. It is not a structural change.
func (c *Component[T]) Set(e Entity, value T) bool { return store(c.Mut(e), value) }

// Add gives e the component, or overwrites the one it has. It reports whether e is alive.
func (c *Component[T]) Add(e Entity, value T) bool { return store((*T)(c.add(e)), value) }

// Remove takes the component from e, and reports whether e had it.
func (c *Component[T]) Remove(e Entity) bool { return c.remove(e) }

// Read returns a table's whole column for reading, or nil if the table lacks it.
func (c *Component[T]) Read(t *Table) []T {
	if column := c.columnOf(t); column != nil {
		return unsafe.Slice((*T)(column.base), t.rows)
	}
	return nil
}

// Write is Read for writing: every row counts as changed.
func (c *Component[T]) Write(t *Table) []T {
	if column := c.columnOf(t); column != nil {
		column.editAll()
	}
	return c.Read(t)
}

func (k *kind) columnOf(t *Table) *column {
	if t.world != k.world {
		panic(fmt.Sprintf("ecs: component %q and the table belong to different worlds", k.name))
	}
	return k.columnIn(t.id)
}

func store[T any](at *T, value T) bool {
	if at != nil {
		*at = value
	}
	return at != nil
}

// Tag is a component with no value. It takes no memory for each entity.
type Tag struct{ *kind }

// RegisterTag adds a tag to a world, or returns the one that has that name.
func RegisterTag(w *World, name string) *Tag {
	return &Tag{w.register(name, layoutOf[struct{}]())}
}

// Add tags e, and reports whether e is alive.
func (t *Tag) Add(e Entity) bool { return t.add(e) != nil }

// Remove takes the tag from e, and reports whether e had it.
func (t *Tag) Remove(e Entity) bool { return t.remove(e) }
