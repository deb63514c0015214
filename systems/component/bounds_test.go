package component_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
)

func TestRefitEnclosesTurnedParts(t *testing.T) {
	tables := component.Register(ecs.NewWorld())
	quarterTurn := mgl32.QuatRotate(math.Pi/2, mgl32.Vec3{0, 0, 1})
	linkset := tables.World.Create(tables.Bounds)
	parts, err := tables.PartOf.CreateChildren(linkset, 2, tables.Local, tables.Shape)
	if err != nil {
		t.Fatal(err)
	}
	copy(tables.Local.In(parts), []component.Local{{Rotation: mgl32.QuatIdent()}, {Position: mgl32.Vec3{10, 0, 0}, Rotation: quarterTurn}})
	copy(tables.Shape.In(parts), []component.Shape{{Size: mgl32.Vec3{2, 2, 2}}, {Size: mgl32.Vec3{8, 2, 4}}})
	tables.Refit(linkset)

	low, high := tables.Bounds.Get(linkset).World(mgl32.Vec3{100, 100, 100}, quarterTurn)
	if low.Sub(mgl32.Vec3{96, 99, 98}).Len() > 1e-4 || high.Sub(mgl32.Vec3{104, 111, 102}).Len() > 1e-4 {
		t.Errorf("bounds run from %v to %v", low, high)
	}
}
