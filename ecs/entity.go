package ecs

import (
	"fmt"
	"math"
	"slices"
)

// Entity is a handle: a slot's index and the generation of that slot. Destroying an
// entity raises the generation, so an old handle never reaches the slot's next user.
// The zero Entity is never alive.
type Entity struct{ index, generation uint32 }

// Index is a small number that no other living entity has, for use in side arrays.
func (e Entity) Index() uint32 { return e.index }

// IsZero reports whether e is the zero Entity, which stands for none.
func (e Entity) IsZero() bool { return e == Entity{} }

// String formats the handle as index:generation.
func (e Entity) String() string { return fmt.Sprintf("%d:%d", e.index, e.generation) }

// slot says where the entity with some index is.
type slot struct{ generation, table, row uint32 }

// Alive reports whether e exists. It is safe on any handle.
func (w *World) Alive(e Entity) bool { return w.locate(e) != nil }

// Has reports whether e exists and has a component.
func (w *World) Has(e Entity, component Kind) bool { return w.own(component).Has(e) }

func (w *World) locate(e Entity) *slot {
	if int(e.index) < len(w.slots) {
		if s := &w.slots[e.index]; s.generation == e.generation && s.table >= firstLiveTable {
			return s
		}
	}
	return nil
}

func (w *World) entityAt(index uint32) Entity { return Entity{index, w.slots[index].generation} }

// admit gives handles to the new rows of t that start at first. Freed slots go first.
func (w *World) admit(t *Table, first int) {
	rows, free := t.Entities()[first:], w.tables[freeTable]
	reused := min(len(rows), free.rows)
	copy(rows, free.Entities()[free.rows-reused:])
	free.truncate(free.rows - reused)

	next := len(w.slots)
	if uint64(next)+uint64(len(rows)-reused) > math.MaxUint32 {
		panic("ecs: a world holds at most 2^32 entities")
	}
	w.slots = slices.Grow(w.slots, len(rows)-reused)[:next+len(rows)-reused]
	for i := reused; i < len(rows); i++ {
		rows[i] = Entity{uint32(next + i - reused), 1}
	}
	w.place(t, first)
}

// place points the slots of the rows of t from first on at those rows.
func (w *World) place(t *Table, first int) {
	slots, id := w.slots, t.id
	for i, e := range t.Entities()[first:] {
		slots[e.index] = slot{e.generation, id, uint32(first + i)}
	}
}

// release frees a slot. One whose generations are used up is never used again.
func (w *World) release(e Entity) {
	w.slots[e.index] = slot{}
	for _, tracker := range w.trackers {
		tracker.unmark(e)
	}
	if e.generation != math.MaxUint32 {
		free := w.tables[freeTable]
		row := free.extend(1)
		free.Entities()[row] = Entity{e.index, e.generation + 1}
	}
}
