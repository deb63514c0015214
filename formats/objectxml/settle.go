package objectxml

import (
	"encoding/binary"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// The fields whose absence has a meaning.
var (
	frictionField     = partSchema.byName[ownScope]["Friction"]
	bounceField       = partSchema.byName[ownScope]["Bounce"]
	scaleField        = partSchema.byName[ownScope]["Scale"]
	volumeDetectField = partSchema.byName[ownScope]["VolumeDetectActive"]
	profileField      = partSchema.byName[shapeScope]["ProfileShape"]
	hollowField       = partSchema.byName[shapeScope]["HollowShape"]
	flexiField        = partSchema.byName[shapeScope]["FlexiEntry"]
	lightField        = partSchema.byName[shapeScope]["LightEntry"]
	sculptField       = partSchema.byName[shapeScope]["SculptEntry"]
)

// settler applies OpenSimulator's rules for values that are absent, out of range or overruled.
type settler struct {
	*partValues
	present *[mostFields]bool
	altered bool
}

// settle leaves the values in effect, for the part at index in its linkset. It reports whether
// writing them would say anything other than the file did.
func (v *partValues) settle(present *[mostFields]bool, index int) (altered bool) {
	s := settler{partValues: v, present: present}
	s.shape()
	s.physics(index == 0)
	s.rotation()
	if index > 0 && v.part.LinkNum == 0 {
		set(&s, &v.part.LinkNum, int32(index+1))
	}
	return s.altered
}

func set[T comparable](s *settler, target *T, value T) {
	if *target != value {
		*target, s.altered = value, true
	}
}

func (s *settler) shape() {
	curve := &s.part.Shape.ProfileCurve
	if !s.present[profileField] {
		set(s, &s.profile, profileShape(*curve&0x0f))
	}
	if !s.present[hollowField] {
		set(s, &s.hollow, hollowShape(*curve&0xf0))
	}
	set(s, curve, uint8(s.profile)|uint8(s.hollow))
	if !s.present[scaleField] {
		set(s, &s.part.Scale, s.shapeScale)
	}
	s.altered = s.altered || s.shapeScale != mgl32.Vec3{}
	s.shapeScale = mgl32.Vec3{}
	if len(s.details.ExtraParams) > 1 && (!s.present[flexiField] || !s.present[lightField] || !s.present[sculptField]) {
		stated := *s.partValues
		s.extraParams([]byte(s.details.ExtraParams))
		// Where there is an element too, it wins.
		for id := fieldID(shapeBegin); id < fieldID(shapeEnd); id++ {
			if s.present[id] {
				partSchema.copyField(id, s.partValues, &stated)
			}
		}
	}
}

// extraParams takes from the packed blocks the features that have no elements of their own.
func (s *settler) extraParams(packed []byte) {
	const flexi, light, sculpt, mesh, headerSize = 0x10, 0x20, 0x30, 0x60, 6
	for rest := packed[1:]; len(rest) >= headerSize; {
		kind, size := binary.LittleEndian.Uint16(rest), uint64(binary.LittleEndian.Uint32(rest[2:]))
		if rest = rest[headerSize:]; size > uint64(len(rest)) {
			return
		}
		block := rest[:size]
		switch rest = rest[size:]; {
		case kind == flexi && size >= 16 && !s.present[flexiField]:
			s.part.Shape.Flexible, s.details.Flexi, s.altered = true, unpackFlexi(block), true
		case kind == light && size >= 16 && !s.present[lightField]:
			s.details.Light, s.altered = unpackLight(block), true
		case (kind == sculpt || kind == mesh) && size >= 17 && !s.present[sculptField]:
			s.details.SculptTexture, s.part.Shape.SculptType = uuid.UUID(block), block[16]
			s.part.Shape.Sculpted, s.altered = true, true
		}
	}
}

func unpackFlexi(b []byte) linkset.Flexi {
	return linkset.Flexi{
		Softness: int32(b[0]>>7<<1 | b[1]>>7),
		Tension:  float32(b[0]&0x7f) / 10, Drag: float32(b[1]&0x7f) / 10,
		Gravity: float32(b[2])/10 - 10, Wind: float32(b[3]) / 10,
		Force: mgl32.Vec3{floatAt(b[4:]), floatAt(b[8:]), floatAt(b[12:])},
	}
}

func unpackLight(b []byte) linkset.PointLight {
	return linkset.PointLight{
		Enabled:   true,
		Color:     mgl32.Vec4{float32(b[0]) / 255, float32(b[1]) / 255, float32(b[2]) / 255, 1},
		Intensity: float32(b[3]) / 255, Radius: floatAt(b[4:]), Cutoff: floatAt(b[8:]), Falloff: floatAt(b[12:]),
	}
}

func floatAt(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }

func (s *settler) physics(isRoot bool) {
	part := &s.part
	if !s.present[frictionField] {
		part.Friction = part.Material.Friction()
	}
	if !s.present[bounceField] {
		part.Restitution = part.Material.Restitution()
	}
	s.within(&part.Friction, 0, 255, part.Material.Friction())
	s.within(&part.Restitution, 0, 1, part.Material.Restitution())
	s.within(&part.Density, 1, 22587, linkset.DefaultDensity)
	s.within(&part.GravityModifier, -1, 28, 1)

	if part.PhysicsShape > linkset.PhysicsConvex || isRoot && part.PhysicsShape == linkset.PhysicsNone {
		part.PhysicsShape, s.altered = linkset.PhysicsPrim, true
		if part.Shape.Kind() == linkset.KindMesh {
			part.PhysicsShape = linkset.PhysicsConvex
		}
	}

	switch {
	case !s.present[volumeDetectField]:
		set(s, &s.volumeDetect, part.Flags&linkset.FlagVolumeDetect != 0)
	case s.volumeDetect:
		set(s, &part.Flags, part.Flags|linkset.FlagVolumeDetect)
	default:
		set(s, &part.Flags, part.Flags&^linkset.FlagVolumeDetect)
	}
}

func (s *settler) within(value *float32, lowest, highest, otherwise float32) {
	if !(*value >= lowest && *value <= highest) {
		*value, s.altered = otherwise, true
	}
}

// rotation normalises, but keeps the bits of a rotation that is off by rounding alone.
func (s *settler) rotation() {
	const rounding, tooShort = 4e-6, 1e-12
	q := &s.part.Rotation
	x, y, z, w := float64(q.V[0]), float64(q.V[1]), float64(q.V[2]), float64(q.W)
	squared := x*x + y*y + z*z + w*w
	if math.Abs(squared-1) <= rounding {
		return
	}
	*q, s.altered = mgl32.QuatIdent(), true
	if squared > tooShort && !math.IsInf(squared, 0) {
		length := math.Sqrt(squared)
		*q = mgl32.Quat{V: mgl32.Vec3{float32(x / length), float32(y / length), float32(z / length)}, W: float32(w / length)}
	}
}
