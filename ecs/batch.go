package ecs

import (
	"fmt"
	"slices"
)

// Batch is a run of new rows in one table, valid until the next structural change.
type Batch struct {
	table        *Table
	first, count int
}

// Entities returns the batch's entities, for reading.
func (b Batch) Entities() []Entity { return b.table.Entities()[b.first:][:b.count:b.count] }

// In returns the values of a batch, to be filled in, or nil if it lacks the component.
func (c *Component[T]) In(b Batch) []T {
	if column := c.Read(b.table); column != nil {
		return column[b.first:][:b.count:b.count]
	}
	return nil
}

// CreateBatch makes count entities whose components have their zero values.
func (w *World) CreateBatch(count int, components ...Kind) Batch {
	w.mustBeIdle("Create")
	return w.tableFor(components).create(count)
}

// Reserve makes room for count more entities with exactly these components, so that
// creating them neither copies the table nor leaves it larger than it need be.
func (w *World) Reserve(count int, components ...Kind) {
	w.mustBeIdle("Reserve")
	if t := w.tableFor(components); t.rows+count > t.capacity {
		t.resize(t.rows + count)
	}
	w.slots = slices.Grow(w.slots, max(count-w.tables[freeTable].rows, 0))
}

func (t *Table) create(count int) Batch {
	if count < 0 {
		panic(fmt.Sprintf("ecs: cannot create %d entities", count))
	}
	first := t.extend(count)
	for _, c := range t.columns[1:] {
		if !c.pointers && count > 0 {
			c.kind.clear(c.at(first), count)
		}
	}
	t.world.admit(t, first)
	batch := Batch{t, first, count}
	for _, tracker := range t.trackers {
		tracker.markAll(batch.Entities())
	}
	return batch
}

// AddAll gives the component to every entity that matches a filter and lacks it.
func (c *Component[T]) AddAll(f *Filter, value T) {
	c.toggleAll(f, false, func(moved Batch) {
		values := c.In(moved)
		for i := range values {
			values[i] = value
		}
	})
}

// RemoveAll takes the component from every entity that matches a filter.
func (c *Component[T]) RemoveAll(f *Filter) { c.toggleAll(f, true, func(Batch) {}) }

// AddAll tags every entity that matches a filter.
func (t *Tag) AddAll(f *Filter) { t.toggleAll(f, false, func(Batch) {}) }

// RemoveAll takes the tag from every entity that matches a filter.
func (t *Tag) RemoveAll(f *Filter) { t.toggleAll(f, true, func(Batch) {}) }

func (k *kind) toggleAll(f *Filter, present bool, moved func(Batch)) {
	k.world.mustBeIdle("AddAll or RemoveAll")
	for _, t := range f.matching() {
		if t.rows > 0 && (k.columnOf(t) != nil) == present {
			moved(k.transitionFrom(t).moveAll())
		}
	}
}

// DestroyAll destroys every entity that matches a filter, with its descendants.
func (w *World) DestroyAll(f *Filter) {
	w.mustBeIdle("DestroyAll")
	if f.world != w {
		panic("ecs: the filter belongs to another world")
	}
	for _, t := range f.matching() {
		related := func(r *Relation) bool { return t.Has(r.child) || t.Has(r.parent) }
		if slices.ContainsFunc(w.relations, related) {
			for t.rows > 0 {
				w.Destroy(t.Entities()[t.rows-1])
			}
			continue
		}
		for _, tracker := range t.trackers {
			tracker.markAll(t.Entities())
		}
		for _, e := range t.Entities() {
			w.release(e)
		}
		t.truncate(0)
	}
}
