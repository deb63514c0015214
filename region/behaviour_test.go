package region_test

import (
	"testing"
	"time"

	"github.com/heartland-sim/heartland/region"
)

// newNotingRig has the behaviour "noting", which notes its lifecycle and delays deletion while its count is above 0.
func newNotingRig(t *testing.T, others ...region.Definition) (g *rig) {
	noting := func(hook string) func(region.Self, *rigState) {
		return func(self region.Self, _ *rigState) { g.note(hook, self.Name()) }
	}
	g = newRig(t, t.TempDir(), append(others, &rigBehaviour{
		Name: "noting", PreCreate: noting("pre"), Create: noting("create"), AllCreated: noting("all"), Destroy: noting("destroy"), Unload: noting("unload"),
		PostCreate: func(self region.Self, _ *rigState, loaded bool) { g.note("post", self.Name(), loaded) },
		ShouldDelete: func(self region.Self, state *rigState) bool {
			g.note("should", self.Name())
			state.Count--
			return state.Count < 0
		},
	})...)
	return g
}

func TestHookOrder(t *testing.T) {
	g := newNotingRig(t,
		region.Template{Name: "gem", Values: rigAttach("noting")},
		region.Template{Name: "bag", Values: region.Values{"behaviours": {"noting": true}, "inventory": {"items": []string{"gem"}}}})
	g.do(func(s *region.Scene) {
		o, err := s.Create(region.Spec{Template: "bag", Persistent: true})
		g.ok(err)
		g.noted("pre gem_2, pre bag_1")
		g.ok(o.Rename("bag"))
		g.ok(o.AddToWorld())
		g.noted("create bag, create gem_2, post bag false, post gem_2 false, all bag, all gem_2")
		g.refused(o.AddToWorld(), region.ErrConflict)
	})
	const loading = "pre bag, pre gem_2, post bag true, post gem_2 true, all bag, all gem_2"
	g.restart()
	g.noted(loading)
	g.do(func(s *region.Scene) { g.ok(s.Named("bag").Unload()) })
	g.noted("unload gem_2, unload bag")
	g.restart()
	g.noted("")
	g.load("gem_2")
	g.noted(loading)
	g.do(func(s *region.Scene) { g.same(rigMust(s.Named("bag").Delete()), true) })
	g.noted("should bag, destroy gem_2, destroy bag")
}

func TestDelayedDeletionGoesOnAfterARestart(t *testing.T) {
	g := newNotingRig(t)
	g.do(func(s *region.Scene) {
		stubborn := region.Values{"behaviours": {"noting": map[string]any{"count": 3}}}
		slow, forced := g.box(s, "slow", stubborn), g.box(s, "forced", stubborn)
		g.notes = nil
		g.same(rigMust(slow.Delete()), false)
		g.ok(forced.ForceDelete())
		g.noted("should slow, destroy forced")
		g.refused(forced.ForceDelete(), region.ErrGone)
	})
	g.Step()
	g.restart()
	g.notes = nil
	step(g.Region, 5)
	g.noted("should slow, should slow, destroy slow")
	g.restart()
	g.same(g.IDs(), "[]")
}

func TestObjectNeverAddedToTheWorldIsThrownAway(t *testing.T) {
	g := newNotingRig(t)
	g.do(func(s *region.Scene) {
		rigMust(s.Create(region.Spec{Template: "box", Persistent: true, Overrides: rigAttach("noting")}))
	})
	g.noted("pre box_1")
	g.same(g.IDs(), "[]")
}

func TestBehaviourThatAHookAttachesIsCreatedOnce(t *testing.T) {
	g := newNotingRig(t, &rigBehaviour{Name: "attaching", Create: func(self region.Self, _ *rigState) { rigMust(self.Set(rigAttach("noting"))) }})
	g.do(func(s *region.Scene) {
		o := g.box(s, "a", rigAttach("attaching"))
		g.noted("pre box_1, create box_1, post box_1 false, all box_1")
		g.set(o, region.Values{"behaviours": {"noting": nil}})
		g.ok(o.ForceDelete())
		g.noted("destroy a")
	})
}

func TestTickSubscriptionsAreCountedAndSaved(t *testing.T) {
	counter := &rigBehaviour{
		Name:    "counter",
		Create:  func(self region.Self, _ *rigState) { self.SubscribeTick(); self.SubscribeTick() },
		Tick:    func(_ region.Self, state *rigState) { state.Count++ },
		Message: func(self region.Self, _ *rigState, _ region.Message) { self.UnsubscribeTick() },
	}
	g := newRig(t, t.TempDir(), counter)
	g.do(func(s *region.Scene) { g.box(s, "a", rigAttach("counter")); g.box(s, "idle", nil) })
	for _, want := range [][2]int{{3, 1}, {6, 1}, {6, 0}} {
		step(g.Region, 2)
		g.same(g.Step().Systems[1].Entities, want[1])
		g.restart()
		g.do(func(s *region.Scene) {
			g.same(counter.State(s.Named("a")).Count, want[0])
			rigMust(s.Named("a").Send(region.Message{}))
		})
	}
}

