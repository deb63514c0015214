package region_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/heartland-sim/heartland/region"
)

// modelled is an object as a plain map would hold it. Objects go by the order they were made in, from 1.
type modelled struct {
	Name                              string
	Parent                            int
	Related                           map[int]bool
	Body, Loaded, Spawned, Persistent bool
	X, Count, Colour                  int
}

type lifecycleModel struct {
	*rig
	ids     []uuid.UUID
	objects map[int]*modelled
}

var modelCounter = &rigNamespace{Name: "counter"}

func (m *lifecycleModel) family(root int) []int {
	family := []int{root}
	for i := 0; i < len(family); i++ {
		for n, o := range m.objects {
			if o.Parent == family[i] {
				family = append(family, n)
			}
		}
	}
	return family
}

func (m *lifecycleModel) forget(numbers ...int) {
	for _, n := range numbers {
		delete(m.objects, n)
		for _, o := range m.objects {
			if delete(o.Related, n); o.Parent == n {
				o.Parent = 0
			}
		}
	}
}

func (m *lifecycleModel) pick(t *rapid.T) int {
	if len(m.objects) == 0 {
		t.Skip("there are no objects")
	}
	return rapid.SampledFrom(slices.Sorted(maps.Keys(m.objects))).Draw(t, "object")
}

func (m *lifecycleModel) find(s *region.Scene, n int) region.Object {
	o, _ := s.Find(m.ids[n])
	return o
}

// expect runs an action on an object, and reports whether it was allowed, as the model says it must be.
func (m *lifecycleModel) expect(allowed bool, n int, action func(region.Object) error) bool {
	m.t.Helper()
	if err := m.Edit(func(s *region.Scene) error { return action(m.find(s, n)) }); (err == nil) != allowed {
		m.t.Fatalf("object %d: error = %v, allowed = %v", n, err, allowed)
	}
	return allowed
}

func (m *lifecycleModel) generate(t *rapid.T) {
	want := &modelled{Related: map[int]bool{}, Body: rapid.Bool().Draw(t, "body"), Loaded: true, Persistent: rapid.IntRange(0, 3).Draw(t, "persistent") < 3}
	want.Spawned = want.Body && rapid.Bool().Draw(t, "spawn")
	m.do(func(s *region.Scene) {
		o, err := s.Generate(region.Spec{
			Template: map[bool]string{true: "box", false: "base"}[want.Body], Persistent: want.Persistent, Spawn: want.Spawned,
			Overrides: region.Values{"counter": {}, "paint": {"colour": 0}},
		})
		m.ok(err)
		want.Name, m.objects[len(m.ids)], m.ids = o.Name(), want, append(m.ids, o.ID())
	})
}

func (m *lifecycleModel) spawn(t *rapid.T) {
	n, spawned := m.pick(t), rapid.Bool().Draw(t, "spawned")
	action := map[bool]func(region.Object) error{true: region.Object.Spawn, false: region.Object.Despawn}[spawned]
	if want := m.objects[n]; m.expect(want.Loaded && (want.Body || !spawned), n, action) {
		want.Spawned = spawned
	}
}

func (m *lifecycleModel) write(t *rapid.T) {
	n, value := m.pick(t), rapid.IntRange(1, 200).Draw(t, "value")
	want, values := m.objects[n], region.Values{}
	next := *want
	if rapid.Bool().Draw(t, "counter") {
		values["counter"], next.Count = map[string]any{"count": value}, value
	}
	if rapid.Bool().Draw(t, "paint") {
		values["paint"], next.Colour = map[string]any{"colour": value}, value
	}
	if rapid.Bool().Draw(t, "world") {
		values["world"], next.X, next.Body = map[string]any{"position": []int{value, 0, 0}}, value, true
	}
	doomed := rapid.IntRange(0, 3).Draw(t, "doomed") == 3
	if doomed {
		values["refusing"] = nil
	}
	if m.expect(want.Loaded && !doomed, n, func(o region.Object) error { _, err := o.Set(values); return err }) {
		*want = next
	}
}

func (m *lifecycleModel) rename(t *rapid.T) {
	n, name, free := m.pick(t), rapid.SampledFrom([]string{"ann", "bob", "box_2", "base_3", "box_6"}).Draw(t, "name"), true
	for other, o := range m.objects {
		free = free && (other == n || o.Name != name)
	}
	if m.expect(free, n, func(o region.Object) error { return o.Rename(name) }) {
		m.objects[n].Name = name
	}
}

