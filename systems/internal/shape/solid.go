// Package shape is the narrow phase: where convex solids touch each other and
// the ground. A new kind of solid needs a separating axis and contact points for
// each pairing; sweeping, point reduction and the solver are the same for all.
package shape

import (
	"math"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Kind is the form of a solid.
type Kind uint8

// The kinds.
const (
	Box Kind = iota
	Sphere
)

// Solid is a convex shape at a place.
type Solid struct {
	Center vec.V3
	Axes   vec.Mat3
	// Half is half the size on each of Axes. A sphere has its radius on all three.
	Half vec.V3
	Kind Kind
}

// Extent is half the size of the axis-aligned box around the solid.
func (s *Solid) Extent() vec.V3 {
	if s.Kind == Sphere {
		return s.Half
	}
	return s.Axes.Extent(s.Half)
}

// Reach is how far the solid extends from its centre along a unit direction.
func (s *Solid) Reach(direction vec.V3) float32 {
	if s.Kind == Sphere {
		return s.Half.X
	}
	return s.Axes.Unapply(direction).Abs().Dot(s.Half)
}

// InnerRadius is that of the largest sphere inside the solid.
func (s *Solid) InnerRadius() float32 { return min(s.Half.X, s.Half.Y, s.Half.Z) }

// OuterRadius is that of the smallest sphere around the solid.
func (s *Solid) OuterRadius() float32 {
	if s.Kind == Sphere {
		return s.Half.X
	}
	return s.Half.Len()
}

// Volume is in cubic metres.
func (s *Solid) Volume() float32 {
	octant := s.Half.X * s.Half.Y * s.Half.Z
	if s.Kind == Sphere {
		return 4 * math.Pi / 3 * octant
	}
	return 8 * octant
}

// Gyration is the moment of inertia about each of Axes for a unit of mass.
func (s *Solid) Gyration() vec.V3 {
	x, y, z := s.Half.X*s.Half.X, s.Half.Y*s.Half.Y, s.Half.Z*s.Half.Z
	if s.Kind == Sphere {
		return vec.Splat(0.4 * x)
	}
	return vec.V3{X: y + z, Y: x + z, Z: x + y}.Scale(1.0 / 3)
}

var up = vec.V3{Z: 1}

// signed is size with the sign of like.
func signed(size, like float32) float32 {
	return math.Float32frombits(math.Float32bits(size) ^ math.Float32bits(like)&(1<<31))
}

func clamp(v, limit float32) float32 { return max(-limit, min(v, limit)) }
