package linkset

// A part is coded as its difference from the part before it, and a root from a default box.

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
)

// The bits of a part's mask, with those that are usually set in the first two bytes.
const (
	placementFloats = 10 // offset, rotation and scale take the lowest bits

	hasID = 1 << (placementFloats + iota - 1)
	hasName
	hasTexture
	hasShape
	hasCold
	hasLinkNum
	hasPartFlags
	hasPhysics
	partMaskEnd
)

// maxReused bounds how much of the text before it a text may reuse, and so how far a few bytes
// of input can expand.
const maxReused = 512

var baseRoot = Box(mgl32.Vec3{0.5, 0.5, 0.5})

func (p *Part) placement() [placementFloats]float32 {
	o, r, s := &p.Offset, &p.Rotation, &p.Scale
	return [...]float32{o[0], o[1], o[2], r.V[0], r.V[1], r.V[2], r.W, s[0], s[1], s[2]}
}

func (p *Part) physics() [4]float32 {
	return [...]float32{p.Density, p.Friction, p.Restitution, p.GravityModifier}
}

func (l *Linkset) impliedID(index int, link int32) uuid.UUID {
	if index == 0 {
		return l.ID
	}
	return childID(l.ID, link)
}

func (l *Linkset) impliedLinkNum(index int) int32 {
	switch {
	case index > 0:
		return l.Parts[index-1].LinkNum + 1
	case len(l.Parts) > 1:
		return 1
	}
	return 0
}

func (l *Linkset) appendParts(buf []byte) []byte {
	buf = binary.AppendUvarint(buf, uint64(len(l.Parts)))
	before := &baseRoot
	for i := range l.Parts {
		p := &l.Parts[i]
		placement, placementBefore := p.placement(), before.placement()
		physics, physicsBefore := p.physics(), before.physics()
		physicsMask := changedFloats(physics[:], physicsBefore[:])
		mask := changedFloats(placement[:], placementBefore[:]) |
			bitIf(p.LinkNum != l.impliedLinkNum(i), hasLinkNum) | bitIf(p.ID != l.impliedID(i, p.LinkNum), hasID) |
			bitIf(p.Name != before.Name, hasName) | bitIf(p.TextureEntry != before.TextureEntry, hasTexture) |
			bitIf(p.Shape != before.Shape || p.Material != before.Material || p.PhysicsShape != before.PhysicsShape, hasShape) |
			bitIf(p.Cold != before.Cold, hasCold) | bitIf(p.Flags != before.Flags, hasPartFlags) | bitIf(physicsMask != 0, hasPhysics)

		buf = binary.AppendUvarint(buf, mask)
		if mask&hasLinkNum != 0 {
			buf = binary.AppendUvarint(buf, uint64(uint32(p.LinkNum)))
		}
		if mask&hasPartFlags != 0 {
			buf = binary.AppendUvarint(buf, uint64(p.Flags))
		}
		if mask&hasShape != 0 {
			buf = appendShape(buf, p, before)
		}
		if mask&hasName != 0 {
			buf = appendEdit(buf, p.Name, before.Name)
		}
		if mask&hasCold != 0 {
			buf = appendEdit(buf, string(p.Cold), string(before.Cold))
		}
		if mask&hasTexture != 0 {
			buf = appendEdit(buf, p.TextureEntry, before.TextureEntry)
		}
		if mask&hasPhysics != 0 {
			buf = appendFloats(append(buf, byte(physicsMask)), physics[:], physicsMask)
		}
		buf = appendFloats(buf, placement[:], mask)
		if mask&hasID != 0 {
			buf = append(buf, p.ID[:]...)
		}
		before = p
	}
	return buf
}

func (d *Decoder) parts(in *input, l *Linkset) {
	if n := in.members(); n > 0 {
		l.Parts = make([]Part, n)
	}
	before := &baseRoot
	for i := 0; i < len(l.Parts) && in.err == nil; i++ {
		p := &l.Parts[i]
		*p = *before
		mask := in.below(partMaskEnd)
		if p.LinkNum = l.impliedLinkNum(i); mask&hasLinkNum != 0 {
			p.LinkNum = int32(in.below(math.MaxUint32 + 1))
		}
		if mask&hasPartFlags != 0 {
			p.Flags = Flags(in.below(math.MaxUint32 + 1))
		}
		if mask&hasShape != 0 {
			in.shape(p)
		}
		if mask&hasName != 0 {
			p.Name = d.edited(in, p.Name)
		}
		if mask&hasCold != 0 {
			p.Cold = Record(d.edited(in, string(p.Cold)))
		}
		if mask&hasTexture != 0 {
			p.TextureEntry = d.edited(in, p.TextureEntry)
		}
		if mask&hasPhysics != 0 {
			v := p.physics()
			in.floats(v[:], in.below(1<<len(v)))
			p.Density, p.Friction, p.Restitution, p.GravityModifier = v[0], v[1], v[2], v[3]
		}
		v := p.placement()
		in.floats(v[:], mask&(1<<placementFloats-1))
		p.Offset, p.Rotation, p.Scale = mgl32.Vec3(v[0:3]), mgl32.Quat{V: mgl32.Vec3(v[3:6]), W: v[6]}, mgl32.Vec3(v[7:10])
		if mask&hasID != 0 {
			copy(p.ID[:], in.take(len(p.ID)))
		} else {
			p.ID = l.impliedID(i, p.LinkNum)
		}
		before = p
	}
}

