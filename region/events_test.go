package region_test

import (
	"testing"

	"github.com/heartland-sim/heartland/region"
)

func TestEventsTellAnObjectsLife(t *testing.T) {
	g := newMemoryRig(t)
	g.do(func(s *region.Scene) {
		for kind, name := range []string{"created", "loaded", "deleted", "unloaded", "spawned", "despawned", "renamed", "changed"} {
			s.On(region.EventKind(kind), func(e region.Event) {
				if e.New == nil {
					g.note(name, e.Object.HasBody())
				} else {
					g.note(name+e.Key, e.Old, e.New)
				}
			})
		}
		s.On(region.Created, func(region.Event) { g.note("cancelled") })()
		o := g.box(s, "a", nil)
		g.set(o, region.Values{"world": {"sight": 64, "visibility": 9}})
		g.ok(o.Unload())
	})
	g.noted("created true, spawned true, renamed box_1 a, changedvisibility 0 9, despawned true, unloaded true")
	g.load("a")
	g.do(func(s *region.Scene) { g.ok(s.Named("a").ForceDelete()) })
	g.noted("loaded true, deleted true")
}

func TestPerceptionEventsNameEvenTheDeleted(t *testing.T) {
	var g *rig
	var seen region.Object
	g = newMemoryRig(t, &rigBehaviour{Name: "alert", Perceive: func(_ region.Self, _ *rigState, other region.Object, entered bool) {
		g.note("hook", other == seen, entered)
	}})
	g.do(func(s *region.Scene) {
		g.box(s, "wolf", region.Values{"world": {"type": "mob"}, "behaviours": {"alert": true}})
		seen = g.box(s, "stone", nil)
		s.On(region.Entered, func(e region.Event) { g.note("entered", e.Other == seen, e.Object.Perceives(seen)) })
		s.On(region.Left, func(e region.Event) { g.note("left", e.Other == seen, e.Object.Perceives(seen)) })
	})
	g.Step()
	g.do(func(*region.Scene) { g.ok(seen.ForceDelete()) })
	g.Step()
	g.noted("hook true true, entered true true, hook true false, left true false")
}

func TestListenerThatPanicsIsDropped(t *testing.T) {
	g := newMemoryRig(t)
	g.do(func(s *region.Scene) {
		s.OnHeartbeat(func(*region.Scene) { g.note("faulty"); panic("boom") })
		s.OnHeartbeat(func(*region.Scene) { g.note("sound") })
	})
	step(g.Region, 2)
	g.noted("faulty, sound, sound")
	g.mentions(g.takeLog(), "panic=boom")
}

func TestWatchTellsValuesAndThenChanges(t *testing.T) {
	stats := &rigNamespace{Name: "stats"}
	g := newMemoryRig(t, stats)
	var o region.Object
	expect := func(want string, change func(*region.Scene)) {
		t.Helper()
		g.do(change)
		g.Step()
		g.noted(want)
	}
	expect("spawned map[stats:map[count:0 level:0 mood:]]", func(s *region.Scene) {
		o = g.box(s, "a", region.Values{"stats": {}})
		s.Watch([]region.Object{o}, []string{"stats"}, func(u region.Update) { g.note(u.State, u.Values) })
		s.Watch([]region.Object{o}, nil, func(region.Update) {})()
	})
	expect("spawned map[stats:map[count:2]]", func(*region.Scene) { stats.Mut(o).Count++; stats.Mut(o).Count++ })
	expect("", func(*region.Scene) { g.ok(o.SetPosition(vector{1, 2, 3})) })
	expect("unloaded map[]", func(*region.Scene) { g.ok(o.Unload()) })
	expect("despawned map[]", func(*region.Scene) { g.ok(o.Load()) })
	expect("gone map[]", func(*region.Scene) { g.ok(o.ForceDelete()) })
}

func TestWatchSeesEquippingAndLateNamespaces(t *testing.T) {
	catalog := region.NewCatalog()
	g := &rig{t: t, Region: newRegion(t, region.Config{Catalog: catalog})}
	var o region.Object
	g.do(func(s *region.Scene) {
		o = g.box(s, "a", region.Values{"inventory": {"items": []string{"base"}}})
		s.Watch([]region.Object{o}, []string{"inventory", "late"}, func(u region.Update) { g.note(u.Values) })
	})
	g.ok(catalog.Add(region.MapNamespace{Name: "late"}))
	for i := range 2 {
		g.do(func(*region.Scene) { g.set(o, region.Values{"late": {"n": i}}) })
		g.Step()
	}
	g.do(func(*region.Scene) { g.ok(o.Hold(o.Children()[0], true)) })
	g.Step()
	g.same(len(g.notes), 4)
	g.mentions(g.notes[1:], "late:map[n:0]", "late:map[n:1]", "equipped:true")
}

func TestDumpShowsComponentsAndBehaviours(t *testing.T) {
	g := newMemoryRig(t)
	g.do(func(s *region.Scene) {
		components, parts, err := g.box(s, "a", region.Values{"animation": {"speed": 3}, "behaviours": {"follow": true}}).Dump()
		g.ok(err)
		g.mentions(components, "Speed:3", "behaviour.follow", "ticks:1")
		g.same(len(parts), 1)
	})
}
