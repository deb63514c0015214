package ecs

import "unsafe"

// Hashes and snapshots work in chunks of this many rows of one column.
const chunkRows = 256

func chunksOf(rows int) int { return (rows + chunkRows - 1) / chunkRows }

// column is one component's values in one table.
type column struct {
	base     unsafe.Pointer
	size     uintptr
	pointers bool
	kind     *kind
	table    *Table
	watchers []*Tracker

	// hash is the sum of chunkHashes.
	hash        uint64
	chunkHashes []uint64
	staleChunks bitset
	// copies belong to the snapshots that are still being taken.
	copies []*columnCopy
}

func newColumn(t *Table, k *kind) *column {
	return &column{base: k.allocate(0), size: k.size, pointers: k.pointers, kind: k, table: t}
}

func (c *column) at(row int) unsafe.Pointer { return unsafe.Add(c.base, uintptr(row)*c.size) }

// edit declares a write to e's row and returns the value.
func (c *column) edit(e Entity, row int) unsafe.Pointer {
	if c.size > 0 {
		if c.table.world.guarded {
			c.announce(row, row+1)
		}
		for _, tracker := range c.watchers {
			tracker.mark(e)
		}
	}
	return c.at(row)
}

func (c *column) editAll() {
	if c.size > 0 {
		if c.table.world.guarded {
			c.announce(0, c.table.rows)
		}
		for _, tracker := range c.watchers {
			tracker.markAll(c.table.Entities())
		}
	}
}

// announce is touch for a write to values.
func (c *column) announce(from, to int) {
	if observer := c.table.world.observer; observer != nil {
		for _, e := range c.table.Entities()[from:to] {
			observer(e, c.kind.name)
		}
	}
	c.touch(from, to)
}

// touch must come before any change to a range of rows in a guarded world.
func (c *column) touch(from, to int) {
	if from == to {
		return
	}
	first, end := from/chunkRows, chunksOf(to)
	for _, pending := range c.copies {
		pending.save(first, end)
	}
	t := c.table
	if w := t.world; w.hashing {
		for chunk := first; chunk < end; chunk++ {
			c.staleChunks.add(uint32(chunk))
		}
		if !t.stale {
			t.stale = true
			w.staleTables = append(w.staleTables, t)
		}
	}
}
