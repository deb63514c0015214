package stream

import (
	"encoding/binary"
	"image/color"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// Look is what an object is and how to draw it. Its texts are untrusted.
type Look struct {
	ID, Owner         uuid.UUID
	Name, Label, Type string
	// Sight is zero for what does not perceive.
	Sight float32
	// Centre and Half give a box around the parts, in the object's frame.
	Centre, Half mgl32.Vec3
	Materials    []string
	// parts stay encoded until they are wanted.
	parts []byte
}

// Faces is the most faces that a part has.
const Faces = 9

// Part is one prim, placed in its object's frame.
type Part struct {
	Offset   mgl32.Vec3
	Rotation mgl32.Quat
	Scale    mgl32.Vec3
	Shape    geometry.Key
	// Colors is the sRGB tint and opacity of each face number.
	Colors [Faces]color.NRGBA
	Light  *Light
	Sound  *Sound
}

// Light is a point light. Color is linear red, green and blue, and Radius is in metres.
type Light struct {
	Color                      mgl32.Vec3
	Intensity, Radius, Falloff float32
}

// Sound is an asset that plays from a place. A Radius of zero sets no limit.
type Sound struct {
	Asset        uuid.UUID
	Gain, Radius float32
	Loop         bool
}

// What a part has besides its scale, shape and first colour.
const (
	partOffset = 1 << iota
	partRotation
	partFaces
	partLight
	partSound
)

const (
	smallestPart = 19
	soundLoops   = 1 // of Details.SoundFlags
)

// Append appends the body of a [KindEnter] or [KindLook] record with some parts.
func (l *Look) Append(out []byte, parts []linkset.Part) []byte {
	out = append(append(out, l.ID[:]...), l.Owner[:]...)
	out = appendText(appendText(appendText(out, l.Name), l.Label), l.Type)
	out = appendFloats(appendFloats(appendFloats(out, l.Sight), l.Centre[:]...), l.Half[:]...)
	out = binary.AppendUvarint(out, uint64(len(l.Materials)))
	for _, name := range l.Materials {
		out = appendText(out, name)
	}
	out = binary.AppendUvarint(out, uint64(len(parts)))
	var details linkset.Details
	for i := range parts {
		if i == 0 || parts[i].Cold != parts[i-1].Cold {
			details, _ = parts[i].Details() // a damaged record has no light or sound
		}
		out = appendPart(out, &parts[i], &details)
	}
	return out
}

func appendPart(out []byte, p *linkset.Part, d *linkset.Details) []byte {
	has := len(out)
	out = AppendShape(append(appendFloats(append(out, 0), p.Scale[:]...), 0), geometry.NewKey(p.Shape, d.SculptTexture))
	out[has+13] = byte(len(out) - has - 14)
	first := geometry.FaceColor(p.TextureEntry, 0)
	out = append(out, first.R, first.G, first.B, first.A)
	if p.Offset != (mgl32.Vec3{}) {
		out[has] |= partOffset
		out = appendFloats(out, p.Offset[:]...)
	}
	if p.Rotation != mgl32.QuatIdent() {
		out[has] |= partRotation
		out = appendRotation(out, p.Rotation)
	}
	others := len(out)
	for face := uint8(1); face < Faces; face++ {
		if tint := geometry.FaceColor(p.TextureEntry, face); tint != first {
			if out[has]&partFaces == 0 {
				out[has] |= partFaces
				out = append(out, 0)
			}
			out[others] |= 1 << (face - 1)
			out = append(out, tint.R, tint.G, tint.B, tint.A)
		}
	}
	if light := &d.Light; light.Enabled {
		out[has] |= partLight
		out = appendFloats(out, light.Color[0], light.Color[1], light.Color[2], light.Intensity, light.Radius, light.Falloff)
	}
	if d.SoundID != uuid.Nil {
		out[has] |= partSound
		out = append(appendFloats(append(out, d.SoundID[:]...), float32(d.SoundGain), float32(d.SoundRadius)), d.SoundFlags&soundLoops)
	}
	return out
}

// Read is the reverse of Append. It keeps no part of body.
func (l *Look) Read(body []byte) error {
	r := reader{rest: body}
	*l = Look{ID: r.id(), Owner: r.id(), Name: r.text(), Label: r.text(), Type: r.text(), Sight: r.float(), Centre: r.vector(), Half: r.vector()}
	for range r.count(1) {
		l.Materials = append(l.Materials, r.text())
	}
	l.parts = slices.Clone(r.rest)
	return r.err()
}

// Parts decodes the parts of a look that was read. The root is first.
func (l *Look) Parts() ([]Part, error) {
	r := reader{rest: l.parts}
	parts := make([]Part, r.count(smallestPart))
	for i := range parts {
		parts[i].read(&r)
	}
	return parts, r.err()
}

func (p *Part) read(r *reader) {
	tint := func() color.NRGBA { return color.NRGBA{R: r.byte(), G: r.byte(), B: r.byte(), A: r.byte()} }
	has := r.byte()
	p.Scale, p.Rotation = r.vector(), mgl32.QuatIdent()
	shape, err := ReadShape(r.bytes())
	p.Shape, p.Colors[0], r.damaged = shape, tint(), r.damaged || err != nil
	if has&partOffset != 0 {
		p.Offset = r.vector()
	}
	if has&partRotation != 0 {
		p.Rotation = r.rotation()
	}
	var others byte
	if has&partFaces != 0 {
		others = r.byte()
	}
	for face := 1; face < Faces; face++ {
		if p.Colors[face] = p.Colors[0]; others>>(face-1)&1 != 0 {
			p.Colors[face] = tint()
		}
	}
	if has&partLight != 0 {
		p.Light = &Light{r.vector(), r.float(), r.float(), r.float()}
	}
	if has&partSound != 0 {
		p.Sound = &Sound{r.id(), r.float(), r.float(), r.byte()&soundLoops != 0}
	}
}
