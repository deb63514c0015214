// Package shape is the narrow phase: where solids touch each other and the ground.
// Boxes and spheres have tests of their own. Any other convex solid needs only its
// farthest point in a direction, and the face or edge that it shows there.
package shape

import (
	"math"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Kind is the form of a solid.
type Kind uint8

// The kinds. All but Surface are convex; a Surface is met one Triangle at a time.
const (
	Box Kind = iota
	Sphere
	Ellipsoid
	Cylinder // along Z
	Capsule  // along Z
	Convex
	Triangle
	Surface
)

// Solid is a shape at a place.
type Solid struct {
	// Center is inside a convex solid.
	Center vec.V3
	// Axes is a rotation. For a Triangle it is the corners, relative to Center.
	Axes vec.Mat3
	// Half is half the size on each of Axes. A sphere has its radius on all three, and
	// a capsule on X and Y. It is the scale of a Hull or a Mesh, and a Triangle's normal.
	Half vec.V3
	Kind Kind
	// Loose says that the solid is a body's, so that no neighbour need lie flush with it.
	Loose bool
	Hull  *Hull `imprint:"shared"` // of a Convex
	Mesh  *Mesh `imprint:"shared"` // of a Surface
}

// Upright is the identity, as Axes.
var Upright = vec.Mat3{X: vec.V3{X: 1}, Y: vec.V3{Y: 1}, Z: up}

// Extent is half the size of an axis-aligned box around the solid.
func (s *Solid) Extent() vec.V3 {
	switch s.Kind {
	case Sphere:
		return s.Half
	case Capsule:
		return s.Axes.Z.Abs().Scale(s.Half.Z - s.Half.X).Add(vec.Splat(s.Half.X))
	case Triangle:
		return s.Axes.X.Abs().Max(s.Axes.Y.Abs()).Max(s.Axes.Z.Abs())
	}
	return s.Axes.Extent(s.ownExtent())
}

// Bounds is an axis-aligned box around the solid.
func (s *Solid) Bounds() vec.Box { return vec.Around(s.Center, s.Extent()) }

func (s *Solid) ownExtent() vec.V3 {
	switch s.Kind {
	case Convex:
		return s.Half.Mul(s.Hull.extent)
	case Surface:
		return s.Half.Mul(s.Mesh.extent)
	}
	return s.Half
}

// Reach is how far a convex solid extends from its centre along a unit direction.
func (s *Solid) Reach(direction vec.V3) float32 {
	switch s.Kind {
	case Sphere:
		return s.Half.X
	case Box:
		return s.Axes.Unapply(direction).Abs().Dot(s.Half)
	}
	return s.support(direction).Dot(direction) + s.rounding()
}

// rounding is the radius by which the solid exceeds its core: a point or a segment.
func (s *Solid) rounding() float32 {
	if s.Kind == Sphere || s.Kind == Capsule {
		return s.Half.X
	}
	return 0
}

// support is the core's farthest point in a direction, relative to the centre.
func (s *Solid) support(direction vec.V3) vec.V3 {
	if s.Kind == Sphere {
		return vec.V3{}
	}
	local := s.Axes.Unapply(direction)
	var unit vec.V3
	switch s.Kind {
	case Triangle:
		return s.Axes.Column(largest(local))
	case Capsule:
		return s.Axes.Z.Scale(signed(s.Half.Z-s.Half.X, local.Z))
	case Ellipsoid:
		unit = local.Mul(s.Half).Unit()
	case Cylinder:
		unit = vec.V3{X: local.X * s.Half.X, Y: local.Y * s.Half.Y}.Unit()
		unit.Z = signed(1, local.Z)
	case Convex:
		unit = s.Hull.support(local.Mul(s.Half))
	default:
		unit = vec.V3{X: signed(1, local.X), Y: signed(1, local.Y), Z: signed(1, local.Z)}
	}
	return s.Axes.Apply(unit.Mul(s.Half))
}

// InnerRadius is that of a sphere about the centre that is inside the solid.
func (s *Solid) InnerRadius() float32 {
	least := min(s.Half.X, s.Half.Y, s.Half.Z)
	if s.Kind < Convex || s.Kind == Surface {
		return least
	}
	if s.Kind == Convex {
		return least * s.Hull.innerRadius
	}
	return 0
}

// OuterRadius is that of a sphere about the centre that holds the solid.
func (s *Solid) OuterRadius() float32 {
	switch s.Kind {
	case Sphere, Ellipsoid, Capsule:
		return max(s.Half.X, s.Half.Y, s.Half.Z)
	case Triangle:
		return s.Extent().Len()
	}
	return s.ownExtent().Len()
}

// RollingRadius is the mean of those that a smooth solid rolls on, and 0 for any other.
func (s *Solid) RollingRadius() float32 {
	switch s.Kind {
	case Sphere, Cylinder, Capsule:
		return (s.Half.X + s.Half.Y) / 2
	case Ellipsoid:
		return (s.Half.X + s.Half.Y + s.Half.Z - s.OuterRadius()) / 2
	}
	return 0
}

// Moments returns the volume of a solid with an exact form, and the mean square
// of its points along each of its axes.
func (s *Solid) Moments() (volume float32, spread vec.V3) {
	octant, squares := s.Half.X*s.Half.Y*s.Half.Z, s.Half.Mul(s.Half)
	switch s.Kind {
	case Sphere, Ellipsoid:
		return 4 * math.Pi / 3 * octant, squares.Scale(0.2)
	case Cylinder:
		return 2 * math.Pi * octant, squares.Mul(vec.V3{X: 0.25, Y: 0.25, Z: 1.0 / 3})
	case Capsule:
		radius, shaft := s.Half.X, s.Half.Z-s.Half.X
		tube, ends := 2*shaft, 4*radius/3 // volumes over the area of the section
		across := squares.X * (tube/4 + ends/5)
		along := tube*shaft*shaft/3 + ends*(squares.X/5+shaft*shaft+0.75*shaft*radius)
		return math.Pi * squares.X * (tube + ends), vec.V3{X: across, Y: across, Z: along}.Scale(1 / (tube + ends))
	}
	return 8 * octant, squares.Scale(1.0 / 3)
}

var up = vec.V3{Z: 1}

// signed is size with the sign of like.
func signed(size, like float32) float32 {
	return math.Float32frombits(math.Float32bits(size) ^ math.Float32bits(like)&(1<<31))
}

func clamp(v, limit float32) float32 { return max(-limit, min(v, limit)) }
