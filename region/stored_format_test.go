package region_test

import (
	"os"
	"testing"
	"time"

	"github.com/heartland-sim/heartland/region"
)

// The rows are what the first release stored for a small region. Every later release must
// open them: never change the file, but add another when the format grows.
func TestRowsOfTheFirstReleaseOpen(t *testing.T) {
	var g *rig
	g = newRig(t, t.TempDir(), &rigNamespace{Name: "stats"}, &rigBehaviour{
		Name:   "alarm",
		Create: func(self region.Self, _ *rigState) { self.SubscribeTick(); self.After("ring", time.Second) },
		Tick:   func(_ region.Self, state *rigState) { state.Count++ },
		Timer:  func(self region.Self, state *rigState, name string) { g.note(name, self.Scene().Now(), state.Count) },
	})
	g.stop()
	g.ok(os.Remove(g.databasePath()))
	g.exec(string(rigMust(os.ReadFile("testdata/region_v1.sql"))))
	g.start()
	g.do(func(s *region.Scene) {
		knight, cart := s.Named("knight"), s.Named("cart")
		g.same([]any{knight.State(), knight.Type(), knight.Position(), g.get(knight, "world", "sight"), g.get(knight, "world", "label")}, "[spawned mob [10 20 30] 12 Sir]")
		g.same(rigMust(knight.Values("stats")), "map[stats:map[count:7 level:1.5 mood:]]")
		g.same(knight.Items(), []region.Item{{ID: s.Named("box_2").Ref(), Template: "box", Equipped: true}})
		g.same([]any{cart.State(), cart.Relationships()}, []any{"unloaded", []region.Relationship{{Kind: "owner", Other: knight.Ref()}}})
		var best int
		g.ok(s.Data("scores", "best", &best))
		g.same([]any{best, rigMust(s.Generate(region.Spec{Template: "box"})).Name()}, "[42 box_5]")
	})
	g.load("cart")
	step(g.Region, 6)
	g.noted("ring 1s 9")
	g.do(func(s *region.Scene) {
		cart := s.Named("cart")
		g.same([]any{cart.Position(), g.get(cart, "world", "shape"), cart.Linkset().Parts[1].Offset}, "[[1 2 3] sphere [-1 -2 -3]]")
	})
}
