package geometry

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/geometry/internal/vec"
	"github.com/heartland-sim/heartland/formats/linkset"
)

func TestVolumesAgreeWithClosedForms(t *testing.T) {
	const pi = math.Pi
	triangle := 3 * math.Sqrt(3) / 16
	torus := pi * 0.5 * 0.125 * 2 * pi * 0.375
	top := func(x, y uint8) func(*shape) { return func(s *shape) { s.PathScaleX, s.PathScaleY = x, y } }
	for name, c := range map[string]struct {
		key  Key
		want float64
	}{
		"box":                   {prim(linkset.KindBox), 1},
		"cylinder":              {prim(linkset.KindCylinder), pi / 4},
		"prism":                 {prim(linkset.KindPrism), triangle},
		"sphere":                {prim(linkset.KindSphere), pi / 6},
		"torus":                 {prim(linkset.KindTorus), torus},
		"tube":                  {prim(linkset.KindTube), pi * (0.25 - 0.0625)},
		"ring":                  {prim(linkset.KindRing), triangle * 0.25 * 2 * pi * 0.375},
		"hollow box":            {prim(linkset.KindBox, hollow(0.5, 0)), 0.75},
		"box, round hole":       {prim(linkset.KindBox, hollow(0.5, holeCircle)), 1 - pi/16},
		"box, triangle hole":    {prim(linkset.KindBox, hollow(0.5, holeTriangle)), 1 - triangle/4},
		"cylinder, square hole": {prim(linkset.KindCylinder, hollow(0.5, holeSquare)), pi/4 - 0.25},
		"hollow prism":          {prim(linkset.KindPrism, hollow(0.5, 0)), triangle * 15 / 16},
		"hollow sphere":         {prim(linkset.KindSphere, hollow(0.5, 0)), pi / 6 * 7 / 8},
		"hollow torus":          {prim(linkset.KindTorus, hollow(0.5, 0)), torus * 0.75},
		"cut and sliced box":    {prim(linkset.KindBox, profileCut(0.125, 0.75), pathCut(0.25, 0.75)), 0.625 / 2},
		"dimpled sphere":        {prim(linkset.KindSphere, profileCut(0.25, 1)), pi / 12 * (1 + math.Cos(pi/4))},
		"cut torus":             {prim(linkset.KindTorus, pathCut(0, 0.75)), torus * 0.75},
		"pyramid":               {prim(linkset.KindBox, top(200, 200)), 1.0 / 3},
		"wedge":                 {prim(linkset.KindBox, top(200, 100)), 0.5},
		"cone on its tip":       {prim(linkset.KindCylinder, top(0, 0)), pi / 12},
		"chisel":                {prim(linkset.KindCylinder, top(200, 100)), pi / 8},
		"sheared box":           {prim(linkset.KindBox, func(s *shape) { s.PathShearX = 50 }), 1},
		"twisted box":           {prim(linkset.KindBox, func(s *shape) { s.PathTwist = 100 }), 1},
		"sphere turned over":    {prim(linkset.KindSphere, func(s *shape) { s.PathTwist, s.PathTwistBegin = 50, 50 }), pi / 6},
		"horn":                  {prim(linkset.KindTorus, func(s *shape) { s.PathTaperX, s.PathTaperY = 100, 100 }), torus / 3},
		"spring":                {prim(linkset.KindTorus, func(s *shape) { s.PathSkew, s.PathRevolutions = 90, 200 }), torus * 0.4},
		"spiral":                {prim(linkset.KindTorus, func(s *shape) { s.PathRadiusOffset = 40 }), torus * 0.8},
	} {
		// A circle of 24 sides is 1.1% short, and a torus or a sphere has two of them.
		if got := meshOf(t, c.key, High).signedVolume(); !near(got, c.want, 0.03) {
			t.Errorf("%s: the mesh holds %v, want %v", name, got, c.want)
		}
		collider := colliderOf(t, c.key, linkset.PhysicsPrim)
		if !near(float64(collider.Volume), c.want, 0.002) {
			t.Errorf("%s: volume %v, want %v", name, collider.Volume, c.want)
		}
		sum := 0.0
		for _, piece := range collider.Pieces {
			sum += float64(piece.Volume)
		}
		if !near(sum, c.want, 0.25) {
			t.Errorf("%s: %d pieces hold %v, want about %v", name, len(collider.Pieces), sum, c.want)
		}
	}
}

