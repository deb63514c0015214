package geometry

import (
	"image/color"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

func TestKeysIgnoreWhatDoesNotShape(t *testing.T) {
	for kind, want := range map[linkset.Kind]Primitive{
		linkset.KindBox: Box, linkset.KindSphere: Sphere, linkset.KindCylinder: Cylinder, linkset.KindTorus: NotPrimitive,
	} {
		s := linkset.NewShape(kind)
		s.State, s.Flexible, s.SculptType, s.ProfileCurve = 3, true, 5, s.ProfileCurve|holeTriangle
		if s.PathCurve == pathStraight {
			s.PathCurve, s.PathSkew, s.PathRevolutions, s.PathTaperX = pathFlexible, 10, 20, 30
		}
		if key := NewKey(s, uuid.UUID{1}); key != prim(kind) || key.Primitive() != want {
			t.Errorf("%v: got %+v, primitive %v", kind, key, key.Primitive())
		}
		if prim(kind, hollow(0.1, 0)).Primitive() != NotPrimitive {
			t.Errorf("a hollow %v is a primitive", kind)
		}
	}
	if prim(linkset.KindBox, hollow(0.5, 0)) != prim(linkset.KindBox, hollow(0.5, holeSquare)) {
		t.Error("two spellings of a square hole differ")
	}
}

func TestKeyOfAPart(t *testing.T) {
	details := linkset.DefaultDetails()
	details.SculptTexture = uuid.UUID{7}
	part := linkset.NewPart(linkset.NewShape(linkset.KindMesh), mgl32.Vec3{1, 1, 1})
	part.Cold = details.Record()
	if key := KeyOf(&part); key.Asset() != details.SculptTexture || key.Primitive() != NotPrimitive {
		t.Errorf("got %+v", key)
	}
	part.Shape = linkset.NewShape(linkset.KindTorus)
	if allocations := testing.AllocsPerRun(10, func() { KeyOf(&part) }); allocations > 0 {
		t.Errorf("a prim's key makes %v allocations", allocations)
	}
}

func TestFaceColor(t *testing.T) {
	texture := strings.Repeat("\x00", 16)
	// Face 1 has a texture of its own. All are red, but for faces 0 and 2, and face 7.
	entry := texture + "\x02" + texture + "\x00" + "\x00\xff\xff\x00" + "\x05\xff\x00\xff\x00" + "\x81\x00\xff\xff\x00\x7f" + "\x00"
	red, green := color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 255, 0, 255}
	for face, want := range map[uint8]color.NRGBA{0: green, 1: red, 2: green, 7: {0, 0, 255, 128}, 200: red} {
		if got := FaceColor(entry, face); got != want {
			t.Errorf("face %d is %v, want %v", face, got, want)
		}
	}
	for n := range len(entry) {
		want := red
		if n < 38 {
			want = color.NRGBA{255, 255, 255, 255}
		}
		if got := FaceColor(entry[:n], 1); got != want {
			t.Errorf("the first %d bytes give %v, want %v", n, got, want)
		}
	}
}

func BenchmarkKeyOf(b *testing.B) {
	part := linkset.Cylinder(1, 1)
	for b.Loop() {
		KeyOf(&part).Primitive()
	}
}
