package region_test

import (
	"testing"

	"github.com/heartland-sim/heartland/region"
)

func TestItemsFollowTheirHolder(t *testing.T) {
	g := newRig(t, t.TempDir())
	expect := func(want string) {
		t.Helper()
		g.Step()
		g.do(func(s *region.Scene) {
			sword, coin := s.Named("box_2"), s.Named("box_3")
			g.same([]any{sword.State(), sword.Position(), coin.State(), coin.Position()}, want)
		})
	}
	g.do(func(s *region.Scene) {
		o := g.box(s, "knight", region.Values{"inventory": {"items": []any{region.Item{Template: "box", Equipped: true}, "box"}}})
		g.ok(o.SetPosition(vector{5, 6, 30}))
		coin := s.Named("box_3")
		for _, err := range []error{coin.Spawn(), coin.Unload(), coin.SetPersistent(false)} {
			g.refused(err, region.ErrConflict)
		}
	})
	expect("[spawned [5 6 30] despawned [5 6 30]]")
	g.restart()
	g.do(func(s *region.Scene) { g.ok(s.Named("knight").SetPosition(vector{9, 6, 30})) })
	expect("[spawned [9 6 30] despawned [9 6 30]]")
	g.do(func(s *region.Scene) { g.ok(s.Named("knight").Unload()) })
	expect("[unloaded [0 0 0] unloaded [0 0 0]]")
	g.load("knight")
	expect("[despawned [9 6 30] despawned [9 6 30]]")
	g.do(func(s *region.Scene) {
		o := s.Named("knight")
		g.ok(o.Spawn())
		g.set(o, region.Values{"inventory": {"items": []region.Item{{ID: s.Named("box_3").Ref(), Equipped: true}}}})
	})
	expect("[gone [0 0 0] spawned [9 6 30]]")
	g.do(func(s *region.Scene) { g.ok(s.Named("knight").SetPersistent(false)) })
	g.restart()
	g.same(g.IDs(), "[]")
}

func TestEquippedItemThatGainsABodyJoinsItsHolder(t *testing.T) {
	g := newMemoryRig(t)
	g.do(func(s *region.Scene) {
		holder := g.box(s, "a", region.Values{"world": {"position": vector{1, 2, 3}}, "inventory": {"items": []region.Item{{Template: "base", Equipped: true}}}})
		item := holder.Children()[0]
		g.set(item, region.Values{"world": {}})
		g.same([]any{item.State(), item.Position()}, "[spawned [1 2 3]]")
	})
}

func TestNewHolderTakesItemsAlongIntoTheWorld(t *testing.T) {
	g := newRig(t, t.TempDir())
	g.do(func(s *region.Scene) {
		holder := rigMust(s.Create(region.Spec{Template: "box", Persistent: true}))
		g.ok(holder.Hold(g.box(s, "old", nil), false))
		g.ok(holder.Hold(rigMust(s.Create(region.Spec{Template: "box", Spawn: true})), false))
		g.ok(holder.AddToWorld())
	})
	g.restart()
	g.do(func(s *region.Scene) {
		g.same([]any{rigNames(s.Named("box_1").Children()), len(s.InSphere(vector{}, 1, nil))}, "[[old box_3] 0]")
	})
}