func (m *lifecycleModel) adopt(t *rapid.T) {
	n, parent := m.pick(t), 0
	if rapid.IntRange(0, 4).Draw(t, "orphan") < 4 {
		parent = m.pick(t)
	}
	allowed := m.objects[n].Loaded && (parent == 0 || m.objects[parent].Loaded && !slices.Contains(m.family(n), parent))
	if m.expect(allowed, n, func(o region.Object) error { return o.SetParent(m.find(o.Scene(), parent)) }) {
		m.objects[n].Parent = parent
	}
}

func (m *lifecycleModel) relate(t *rapid.T) {
	a, b := m.pick(t), m.pick(t)
	if m.objects[a].Related[b] {
		m.expect(true, a, func(o region.Object) error { return o.Unrelate("friend", m.find(o.Scene(), b)) })
		delete(m.objects[a].Related, b)
		delete(m.objects[b].Related, a)
	} else if m.expect(a != b, a, func(o region.Object) error { return o.Relate("friend", m.find(o.Scene(), b)) }) {
		m.objects[a].Related[b], m.objects[b].Related[a] = true, true
	}
}

func (m *lifecycleModel) persist(t *rapid.T) {
	n, persistent := m.pick(t), rapid.Bool().Draw(t, "persistent")
	if m.expect(m.objects[n].Loaded, n, func(o region.Object) error { return o.SetPersistent(persistent) }) {
		m.objects[n].Persistent = persistent
	}
}

func (m *lifecycleModel) unload(t *rapid.T) {
	n := m.pick(t)
	m.expect(true, n, region.Object.Unload)
	for _, member := range m.family(n) {
		if want := m.objects[member]; want != nil && want.Persistent {
			want.Loaded, want.Spawned = false, false
		} else if want != nil {
			m.forget(m.family(member)...)
		}
	}
}

func (m *lifecycleModel) reload(t *rapid.T) {
	n := m.pick(t)
	m.expect(true, n, region.Object.Load)
	if m.Step(); m.objects[n].Loaded {
		return
	}
	for parent := m.objects[m.objects[n].Parent]; parent != nil && !parent.Loaded; parent = m.objects[parent.Parent] {
		n = m.objects[n].Parent
	}
	for _, member := range m.family(n) {
		m.objects[member].Loaded = true
	}
}

func (m *lifecycleModel) remove(t *rapid.T) {
	n := m.pick(t)
	m.expect(true, n, region.Object.ForceDelete)
	m.forget(m.family(n)...)
}

func (m *lifecycleModel) reopen(*rapid.T) {
	m.restart()
	for n, want := range m.objects {
		if !want.Persistent {
			m.forget(n)
		}
	}
}

func (m *lifecycleModel) compare(*rapid.T) {
	m.same(len(m.IDs()), len(m.objects))
	m.do(func(s *region.Scene) {
		for n, want := range m.objects {
			o, got := m.find(s, n), *want
			got.Name, got.Parent, got.Related = o.Name(), slices.Index(m.ids, o.Parent().ID()), map[int]bool{}
			got.Loaded, got.Spawned, got.Persistent = o.Loaded(), o.Spawned(), o.Persistent()
			for _, tie := range o.Relationships() {
				got.Related[slices.Index(m.ids, tie.Other.ID())] = true
			}
			if o.Loaded() {
				got.Body, got.X = o.HasBody(), int(o.Position()[0])
				got.Count, got.Colour = int(m.get(o, "counter", "count").(int64)), int(m.get(o, "paint", "colour").(int64))
			}
			m.same(fmt.Sprintf("%d %+v", n, got), fmt.Sprintf("%d %+v", n, *want))
			m.same(s.Named(want.Name), o)
		}
	})
}

func TestLifecycleAgreesWithAMap(t *testing.T) {
	parent := t.TempDir()
	definitions := []region.Definition{modelCounter, region.MapNamespace{Name: "paint"}, refusingNamespace}
	rapid.Check(t, func(t *rapid.T) {
		m := &lifecycleModel{ids: []uuid.UUID{uuid.Nil}, objects: map[int]*modelled{}}
		actions := map[string]func(*rapid.T){
			"": m.compare, "generate": m.generate, "generate too": m.generate, "spawn": m.spawn, "set": m.write, "rename": m.rename,
			"parent": m.adopt, "relate": m.relate, "persist": m.persist, "unload": m.unload, "load": m.reload, "delete": m.remove,
			"beats": func(*rapid.T) { step(m.Region, 10) },
		}
		if rapid.IntRange(0, 4).Draw(t, "storeless") == 4 {
			m.rig = newMemoryRig(t, definitions...)
		} else {
			m.rig, actions["restart"] = newRig(t, parent, definitions...), m.reopen
		}
		t.Repeat(actions)
	})
}
