// Package vec is the plain vector that geometry computes on.
package vec

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// V is a point or a direction.
type V struct{ X, Y, Z float64 }

// From widens a public vector.
func From(v mgl32.Vec3) V { return V{float64(v[0]), float64(v[1]), float64(v[2])} }

// Public narrows a to a public vector.
func (a V) Public() mgl32.Vec3 { return mgl32.Vec3{float32(a.X), float32(a.Y), float32(a.Z)} }

// Add returns a + b.
func (a V) Add(b V) V { return V{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a - b.
func (a V) Sub(b V) V { return V{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Scale returns s times a.
func (a V) Scale(s float64) V { return V{a.X * s, a.Y * s, a.Z * s} }

// Dot returns the dot product.
func (a V) Dot(b V) float64 { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }

// Cross returns the cross product.
func (a V) Cross(b V) V { return V{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X} }

// Len returns the length.
func (a V) Len() float64 { return math.Sqrt(a.Dot(a)) }

// Unit returns a at length one, or zero if a has no length.
func (a V) Unit() V {
	if length := a.Len(); length > 0 {
		return a.Scale(1 / length)
	}
	return V{}
}
