package region_test

import (
	"context"
	"testing"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

func TestAccessorPinsAFamilyUntilItsLastRelease(t *testing.T) {
	g := newMemoryRig(t)
	g.do(func(s *region.Scene) {
		parent, child := g.box(s, "parent", nil), g.box(s, "child", nil)
		g.ok(child.SetParent(parent))
		accessor := rigMust(s.Access(child.ID()))
		g.ok(accessor.Retain())
		g.mentions(g.Accessors(), child.ID().String()+" 2 ", "accessor_test.go")
		for range 2 {
			g.refused(parent.Unload(), region.ErrConflict)
			g.same(rigMust(accessor.Object()).State(), "spawned")
			g.ok(accessor.Release())
		}
		g.same(g.Accessors(), "[]")

		next := rigMust(s.Access(parent.ID())) // in the same slot
		_, err := accessor.Object()
		for _, err := range []error{err, accessor.Retain(), accessor.Release(), region.Accessor{}.Release()} {
			g.refused(err, region.ErrReleased)
		}
		g.ok(child.Unload())
		g.ok(parent.ForceDelete())
		_, err = next.Object()
		g.refused(err, region.ErrGone)
		g.ok(next.Release())
		_, err = s.Access(parent.ID())
		g.refused(err, region.ErrNotFound)
	})
}

func newUnloadedBox(t *testing.T) (g *rig, id uuid.UUID) {
	g = newRig(t, t.TempDir())
	g.do(func(s *region.Scene) {
		o := g.box(s, "a", nil)
		id = o.ID()
		g.ok(o.Unload())
	})
	return g, id
}

func (g *rig) access(id uuid.UUID) (accessor region.Accessor, err error) {
	err = g.beside(func(ctx context.Context) (err error) { accessor, err = g.Access(ctx, id); return err })
	return accessor, err
}

func TestAccessInATickIsNotReadyAndStartsLoading(t *testing.T) {
	g, id := newUnloadedBox(t)
	g.do(func(s *region.Scene) {
		s.OnHeartbeat(func(s *region.Scene) { _, err := s.Access(id); g.note(err, s.Named("a").State()) })
	})
	step(g.Region, 2)
	g.noted(region.ErrNotReady.Error() + " unloaded, <nil> despawned")
}

func TestAccessFromOutsideWaits(t *testing.T) {
	g, id := newUnloadedBox(t)
	accessor := rigMust(g.access(id))
	g.do(func(*region.Scene) { g.same(rigMust(accessor.Object()).State(), "despawned") })
	g.mentions(g.Accessors(), "accessor_test.go")
}

func TestAwaitWaitsForALoad(t *testing.T) {
	g, id := newUnloadedBox(t)
	g.ok(g.beside(func(ctx context.Context) error {
		return g.Await(ctx, g.Do, func(s *region.Scene) error { _, err := s.Access(id); return err })
	}))
	g.same(len(g.Accessors()), 1)
}

func TestAccessFailsIfTheRowsAreMissing(t *testing.T) {
	g, id := newUnloadedBox(t)
	g.restart()
	g.exec(`DELETE FROM objects; DELETE FROM contents`)
	_, err := g.access(id)
	g.refused(err, region.ErrStore)
}

func TestObjectDeletedWhileLoadingStaysDeleted(t *testing.T) {
	g, _ := newUnloadedBox(t)
	g.do(func(s *region.Scene) { g.ok(s.Named("a").Load()) })
	g.do(func(s *region.Scene) { g.ok(s.Named("a").ForceDelete()) })
	g.Step()
	g.same(g.IDs(), "[]")
	g.restart()
	g.same(g.IDs(), "[]")
}

func TestAccessorsAllocateNothing(t *testing.T) {
	g := newMemoryRig(t)
	g.do(func(s *region.Scene) {
		id := g.box(s, "a", nil).ID()
		g.same(testing.AllocsPerRun(100, func() {
			accessor := rigMust(s.Access(id))
			rigMust(accessor.Object())
			g.ok(accessor.Release())
		}), 0)
	})
}
