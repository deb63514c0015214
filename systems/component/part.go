package component

import "github.com/go-gl/mathgl/mgl32"

// Local is a part's place in its linkset's frame. The root's is the identity.
type Local struct {
	Position mgl32.Vec3
	Rotation mgl32.Quat
}

// ShapeKind is the solid that a part collides as.
type ShapeKind uint32

// The shape kinds.
const (
	// ShapeNone is seen but never collides and has no mass.
	ShapeNone ShapeKind = iota
	ShapeBox
	// ShapeSphere has the diameter Size.X.
	ShapeSphere
)

// Shape is a part's solid.
type Shape struct {
	Kind ShapeKind
	// Size is the full extent on each of the part's axes, from MinSize to MaxSize.
	Size mgl32.Vec3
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
