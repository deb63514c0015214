package ecs_test

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/heartland-sim/heartland/ecs"
)

func TestStructuralChangeDuringIterationSaysWhatToDo(t *testing.T) {
	w := ecs.NewWorld()
	number, tag, tree := ecs.Register[int](w, "number"), ecs.RegisterTag(w, "tag"), ecs.RegisterRelation(w, "tree")
	e, other := w.Create(number), w.Create()
	all := ecs.NewFilter(w, ecs.With(number))
	for name, change := range map[string]func(){
		"create":      func() { w.Create() },
		"reserve":     func() { w.Reserve(100, number) },
		"destroy":     func() { w.Destroy(e) },
		"destroy all": func() { w.DestroyAll(all) },
		"add":         func() { tag.Add(e) },
		"add all":     func() { tag.AddAll(all) },
		"remove":      func() { number.Remove(e) },
		"attach":      func() { _ = tree.Attach(e, other) },
		"detach":      func() { tree.Detach(e) },
		"apply":       func() { _ = ecs.NewBuffer(w).Apply() },
	} {
		t.Run(name, func(t *testing.T) {
			mustPanic(t, "queue changes in an ecs.Buffer", func() {
				for range all.Tables {
					change()
				}
			})
		})
	}
	if !w.Destroy(e) {
		t.Error("a loop that panicked must leave the world usable")
	}
}

func TestHandlesOfAnotherWorldAreRefused(t *testing.T) {
	w, other := ecs.NewWorld(), ecs.NewWorld()
	number, foreign := ecs.Register[int](w, "number"), ecs.Register[int](other, "number")
	w.Create(number)
	mustPanic(t, "another world", func() { w.Create(foreign) })
	mustPanic(t, "another world", func() { foreign.QueueAdd(ecs.NewBuffer(w), ecs.Entity{}, 1) })
	mustPanic(t, "different worlds", func() {
		for table := range ecs.NewFilter(w).Tables {
			foreign.Read(table)
		}
	})
	mustPanic(t, "registered as int", func() { ecs.Register[string](w, "number") })
}

func TestThousandsOfComponentTypes(t *testing.T) {
	w := ecs.NewWorld()
	var components []*ecs.Component[int]
	var kinds []ecs.Kind
	for i := range 3000 {
		components = append(components, ecs.Register[int](w, fmt.Sprint("c", i)))
		kinds = append(kinds, components[i])
	}
	wide, narrow := w.Create(kinds...), w.Create(kinds[2999])
	for i, c := range components {
		c.Set(wide, i)
	}
	components[1500].Remove(wide)
	if got := *components[2999].Get(wide); got != 2999 || components[1500].Has(wide) || components[0].Has(narrow) {
		t.Errorf("last component = %d, or a component is where it should not be", got)
	}
	if got := ecs.NewFilter(w, ecs.With(kinds[2999]), ecs.Without(kinds[7])).Count(); got != 1 {
		t.Errorf("matches = %d, want 1", got)
	}
}

func TestTagsSelectWithoutTakingMemory(t *testing.T) {
	w := ecs.NewWorld()
	number, tag := ecs.Register[int64](w, "number"), ecs.RegisterTag(w, "tag")
	w.Reserve(10, number)
	w.Reserve(10, number, tag)
	entities := slices.Clone(w.CreateBatch(10, number).Entities())
	tag.AddAll(ecs.NewFilter(w))
	buffer := ecs.NewBuffer(w)
	tag.QueueRemove(buffer, entities[0])
	tag.QueueRemove(buffer, entities[1])
	tag.QueueAdd(buffer, entities[1])
	if err := buffer.Apply(); err != nil || !tag.Remove(entities[2]) || tag.Remove(entities[2]) {
		t.Fatalf("Apply = %v, or Remove misreports", err)
	}
	want := []ecs.TableStats{
		{Components: []string{"number"}, Rows: 2, Capacity: 10, Bytes: 160},
		{Components: []string{"number", "tag"}, Rows: 8, Capacity: 10, Bytes: 160},
	}
	if got := w.Stats(); !reflect.DeepEqual(got, want) {
		t.Errorf("Stats = %+v, want %+v", got, want)
	}
}

