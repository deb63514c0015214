package geometry

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
)

func TestHullOfALatticeIsABox(t *testing.T) {
	for _, turn := range []mgl32.Quat{mgl32.QuatIdent(), mgl32.QuatRotate(1, mgl32.Vec3{1, 2, 3}.Normalize())} {
		var points []mgl32.Vec3
		for i := range 125 {
			n := (i + 62) % 125
			points = append(points, turn.Rotate(mgl32.Vec3{float32(n % 5), float32(n / 5 % 5), float32(n / 25)}))
		}
		h := NewHull(points)
		checkHull(t, &h)
		if len(h.Vertices) != 8 || len(h.Faces) != 6 || !near(float64(h.Volume), 64, 1e-4) ||
			h.Centroid.Sub(turn.Rotate(mgl32.Vec3{2, 2, 2})).Len() > 1e-4 {
			t.Errorf("%d vertices, %d faces, volume %v, centroid %v", len(h.Vertices), len(h.Faces), h.Volume, h.Centroid)
		}
	}
}

func TestHullOfDegenerateInput(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for name, points := range map[string][]mgl32.Vec3{
		"nothing":    nil,
		"not finite": {{nan, 0, 0}, {0, inf, 0}, {3e38, 0, 0}},
		"point":      {{1, 2, 3}, {1, 2, 3}},
		"far point":  {{1e9, -1e9, 1e9}},
		"line":       {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}},
		"square":     {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {nan, 0, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			h := NewHull(points)
			checkHull(t, &h)
			if len(h.Faces) != 6 {
				t.Errorf("%d faces, want a box", len(h.Faces))
			}
		})
	}
}

func TestHullHoldsItsPointsAndRepeats(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		turn := mgl32.Quat{W: r.Float32(), V: mgl32.Vec3{r.Float32(), r.Float32(), r.Float32()}}.Normalize()
		// Squashed and coarse clouds are full of nearly coplanar and collinear points.
		size := mgl32.Vec3{1, float32(math.Pow(10, -float64(r.IntN(4)))), float32(math.Pow(10, -7*r.Float64()))}
		levels, noise := 2+r.IntN(1<<r.IntN(8)), float32(math.Pow(10, -3-6*r.Float64()))
		points := make([]mgl32.Vec3, 1+r.IntN(32))
		for i := range points {
			for axis := range 3 {
				points[i][axis] = size[axis]*float32(r.IntN(levels))/float32(levels) + noise*r.Float32()
			}
			points[i] = turn.Rotate(points[i])
		}
		h := NewHull(points)
		checkHull(t, &h)
		for _, p := range points {
			if d := outside(&h, p); d > 1e-3 {
				t.Fatalf("%v is %v outside the hull of %v", p, d, points)
			}
		}
		if !reflect.DeepEqual(h, NewHull(points)) {
			t.Fatalf("two hulls of %v differ", points)
		}
	}
}

func TestHullKeepsMostOfASphereWithinItsCap(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	points := make([]mgl32.Vec3, 5000)
	for i := range points {
		points[i] = mgl32.Vec3{float32(r.NormFloat64()), float32(r.NormFloat64()), float32(r.NormFloat64())}.Normalize()
	}
	h := NewHull(points)
	checkHull(t, &h)
	if len(h.Vertices) != MaxHullVertices || !near(float64(h.Volume), 4*math.Pi/3, 0.12) {
		t.Errorf("%d vertices, volume %v", len(h.Vertices), h.Volume)
	}
}
