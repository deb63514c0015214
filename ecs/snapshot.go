package ecs

import (
	"slices"
	"strings"
	"unsafe"
)

// Snapshot is a world as it was at one moment, copied in slices while the world goes on.
// A chunk that is about to change is copied first, so the result is consistent.
type Snapshot struct {
	world     *World
	slots     int
	kinds     []*kind
	relations []string
	tables    []tableCopy
	// pending is the columns that Copy has yet to finish.
	pending []*columnCopy
	state   snapshotState
}

type snapshotState uint8

const (
	snapshotCopying snapshotState = iota
	snapshotComplete
	snapshotCancelled
)

type tableCopy struct {
	kinds   []*kind
	rows    int
	columns []*columnCopy
}

type columnCopy struct {
	source *column
	rows   int
	chunks []unsafe.Pointer
	next   int
	freeze func(component string, run any) any
	frozen map[int]any
}

// Snapshot fixes the moment and copies nothing yet. Call Copy until it is done, or Cancel.
func (w *World) Snapshot() *Snapshot {
	w.mustBeIdle("Snapshot")
	s := &Snapshot{world: w, slots: len(w.slots), kinds: slices.Clone(w.kinds)}
	for _, relation := range w.relations {
		s.relations = append(s.relations, strings.TrimSuffix(relation.child.name, ".child"))
	}
	for _, t := range w.tables {
		if t.retired {
			continue
		}
		table := tableCopy{kinds: t.kinds, rows: t.rows}
		for _, c := range t.columns {
			pending := &columnCopy{source: c, rows: t.rows, chunks: make([]unsafe.Pointer, chunksOf(t.rows))}
			c.copies = append(c.copies, pending)
			table.columns = append(table.columns, pending)
		}
		s.tables = append(s.tables, table)
		s.pending = append(s.pending, table.columns...)
	}
	w.snapshots++
	w.guarded = true
	return s
}

// Copy copies about that many more bytes, at least one chunk, and reports whether the
// snapshot is complete. Only the world's owner may call it.
func (s *Snapshot) Copy(bytes int) (done bool) {
	for bytes = max(bytes, 1); len(s.pending) > 0; s.pending = s.pending[1:] {
		c := s.pending[0]
		for ; c.next < len(c.chunks); c.next++ {
			if bytes <= 0 {
				return false
			}
			bytes -= c.save(c.next, c.next+1)
		}
		c.detach()
	}
	s.finish(snapshotComplete)
	return s.state == snapshotComplete
}

// Cancel abandons a snapshot that is not complete. Only the world's owner may call it.
func (s *Snapshot) Cancel() {
	for _, c := range s.pending {
		c.detach()
	}
	s.pending = nil
	s.finish(snapshotCancelled)
}

func (s *Snapshot) finish(state snapshotState) {
	if s.state == snapshotCopying {
		s.state = state
		s.world.snapshots--
		s.world.guard()
	}
}

func (s *Snapshot) mustBeComplete() {
	if s.state != snapshotComplete {
		panic("ecs: the snapshot is not complete: call Copy until it returns true")
	}
}

// World builds a new world from a complete snapshot, on any goroutine. It has the same
// handles, rows and hash, and will hand out the same handles next. Registering a
// component's name in it returns that component. Filters and trackers are not carried over.
func (s *Snapshot) World() *World {
	s.mustBeComplete()
	w := NewWorld()
	for _, k := range s.kinds {
		w.register(k.name, k.layout)
	}
	for _, name := range s.relations {
		RegisterRelation(w, name)
	}
	w.slots = make([]slot, s.slots)
	for id, table := range s.tables {
		if id >= firstLiveTable {
			kinds := make([]*kind, len(table.kinds))
			for i, k := range table.kinds {
				kinds[i] = w.kinds[k.id]
			}
			w.tableOf(kinds)
		}
		t := w.tables[id]
		t.extend(table.rows)
		for i, c := range t.columns {
			for chunk, data := range table.columns[i].chunks {
				c.kind.copy(c.at(chunk*chunkRows), data, min(chunkRows, table.rows-chunk*chunkRows))
			}
		}
		if id != freeTable {
			w.place(t, 0)
		}
	}
	return w
}

// save copies the chunks in a range that it does not hold yet, and returns their size.
func (c *columnCopy) save(first, end int) (bytes int) {
	for chunk := first; chunk < min(end, len(c.chunks)); chunk++ {
		if c.chunks[chunk] == nil {
			rows := min(chunkRows, c.rows-chunk*chunkRows)
			c.chunks[chunk] = c.source.kind.allocate(rows)
			c.source.kind.copy(c.chunks[chunk], c.source.at(chunk*chunkRows), rows)
			if k := c.source.kind; c.freeze != nil {
				c.frozen[chunk] = c.freeze(k.name, k.run(c.chunks[chunk], rows))
			}
			bytes += rows * int(c.source.size)
		}
	}
	return bytes
}

func (c *columnCopy) detach() {
	c.source.copies = slices.DeleteFunc(c.source.copies, func(other *columnCopy) bool { return other == c })
}
