package ecs

import "unsafe"

// Table holds all entities that have exactly one set of components.
//
// Row i of every column belongs to Entities()[i], and that entity's slot names this
// table and row. Rows are dense: removing one moves the last into its place. Past the
// last row, a column with pointers is zero and any other may hold anything.
type Table struct {
	world    *World
	id       uint32
	rows     int
	capacity int
	handles  *column
	// columns is handles and then every component that has bytes.
	columns  []*column
	kinds    []*kind
	trackers []*Tracker
	// key stands for the set of components in the hash, whatever their order.
	key   uint64
	stale bool
	// retired says that Restore has put another in its place.
	retired bool
}

// Len is the number of entities.
func (t *Table) Len() int { return t.rows }

// Entities returns the entity of each row, for reading.
func (t *Table) Entities() []Entity { return unsafe.Slice((*Entity)(t.handles.base), t.rows) }

// Has reports whether the table's entities have a component.
func (t *Table) Has(component Kind) bool { return component.info().columnOf(t) != nil }

// Components names the table's components, in order of name.
func (t *Table) Components() []string { return namesOf(t.kinds) }

func (w *World) addTable(kinds []*kind) *Table {
	t := &Table{world: w, id: uint32(len(w.tables)), kinds: kinds}
	w.tables = append(w.tables, t)
	t.handles = newColumn(t, w.entityKind)
	t.columns = []*column{t.handles}
	for _, k := range kinds {
		t.key += hashString(1, k.name)
		c := newColumn(t, k)
		if k.size > 0 {
			t.columns = append(t.columns, c)
		}
		h := k.homeIn(t.id)
		h.column, h.base = c, c.base
	}
	return t
}

// extend adds rows whose values the caller must write, and returns the first.
func (t *Table) extend(count int) int {
	first := t.rows
	if first+count > t.capacity {
		t.resize(max(first+count, t.capacity+t.capacity/2, 8))
	}
	t.rows += count
	if t.world.guarded {
		t.touch(first, t.rows)
	}
	return first
}

func (t *Table) resize(capacity int) {
	for _, c := range t.columns {
		base := c.kind.allocate(capacity)
		c.kind.copy(base, c.base, t.rows)
		c.base = base
		if c != t.handles {
			c.kind.homes[t.id].base = base
		}
	}
	t.capacity = capacity
}

// truncate drops every row from the given one on.
func (t *Table) truncate(rows int) {
	if rows == t.rows {
		return
	}
	if t.world.guarded {
		t.touch(rows, t.rows)
	}
	for _, c := range t.columns {
		if c.pointers {
			c.kind.clear(c.at(rows), t.rows-rows)
		}
	}
	t.rows = rows
}

func (t *Table) removeRow(row int) {
	last := t.rows - 1
	if row != last {
		if t.world.guarded {
			t.touch(row, row+1)
		}
		for _, c := range t.columns {
			c.kind.copy(c.at(row), c.at(last), 1)
		}
		t.world.slots[t.Entities()[row].index].row = uint32(row)
	}
	t.truncate(last)
}

// touch must come before a structural change in a guarded world.
func (t *Table) touch(from, to int) {
	if observer := t.world.observer; observer != nil {
		observer(Entity{}, "")
	}
	for _, c := range t.columns {
		c.touch(from, to)
	}
}