func TestQueriesHandOutColumns(t *testing.T) {
	w := ecs.NewWorld()
	a, b := ecs.Register[int](w, "a"), ecs.Register[int](w, "b")
	c, d := ecs.Register[int](w, "c"), ecs.Register[int](w, "d")
	both, lone, barred := w.Create(a, b, c), w.Create(a, c), w.Create(a, c, d)
	b.Set(both, 5)
	written := ecs.NewTracker(ecs.NewFilter(w), a)
	written.Drain()

	query := ecs.NewQuery4(ecs.Write(a), ecs.Optional(ecs.Read(b)), ecs.Read(c), ecs.Optional(ecs.Read(d)), ecs.Without(d))
	query.Each(func(_ []ecs.Entity, as, bs, _, _ []int) {
		as[0] = 1
		if bs != nil {
			as[0] += bs[0]
		}
	})
	if got := []int{*a.Get(both), *a.Get(lone), *a.Get(barred)}; !slices.Equal(got, []int{6, 1, 0}) {
		t.Errorf("a = %v, want [6 1 0]", got)
	}
	var seen []ecs.Entity
	ecs.NewQuery1(ecs.Read(d)).Each(func(es []ecs.Entity, _ []int) { seen = append(seen, es...) })
	ecs.NewQuery3(ecs.Read(a), ecs.Read(b), ecs.Read(c)).Each(func(es []ecs.Entity, _, _, _ []int) { seen = append(seen, es...) })
	if !slices.Equal(seen, []ecs.Entity{barred, both}) {
		t.Errorf("visited %v", seen)
	}
	if got := written.Drain(); !slices.Equal(got, []ecs.Entity{both, lone}) {
		t.Errorf("changed = %v, want only the written rows", got)
	}
	written.Close()
	a.Set(both, 9)
	a.Remove(lone)
	if got := written.Drain(); len(got) != 0 {
		t.Errorf("a closed tracker lists %v", got)
	}
}

func TestChildrenOfAllParentsShareATable(t *testing.T) {
	w := ecs.NewWorld()
	tree := ecs.RegisterRelation(w, "tree")
	for range 500 {
		if _, err := tree.CreateChildren(w.Create(tree.AsParent()), 3); err != nil {
			t.Fatal(err)
		}
	}
	if tables := len(w.Stats()); tables != 2 || ecs.NewFilter(w, ecs.With(tree.AsChild())).Count() != 1500 {
		t.Errorf("%d tables, want 2", tables)
	}
}

func TestDestroyFollowsEveryRelationThroughLoops(t *testing.T) {
	w := ecs.NewWorld()
	holds, owns := ecs.RegisterRelation(w, "holds"), ecs.RegisterRelation(w, "owns")
	a, b, c, bystander := w.Create(), w.Create(), w.Create(), w.Create()
	for _, err := range []error{holds.Attach(b, a), owns.Attach(a, b), holds.Attach(c, b), owns.Attach(c, bystander)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	w.Destroy(a)
	if w.Len() != 1 || owns.Count(bystander) != 0 {
		t.Errorf("%d entities are left and the bystander has %d children", w.Len(), owns.Count(bystander))
	}
}

func TestRemovedValuesCanBeCollected(t *testing.T) {
	w := ecs.NewWorld()
	blob, tag := ecs.Register[*[64]byte](w, "blob"), ecs.RegisterTag(w, "tag")
	var watched []weak.Pointer[[64]byte]
	entities := slices.Clone(w.CreateBatch(4, blob).Entities())
	for _, e := range entities {
		blob.Set(e, new([64]byte))
		watched = append(watched, weak.Make(*blob.Get(e)))
		tag.Add(e)
	}
	blob.Remove(entities[3])
	w.Destroy(entities[0])
	blob.Remove(entities[2])
	runtime.GC()
	for i, pointer := range watched {
		if kept := pointer.Value() != nil; kept != (i == 1) {
			t.Errorf("value %d kept = %v", i, kept)
		}
	}
	runtime.KeepAlive(w)
}

func TestSteadyUseAllocatesNothing(t *testing.T) {
	w := ecs.NewWorld()
	a, b, tree := ecs.Register[int](w, "a"), ecs.Register[string](w, "b"), ecs.RegisterRelation(w, "tree")
	parent := w.Create(a)
	query, buffer := ecs.NewQuery1(ecs.Write(a)), ecs.NewBuffer(w)
	tracker := ecs.NewTracker(query.Filter, a)
	round := func() {
		child := w.Create(a)
		query.Each(func(entities []ecs.Entity, values []int) {
			values[0]++
			b.QueueAdd(buffer, entities[0], "text")
			b.QueueRemove(buffer, entities[0])
		})
		tree.QueueAttach(buffer, child, parent)
		_ = buffer.Apply()
		for child := range tree.Children(parent) {
			w.Destroy(child)
		}
		tracker.Drain()
		w.Hash()
	}
	round()
	if allocations := testing.AllocsPerRun(20, round); allocations != 0 {
		t.Errorf("%v allocations a round", allocations)
	}
}

func TestStripKeepsWhatIsNamedAndRelations(t *testing.T) {
	w := ecs.NewWorld()
	a, b, tree := ecs.Register[int](w, "a"), ecs.Register[string](w, "b"), ecs.RegisterRelation(w, "tree")
	parent, e := w.Create(), w.Create(a, b, ecs.RegisterTag(w, "tag"))
	b.Set(e, "kept")
	if err := tree.Attach(e, parent); err != nil {
		t.Fatal(err)
	}
	w.Strip(e, b)
	if got := w.Inspect(e); len(got) != 2 || got["b"] != "kept" || tree.Parent(e) != parent {
		t.Errorf("left with %v", got)
	}
}
