package ecs_test

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/heartland-sim/heartland/ecs"
)

// probe drives one component with plain numbers, so that the model need not know its type.
type probe struct {
	kind        ecs.Kind
	get         func(ecs.Entity) (int, bool)
	column      func(*ecs.Table) []int
	add, set    func(ecs.Entity, int) bool
	remove      func(ecs.Entity) bool
	fill        func(*ecs.Table, int)
	addAll      func(*ecs.Filter, int)
	removeAll   func(*ecs.Filter)
	queueAdd    func(*ecs.Buffer, ecs.Entity, int)
	queueRemove func(*ecs.Buffer, ecs.Entity)
}

func newProbe[T any](w *ecs.World, name string, encode func(int) T, decode func(T) int) probe {
	c := ecs.Register[T](w, name)
	return probe{
		kind: c,
		get: func(e ecs.Entity) (int, bool) {
			if value := c.Get(e); value != nil {
				return decode(*value), true
			}
			return 0, false
		},
		column: func(t *ecs.Table) (values []int) {
			for _, value := range c.Read(t) {
				values = append(values, decode(value))
			}
			return values
		},
		add:    func(e ecs.Entity, n int) bool { return c.Add(e, encode(n)) },
		set:    func(e ecs.Entity, n int) bool { return c.Set(e, encode(n)) },
		remove: c.Remove,
		fill: func(t *ecs.Table, n int) {
			for column, i := c.Write(t), 0; i < len(column); i++ {
				column[i] = encode(n)
			}
		},
		addAll:      func(f *ecs.Filter, n int) { c.AddAll(f, encode(n)) },
		removeAll:   c.RemoveAll,
		queueAdd:    func(b *ecs.Buffer, e ecs.Entity, n int) { c.QueueAdd(b, e, encode(n)) },
		queueRemove: c.QueueRemove,
	}
}

// words makes a component of any number of bytes; a torn copy decodes as -1.
func words[T [1]int32 | [2]int32 | [3]int32 | [4]int32 | [9]int32](w *ecs.World, name string) probe {
	encode := func(n int) (value T) {
		for i := range len(value) {
			value[i] = int32(n)
		}
		return value
	}
	return newProbe(w, name, encode, func(value T) int {
		if value != encode(int(value[0])) {
			return -1
		}
		return int(value[0])
	})
}

func registerProbes(w *ecs.World) []probe {
	return []probe{
		words[[1]int32](w, "a"), words[[3]int32](w, "b"), words[[2]int32](w, "c"),
		words[[4]int32](w, "d"), words[[9]int32](w, "e"),
		newProbe(w, "text", strconv.Itoa, func(s string) int { n, _ := strconv.Atoi(s); return n }),
	}
}

// model is the same world as plain maps.
type model struct {
	values   map[ecs.Entity]map[int]int
	parent   map[ecs.Entity]ecs.Entity
	children map[ecs.Entity][]ecs.Entity
	// changed is what a tracker of component 1 on entities with 0 and without 2 must list.
	changed map[ecs.Entity]bool
}

func (m *model) clone() *model {
	twin := &model{map[ecs.Entity]map[int]int{}, maps.Clone(m.parent), map[ecs.Entity][]ecs.Entity{}, nil}
	for e, values := range m.values {
		twin.values[e], twin.children[e] = maps.Clone(values), slices.Clone(m.children[e])
	}
	return twin
}

func (m *model) has(e ecs.Entity, component int) bool {
	_, ok := m.values[e][component]
	return ok
}

func (m *model) tracked(e ecs.Entity) bool { return m.has(e, 0) && !m.has(e, 2) }

func (m *model) change(e ecs.Entity, watched bool, change func()) {
	before := m.tracked(e)
	change()
	if after := m.tracked(e); before != after || after && watched {
		m.changed[e] = true
	}
}

func (m *model) create(e ecs.Entity, components []int) {
	m.change(e, false, func() {
		m.values[e] = map[int]int{}
		for _, component := range components {
			m.values[e][component] = 0
		}
	})
}

func (m *model) put(e ecs.Entity, component, value int) bool {
	if m.values[e] != nil {
		m.change(e, component == 1, func() { m.values[e][component] = value })
	}
	return m.values[e] != nil
}

func (m *model) remove(e ecs.Entity, component int) bool {
	had := m.has(e, component)
	m.change(e, had && component == 1, func() { delete(m.values[e], component) })
	return had
}

func (m *model) detach(e ecs.Entity) bool {
	parent, had := m.parent[e]
	m.children[parent] = slices.DeleteFunc(m.children[parent], func(c ecs.Entity) bool { return c == e })
	delete(m.parent, e)
	return had
}

func (m *model) attach(child, parent ecs.Entity) error {
	if m.values[child] == nil || m.values[parent] == nil {
		return ecs.ErrNotAlive
	}
	for ancestor := parent; !ancestor.IsZero(); ancestor = m.parent[ancestor] {
		if ancestor == child {
			return ecs.ErrCycle
		}
	}
	m.detach(child)
	m.parent[child], m.children[parent] = parent, append(m.children[parent], child)
	return nil
}

