package geometry

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/geometry/internal/vec"
	"github.com/heartland-sim/heartland/formats/linkset"
)

type shape = linkset.Shape

func prim(kind linkset.Kind, edits ...func(*shape)) Key {
	s := linkset.NewShape(kind)
	for _, edit := range edits {
		edit(&s)
	}
	return NewKey(s, uuid.Nil)
}

func hollow(fraction float64, hole uint8) func(*shape) {
	return func(s *shape) { s.ProfileHollow, s.ProfileCurve = uint16(fraction*whole), s.ProfileCurve|hole }
}

func profileCut(begin, end float64) func(*shape) {
	return func(s *shape) { s.ProfileBegin, s.ProfileEnd = uint16(begin*whole), uint16((1-end)*whole) }
}

func pathCut(begin, end float64) func(*shape) {
	return func(s *shape) { s.PathBegin, s.PathEnd = uint16(begin*whole), uint16((1-end)*whole) }
}

// randomPrim sets each parameter, with the given odds, to any value that its bytes can hold.
func randomPrim(r *rand.Rand, odds float64) Key {
	s := linkset.NewShape(linkset.Kind(r.IntN(int(linkset.KindRing) + 1)))
	s.ProfileCurve |= uint8(r.IntN(4)) << 4
	for _, v := range []*uint16{&s.PathBegin, &s.PathEnd, &s.ProfileBegin, &s.ProfileEnd, &s.ProfileHollow} {
		if r.Float64() < odds {
			*v = uint16(r.IntN(1<<16) >> r.IntN(3))
		}
	}
	for _, v := range []*uint8{&s.PathScaleX, &s.PathScaleY, &s.PathRevolutions, &s.ProfileCurve, &s.PathCurve} {
		if r.Float64() < odds/2 {
			*v = uint8(r.Uint32())
		}
	}
	for _, v := range []*int8{
		&s.PathShearX, &s.PathShearY, &s.PathSkew, &s.PathTaperX, &s.PathTaperY, &s.PathRadiusOffset, &s.PathTwist, &s.PathTwistBegin,
	} {
		if r.Float64() < odds/2 {
			*v = int8(r.Uint32())
		}
	}
	return NewKey(s, uuid.Nil)
}

func meshOf(t testing.TB, key Key, detail Detail) *Mesh {
	t.Helper()
	mesh, err := Tessellate(key, detail, nil)
	if err != nil {
		t.Fatal(err)
	}
	return mesh
}

func colliderOf(t testing.TB, key Key, physics linkset.PhysicsShape) *Collider {
	t.Helper()
	collider, err := NewCollider(key, physics, nil)
	if err != nil {
		t.Fatal(err)
	}
	return collider
}

func near(got, want, fraction float64) bool { return math.Abs(got-want) <= fraction*math.Abs(want) }

func checkMesh(t testing.TB, m *Mesh, reach float64) {
	t.Helper()
	if len(m.Triangles) == 0 || len(m.Faces) != len(m.Triangles) {
		t.Fatalf("%d triangles with %d face numbers", len(m.Triangles), len(m.Faces))
	}
	for _, v := range m.Vertices {
		if inside := vec.From(v).Len() <= reach; !inside {
			t.Fatalf("vertex %v", v)
		}
	}
	for _, c := range m.Triangles {
		if int(max(c[0], c[1], c[2])) >= len(m.Vertices) {
			t.Fatalf("triangle %v of %d vertices", c, len(m.Vertices))
		}
	}
}

// outside returns how far p is above the hull's highest plane.
func outside(h *Hull, p mgl32.Vec3) float64 {
	height, at := math.Inf(-1), vec.From(p)
	for i := range h.Faces {
		height = max(height, vec.From(h.Faces[i].Normal).Dot(at)-float64(h.Faces[i].Offset))
	}
	return height
}

func checkHull(t testing.TB, h *Hull) {
	t.Helper()
	if len(h.Vertices) < 4 || len(h.Vertices) > MaxHullVertices || h.Volume <= 0 {
		t.Fatalf("%d vertices, volume %v", len(h.Vertices), h.Volume)
	}
	slack := 1e-7
	for _, v := range h.Vertices {
		slack = max(slack, 1e-4*vec.From(v).Len())
	}
	var edges [MaxHullVertices][MaxHullVertices]uint8
	count := 0
	for _, f := range h.Faces {
		if len(f.Loop) < 3 || !near(vec.From(f.Normal).Len(), 1, 1e-5) {
			t.Fatalf("face %v", f)
		}
		for i, v := range f.Loop {
			edges[v][f.Loop[(i+1)%len(f.Loop)]]++
			count++
			if off := vec.From(f.Normal).Dot(vec.From(h.Vertices[v])) - float64(f.Offset); math.Abs(off) > slack {
				t.Fatalf("a corner is %v off its face", off)
			}
		}
	}
	for a, v := range h.Vertices {
		for b := range h.Vertices {
			if edges[a][b] > 1 || edges[a][b] != edges[b][a] {
				t.Fatalf("edge %d-%d is run %d and %d times", a, b, edges[a][b], edges[b][a])
			}
		}
		if inside := outside(h, v) <= slack; !inside {
			t.Fatalf("vertex %v is %v outside", v, outside(h, v))
		}
	}
	if inside := outside(h, h.Centroid) <= slack; !inside || len(h.Vertices)-count/2+len(h.Faces) != 2 {
		t.Fatalf("centroid %v, %d vertices, %d edges, %d faces", h.Centroid, len(h.Vertices), count/2, len(h.Faces))
	}
}

func checkCollider(t testing.TB, c *Collider) {
	t.Helper()
	if volume := float64(c.Volume); len(c.Pieces) == 0 || len(c.Pieces) > MaxPieces || volume <= 0 || math.IsNaN(volume-volume) {
		t.Fatalf("%d pieces, volume %v", len(c.Pieces), c.Volume)
	}
	for i := range c.Pieces {
		checkHull(t, &c.Pieces[i])
	}
}