func TestAnyPrimIsClosedAndBounded(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for i := range 1500 {
		key := randomPrim(r, r.Float64())
		if NewKey(key.Shape(), key.Asset()) != key {
			t.Fatalf("%+v is not normal", key)
		}
		mesh := meshOf(t, key, Detail(i%5))
		checkMesh(t, mesh, 3)
		if !mesh.closed() || mesh.signedVolume() < -1e-9 || len(mesh.Triangles) > 13000 || slices.Max(mesh.Faces) > 8 {
			t.Fatalf("%+v: closed %v, volume %v, %d triangles", key, mesh.closed(), mesh.signedVolume(), len(mesh.Triangles))
		}
		if i%3 == 0 {
			checkCollider(t, colliderOf(t, key, linkset.PhysicsPrim))
			checkCollider(t, colliderOf(t, key, linkset.PhysicsConvex))
		}
	}
}

func TestTheHoleStaysInsideTheProfile(t *testing.T) {
	for kind := range linkset.KindRing + 1 {
		for _, hole := range []uint8{holeCircle, holeSquare, holeTriangle} {
			for detail := range Lowest + 1 {
				s := prim(kind, hollow(1, hole)).Shape()
				spokes := newProfile(&s, detail.circleSides(), 1).spokes
				for i, b := range spokes[1:] {
					a := spokes[i]
					if area(a.inner, a.outer, b.outer) <= 0 || area(b.inner, a.outer, b.outer) <= 0 ||
						max(area(a.inner, b.outer, b.inner), area(a.inner, a.outer, b.inner)) <= 0 {
						t.Fatalf("%v, hole %#x, detail %d: the wall folds over at spoke %d", kind, hole, detail, i)
					}
				}
			}
		}
	}
}

func TestFacesAreNumberedAsScriptsCountThem(t *testing.T) {
	up, down, east, west := vec.V{Z: 1}, vec.V{Z: -1}, vec.V{X: 1}, vec.V{X: -1}
	north, south, all := vec.V{Y: 1}, vec.V{Y: -1}, vec.V{}
	for name, c := range map[string]struct {
		key    Key
		facing []vec.V
	}{
		"box":           {prim(linkset.KindBox), []vec.V{up, south, east, north, west, down}},
		"hollow box":    {prim(linkset.KindBox, hollow(0.5, 0)), []vec.V{up, south, east, north, west, all, down}},
		"cut box":       {prim(linkset.KindBox, profileCut(0.375, 0.625)), []vec.V{up, east, north, down, south, west}},
		"cylinder":      {prim(linkset.KindCylinder), []vec.V{up, all, down}},
		"half cylinder": {prim(linkset.KindCylinder, profileCut(0, 0.5), hollow(0.5, 0)), []vec.V{up, north, south, down, south, south}},
		"sphere":        {prim(linkset.KindSphere), []vec.V{all}},
		"half sphere":   {prim(linkset.KindSphere, pathCut(0, 0.5)), []vec.V{down, up, down}},
		"torus":         {prim(linkset.KindTorus), []vec.V{all}},
		"tube":          {prim(linkset.KindTube), []vec.V{all, west, all, east}},
	} {
		mesh := meshOf(t, c.key, High)
		sums := make([]vec.V, slices.Max(mesh.Faces)+1)
		for i, corners := range mesh.Triangles {
			a, b, c := vec.From(mesh.Vertices[corners[0]]), vec.From(mesh.Vertices[corners[1]]), vec.From(mesh.Vertices[corners[2]])
			sums[mesh.Faces[i]] = sums[mesh.Faces[i]].Add(b.Sub(a).Cross(c.Sub(a)))
		}
		if !slices.EqualFunc(sums, c.facing, func(got, want vec.V) bool { return got.Sub(want.Scale(got.Len())).Len() < 1e-4 }) {
			t.Errorf("%s: the faces point to %v, want %v", name, sums, c.facing)
		}
	}
}

