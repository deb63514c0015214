package ecs

import (
	"slices"
	"unsafe"
)

// transition is the cached way from a table to the one with one component more or less.
type transition struct {
	from, to *Table
	kept     []columnPair
	// added is the new column in to, dropped the lost one in from if it has bytes.
	added, dropped *column
	trackers       []*Tracker
}

type columnPair struct{ from, to *column }

func (k *kind) transitionFrom(from *Table) *transition {
	if step := k.homeIn(from.id).toggle; step != nil {
		return step
	}
	kinds := slices.Clone(from.kinds)
	if at := slices.Index(kinds, k); at >= 0 {
		kinds = slices.Delete(kinds, at, at+1)
	} else {
		kinds = append(kinds, k)
	}
	to := k.world.tableOf(kinds)
	step := &transition{from: from, to: to, added: k.columnIn(to.id)}
	for _, c := range from.columns[1:] {
		if c.kind == k {
			step.dropped = c
		} else {
			step.kept = append(step.kept, columnPair{c, c.kind.columnIn(to.id)})
		}
	}
	for _, tracker := range k.world.trackers {
		was, is := tracker.filter.matches(from), tracker.filter.matches(to)
		if was != is || is && slices.Contains(tracker.watched, k) {
			step.trackers = append(step.trackers, tracker)
		}
	}
	k.homes[from.id].toggle = step
	return step
}

// forgetTransitions drops the cache, whose entries name the trackers to tell.
func (w *World) forgetTransitions() {
	for _, k := range w.kinds {
		for i := range k.homes {
			k.homes[i].toggle = nil
		}
	}
}

// move carries one entity over and closes the gap behind it, in one pass over the columns.
func (step *transition) move(e Entity, s *slot) {
	from, to := step.from, step.to
	w := from.world
	row, last, end := int(s.row), from.rows-1, to.rows
	if end == to.capacity || w.guarded {
		to.extend(1)
		from.touch(row, row+1)
		from.touch(last, last+1)
	}
	from.rows, to.rows = last, end+1

	for _, pair := range step.kept {
		c := pair.from
		target, gap, filler := pair.to.at(end), c.at(row), c.at(last)
		switch {
		case c.pointers:
			c.kind.copy(target, gap, 1)
			c.closeGap(gap, filler)
		case c.size == 16:
			shift[[16]byte](target, gap, filler)
		case c.size == 12:
			shift[[12]byte](target, gap, filler)
		case c.size == 8:
			shift[[8]byte](target, gap, filler)
		case c.size == 4:
			shift[[4]byte](target, gap, filler)
		default:
			copyBytes(target, gap, c.size)
			copyBytes(gap, filler, c.size)
		}
	}
	if c := step.dropped; c != nil && (row != last || c.pointers) {
		c.closeGap(c.at(row), c.at(last))
	}

	filler := *(*Entity)(from.handles.at(last))
	*(*Entity)(from.handles.at(row)) = filler
	*(*Entity)(to.handles.at(end)) = e
	w.slots[filler.index].row = uint32(row)
	s.table, s.row = to.id, uint32(end)
	for _, tracker := range step.trackers {
		tracker.mark(e)
	}
}

// moveAll carries a whole table over and returns its rows' new place.
func (step *transition) moveAll() Batch {
	from, to := step.from, step.to
	count := from.rows
	first := to.extend(count)
	copy(to.Entities()[first:], from.Entities())
	for _, pair := range step.kept {
		pair.from.kind.copy(pair.to.at(first), pair.from.base, count)
	}
	for _, tracker := range step.trackers {
		tracker.markAll(from.Entities())
	}
	from.truncate(0)
	to.world.place(to, first)
	return Batch{to, first, count}
}

func (c *column) closeGap(gap, filler unsafe.Pointer) {
	if c.pointers {
		c.kind.copy(gap, filler, 1)
		c.kind.clear(filler, 1)
	} else {
		copyBytes(gap, filler, c.size)
	}
}

func shift[T any](target, gap, filler unsafe.Pointer) {
	moved, filling := *(*T)(gap), *(*T)(filler)
	*(*T)(target), *(*T)(gap) = moved, filling
}

func copyBytes(to, from unsafe.Pointer, size uintptr) {
	copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
}
