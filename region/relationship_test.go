package region_test

import (
	"testing"

	"github.com/heartland-sim/heartland/region"
)

func newSociableRig(t *testing.T) (g *rig) {
	g = newRig(t, t.TempDir(), &rigBehaviour{Name: "sociable", Relationship: func(self region.Self, _ *rigState, change region.RelationshipChange) {
		g.note(self.Name(), change.Kind, change.Added, change.OtherDeleted)
	}})
	g.do(func(s *region.Scene) {
		g.ok(g.box(s, "a", rigAttach("sociable")).Relate("friend", g.box(s, "b", rigAttach("sociable"))))
	})
	g.noted("a friend true false, b friend true false")
	return g
}

func TestEachSideOfARelationshipIsTold(t *testing.T) {
	g := newSociableRig(t)
	g.restart()
	g.do(func(s *region.Scene) {
		a, b := s.Named("a"), s.Named("b")
		g.ok(b.Relate("friend", a))
		g.refused(a.Relate("friend", a), region.ErrConflict)
		g.refused(a.Unrelate("foe", b), region.ErrNotFound)
		g.noted("")
		g.ok(b.Relate("foe", a))
		g.ok(b.Unrelate("friend", a))
		g.ok(a.ForceDelete())
		g.noted("b foe true false, a foe true false, b friend false false, a friend false false, b foe false true")
		g.same(b.Relationships(), "[]")
	})
}

func TestUnloadedSideIsToldOnceWhenLoaded(t *testing.T) {
	g := newSociableRig(t)
	g.do(func(s *region.Scene) {
		g.ok(s.Named("a").Unload())
		g.ok(s.Named("b").ForceDelete())
	})
	g.restart()
	g.noted("")
	g.load("a")
	g.restart()
	g.noted("a friend false true")
}

func TestTiesToWhatWasNotSavedEndForGood(t *testing.T) {
	g := newSociableRig(t)
	var spec region.Spec
	g.do(func(s *region.Scene) {
		a, b := s.Named("a"), s.Named("b")
		spec = region.Spec{Template: "box", ID: b.ID(), Persistent: true}
		g.ok(a.SetParent(b))
		g.ok(b.SetPersistent(false))
		g.ok(a.Unload())
	})
	g.restart()
	g.do(func(s *region.Scene) { rigMust(s.Generate(spec)) })
	g.restart()
	g.load("a")
	g.noted("a friend false true")
	g.do(func(s *region.Scene) {
		g.same([]any{s.Named("a").Parent().IsZero(), s.Named("a").Relationships()}, "[true []]")
	})
}
