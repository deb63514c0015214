package linkset

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
)

// Part is one prim. Start from [NewPart], [Box], [Sphere] or [Cylinder]: the zero value has no
// valid rotation or density. Parts are comparable.
type Part struct {
	ID   uuid.UUID
	Name string
	// TextureEntry is the packed textures and colours of the faces, as bytes.
	TextureEntry string
	// Cold is the encoded [Details].
	Cold Record
	// LinkNum is 0 for a lone prim; otherwise the root is 1 and children start at 2.
	LinkNum int32
	// Flags is the part's own. On the root it excludes [LinksetFlags], which the linkset holds;
	// on a child those bits are only kept for export.
	Flags Flags
	// Offset and Rotation are relative to the root, and so zero and identity on the root itself.
	Offset   mgl32.Vec3
	Rotation mgl32.Quat
	// Scale is the full size along the part's own axes. Children do not inherit the root's.
	Scale mgl32.Vec3
	// Density, Friction, Restitution and GravityModifier are the values in effect: a reader puts
	// the default, or the material's value, where a file has none or one out of range.
	// OpenSimulator takes mass to be volume × Density / 100.
	Density, Friction, Restitution, GravityModifier float32

	Shape        Shape
	Material     Material
	PhysicsShape PhysicsShape
}

// PhysicsShape says what a part collides as.
type PhysicsShape uint8

// The physics shape types. A reader never returns PhysicsNone for a root.
const (
	PhysicsPrim PhysicsShape = iota
	PhysicsNone
	PhysicsConvex
)

// DefaultDensity is the density of a part that states none.
const DefaultDensity = 1000

// plywood is the default texture entry: the plywood texture, white, repeated once.
var plywood = func() string {
	var entry [64]byte
	texture := uuid.MustParse("89556747-24cb-43ed-920b-47caed15465f")
	copy(entry[:], texture[:])
	const one = "\x00\x00\x80\x3f"
	copy(entry[22:], one)
	copy(entry[27:], one)
	return string(entry[:])
}()

// NewPart returns a wooden part named "Object" with the given shape and size. It allocates nothing.
func NewPart(shape Shape, size mgl32.Vec3) Part {
	part := Part{
		Name: "Object", TextureEntry: plywood, Rotation: mgl32.QuatIdent(), Scale: size, Shape: shape,
		Density: DefaultDensity, GravityModifier: 1,
	}
	part.SetMaterial(Wood)
	return part
}

// Box returns a default box of the given size.
func Box(size mgl32.Vec3) Part { return NewPart(NewShape(KindBox), size) }

// Sphere returns a default sphere of the given diameter.
func Sphere(diameter float32) Part {
	return NewPart(NewShape(KindSphere), mgl32.Vec3{diameter, diameter, diameter})
}

// Cylinder returns a default cylinder whose axis is Z.
func Cylinder(diameter, height float32) Part {
	return NewPart(NewShape(KindCylinder), mgl32.Vec3{diameter, diameter, height})
}

// At returns a copy of the part at the given offset from the root.
func (p Part) At(offset mgl32.Vec3) Part {
	p.Offset = offset
	return p
}

// SetMaterial sets the material, and the friction and restitution that go with it.
func (p *Part) SetMaterial(m Material) {
	p.Material, p.Friction, p.Restitution = m, m.Friction(), m.Restitution()
}

// Collides reports whether the part has a collision shape. Flexible prims, trees, grass and
// parts of PhysicsNone have none. Whether the whole is phantom is for the linkset to say.
func (p *Part) Collides() bool {
	return p.PhysicsShape != PhysicsNone && !p.Shape.Flexible && !p.Shape.isPlant()
}