func TestPiecesLeaveHolesOpen(t *testing.T) {
	for name, c := range map[string]struct {
		key          Key
		empty, solid mgl32.Vec3
	}{
		"doorway": {prim(linkset.KindBox, hollow(0.9, 0)), mgl32.Vec3{0.44, 0.44, 0}, mgl32.Vec3{0.46, 0, 0}},
		"pipe":    {prim(linkset.KindCylinder, hollow(0.9, 0)), mgl32.Vec3{0.44, 0, 0}, mgl32.Vec3{0.47, 0.01, 0}},
		"corner":  {prim(linkset.KindBox, profileCut(0.125, 0.875)), mgl32.Vec3{-0.1, -0.1, 0}, mgl32.Vec3{0.4, 0.3, 0}},
		"torus":   {prim(linkset.KindTorus), mgl32.Vec3{0, 0.2, 0}, mgl32.Vec3{0, 0.37, 0.01}},
		"bowl":    {prim(linkset.KindSphere, hollow(0.8, 0), pathCut(0, 0.5)), mgl32.Vec3{0, 0, 0.35}, mgl32.Vec3{0.01, 0.01, 0.45}},
	} {
		holds := func(c *Collider, p mgl32.Vec3) bool {
			return slices.ContainsFunc(c.Pieces, func(h Hull) bool { return outside(&h, p) <= 0 })
		}
		exact, convex := colliderOf(t, c.key, linkset.PhysicsPrim), colliderOf(t, c.key, linkset.PhysicsConvex)
		if holds(exact, c.empty) || !holds(exact, c.solid) || exact.Mesh == nil {
			t.Errorf("%s: as a prim it holds the hole: %v, the wall: %v", name, holds(exact, c.empty), holds(exact, c.solid))
		}
		if !holds(convex, c.empty) || len(convex.Pieces) != 1 || convex.Mesh != nil {
			t.Errorf("%s: as convex it is not one hull over the hole", name)
		}
	}
}

func TestConvexPrimsAreOneHullAndNoMesh(t *testing.T) {
	for faces, key := range map[int]Key{
		4:  prim(linkset.KindPrism, func(s *shape) { s.PathScaleX, s.PathScaleY = 200, 200 }),
		5:  prim(linkset.KindBox, func(s *shape) { s.PathScaleX, s.PathShearX = 200, 50 }),
		6:  prim(linkset.KindBox, profileCut(0.125, 0.625)),
		26: prim(linkset.KindCylinder),
	} {
		if c := colliderOf(t, key, linkset.PhysicsPrim); c.Mesh != nil || len(c.Pieces) != 1 || len(c.Pieces[0].Faces) != faces {
			t.Errorf("%+v: mesh %v, %d pieces, %d faces, want %d", key, c.Mesh != nil, len(c.Pieces), len(c.Pieces[0].Faces), faces)
		}
	}
}

func TestPlantsShowButDoNotCollide(t *testing.T) {
	for _, kind := range []linkset.Kind{linkset.KindTree, linkset.KindGrass} {
		if mesh := meshOf(t, prim(kind), High); !mesh.closed() || mesh.signedVolume() <= 0 {
			t.Errorf("%v is not a solid", kind)
		}
		if c := colliderOf(t, prim(kind), linkset.PhysicsPrim); len(c.Pieces) > 0 {
			t.Errorf("%v collides", kind)
		}
	}
	if c := colliderOf(t, Key{}, linkset.PhysicsNone); len(c.Pieces) > 0 || c.Primitive != NotPrimitive {
		t.Error("shape type none collides")
	}
}

func TestASculptGetsAStandIn(t *testing.T) {
	key := prim(linkset.KindSculpt)
	mesh, meshErr := Tessellate(key, High, nil)
	collider, err := NewCollider(key, linkset.PhysicsPrim, nil)
	if !errors.Is(meshErr, ErrSculpt) || !errors.Is(err, ErrSculpt) || collider.Primitive != Sphere || !mesh.closed() {
		t.Errorf("got %v, %v and primitive %v", meshErr, err, collider.Primitive)
	}
}

func TestSurfacesAreSmoothExceptAtCreases(t *testing.T) {
	sphere := meshOf(t, prim(linkset.KindSphere), High).Surfaces()[0]
	for i, p := range sphere.Positions {
		if sphere.Normals[i].Dot(p.Normalize()) < 0.999 {
			t.Fatalf("the normal at %v is %v", p, sphere.Normals[i])
		}
	}
	hole := meshOf(t, prim(linkset.KindBox, hollow(0.5, 0)), High).Surfaces()[5]
	for i, p := range hole.Positions {
		if !near(float64(hole.Normals[i].Dot(p)), -0.25, 1e-5) {
			t.Fatalf("the hole's normal at %v is %v", p, hole.Normals[i])
		}
	}
}

// BenchmarkPrims builds 300 shapes, most with one to three parameters changed.
func BenchmarkPrims(b *testing.B) {
	r := rand.New(rand.NewPCG(4, 4))
	var keys []Key
	for len(keys) < 300 {
		if key := randomPrim(r, 0.2); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	for _, job := range []struct {
		name  string
		build func(Key)
	}{
		{"mesh", func(k Key) { meshOf(b, k, High) }},
		{"collider", func(k Key) { colliderOf(b, k, linkset.PhysicsPrim) }},
		{"convex", func(k Key) { colliderOf(b, k, linkset.PhysicsConvex) }},
	} {
		b.Run(job.name, func(b *testing.B) {
			for b.Loop() {
				for _, key := range keys {
					job.build(key)
				}
			}
		})
	}
}