// appendEdit writes how much of its start and end a text shares with another, then its middle.
func appendEdit(buf []byte, text, before string) []byte {
	limit, head, tail := min(len(text), len(before), maxReused), 0, 0
	for head < limit && text[head] == before[head] {
		head++
	}
	for head+tail < limit && text[len(text)-1-tail] == before[len(before)-1-tail] {
		tail++
	}
	buf = binary.AppendUvarint(binary.AppendUvarint(buf, uint64(head)), uint64(tail))
	return appendText(buf, text[head:len(text)-tail])
}

func (d *Decoder) edited(in *input, before string) string {
	limit := uint64(min(len(before), maxReused)) + 1
	head := in.below(limit)
	tail := in.below(limit - head)
	d.scratch = append(append(d.scratch[:0], before[:head]...), in.text()...)
	d.scratch = append(d.scratch, before[len(before)-int(tail):]...)
	return d.intern(d.scratch)
}

const shapeSize = 30

// shapeBytes lists the shape, material and physics shape, with what changes most often first.
func (p *Part) shapeBytes() [shapeSize]byte {
	s := &p.Shape
	return [...]byte{
		s.ProfileCurve, s.PathCurve, s.PathScaleY,
		byte(s.ProfileHollow), byte(s.ProfileHollow >> 8), byte(s.PathBegin), byte(s.PathBegin >> 8),
		byte(s.PathEnd), byte(s.PathEnd >> 8), byte(s.ProfileBegin), byte(s.ProfileBegin >> 8),
		byte(s.ProfileEnd), byte(s.ProfileEnd >> 8), s.PathScaleX, s.PathRevolutions, s.PCode, s.State,
		byte(s.PathShearX), byte(s.PathShearY), byte(s.PathSkew), byte(s.PathTaperX), byte(s.PathTaperY),
		byte(s.PathRadiusOffset), byte(s.PathTwist), byte(s.PathTwistBegin),
		s.SculptType, byte(bitIf(s.Sculpted, 1)), byte(bitIf(s.Flexible, 1)), byte(p.Material), byte(p.PhysicsShape),
	}
}

func appendShape(buf []byte, p, before *Part) []byte {
	now, was := p.shapeBytes(), before.shapeBytes()
	var mask uint64
	for i := range now {
		mask |= bitIf(now[i] != was[i], 1<<i)
	}
	buf = binary.AppendUvarint(buf, mask)
	for ; mask != 0; mask &= mask - 1 {
		buf = append(buf, now[bits.TrailingZeros64(mask)])
	}
	return buf
}

func (in *input) shape(p *Part) {
	b, mask := p.shapeBytes(), in.below(1<<shapeSize)
	for _, value := range in.take(bits.OnesCount64(mask)) {
		b[bits.TrailingZeros64(mask)] = value
		mask &= mask - 1
	}
	word := binary.LittleEndian.Uint16
	p.Shape = Shape{
		ProfileCurve: b[0], PathCurve: b[1], PathScaleY: b[2],
		ProfileHollow: word(b[3:]), PathBegin: word(b[5:]), PathEnd: word(b[7:]), ProfileBegin: word(b[9:]), ProfileEnd: word(b[11:]),
		PathScaleX: b[13], PathRevolutions: b[14], PCode: b[15], State: b[16],
		PathShearX: int8(b[17]), PathShearY: int8(b[18]), PathSkew: int8(b[19]), PathTaperX: int8(b[20]), PathTaperY: int8(b[21]),
		PathRadiusOffset: int8(b[22]), PathTwist: int8(b[23]), PathTwistBegin: int8(b[24]),
		SculptType: b[25], Sculpted: b[26] != 0, Flexible: b[27] != 0,
	}
	p.Material, p.PhysicsShape = Material(b[28]), PhysicsShape(b[29])
}
