package geometry

import (
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// Stored values of a shape.
const (
	whole     = 50000 // 1 in the units of cuts and hollow
	leastSpan = 50    // what cuts leave at the least
	maxHollow = 49500

	profileCircle     = 0
	profileSquare     = 1
	profileTriangle   = 3
	profileHalfCircle = 5

	holeCircle   = 0x10
	holeSquare   = 0x20
	holeTriangle = 0x30

	pathStraight = 16
	pathCircle   = 32
	pathFlexible = 128

	sculptSphere   = 1
	sculptTorus    = 2
	sculptCylinder = 4
	sculptKindBits = 7
	sculptInvert   = 64
	sculptMirror   = 128
)

// Key names a unit-size geometry. It is comparable and holds no pointers. Whatever does not affect
// the shape is left out, and what is out of range is clamped. The zero Key is the plain box.
type Key struct {
	shape linkset.Shape
	asset uuid.UUID
}

// Primitive is a shape that has an exact form and needs no triangles.
type Primitive uint8

// The primitives. Each fills the unit cube, so an uneven scale makes a sphere an ellipsoid.
const (
	NotPrimitive Primitive = iota
	Box
	Sphere
	Cylinder // along Z
)

var (
	boxShape      = linkset.NewShape(linkset.KindBox)
	sphereShape   = linkset.NewShape(linkset.KindSphere)
	cylinderShape = linkset.NewShape(linkset.KindCylinder)
)

// KeyOf returns the key of a part. It allocates only for a sculpt or a mesh, whose asset id is in
// the part's cold record; if that is unreadable the id is zero.
func KeyOf(part *linkset.Part) Key {
	if !part.Shape.Sculpted {
		return NewKey(part.Shape, uuid.Nil)
	}
	details, err := part.Details()
	if err != nil {
		return NewKey(part.Shape, uuid.Nil)
	}
	return NewKey(part.Shape, details.SculptTexture)
}

// NewKey returns the key of a shape, without allocating. The asset counts only for a sculpt or a mesh.
func NewKey(shape linkset.Shape, asset uuid.UUID) Key {
	switch shape {
	case boxShape:
		return Key{}
	case sphereShape, cylinderShape:
		return Key{shape: shape}
	}
	switch kind := shape.Kind(); kind {
	case linkset.KindTree, linkset.KindGrass:
		return Key{shape: linkset.NewShape(kind)}
	case linkset.KindSculpt, linkset.KindMesh:
		plain := linkset.NewShape(kind)
		plain.SculptType = shape.SculptType & (sculptKindBits | sculptInvert | sculptMirror)
		return Key{shape: plain, asset: asset}
	default:
		if shape = normalPrim(shape); shape == boxShape {
			return Key{}
		}
		return Key{shape: shape}
	}
}

// Shape returns the normalised shape. NewKey(k.Shape(), k.Asset()) equals k.
func (k Key) Shape() linkset.Shape {
	if k.shape == (linkset.Shape{}) {
		return boxShape
	}
	return k.shape
}

// Asset returns the id of the sculpt map or mesh, and is zero for other shapes.
func (k Key) Asset() uuid.UUID { return k.asset }

// Primitive says whether the key is exactly a box, a sphere or a cylinder.
func (k Key) Primitive() Primitive {
	switch k.shape {
	case linkset.Shape{}:
		return Box
	case sphereShape:
		return Sphere
	case cylinderShape:
		return Cylinder
	}
	return NotPrimitive
}

func normalPrim(s linkset.Shape) linkset.Shape {
	n := linkset.Shape{PCode: linkset.PCodePrim, PathCurve: pathStraight}
	n.PathBegin, n.PathEnd = normalCut(s.PathBegin, s.PathEnd)
	n.ProfileBegin, n.ProfileEnd = normalCut(s.ProfileBegin, s.ProfileEnd)
	n.ProfileHollow = min(s.ProfileHollow, maxHollow)
	n.ProfileCurve = normalProfile(s.ProfileCurve, n.ProfileHollow > 0)
	n.PathTwist, n.PathTwistBegin = within(s.PathTwist, 100), within(s.PathTwistBegin, 100)
	n.PathShearX, n.PathShearY = within(s.PathShearX, 100), within(s.PathShearY, 100)
	n.PathScaleX, n.PathScaleY = min(s.PathScaleX, 200), min(s.PathScaleY, 200)
	if s.PathCurve == pathStraight || s.PathCurve == pathFlexible || s.PathCurve < pathStraight {
		return n
	}
	n.PathCurve = pathCircle
	n.PathScaleX, n.PathScaleY = max(100, min(s.PathScaleX, 199)), max(100, min(s.PathScaleY, 199))
	n.PathTaperX, n.PathTaperY = within(s.PathTaperX, 100), within(s.PathTaperY, 100)
	n.PathSkew, n.PathRadiusOffset = within(s.PathSkew, 95), within(s.PathRadiusOffset, 100)
	n.PathRevolutions = min(s.PathRevolutions, 200)
	return n
}

func normalCut(begin, end uint16) (uint16, uint16) {
	end = min(end, whole-leastSpan)
	return min(begin, whole-leastSpan-end), end
}

func normalProfile(curve uint8, hollow bool) uint8 {
	profile, sameHole := uint8(profileSquare), uint8(holeSquare)
	switch curve & 0x0f {
	case profileCircle, profileHalfCircle:
		profile, sameHole = curve&0x0f, holeCircle
	case profileTriangle - 1, profileTriangle, profileTriangle + 1:
		profile, sameHole = profileTriangle, holeTriangle
	}
	if hole := curve & 0xf0; hollow && hole != sameHole && hole <= holeTriangle {
		return profile | hole
	}
	return profile
}

func within(v, limit int8) int8 { return max(-limit, min(v, limit)) }
