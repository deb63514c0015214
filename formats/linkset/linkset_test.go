package linkset_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
)

func TestMain(m *testing.M) { fixture.RunSeeded(m) }

func ExampleNew() {
	lamp := linkset.New(uuid.New(), mgl32.Vec3{128, 128, 25},
		linkset.Cylinder(0.2, 3),
		linkset.Sphere(0.5).At(mgl32.Vec3{1, 0, 1.5}),
	)
	lamp.Rotation = mgl32.QuatRotate(math.Pi/2, mgl32.Vec3{0, 0, 1})
	lamp.Flags |= linkset.FlagPhysical

	position, _ := lamp.WorldTransform(1)
	fmt.Printf("%v at %.1f, link %d, physical: %v\n", lamp.Parts[1].Shape.Kind(), position, lamp.Parts[1].LinkNum, lamp.Physical())
	// Output: sphere at [128.0 129.0 26.5], link 2, physical: true
}

func TestChildrenOfConsecutiveRootsGetDistinctIDs(t *testing.T) {
	seen := map[uuid.UUID]bool{}
	for n := range 1000 {
		id := uuid.UUID{14: byte(n >> 8), 15: byte(n)}
		for _, part := range linkset.New(id, mgl32.Vec3{}, linkset.Sphere(1), make([]linkset.Part, 9)...).Parts {
			seen[part.ID] = true
		}
	}
	if len(seen) != 10000 {
		t.Errorf("10000 parts have %d ids", len(seen))
	}
}

func TestEveryKindIsClassifiedAsItself(t *testing.T) {
	for kind := linkset.KindBox; kind <= linkset.KindGrass; kind++ {
		shape := linkset.NewShape(kind)
		if shape.Kind() != kind || !shape.Plain() {
			t.Errorf("%v is classified as %v, plain: %v", kind, shape.Kind(), shape.Plain())
		}
		if shape.ProfileHollow = 100; shape.Plain() {
			t.Errorf("a hollow %v is plain", kind)
		}
	}
}

func TestAttachmentPointTurnsPhysicsOff(t *testing.T) {
	root := linkset.Sphere(1)
	root.Flags = linkset.FlagPhysical
	l := linkset.New(uuid.UUID{1}, mgl32.Vec3{}, root)
	worn := l.Clone()
	worn.Parts[0].Shape.State = 6
	if !l.Physical() || worn.Physical() {
		t.Errorf("physical: %v, and when worn: %v", l.Physical(), worn.Physical())
	}
}

func TestFlagsRoundTripByName(t *testing.T) {
	for _, flags := range []linkset.Flags{0, linkset.FlagPhantom | linkset.FlagTemporary, math.MaxUint32} {
		if got, err := linkset.ParseFlags(flags.String()); got != flags || err != nil {
			t.Errorf("%q read as %v, %v", flags, got, err)
		}
	}
	for _, text := range []string{"", "physics", "4294967296"} {
		if _, err := linkset.ParseFlags(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
