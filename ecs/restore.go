package ecs

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Outline is a world without its values.
type Outline struct {
	// Slots is the number of indexes that have been given out, and 1.
	Slots int
	// Tables is oldest first. The first two hold the handles that are not alive.
	Tables []TableOutline
}

// TableOutline is a table without its values.
type TableOutline struct {
	// Components is in order of name.
	Components []string
	Rows       int
}

func namesOf(kinds []*kind) []string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.name
	}
	slices.Sort(names)
	return names
}

// Outline is for [World.Restore].
func (s *Snapshot) Outline() Outline {
	outline := Outline{Slots: s.slots}
	for _, table := range s.tables {
		outline.Tables = append(outline.Tables, TableOutline{namesOf(table.kinds), table.rows})
	}
	return outline
}

// Chunks yields all values of a complete snapshot, on any goroutine, in the runs and the order
// in which [World.Restore] asks for them. A run is a *[]T, or what Freeze made of it. Handles
// have the component name "".
func (s *Snapshot) Chunks(yield func(component string, run any) bool) {
	s.mustBeComplete()
	for _, table := range s.tables {
		byName := func(a, b *columnCopy) int { return cmp.Compare(a.source.kind.name, b.source.kind.name) }
		for _, c := range slices.SortedFunc(slices.Values(table.columns), byName) {
			for chunk, data := range c.chunks {
				run := c.frozen[chunk]
				if run == nil {
					run = c.source.kind.run(data, min(chunkRows, c.rows-chunk*chunkRows))
				}
				if !yield(c.source.kind.name, run) {
					return
				}
			}
		}
	}
}

// Freeze is for components that break the rule that what they point to never changes. Each run
// of values with pointers, a *[]T, goes to freeze as it is copied, which is before the next
// declared write to it. A result that is not nil stands for the run in Chunks. Call it before Copy.
func (s *Snapshot) Freeze(freeze func(component string, run any) any) {
	for _, c := range s.pending {
		if c.source.pointers {
			c.freeze, c.frozen = freeze, map[int]any{}
		}
	}
}

// Restore replaces all entities with those of an outline, whose components must be registered.
// For each run, fill sets a *[]T to a slice of the length that it has. Components, filters and
// trackers stay valid, and a tracker lists all that it matches. After an error the world is unusable.
func (w *World) Restore(outline Outline, fill func(component string, run any) error) error {
	w.mustBeIdle("Restore")
	if err := w.checkOutline(outline); err != nil {
		return err
	}
	w.StopHashing()
	for _, t := range w.tables {
		t.truncate(0)
	}
	w.slots = w.slots[:0]
	for i, t := range w.tablesFor(outline) {
		if err := t.fill(outline.Tables[i].Rows, fill); err != nil {
			return err
		}
	}
	w.slots = make([]slot, outline.Slots)
	for _, tracker := range w.trackers {
		tracker.changed, tracker.listed = nil, nil
	}
	var used bitset
	for _, t := range w.tables {
		for _, e := range t.Entities() {
			if e.index == 0 || int(e.index) >= outline.Slots || !used.add(e.index) {
				return fmt.Errorf("ecs: the handle %v is out of range, or is there twice", e)
			}
		}
		if t.id != freeTable {
			w.place(t, 0)
		}
		for _, tracker := range t.trackers {
			tracker.markAll(t.Entities())
		}
	}
	return nil
}

func (w *World) checkOutline(outline Outline) error {
	// An index is in no table only once its generations are used up.
	const mostSpent = 1 << 16
	rows, sets := 0, map[string]bool{}
	for i, table := range outline.Tables {
		set := fmt.Sprintf("%q", table.Components)
		if table.Rows < 0 || table.Rows >= outline.Slots || sets[set] || !slices.IsSorted(table.Components) {
			return errors.New("ecs: a table of the outline is malformed")
		}
		rows, sets[set] = rows+table.Rows, i >= firstLiveTable
		for _, name := range table.Components {
			if w.kindByName[name] == nil && table.Rows > 0 {
				return fmt.Errorf("the component %.80q is not registered", name)
			}
		}
	}
	if len(outline.Tables) < firstLiveTable || rows >= outline.Slots || outline.Slots > rows+mostSpent {
		return errors.New("ecs: the outline's rows do not match its slots")
	}
	return nil
}

// tablesFor puts the tables in the outline's order, on which iteration depends. Filters
// remember tables, so one that is out of order stays, empty and out of reach, and is made again.
// An empty table whose components are not registered is nil.
func (w *World) tablesFor(outline Outline) []*Table {
	tables := slices.Clone(w.tables[:firstLiveTable])
	old := slices.DeleteFunc(slices.Clone(w.tables[firstLiveTable:]), func(t *Table) bool { return t.retired })
	retireOld := func() {
		for key, t := range w.tableByKey {
			if t.retired = slices.Contains(old, t); t.retired {
				delete(w.tableByKey, key)
			}
		}
		old = nil
	}
	for _, table := range outline.Tables[firstLiveTable:] {
		kinds := make([]*kind, len(table.Components))
		for i, name := range table.Components {
			kinds[i] = w.kindByName[name]
		}
		switch {
		case slices.Contains(kinds, nil):
			tables = append(tables, nil)
			continue
		case len(old) > 0 && slices.Equal(namesOf(old[0].kinds), table.Components):
			old = old[1:]
		case len(old) > 0:
			retireOld()
		}
		tables = append(tables, w.tableOf(kinds))
	}
	retireOld()
	w.forgetTransitions()
	return tables
}

// fill grows the table only as values come, so that a false count of rows takes no memory.
func (t *Table) fill(rows int, fill func(component string, run any) error) error {
	if rows == 0 {
		return nil
	}
	byName := func(a, b *column) int { return cmp.Compare(a.kind.name, b.kind.name) }
	for _, c := range slices.SortedFunc(slices.Values(t.columns), byName) {
		for first := 0; first < rows; first += chunkRows {
			count := min(chunkRows, rows-first)
			run := c.kind.run(c.kind.allocate(count), count)
			if err := fill(c.kind.name, run); err != nil {
				return err
			}
			values := reflect.ValueOf(run).Elem()
			if values.Len() != count {
				return fmt.Errorf("ecs: a run of %q has %d values, not %d", c.kind.name, values.Len(), count)
			}
			if c == t.handles {
				t.extend(count)
			}
			c.kind.copy(c.at(first), values.UnsafePointer(), count)
		}
	}
	return nil
}