func TestTimersKeepTheirTimeAcrossRestartAndUnloading(t *testing.T) {
	var g *rig
	g = newRig(t, t.TempDir(), &rigBehaviour{
		Name: "alarm",
		Create: func(self region.Self, _ *rigState) {
			self.After("once", time.Hour)
			self.After("once", 500*time.Millisecond)
			self.Every("often", 300*time.Millisecond)
			self.After("never", time.Millisecond)
			self.Cancel("never")
		},
		Timer: func(self region.Self, _ *rigState, name string) { g.note(name, self.Scene().Now()) },
	})
	g.do(func(s *region.Scene) { g.box(s, "a", rigAttach("alarm")) })
	step(g.Region, 4)
	g.restart()
	step(g.Region, 3)
	g.noted("often 300ms, once 500ms, often 600ms")
	g.do(func(s *region.Scene) { g.ok(s.Named("a").Unload()) })
	step(g.Region, 12)
	g.restart()
	g.load("a")
	step(g.Region, 2)
	g.noted("often 2s, often 2.1s")
}

func TestClockGoesOnWhenNothingElseChanged(t *testing.T) {
	g := newRig(t, t.TempDir())
	step(g.Region, 35)
	g.restart()
	g.do(func(s *region.Scene) { g.same(s.Now(), "3.5s") })
}

func TestHookThatUnloadsItsObjectKeepsItsLastChange(t *testing.T) {
	sleeper := &rigBehaviour{Name: "sleeper", Message: func(self region.Self, state *rigState, _ region.Message) {
		state.Count = 7
		check(t, self.Unload())
	}}
	g := newRig(t, t.TempDir(), sleeper)
	g.ok(g.commit(func(s *region.Scene) { g.box(s, "a", rigAttach("sleeper")) }))
	g.do(func(s *region.Scene) { rigMust(s.Named("a").Send(region.Message{})) })
	g.load("a")
	g.do(func(s *region.Scene) { g.same(sleeper.State(s.Named("a")).Count, 7) })
}

func TestMessagesReachBehavioursInOrderOfName(t *testing.T) {
	var g *rig
	listening := func(name string) region.Definition {
		return &rigBehaviour{Name: name, Message: func(self region.Self, _ *rigState, m region.Message) {
			g.note(name, m.Topic, m.Body, self.Scene().Resolve(m.From).Name())
		}}
	}
	g = newMemoryRig(t, listening("second"), listening("first"), &rigBehaviour{Name: "deaf"})
	g.do(func(s *region.Scene) {
		o := g.box(s, "a", rigAttach("second", "deaf", "first"))
		g.same(rigMust(o.Send(region.Message{Topic: "hit", Body: 3, From: o.Ref()})), 2)
		g.noted("first hit 3 a, second hit 3 a")
		g.ok(o.Unload())
		_, err := o.Send(region.Message{})
		g.refused(err, region.ErrUnloaded)
	})
}

func TestPanicDisablesOneBehaviourOfOneObject(t *testing.T) {
	fragile := &rigBehaviour{
		Name:   "fragile",
		Create: func(self region.Self, _ *rigState) { self.SubscribeTick() },
		Tick: func(self region.Self, state *rigState) {
			if state.Count++; self.Name() == "faulty" && state.Count == 2 {
				panic("boom")
			}
		},
	}
	g := newMemoryRig(t, fragile)
	counts := func(want string) {
		step(g.Region, 5)
		g.do(func(s *region.Scene) {
			g.same([]int{fragile.State(s.Named("faulty")).Count, fragile.State(s.Named("sound")).Count}, want)
		})
	}
	g.do(func(s *region.Scene) {
		g.box(s, "faulty", rigAttach("fragile"))
		g.box(s, "sound", rigAttach("fragile"))
	})
	counts("[2 5]")
	g.mentions(g.takeLog(), "panic=boom", "name=faulty", "behaviour=fragile", "behaviour_test.go")
	g.do(func(s *region.Scene) { g.set(s.Named("faulty"), rigAttach("fragile")) })
	counts("[7 10]")
}

func TestEndlessHooksAreStopped(t *testing.T) {
	g := newMemoryRig(t, &rigBehaviour{Name: "echo", Message: func(self region.Self, _ *rigState, m region.Message) { rigMust(self.Send(m)) }})
	g.do(func(s *region.Scene) {
		o := g.box(s, "a", rigAttach("echo"))
		g.same([]int{rigMust(o.Send(region.Message{})), rigMust(o.Send(region.Message{}))}, "[1 0]")
	})
	g.mentions(g.takeLog(), "set one another off")
}

func TestSteadyBeatWithBehavioursAllocatesNothing(t *testing.T) {
	g := newRig(t, t.TempDir(), &rigBehaviour{
		Name:   "busy",
		Create: func(self region.Self, _ *rigState) { self.SubscribeTick(); self.Every("beat", 1) },
		Tick:   func(_ region.Self, state *rigState) { state.Count++ },
		Timer:  func(self region.Self, _ *rigState, _ string) { self.After("again", 1) },
	})
	g.do(func(s *region.Scene) {
		g.box(s, "resting", nil)
		for range 20 {
			rigMust(s.Generate(region.Spec{Template: "box", Spawn: true, Overrides: rigAttach("busy")}))
		}
	})
	step(g.Region, 20)
	g.ok(g.commit(func(*region.Scene) {}))
	g.same(testing.AllocsPerRun(200, func() { g.Step() }), 0)
}
