package linkset

// Shape is a prim's geometry in OpenSimulator's stored units, written v below.
type Shape struct {
	// PathBegin, ProfileBegin and ProfileHollow are v/50000; PathEnd and ProfileEnd are 1 - v/50000.
	PathBegin, PathEnd, ProfileBegin, ProfileEnd, ProfileHollow uint16
	// PCode tells prims from plants. State is a plant's species, or a root's attachment point.
	PCode, State uint8
	// ProfileCurve holds the profile in its low four bits and the shape of the hole in the high four.
	ProfileCurve uint8
	// PathCurve is 16 for straight, 32 or 48 for circular and 128 for flexible.
	PathCurve uint8
	// PathScaleX and PathScaleY are (200 - v)/100. PathRevolutions is 1 + 0.015v.
	PathScaleX, PathScaleY, PathRevolutions uint8
	// These are v/100.
	PathShearX, PathShearY, PathSkew, PathTaperX, PathTaperY, PathRadiusOffset int8
	// These are v/100 of 180° on a straight path, or of 360° on a circular one.
	PathTwist, PathTwistBegin int8
	// SculptType counts when Sculpted is set; 5 in its low three bits is a mesh. The asset is
	// [Details.SculptTexture].
	SculptType uint8
	Sculpted   bool
	Flexible   bool
}

// The values of [Shape.PCode].
const (
	PCodePrim    = 9
	PCodeGrass   = 95
	PCodeNewTree = 111
	PCodeTree    = 255
)

const (
	profileCircle     = 0
	profileSquare     = 1
	profileTriangle   = 3
	profileHalfCircle = 5

	pathStraight = 16
	pathCircle   = 32
	pathCircle2  = 48
	pathFlexible = 128

	sculptSphere = 1
	sculptMesh   = 5
)

// Kind is the family that a shape belongs to, whatever its cuts, hollow or taper.
type Kind uint8

// The kinds of shape.
const (
	KindBox Kind = iota
	KindCylinder
	KindPrism
	KindSphere
	KindTorus
	KindTube
	KindRing
	KindSculpt
	KindMesh
	KindTree
	KindGrass
)

var kindNames = [...]string{
	"box", "cylinder", "prism", "sphere", "torus", "tube", "ring", "sculpt", "mesh", "tree", "grass",
}

// String returns the kind's name in lower case.
func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return "unknown"
	}
	return kindNames[k]
}

// NewShape returns the uncut shape of a kind.
func NewShape(kind Kind) Shape {
	s := Shape{PCode: PCodePrim, ProfileCurve: profileSquare, PathCurve: pathStraight, PathScaleX: 100, PathScaleY: 100}
	switch kind {
	case KindCylinder:
		s.ProfileCurve = profileCircle
	case KindPrism:
		s.ProfileCurve = profileTriangle
	case KindSphere:
		s.ProfileCurve, s.PathCurve = profileHalfCircle, pathCircle
	case KindTorus:
		s.ProfileCurve, s.PathCurve, s.PathScaleY = profileCircle, pathCircle, 175
	case KindTube:
		s.PathCurve, s.PathScaleY = pathCircle, 175
	case KindRing:
		s.ProfileCurve, s.PathCurve, s.PathScaleY = profileTriangle, pathCircle, 175
	case KindSculpt:
		s.Sculpted, s.SculptType = true, sculptSphere
	case KindMesh:
		s.Sculpted, s.SculptType = true, sculptMesh
	case KindTree:
		s.PCode = PCodeTree
	case KindGrass:
		s.PCode = PCodeGrass
	case KindBox:
	}
	return s
}

// Kind classifies the shape. A combination that no viewer offers counts as a box.
func (s Shape) Kind() Kind {
	switch {
	case s.PCode == PCodeGrass:
		return KindGrass
	case s.isPlant():
		return KindTree
	case s.Sculpted && s.SculptType&7 == sculptMesh:
		return KindMesh
	case s.Sculpted:
		return KindSculpt
	}
	straight, circular := s.PathCurve == pathStraight || s.PathCurve == pathFlexible, s.PathCurve == pathCircle
	switch profile := s.ProfileCurve & 0x0f; {
	case profile == profileCircle && straight:
		return KindCylinder
	case profile == profileTriangle && straight:
		return KindPrism
	case profile == profileHalfCircle && (circular || s.PathCurve == pathCircle2):
		return KindSphere
	case profile == profileCircle && circular:
		return KindTorus
	case profile == profileSquare && circular:
		return KindTube
	case profile == profileTriangle && circular:
		return KindRing
	}
	return KindBox
}

// Plain reports whether the shape is its kind's own, with no cut, hollow, taper, shear or twist.
func (s Shape) Plain() bool {
	plain := NewShape(s.Kind())
	// None of these alters a shape that has no hollow.
	plain.PCode, plain.State, plain.SculptType, plain.Flexible = s.PCode, s.State, s.SculptType, s.Flexible
	s.ProfileCurve &= 0x0f
	if s.PathCurve == pathFlexible {
		s.PathCurve = pathStraight
	}
	return s == plain
}

func (s Shape) isPlant() bool {
	return s.PCode == PCodeGrass || s.PCode == PCodeNewTree || s.PCode == PCodeTree
}
