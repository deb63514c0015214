package region_test

import (
	"fmt"
	"testing"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
)

func TestOverrideWinsKeyByKeyAndSetReturnsThePrevious(t *testing.T) {
	g := newMemoryRig(t, &rigNamespace{Name: "stats", Default: rigState{Mood: "calm"}},
		region.Template{Name: "wolf", Values: region.Values{"stats": {"count": 1, "level": 2}, "notes": {"den": "north"}}})
	g.do(func(s *region.Scene) {
		o := rigMust(s.Generate(region.Spec{Template: "wolf", Overrides: region.Values{"stats": {"count": 5}}}))
		g.same(rigMust(o.Values()), "map[notes:map[den:north] stats:map[count:5 level:2 mood:calm]]")
		g.same(rigMust(o.Set(region.Values{"stats": {"level": 3}, "notes": {"den": nil, "age": 4}})), "map[notes:map[age:<nil> den:north] stats:map[level:2]]")
		g.same(rigMust(o.Values("notes")), "map[notes:map[age:4]]")
		_, err := o.Get("world", "position")
		g.refused(err, region.ErrNotFound)
	})
}

func TestNamespacesAreReadyInOrderAndAllOrNone(t *testing.T) {
	var g *rig
	needing := func(name string, needs ...string) region.Definition {
		return &rigNamespace{
			Name: name, Needs: needs,
			Generate: func(o region.Object, _ *rigState) error { g.note("generate", name, o.HasBody()); return nil },
			Load:     func(region.Object, *rigState, property.Map) { g.note("load", name) },
			Unload:   func(region.Object, *rigState) { g.note("unload", name) },
			Delete:   func(region.Object, *rigState) { g.note("delete", name) },
		}
	}
	g = newRig(t, t.TempDir(), needing("a", "b"), needing("b", "world"), refusingNamespace)
	g.do(func(s *region.Scene) {
		_, err := s.Generate(region.Spec{Template: "base", Persistent: true, Overrides: region.Values{"b": {}, "refusing": {}, "inventory": {"items": []string{"box"}}}})
		g.mentions(err, "refusing", "no room")
		g.noted("generate b true, delete b")
		g.same(s.Counts(), region.Counts{})
		g.same(g.IDs(), "[]")

		o := rigMust(s.Generate(region.Spec{Template: "base", Persistent: true, Overrides: region.Values{"a": {}}}))
		g.ok(o.Rename("a"))
		g.ok(o.Unload())
	})
	g.load("a")
	g.do(func(s *region.Scene) { g.ok(s.Named("a").ForceDelete()) })
	g.noted("generate b true, generate a true, unload a, unload b, load b, load a, delete a, delete b")
}

func TestCatalogRefusesWhatCannotWork(t *testing.T) {
	g := newMemoryRig(t)
	for want, definitions := range map[string][]region.Definition{
		"not defined":      {&rigNamespace{Name: "a", Needs: []string{"b"}}},
		"needs it in turn": {&rigNamespace{Name: "a", Needs: []string{"b"}}, &rigNamespace{Name: "b", Needs: []string{"a"}}},
		"after all others": {&rigNamespace{Name: "a", Needs: []string{"behaviours"}}},
		"defined twice":    {&rigNamespace{Name: "world"}},
		"reserved":         {&rigNamespace{Name: "object"}},
		"must be a struct": {&region.Behaviour[int]{Name: "a"}},
		"inventories deep": {region.Template{Name: "a", Values: region.Values{"inventory": {"items": []string{"a"}}}}},
	} {
		catalog := region.NewCatalog()
		g.mentions(catalog.Add(append(definitions, region.Template{Name: "sound"})...), want)
		g.same(catalog.Templates(), region.NewCatalog().Templates())
	}
}

