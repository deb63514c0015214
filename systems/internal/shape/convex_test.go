package shape

import (
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

func randomConvex(random *rand.Rand) Solid {
	s := randomSolid(random)
	switch kind := Kind(random.IntN(int(Triangle))); {
	case s.Kind == Sphere || kind == Sphere:
	case kind == Capsule:
		s.Kind, s.Half = kind, vec.V3{X: s.Half.X / 2, Y: s.Half.X / 2, Z: s.Half.X/2 + s.Half.Z}
	case kind == Convex:
		points := make([]mgl32.Vec3, 4+random.IntN(30))
		for i := range points {
			points[i] = randomVector(random).Scale(0.5).Public()
		}
		hull := geometry.NewHull(points)
		s = s.Piece(NewHull(&hull))
	default:
		s.Kind = kind
	}
	return s
}

// outside is a lower bound on the distance from a solid to a point.
func outside(s *Solid, p vec.V3, random *rand.Rand) (distance float32) {
	for range 100 {
		direction := randomVector(random).Unit()
		distance = max(distance, direction.Dot(p.Sub(s.Center))-s.Reach(direction))
	}
	return distance
}

// Each pair is put just touching, a little apart or a little overlapping.
func TestConvexContactsAreTheBestOfAllDirections(t *testing.T) {
	const margin = 0.02
	random := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		a, b := randomConvex(random), randomConvex(random)
		if a.Kind <= Sphere && b.Kind <= Sphere {
			continue
		}
		a.Center = b.Center.Plus(randomVector(random).Unit(), 6)
		move := b.Center.Sub(a.Center)
		first, met := Sweep(&a, &b, move, 0)
		if !met {
			t.Fatalf("%+v passed through %+v", a, b)
		}
		apart := 0.03*random.Float32() - 0.02
		a.Center = a.Center.Plus(move, first.Share).Plus(first.Normal, apart)

		var m Manifold
		if !Collide(&a, &b, vec.V3{}, margin, &m) {
			t.Fatalf("no contact for %+v and %+v, %v apart", a, b, apart)
		}
		gap := gapAlong(&a, &b, m.Normal)
		if gap < apart-touching || vec.Abs(m.Normal.Len()-1) > 1e-4 {
			t.Fatalf("%+v and %+v are %v apart along %v, and %v along %v", a, b, gap, m.Normal, apart, first.Normal)
		}
		for _, p := range m.Points[:m.Count] {
			if off := max(outside(&a, p.Position, random), outside(&b, p.Position, random)); p.Gap < gap-1e-4 || off > vec.Abs(p.Gap)+2*touching {
				t.Fatalf("point %+v is %v off %+v and %+v, whose gap is %v", p, off, a, b, gap)
			}
		}
		if m.KeepDeepest(); m.Points[0].Gap > gap+2*touching {
			t.Fatalf("the deepest point is at %v in a gap of %v", m.Points[0].Gap, gap)
		}
	}
}
