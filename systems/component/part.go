package component

import "github.com/go-gl/mathgl/mgl32"

// Local is a part's place in its linkset's frame. The root's is the identity.
type Local struct {
	Position mgl32.Vec3
	Rotation mgl32.Quat
}

// ShapeKind is the solid that a part collides as.
type ShapeKind uint16

// The shape kinds.
const (
	// ShapeNone is seen but never collides and has no mass.
	ShapeNone ShapeKind = iota
	ShapeBox
	// ShapeSphere has the diameter Size.X.
	ShapeSphere
	// ShapeEllipsoid fills Size.
	ShapeEllipsoid
	// ShapeCylinder fills Size and runs along Z. Its ends may be ellipses.
	ShapeCylinder
	// ShapeCapsule has the whole length Size.Z, and the diameter Size.X if that is less.
	ShapeCapsule
	// ShapeGeometry is a shared unit-size geometry, stretched to Size.
	ShapeGeometry
)

// Shape is a part's solid.
type Shape struct {
	Kind ShapeKind
	// Overhang is how far a ShapeGeometry may reach past each side of Size, in
	// hundredths of it. Twisted and sheared prims do.
	Overhang uint16
	// Geometry is the number of a ShapeGeometry. Keep the numbers small and dense.
	Geometry uint32
	// Size is the full extent on each of the part's axes, from MinSize to MaxSize.
	Size mgl32.Vec3
}

// Half is half the size of the box around the shape.
func (s *Shape) Half() mgl32.Vec3 {
	share := 0.5 + float32(s.Overhang)/100
	return mgl32.Vec3{s.Size[0] * share, s.Size[1] * share, s.Size[2] * share}
}

// The limits of a part's size on each axis, in metres.
const (
	MinSize = 0.001
	MaxSize = 256
)

// Surface is a part's physical material. A contact has the geometric mean of the
// two frictions and the product of the two restitutions.
type Surface struct {
	Friction, Restitution float32
	// Density is in OpenSimulator's unit: mass is volume times Density/100.
	Density float32
}