func TestFailedSetChangesNothing(t *testing.T) {
	g := newRig(t, t.TempDir(), refusingNamespace, &rigNamespace{Name: "kept"}, &rigNamespace{Name: "fresh"}, &rigBehaviour{Name: "idle"}, region.MapNamespace{Name: "paint"})
	describe := func(s *region.Scene) (text string) {
		for o := range s.Objects(0) {
			text += fmt.Sprintln(o.Name(), o.State(), rigMust(o.Values()))
		}
		return text
	}
	var before string
	g.do(func(s *region.Scene) {
		g.box(s, "taken", nil)
		var objects []region.Object
		for _, template := range []string{"base", "box", "avatar"} {
			objects = append(objects, rigMust(s.Generate(region.Spec{Template: template, Persistent: true, Overrides: region.Values{
				"kept": {"count": 1}, "paint": {"colour": "red"}, "behaviours": {"idle": true}, "inventory": {"items": []string{"box"}},
			}})))
		}
		for kind := region.Created; kind <= region.PropertyChanged; kind++ {
			s.On(kind, func(e region.Event) { g.note(e) })
		}
		before = describe(s)
		for _, o := range objects {
			for want, fault := range map[string]region.Values{
				"no room": {"refusing": {}}, "is in use": {"world": {"name": "taken"}}, "world.instance": {"world": {"instance": "elsewhere"}},
				"kept.count": {"kept": {"count": "many"}}, "paint.colour": {"paint": {"colour": 3}}, "kept.level": {"kept": {"level": notANumber}},
				"no such namespace": {"unknown": {}}, "no such behaviour": rigAttach("unknown"),
			} {
				values := region.Values{
					"world": {"name": "new", "position": vector{1, 2, 3}, "scale": vector{2, 2, 2}, "type": "light"}, "avatar": {"gait": "fly"},
					"kept": {"count": 2}, "fresh": {}, "paint": {"colour": nil, "coats": 2}, "behaviours": {"idle": nil}, "inventory": {"items": []string{"base"}},
				}
				for name, keys := range fault {
					values[name] = keys
				}
				_, err := o.Set(values)
				g.mentions(err, want)
				g.same(describe(s), before)
				g.same(o.Check(values) == nil, want == "no room")
			}
		}
		g.noted("")
	})
	g.restart()
	g.do(func(s *region.Scene) { g.same(describe(s), before) })
}

func TestTypeDecidesWhatAnObjectTakesPartIn(t *testing.T) {
	g := newRig(t, t.TempDir(), region.Type{Name: "ghost", Perceives: true})
	want := map[string]string{"player": "[true true]", "mob": "[true true]", "structure": "[false true]", "light": "[false false]", "sound": "[false false]", "ghost": "[true false]"}
	g.do(func(s *region.Scene) {
		for kind := range want {
			g.box(s, kind, region.Values{"world": {"type": kind}})
		}
	})
	g.restartWith()
	g.do(func(s *region.Scene) {
		for kind, roles := range want {
			e := s.Named(kind).Entity()
			g.same([]bool{s.Tables().Sight.Has(e), s.Tables().Solid.Has(e)}, roles)
		}
	})
}

func TestCyclicReferencesResolveAfterALoad(t *testing.T) {
	type bond struct {
		Mate   property.Ref
		Young  region.TemplateRef
		Routes map[string][]vector
	}
	var g *rig
	bonds := &region.Namespace[bond]{Name: "bond"}
	bonds.Load = func(o region.Object, b *bond, _ property.Map) {
		mate := o.Scene().Resolve(b.Mate)
		template, _ := b.Young.In(o.Scene())
		g.note(o.Name(), mate.Name(), bonds.Get(mate).Mate == o.Ref(), template.Name, b.Routes)
	}
	g = newRig(t, t.TempDir(), bonds)
	g.do(func(s *region.Scene) {
		a, b := g.box(s, "a", nil), g.box(s, "b", nil)
		g.set(a, region.Values{"bond": {"mate": b.Ref(), "young": "box", "routes": map[string][]vector{"home": {{1, 2, 3}}}}})
		g.set(b, region.Values{"bond": {"mate": a.Ref(), "young": "bot"}})
	})
	g.restart()
	g.noted("a b true box map[home:[[1 2 3]]], b a true bot map[]")
}

