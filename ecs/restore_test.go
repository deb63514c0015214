package ecs_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/heartland-sim/heartland/ecs"
)

func TestRestoreKeepsFiltersAndGivesTheSameOrderAndHandles(t *testing.T) {
	from := ecs.NewWorld()
	level, name := ecs.Register[int](from, "level"), ecs.Register[string](from, "name")
	for i := range 700 {
		e := from.Create(level)
		if level.Set(e, i); i%3 == 0 {
			name.Add(e, "n")
		} else if i%100 == 1 {
			from.Destroy(e)
		}
	}
	from.Destroy(from.Create(level))
	snapshot := from.Snapshot()
	snapshot.Copy(math.MaxInt)
	var runs []any
	for _, run := range snapshot.Chunks {
		runs = append(runs, run)
	}

	// Its components and its tables come in the other order.
	to := ecs.NewWorld()
	otherName, otherLevel := ecs.Register[string](to, "name"), ecs.Register[int](to, "level")
	to.Create(otherName, otherLevel)
	to.Create(otherLevel)
	filter := ecs.NewFilter(to, ecs.With(otherLevel))
	tracker := ecs.NewTracker(filter)
	restore := func(outline ecs.Outline) error {
		left := runs
		return to.Restore(outline, func(_ string, run any) error {
			reflect.ValueOf(run).Elem().Set(reflect.ValueOf(left[0]).Elem())
			left = left[1:]
			return nil
		})
	}
	entities := func(f *ecs.Filter) (all []ecs.Entity) {
		for table := range f.Tables {
			all = append(all, table.Entities()...)
		}
		return all
	}
	want := entities(ecs.NewFilter(from, ecs.With(level)))
	for range 2 {
		if err := restore(snapshot.Outline()); err != nil || to.Hash() != from.Hash() || len(to.Stats()) != len(from.Stats()) {
			t.Fatalf("the hash is %x, not %x, with %d tables: %v", to.Hash(), from.Hash(), len(to.Stats()), err)
		}
		if !slices.Equal(entities(filter), want) || !slices.Equal(tracker.Drain(), want) {
			t.Error("the filter or the tracker has other entities, or another order")
		}
	}
	if got, want := to.Create(), from.Create(); got != want {
		t.Errorf("the next handle is %v, not %v", got, want)
	}

	for name, damage := range map[string]func(*ecs.Outline){
		"too few slots":     func(o *ecs.Outline) { o.Slots -= 2 },
		"too many slots":    func(o *ecs.Outline) { o.Slots = math.MaxInt32 },
		"unknown component": func(o *ecs.Outline) { o.Tables[2].Components = []string{"other"} },
		"wrong row count":   func(o *ecs.Outline) { o.Tables[2].Rows-- },
	} {
		outline := snapshot.Outline()
		if damage(&outline); restore(outline) == nil {
			t.Errorf("an outline with %s was restored", name)
		}
	}
}

func TestHashIsTheSamePreparedInPiecesOrStartedAgain(t *testing.T) {
	build := func(between func(*ecs.World)) uint64 {
		w := ecs.NewWorld()
		level := ecs.Register[int](w, "level")
		all := slices.Clone(w.CreateBatch(2000, level).Entities())
		for i, e := range all[:1000] {
			if level.Set(all[1999-i], i); i%2 == 0 {
				w.Destroy(e)
			}
			between(w)
		}
		return w.Hash()
	}
	calls := 0
	restarted := build(func(w *ecs.World) {
		if calls++; calls%300 == 0 {
			w.Hash()
			w.StopHashing()
		}
	})
	if whole, pieces := build(func(*ecs.World) {}), build(func(w *ecs.World) { w.PrepareHash() }); pieces != whole || restarted != whole {
		t.Errorf("whole %x, in pieces %x, started again %x", whole, pieces, restarted)
	}
}
