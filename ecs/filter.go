package ecs

// Filter selects tables by their components. It remembers its matches and looks at
// each new table once, so make a filter once and keep it.
type Filter struct {
	world         *World
	with, without []*kind
	tables        []*Table
	examined      int
}

// Condition narrows a filter or a query.
type Condition struct {
	components []Kind
	present    bool
}

// With requires all of some components.
func With(components ...Kind) Condition { return Condition{components, true} }

// Without requires none of some components.
func Without(components ...Kind) Condition { return Condition{components, false} }

// NewFilter returns the filter of the entities that meet all conditions.
func NewFilter(w *World, conditions ...Condition) *Filter {
	f := &Filter{world: w, examined: firstLiveTable}
	for _, condition := range conditions {
		for _, component := range condition.components {
			if condition.present {
				f.with = append(f.with, w.own(component))
			} else {
				f.without = append(f.without, w.own(component))
			}
		}
	}
	return f
}

// Tables yields each matching table that has rows, oldest first:
//
//	for t := range filter.Tables { … }
//
// Structural changes panic until the loop ends.
func (f *Filter) Tables(yield func(*Table) bool) {
	f.world.iterating++
	defer func() { f.world.iterating-- }()
	for _, t := range f.matching() {
		if t.rows > 0 && !yield(t) {
			return
		}
	}
}

// Count is the number of matching entities.
func (f *Filter) Count() int {
	total := 0
	for _, t := range f.matching() {
		total += t.rows
	}
	return total
}

// Matches reports whether e is alive and meets the filter's conditions.
func (f *Filter) Matches(e Entity) bool {
	s := f.world.locate(e)
	return s != nil && f.matches(f.world.tables[s.table])
}

func (f *Filter) matching() []*Table {
	for all := f.world.tables; f.examined < len(all); f.examined++ {
		if t := all[f.examined]; f.matches(t) {
			f.tables = append(f.tables, t)
		}
	}
	return f.tables
}

func (f *Filter) matches(t *Table) bool {
	for _, k := range f.with {
		if k.columnIn(t.id) == nil {
			return false
		}
	}
	for _, k := range f.without {
		if k.columnIn(t.id) != nil {
			return false
		}
	}
	return true
}