func TestStructsMayGainLoseAndRetypeFields(t *testing.T) {
	type first struct{ Kept, Lost, Retyped int }
	type second struct {
		Kept, Gained int
		Retyped      string
	}
	g := newRig(t, t.TempDir(), &region.Namespace[first]{Name: "data"}, &region.Behaviour[first]{Name: "data"})
	original, values := g.definitions, property.Map{"kept": 1, "lost": 2, "retyped": 3}
	expect := func(want string) {
		g.do(func(s *region.Scene) {
			o := s.Named("a")
			g.set(o, region.Values{"data": {}, "behaviours": {"data": true}})
			g.same(rigMust(o.Values("data"))["data"], want)
			g.same(g.get(o, "behaviours", "data"), want)
		})
	}
	g.do(func(s *region.Scene) { g.box(s, "a", region.Values{"data": values, "behaviours": {"data": values}}) })
	later := second{Gained: 9, Retyped: "new"}
	g.restartWith(&region.Namespace[second]{Name: "data", Default: later}, &region.Behaviour[second]{Name: "data", Default: later})
	expect("map[gained:9 kept:1 retyped:new]")
	g.restart()
	g.same(g.stored(1, "data"), "map[gained:9 kept:1 lost:2 retyped:new retyped~old:3]")
	g.restartWith(original...)
	expect("map[kept:1 lost:2 retyped:0]")
	g.restart()
	g.same(g.stored(1, "data")["retyped~old"], "new")
}

func TestSaveAndLoadHooksCoverIrregularData(t *testing.T) {
	type cached struct{ hidden int }
	cache := &region.Namespace[cached]{
		Name: "cache",
		Save: func(_ region.Object, c *cached, saved property.Map) error { saved["twice"] = 2 * c.hidden; return nil },
		Load: func(_ region.Object, c *cached, saved property.Map) { c.hidden = int(saved["twice"].(int64)) / 2 },
	}
	g := newRig(t, t.TempDir(), cache)
	g.do(func(s *region.Scene) { cache.Mut(g.box(s, "a", region.Values{"cache": {}})).hidden = 21 })
	g.restart()
	g.do(func(s *region.Scene) { g.same(cache.Get(s.Named("a")).hidden, 21) })
}

func TestDataOfAnAbsentPlugInIsKept(t *testing.T) {
	ticking := &rigBehaviour{
		Name:   "ticking",
		Create: func(self region.Self, _ *rigState) { self.SubscribeTick(); self.After("late", 1e10) },
		Tick:   func(_ region.Self, state *rigState) { state.Count++ },
	}
	g := newRig(t, t.TempDir(), ticking, &rigNamespace{Name: "stats"})
	plugIn := g.definitions
	g.do(func(s *region.Scene) {
		g.box(s, "a", region.Values{"stats": {"count": 4}, "behaviours": {"ticking": true}})
	})
	g.Step()
	g.restartWith()
	rows := func() any {
		return []any{g.stored(1, "stats"), g.stored(1, "behaviours")["attached"].(property.Map)["ticking"]}
	}
	before := rows()
	g.do(func(s *region.Scene) {
		o := s.Named("a")
		_, err := o.Set(region.Values{"stats": {"count": 5}})
		g.mentions(err, "no such namespace")
		g.set(o, rigAttach("follow"))
		g.ok(o.SetPersistent(false))
		g.ok(o.SetPersistent(true))
		g.ok(o.Unload())
	})
	g.load("a")
	g.restartWith(plugIn...)
	g.same(rows(), before)
	g.Step()
	g.do(func(s *region.Scene) { g.same(ticking.State(s.Named("a")).Count, 2) })
}

func TestNamespaceNumbersDoNotDependOnPlugIns(t *testing.T) {
	a, b, c := &rigNamespace{Name: "a"}, &rigNamespace{Name: "b"}, &rigNamespace{Name: "c"}
	g := newRig(t, t.TempDir(), b, c)
	g.do(func(s *region.Scene) { g.box(s, "x", region.Values{"b": {"count": 2}, "c": {"count": 3}}) })
	g.restartWith(c, a, b)
	before := g.db.Namespaces()
	g.do(func(s *region.Scene) { g.set(s.Named("x"), region.Values{"a": {"count": 1}}) })
	g.restart()
	before["a"] = int64(len(before) + 1)
	g.same(g.db.Namespaces(), before)
	g.do(func(s *region.Scene) {
		x := s.Named("x")
		g.same([]int{a.Get(x).Count, b.Get(x).Count, c.Get(x).Count}, "[1 2 3]")
	})
}
