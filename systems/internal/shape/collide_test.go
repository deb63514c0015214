package shape

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

func randomVector(random *rand.Rand) vec.V3 {
	return vec.V3{X: 2*random.Float32() - 1, Y: 2*random.Float32() - 1, Z: 2*random.Float32() - 1}
}

func randomSolid(random *rand.Rand) Solid {
	s := Solid{Center: randomVector(random), Half: randomVector(random).Abs().Add(vec.Splat(0.1))}
	s.Axes.SetRotation(vec.Turn(randomVector(random), float32(random.IntN(5))))
	if random.IntN(3) == 0 {
		s.Kind, s.Half = Sphere, vec.Splat(s.Half.X)
	}
	return s
}

// nearest is the point of a solid that is nearest to p.
func nearest(s *Solid, p vec.V3) vec.V3 {
	p = p.Sub(s.Center)
	if s.Kind == Sphere {
		return s.Center.Plus(p, min(1, s.Half.X/p.Len()))
	}
	return s.Center.Add(s.Axes.Apply(s.Axes.Unapply(p).Min(s.Half).Max(s.Half.Scale(-1))))
}

// distance projects back and forth, which converges for any two convex sets.
func distance(a, b *Solid) float32 {
	p := a.Center
	for range 400 {
		p = nearest(a, nearest(b, p))
	}
	return p.Sub(nearest(b, p)).Len()
}

func moved(s Solid, by vec.V3) *Solid {
	s.Center = s.Center.Add(by)
	return &s
}

func TestCollideAgreesWithBruteForce(t *testing.T) {
	const margin = 0.02
	random := rand.New(rand.NewPCG(1, 2))
	var hits, misses int
	for range 3000 {
		a, b := randomSolid(random), randomSolid(random)
		var m Manifold
		hit, apart := Collide(&a, &b, vec.V3{}, margin, &m), distance(&a, &b)
		if !hit {
			if misses++; apart < 1e-6 {
				t.Fatalf("no contact for overlapping %+v and %+v", a, b)
			}
			continue
		}
		hits++
		// The gap along the normal, from the solids' extents alone.
		gap := m.Normal.Dot(a.Center.Sub(b.Center)) - a.Reach(m.Normal) - b.Reach(m.Normal)
		if apart > 3*margin || gap > apart+1e-4 || vec.Abs(m.Normal.Len()-1) > 1e-4 {
			t.Fatalf("contact %+v for solids %v apart", m, apart)
		}
		for range 50 {
			other := randomVector(random)
			other = other.Scale(1 / other.Len())
			if better := other.Dot(a.Center.Sub(b.Center)) - a.Reach(other) - b.Reach(other); gap < 0 && better > gap+2*maxFavour {
				t.Fatalf("the overlap is %v along the normal but %v along %v", -gap, -better, other)
			}
		}
		for _, p := range m.Points[:m.Count] {
			off := max(nearest(&a, p.Position).Sub(p.Position).Len(), nearest(&b, p.Position).Sub(p.Position).Len())
			if p.Gap < gap-1e-4 || p.Gap > margin+1e-4 || off > vec.Abs(p.Gap)+3*margin {
				t.Fatalf("point %+v is %v off the solids, whose gap is %v", p, off, gap)
			}
		}
	}
	if hits < 500 || misses < 500 {
		t.Errorf("%d hits and %d misses do not cover both cases", hits, misses)
	}
}

func TestSweepFindsTheFirstTouch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var hits int
	for range 300 {
		a, b := randomSolid(random), randomSolid(random)
		motion := randomVector(random).Add(vec.V3{X: 12})
		a.Center.X -= 6
		first := float32(-1)
		for share := float32(0.15); share < 0.85 && first < 0; share += 0.01 {
			var m Manifold
			if Collide(moved(a, motion.Scale(share)), &b, vec.V3{}, 0, &m) && m.Points[0].Gap < -2*seamHeight {
				first = share
			}
		}
		var m Manifold
		hit := Collide(&a, &b, motion, 0.02, &m)
		if hit && distance(moved(a, m.Shift), &b) > 0.06 && m.Points[0].Gap+m.Normal.Dot(motion) < 0 {
			t.Fatalf("%+v is stopped where it does not touch %+v", a, b)
		}
		if first >= 0 {
			if hits++; !hit || m.Shift.X > first*motion.X {
				t.Fatalf("%+v meets %+v by %v of %v, but the contact is %+v", a, b, first, motion, m)
			}
		}
	}
	if hits < 100 {
		t.Errorf("only %d sweeps hit", hits)
	}
}

func TestCastAgreesWithMarching(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		s := randomSolid(random)
		from, move := randomVector(random).Add(vec.V3{Y: 4}), randomVector(random).Add(vec.V3{Y: -5})
		met, hit := s.Cast(from, move)
		if at := from.Plus(move, met.Share); hit && nearest(&s, at).Sub(at).Len() > 1e-4 {
			t.Fatalf("the hit at %v is not on %+v", at, s)
		}
		for step := float32(0); step <= 1 && (!hit || step < met.Share-1e-3); step += 0.005 {
			if at := from.Plus(move, step); nearest(&s, at).Sub(at).Len() < 1e-6 {
				t.Fatalf("%v is inside %+v, before the hit %v at %v", at, s, hit, met.Share)
			}
		}
	}
}

// lowestClearance samples a solid's surface for its least height above the ground.
func lowestClearance(field *Heightfield, s *Solid) float32 {
	const samples = 24
	lowest := float32(math.MaxFloat32)
	for n := range 6 * (samples + 1) * (samples + 1) {
		face, u, v := n%6, 2*float32(n/6%(samples+1))/samples-1, 2*float32(n/6/(samples+1))/samples-1
		p := [...]vec.V3{{X: 1, Y: u, Z: v}, {X: u, Y: 1, Z: v}, {X: u, Y: v, Z: 1}}[face/2].Scale(float32(face%2*2 - 1))
		if s.Kind == Sphere {
			p = p.Scale(1 / p.Len())
		}
		p = s.Center.Add(s.Axes.Apply(vec.V3{X: p.X * s.Half.X, Y: p.Y * s.Half.Y, Z: p.Z * s.Half.Z}))
		lowest = min(lowest, p.Z-field.Height(p.X, p.Y))
	}
	return lowest
}

func TestGroundAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	heights := make([]float32, 12*10)
	for i := range heights {
		heights[i] = random.Float32()
	}
	field := NewHeightfield(12, 10, heights)
	var ground Ground
	for n := range 1000 {
		s := randomSolid(random)
		s.Center = vec.V3{X: 16*random.Float32() - 2, Y: 14*random.Float32() - 2}
		want := []float32{-0.03, 0.2}[n%2]
		s.Center.Z = want - lowestClearance(field, &s)
		origin, box := s.Center, vec.Around(s.Center, s.Extent())
		s.Center = vec.V3{}
		deepest := float32(1)
		for _, m := range ground.Collide(field, &s, origin, vec.V3{}, 0.02) {
			for _, p := range m.Points[:m.Count] {
				deepest = min(deepest, p.Gap)
			}
			if m.Normal.Z <= 0 || vec.Abs(m.Normal.Len()-1) > 1e-4 {
				t.Fatalf("the normal is %v", m.Normal)
			}
		}
		if want < 0 && (deepest > -0.005 || deepest < -0.15 || field.Clears(&box)) || want > 0 && deepest < 0 {
			t.Fatalf("%+v at %v is %v above the ground, but its deepest gap is %v", s, origin, want, deepest)
		}
	}
}
