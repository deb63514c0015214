package region_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

func TestDirtyNamespaceSavesOnlyItself(t *testing.T) {
	g := newRig(t, t.TempDir(), &rigNamespace{Name: "a"}, &rigNamespace{Name: "b"})
	g.do(func(s *region.Scene) {
		g.box(s, "x", region.Values{"a": {}, "b": {}})
		g.box(s, "y", region.Values{"a": {}, "b": {}})
	})
	g.stop()
	g.exec(`CREATE TABLE writes (key INT); CREATE TRIGGER noting AFTER INSERT ON contents BEGIN INSERT INTO writes VALUES (new.key); END`)
	g.start()
	g.ok(g.commit(func(s *region.Scene) {
		g.set(s.Named("x"), region.Values{"b": {"count": 1}})
		g.set(s.Named("y"), region.Values{"world": {"position": vector{1, 2, 3}}})
	}))
	var written string
	g.ok(g.sql().QueryRow(`SELECT group_concat(key) FROM writes`).Scan(&written))
	g.same(written, 1<<16|g.db.Namespaces()["b"])
}

func TestTransientKeysAndObjectsNeverReachTheStore(t *testing.T) {
	g := newRig(t, t.TempDir(), &rigNamespace{Name: "typed"}, &rigBehaviour{Name: "idle"}, region.MapNamespace{Name: "free", Transient: []string{"mood"}})
	moody := property.Map{"count": 1, "mood": "secret"}
	g.ok(g.commit(func(s *region.Scene) {
		g.box(s, "a", region.Values{"typed": moody, "free": moody, "behaviours": {"idle": moody}})
		g.ok(g.box(s, "secret", nil).SetPersistent(false))
		g.ok(s.SetData("notes", "state", rigState{Mood: "secret"}))
	}))
	var objects, secrets int
	g.ok(g.sql().QueryRow(`SELECT (SELECT count(*) FROM objects), count(*) FROM (SELECT data FROM contents UNION SELECT data FROM vals)
		WHERE instr(data, CAST('secret' AS BLOB))`).Scan(&objects, &secrets))
	g.same([]any{objects, secrets, g.stored(1, "free")}, "[1 0 map[count:1]]")
}

func TestSimulatedChangesAreSavedWithinTheInterval(t *testing.T) {
	g := newRig(t, t.TempDir())
	g.do(func(s *region.Scene) { g.box(s, "a", region.Values{"physics": {"velocity": vector{1, 0, 0}}}) })
	for beat := 1; beat <= 45; beat++ {
		g.Step()
		g.ok(<-g.db.Save(store.Batch{}))
		saved := float32(0)
		for _, o := range rigMust(g.db.Read([]int64{1})) {
			saved = o.Position[0]
		}
		if lag := float32(beat)/10 - saved; lag > float32(region.DefaultSaveInterval.Seconds()) {
			t.Fatalf("at beat %d the store is %v m behind", beat, lag)
		}
	}
}

func TestTimerOfAnObjectThatIsNotSavedCausesNoWrites(t *testing.T) {
	g := newRig(t, t.TempDir())
	g.ok(g.commit(func(s *region.Scene) {
		rigMust(s.Generate(region.Spec{Template: "box", Overrides: rigAttach("patrol")}))
	}))
	before := rigMust(g.db.Values())
	step(g.Region, 30)
	g.ok(<-g.db.Save(store.Batch{}))
	g.same(rigMust(g.db.Values()), before)
}

func TestLoadDoesNotSaveHalfACommand(t *testing.T) {
	g := newRig(t, t.TempDir(), &rigNamespace{Name: "purse"})
	g.ok(g.commit(func(s *region.Scene) {
		g.box(s, "payer", region.Values{"purse": {"count": 5}})
		g.ok(g.box(s, "away", nil).Unload())
	}))
	g.do(func(s *region.Scene) {
		g.set(s.Named("payer"), region.Values{"purse": {"count": 0}})
		g.ok(s.Named("away").Load())
		g.same(g.stored(1, "purse")["count"], 5)
	})
	g.same(g.stored(1, "purse")["count"], 0)
}

func TestValueThatCannotBeSavedHarmsOnlyItsObject(t *testing.T) {
	broken := &rigBehaviour{
		Name:   "broken",
		Create: func(self region.Self, _ *rigState) { self.SubscribeTick() },
		Tick:   func(_ region.Self, state *rigState) { state.Level = math.NaN() },
	}
	g := newRig(t, t.TempDir(), broken)
	g.do(func(s *region.Scene) { g.box(s, "a", rigAttach("broken")) })
	g.Step()
	g.ok(g.commit(func(s *region.Scene) { g.ok(g.box(s, "b", nil).Unload()) }))
	g.mentions(g.commit(func(s *region.Scene) { broken.State(s.Named("a")).Count++ }), "cannot be saved", "broken.level")
	g.do(func(s *region.Scene) {
		o := s.Named("a")
		g.mentions(o.Unload(), "cannot be saved")
		g.same(o.State(), "spawned")
		g.set(o, region.Values{"behaviours": {"broken": property.Map{"level": 1}}})
	})
}

func TestRowThatFailedOnceIsSavedLater(t *testing.T) {
	fault := errors.New("busy")
	g := newRig(t, t.TempDir(), &rigNamespace{Name: "fickle", Save: func(region.Object, *rigState, property.Map) error { return fault }})
	g.mentions(g.commit(func(s *region.Scene) { g.box(s, "a", region.Values{"fickle": {"count": 3}}) }), "busy")
	fault = nil
	step(g.Region, 20)
	g.same(g.stored(1, "fickle")["count"], 3)
}

