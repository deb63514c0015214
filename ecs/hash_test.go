package ecs_test

import (
	"testing"
	"unsafe"

	"github.com/heartland-sim/heartland/ecs"
)

type record struct {
	flag  bool
	count int64
	name  string
	list  []int16
	props map[string]any
	next  *record
}

func hashOf[T any](value T) uint64 {
	w := ecs.NewWorld()
	ecs.Register[T](w, "value").Add(w.Create(), value)
	return w.Hash()
}

func TestHashCoversValuesNotAddresses(t *testing.T) {
	build := func() record {
		return record{true, 1, "name", []int16{1, 2}, map[string]any{"a": 1, "b": "two", "c": []any{3.0}}, &record{}}
	}
	base := hashOf(build())
	padded := build()
	(*[8]byte)(unsafe.Pointer(&padded))[3] = 0xff
	if hashOf(padded) != base {
		t.Error("equal values hash differently")
	}
	for name, change := range map[string]func(*record){
		"bool":      func(r *record) { r.flag = false },
		"number":    func(r *record) { r.count = 2 },
		"string":    func(r *record) { r.name = "name\x00" },
		"slice":     func(r *record) { r.list[1] = 3 },
		"map value": func(r *record) { r.props["c"] = []any{4.0} },
		"map type":  func(r *record) { r.props["a"] = uint(1) },
		"pointee":   func(r *record) { r.next.count = 1 },
		"nil":       func(r *record) { r.next = nil },
	} {
		changed := build()
		change(&changed)
		if hashOf(changed) == base {
			t.Errorf("a changed %s leaves the hash as it was", name)
		}
	}
}

func TestHashSeesEveryByteOfAColumn(t *testing.T) {
	w := ecs.NewWorld()
	bytes := ecs.Register[[3]byte](w, "bytes")
	entities := w.CreateBatch(300, bytes).Entities()
	seen := map[uint64]bool{w.Hash(): true}
	for _, e := range entities {
		for i := range 3 {
			bytes.Mut(e)[i] = 1
			seen[w.Hash()] = true
			bytes.Mut(e)[i] = 0
		}
	}
	if len(seen) != 901 || !seen[w.Hash()] {
		t.Errorf("%d different hashes, want 901", len(seen))
	}
}

func TestHashCoversTagsButNotRegistrationOrder(t *testing.T) {
	hash := func(names ...string) uint64 {
		w := ecs.NewWorld()
		var tags []ecs.Kind
		for _, name := range names {
			tags = append(tags, ecs.RegisterTag(w, name))
		}
		w.Create(tags...)
		return w.Hash()
	}
	if hash("a", "b") != hash("b", "a") || hash("a", "b") == hash("a", "c") {
		t.Error("the hash must depend on the set of names alone")
	}
}

type counted struct {
	calls  *int
	ignore func()
}

func (c counted) StateHash() uint64 {
	*c.calls++
	return 1
}

func TestHashReadsOnlyWhatChanged(t *testing.T) {
	w := ecs.NewWorld()
	value, other := ecs.Register[counted](w, "value"), ecs.Register[int](w, "other")
	calls := 0
	batch := w.CreateBatch(10000, value, other)
	for i := range value.In(batch) {
		value.In(batch)[i] = counted{&calls, func() {}}
	}
	w.Hash()
	calls = 0
	value.Mut(batch.Entities()[5000]).ignore = nil
	other.Set(batch.Entities()[0], 1)
	if w.Hash(); calls != 256 {
		t.Errorf("read %d of 10000 values, want one chunk", calls)
	}
}

func TestUnhashableValuesAreExplained(t *testing.T) {
	mustPanic(t, "cannot hash a func()", func() { hashOf(struct{ f func() }{}) })
	loop := &record{}
	loop.next = loop
	mustPanic(t, "cyclic", func() { hashOf(loop) })
}
