package ecs

// Term is one typed column of a query.
type Term[T any] struct {
	component       *Component[T]
	write, optional bool
}

// Read asks for a column to read.
func Read[T any](c *Component[T]) Term[T] { return Term[T]{component: c} }

// Write asks for a column to write. Every row handed out counts as changed.
func Write[T any](c *Component[T]) Term[T] { return Term[T]{component: c, write: true} }

// Optional lets a term match tables that lack its component. Their column is nil.
func Optional[T any](term Term[T]) Term[T] {
	term.optional = true
	return term
}

func (term Term[T]) column(t *Table) []T {
	if term.write {
		return term.component.Write(t)
	}
	return term.component.Read(t)
}

func (term Term[T]) condition() Condition {
	if term.optional {
		return With()
	}
	return With(term.component)
}

// Query1 is a filter that hands out one column.
type Query1[A any] struct {
	*Filter
	a Term[A]
}

// NewQuery1 matches the entities that satisfy its terms and conditions.
func NewQuery1[A any](a Term[A], conditions ...Condition) *Query1[A] {
	required := []Condition{a.condition()}
	return &Query1[A]{NewFilter(a.component.world, append(required, conditions...)...), a}
}

// Each calls visit with the whole columns of each matching table.
func (q *Query1[A]) Each(visit func([]Entity, []A)) {
	for t := range q.Tables {
		visit(t.Entities(), q.a.column(t))
	}
}

// Query2 is a filter that hands out two columns.
type Query2[A, B any] struct {
	*Filter
	a Term[A]
	b Term[B]
}

// NewQuery2 matches the entities that satisfy its terms and conditions.
func NewQuery2[A, B any](a Term[A], b Term[B], conditions ...Condition) *Query2[A, B] {
	required := []Condition{a.condition(), b.condition()}
	return &Query2[A, B]{NewFilter(a.component.world, append(required, conditions...)...), a, b}
}

// Each calls visit with the whole columns of each matching table.
func (q *Query2[A, B]) Each(visit func([]Entity, []A, []B)) {
	for t := range q.Tables {
		visit(t.Entities(), q.a.column(t), q.b.column(t))
	}
}

// Query3 is a filter that hands out three columns.
type Query3[A, B, C any] struct {
	*Filter
	a Term[A]
	b Term[B]
	c Term[C]
}

// NewQuery3 matches the entities that satisfy its terms and conditions.
func NewQuery3[A, B, C any](a Term[A], b Term[B], c Term[C], conditions ...Condition) *Query3[A, B, C] {
	required := []Condition{a.condition(), b.condition(), c.condition()}
	return &Query3[A, B, C]{NewFilter(a.component.world, append(required, conditions...)...), a, b, c}
}

// Each calls visit with the whole columns of each matching table.
func (q *Query3[A, B, C]) Each(visit func([]Entity, []A, []B, []C)) {
	for t := range q.Tables {
		visit(t.Entities(), q.a.column(t), q.b.column(t), q.c.column(t))
	}
}

// Query4 is a filter that hands out four columns.
type Query4[A, B, C, D any] struct {
	*Filter
	a Term[A]
	b Term[B]
	c Term[C]
	d Term[D]
}

// NewQuery4 matches the entities that satisfy its terms and conditions.
func NewQuery4[A, B, C, D any](a Term[A], b Term[B], c Term[C], d Term[D], conditions ...Condition) *Query4[A, B, C, D] {
	required := []Condition{a.condition(), b.condition(), c.condition(), d.condition()}
	return &Query4[A, B, C, D]{NewFilter(a.component.world, append(required, conditions...)...), a, b, c, d}
}

// Each calls visit with the whole columns of each matching table.
func (q *Query4[A, B, C, D]) Each(visit func([]Entity, []A, []B, []C, []D)) {
	for t := range q.Tables {
		visit(t.Entities(), q.a.column(t), q.b.column(t), q.c.column(t), q.d.column(t))
	}
}