func (m *model) destroy(e ecs.Entity) bool {
	alive := m.values[e] != nil
	for _, child := range slices.Clone(m.children[e]) {
		m.destroy(child)
	}
	m.detach(e)
	m.change(e, false, func() { delete(m.values, e) })
	return alive
}

func (m *model) matching(with, without int) (entities []ecs.Entity) {
	for e := range m.values {
		if m.has(e, with) && !m.has(e, without) {
			entities = append(entities, e)
		}
	}
	return entities
}

// agree checks every way of reading a world against a model.
func (m *model) agree(t *rapid.T, w *ecs.World, handles []ecs.Entity) {
	probes, tree := registerProbes(w), ecs.RegisterRelation(w, "tree")
	if w.Len() != len(m.values) {
		t.Fatalf("Len = %d, want %d", w.Len(), len(m.values))
	}
	for _, e := range handles {
		if w.Alive(e) != (m.values[e] != nil) {
			t.Fatalf("Alive(%v) = %v", e, w.Alive(e))
		}
		for i, p := range probes {
			if got, ok := p.get(e); got != m.values[e][i] || ok != m.has(e, i) || w.Has(e, p.kind) != ok {
				t.Fatalf("%s of %v = %d, %v, want %v", p.kind.Name(), e, got, ok, m.values[e])
			}
		}
		children := slices.Collect(tree.Children(e))
		if tree.Parent(e) != m.parent[e] || !slices.Equal(children, m.children[e]) || tree.Count(e) != len(children) {
			t.Fatalf("%v has parent %v and children %v, want %v and %v", e, tree.Parent(e), children, m.parent[e], m.children[e])
		}
	}
	for i, p := range probes {
		without := (i + 1) % len(probes)
		rows := 0
		for table := range ecs.NewFilter(w, ecs.With(p.kind), ecs.Without(probes[without].kind)).Tables {
			for row, value := range p.column(table) {
				if e := table.Entities()[row]; !m.has(e, i) || m.has(e, without) || value != m.values[e][i] {
					t.Fatalf("column %s has %d for %v, want %v", p.kind.Name(), value, e, m.values[e])
				}
				rows++
			}
		}
		if want := len(m.matching(i, without)); rows != want {
			t.Fatalf("filter %d has %d rows, want %d", i, rows, want)
		}
	}
}

type pendingSnapshot struct {
	*ecs.Snapshot
	model *model
}

// machine applies each action to a world and to its model.
type machine struct {
	world     *ecs.World
	probes    []probe
	tree      *ecs.Relation
	tracker   *ecs.Tracker
	buffer    *ecs.Buffer
	model     *model
	handles   []ecs.Entity // every one ever seen, so most are stale
	queued    []func()
	snapshots []pendingSnapshot
}

func newMachine() *machine {
	w := ecs.NewWorld()
	p := registerProbes(w)
	return &machine{
		world: w, probes: p, tree: ecs.RegisterRelation(w, "tree"), buffer: ecs.NewBuffer(w),
		tracker: ecs.NewTracker(ecs.NewFilter(w, ecs.With(p[0].kind), ecs.Without(p[2].kind)), p[1].kind),
		handles: []ecs.Entity{{}},
		model: &model{
			map[ecs.Entity]map[int]int{}, map[ecs.Entity]ecs.Entity{}, map[ecs.Entity][]ecs.Entity{}, map[ecs.Entity]bool{},
		},
	}
}

func (s *machine) entity(t *rapid.T) ecs.Entity {
	return rapid.SampledFrom(s.handles).Draw(t, "entity")
}
func (s *machine) component(t *rapid.T) int { return rapid.IntRange(0, 5).Draw(t, "component") }
func (s *machine) value(t *rapid.T) int     { return rapid.IntRange(1, 999).Draw(t, "value") }

func (s *machine) filter(t *rapid.T) (*ecs.Filter, []ecs.Entity) {
	with, without := s.component(t), s.component(t)
	f := ecs.NewFilter(s.world, ecs.With(s.probes[with].kind), ecs.Without(s.probes[without].kind))
	return f, s.model.matching(with, without)
}