func TestUnloadHookCannotCostAnObjectItsRows(t *testing.T) {
	g := newRig(t, t.TempDir(), &rigNamespace{Name: "later"}, &rigNamespace{Name: "earlier", Unload: func(o region.Object, _ *rigState) {
		check(t, o.Scene().Named("other").Unload())
		if _, err := o.Set(region.Values{"earlier": {"count": 1}}); !errors.Is(err, region.ErrUnloaded) {
			t.Errorf("a change after the last save: %v", err)
		}
	}})
	g.do(func(s *region.Scene) {
		g.box(s, "other", nil)
		g.ok(g.box(s, "a", region.Values{"earlier": {}, "later": {"count": 2}}).Unload())
	})
	g.load("a")
	g.do(func(s *region.Scene) { g.same(g.get(s.Named("a"), "later", "count"), 2) })
}

func TestFailingStoreRefusesWritesAndLosesNothing(t *testing.T) {
	g := newRig(t, t.TempDir())
	g.ok(g.commit(func(s *region.Scene) { g.box(s, "acknowledged", nil) }))
	g.exec(`CREATE TRIGGER full BEFORE INSERT ON contents BEGIN SELECT RAISE(FAIL, 'the disk is full'); END`)
	g.refused(g.commit(func(s *region.Scene) { g.box(s, "waiting", nil) }), region.ErrStore)
	g.refused(g.commit(func(s *region.Scene) { g.box(s, "refused", nil) }), region.ErrStore)
	g.mentions(g.Health(), "the disk is full")
	step(g.Region, 20)
	g.exec(`DROP TRIGGER full`)
	g.ok(<-g.db.Save(store.Batch{}))
	g.ok(g.Health())
	step(g.Region, 20)
	g.mentions(g.takeLog(), "saving fails", "saving works again")
	g.restart()
	g.do(func(s *region.Scene) { g.same(rigNames(s.InSphere(vector{}, 1, nil)), "[acknowledged waiting]") })
}

func TestFailedStartSavesNothing(t *testing.T) {
	g := newRig(t, t.TempDir())
	g.stop()
	_, err := region.New(region.Config{Store: rigMust(g.folder.OpenRegion(rigRegionID)), Setup: func(s *region.Scene) error {
		o := g.box(s, "a", nil)
		return errors.Join(o.Unload(), o.Load(), context.Canceled)
	}})
	g.refused(err, context.Canceled)
	g.start()
	g.same(g.IDs(), "[]")
}

func TestKeyedDataLasts(t *testing.T) {
	g := newRig(t, t.TempDir())
	g.do(func(s *region.Scene) {
		for _, key := range []string{"b", "gone", "a"} {
			g.ok(s.SetData("scores", key, rigState{Count: len(key)}))
		}
		g.ok(s.SetData("other", "a", "text"))
		g.mentions(s.SetData("scores", "a", math.Inf(1)), "value")
		g.mentions(s.SetData("scores", "", 1), "key")
		g.mentions(s.SetData("no good", "a", 1), "namespace")
	})
	g.restart()
	g.do(func(s *region.Scene) { g.ok(s.SetData("scores", "gone", nil)) })
	g.restart()
	g.do(func(s *region.Scene) {
		var state rigState
		g.ok(s.Data("scores", "a", &state))
		g.same([]any{state.Count, s.DataKeys("scores")}, "[1 [a b]]")
		g.refused(s.Data("scores", "gone", &state), region.ErrNotFound)
	})
}

func TestDepartureKeepsTimersItemsAndPersistence(t *testing.T) {
	var to *rig
	alarm := &rigBehaviour{
		Name:       "alarm",
		Create:     func(self region.Self, _ *rigState) { self.After("ring", 5e8) },
		PostCreate: func(self region.Self, _ *rigState, _ bool) { to.note("persistent", self.Persistent()) },
		Timer:      func(self region.Self, _ *rigState, name string) { to.note(name, self.Scene().Now()) },
	}
	from := newRig(t, t.TempDir(), alarm)
	to = newRig(t, t.TempDir(), alarm)
	from.do(func(s *region.Scene) {
		from.box(s, "a", region.Values{"behaviours": {"alarm": true}, "inventory": {"items": []string{"box"}}})
	})
	step(from.Region, 2)
	step(to.Region, 10)
	var delivery region.Delivery
	var verdicts []region.Verdict
	from.do(func(s *region.Scene) {
		rigMust(s.Named("a").Dispatch(region.Destination{Region: rigRegionID, Position: vector{5, 6, 7}}))
		delivery = s.Outbox(rigRegionID, 1)
	})
	to.do(func(s *region.Scene) {
		verdicts = s.Admit(delivery, 0)
		o := s.Named("a")
		to.same([]any{o.Name(), o.State(), o.Position(), len(o.Items())}, "[a spawned [5 6 7] 1]")
	})
	step(to.Region, 5)
	to.noted("persistent true, persistent true, ring 1.3s")
	from.do(func(s *region.Scene) { s.Settle(rigRegionID, verdicts) })
	from.restart()
	to.restart()
	to.same([]int{len(from.IDs()), len(to.IDs())}, "[0 2]")
}