func same[T comparable](t *rapid.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func (s *machine) Create(t *rapid.T) {
	components := rapid.SliceOfN(rapid.IntRange(0, 5), 0, 5).Draw(t, "components")
	var kinds []ecs.Kind
	for _, component := range components {
		kinds = append(kinds, s.probes[component].kind)
	}
	count := rapid.SampledFrom([]int{1, 1, 2, 0, 7, 270}).Draw(t, "count") // 270 spans two chunks
	var batch ecs.Batch
	parent := s.entity(t)
	if s.world.Alive(parent) && count < 10 {
		batch, _ = s.tree.CreateChildren(parent, count, kinds...)
	} else {
		batch, parent = s.world.CreateBatch(count, kinds...), ecs.Entity{}
	}
	same(t, len(batch.Entities()), count)
	for _, e := range batch.Entities() {
		same(t, slices.Contains(s.handles, e), false)
		s.handles = append(s.handles, e)
		s.model.create(e, components)
		_ = s.model.attach(e, parent) // fails, as it should, for no parent
	}
}

func (s *machine) Destroy(t *rapid.T) {
	e := s.entity(t)
	same(t, s.world.Destroy(e), s.model.destroy(e))
}

func (s *machine) Add(t *rapid.T) {
	e, component, value := s.entity(t), s.component(t), s.value(t)
	same(t, s.probes[component].add(e, value), s.model.put(e, component, value))
}

func (s *machine) Set(t *rapid.T) {
	e, component, value := s.entity(t), s.component(t), s.value(t)
	same(t, s.probes[component].set(e, value), s.model.has(e, component) && s.model.put(e, component, value))
}

func (s *machine) Remove(t *rapid.T) {
	e, component := s.entity(t), s.component(t)
	same(t, s.probes[component].remove(e), s.model.remove(e, component))
}

func (s *machine) Relate(t *rapid.T) {
	child, parent := s.entity(t), s.entity(t)
	if parent.IsZero() {
		same(t, s.tree.Detach(child), s.model.detach(child))
	} else {
		same(t, errors.Is(s.tree.Attach(child, parent), s.model.attach(child, parent)), true)
	}
}

func (s *machine) ChangeAll(t *rapid.T) {
	f, entities := s.filter(t)
	same(t, f.Count(), len(entities))
	component, value := s.component(t), s.value(t)
	var expect func(ecs.Entity) bool
	switch p, m := s.probes[component], s.model; rapid.IntRange(0, 3).Draw(t, "verb") {
	case 0:
		p.addAll(f, value)
		expect = func(e ecs.Entity) bool { return m.has(e, component) || m.put(e, component, value) }
	case 1:
		p.removeAll(f)
		expect = func(e ecs.Entity) bool { return m.remove(e, component) }
	case 2:
		for table := range f.Tables {
			p.fill(table, value)
		}
		expect = func(e ecs.Entity) bool { return m.has(e, component) && m.put(e, component, value) }
	default:
		s.world.DestroyAll(f)
		expect = m.destroy
	}
	for _, e := range entities {
		expect(e)
	}
}

func (s *machine) Queue(t *rapid.T) {
	e, other, component, value := s.entity(t), s.entity(t), s.component(t), s.value(t)
	var expect func()
	switch m := s.model; rapid.IntRange(0, 5).Draw(t, "verb") {
	case 0:
		e = s.buffer.Create()
		s.probes[component].queueAdd(s.buffer, e, value)
		s.handles = append(s.handles, e)
		expect = func() { m.create(e, nil); m.put(e, component, value) }
	case 1:
		s.probes[component].queueAdd(s.buffer, e, value)
		expect = func() { m.put(e, component, value) }
	case 2:
		s.probes[component].queueRemove(s.buffer, e)
		expect = func() { m.remove(e, component) }
	case 3:
		s.tree.QueueAttach(s.buffer, e, other)
		expect = func() { _ = m.attach(e, other) }
	case 4:
		s.tree.QueueDetach(s.buffer, e)
		expect = func() { m.detach(e) }
	default:
		s.buffer.Destroy(e)
		expect = func() { m.destroy(e) }
	}
	s.queued = append(s.queued, expect)
}

func (s *machine) Apply(t *rapid.T) {
	if err := s.buffer.Apply(); err != nil {
		same(t, err, ecs.ErrCycle)
	}
	for _, expect := range s.queued {
		expect()
	}
	s.queued = nil
}

func (s *machine) Drain(t *rapid.T) {
	changed := s.tracker.Drain()
	same(t, len(changed), len(s.model.changed))
	for _, e := range changed {
		same(t, s.model.changed[e], true)
		delete(s.model.changed, e)
	}
}

// Hash compares the running hash with that of a fresh copy, which reads everything.
func (s *machine) Hash(t *rapid.T) {
	snapshot := s.world.Snapshot()
	same(t, snapshot.Copy(1<<30), true)
	same(t, s.world.Hash(), snapshot.World().Hash())
}

func (s *machine) BeginSnapshot(*rapid.T) {
	s.snapshots = append(s.snapshots, pendingSnapshot{s.world.Snapshot(), s.model.clone()})
}

func (s *machine) copySnapshots(t *rapid.T, bytes int) {
	s.snapshots = slices.DeleteFunc(s.snapshots, func(pending pendingSnapshot) bool {
		done := pending.Copy(bytes)
		if done {
			pending.model.agree(t, pending.World(), s.handles)
		}
		return done
	})
}

func (s *machine) Check(t *rapid.T) {
	s.copySnapshots(t, 1)
	s.model.agree(t, s.world, s.handles)
}

func TestWorldAgreesWithMapModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newMachine()
		t.Repeat(rapid.StateMachineActions(s))
		s.copySnapshots(t, 1<<30)
		s.Drain(t)
		s.Hash(t)
	})
}
