package objectxml

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// partState is the part last read. It outlives the document, as the prediction for the next part.
type partState struct {
	values  partValues
	present [mostFields]bool
	// spans divide what follows the start tag, up to and including the end tag.
	spans                       []span
	attributes, shapeAttributes string

	// predicts says that text and startAttributes are a copy of the part, fit to predict from.
	predicts              bool
	text, startAttributes []byte

	// coldCurrent says that cold is the record for values.details with shadowed.
	coldCurrent bool
	cold        linkset.Record
	shadowed    linkset.Shadowed

	settled partValues
}

// readPart appends a part to p.parts. The root also gives l its values.
func (p *Parser) readPart(open *tag, l *linkset.Linkset) {
	start := p.pos
	if !p.readPredicted(open) {
		p.pos, p.err = start, nil
		p.readPartInFull(open)
	}
	if p.err != nil {
		p.part.predicts = false
		return
	}
	text := p.src[start:p.pos]
	p.part.remember(text)
	p.parts = append(p.parts, p.buildPart(text, l))
	p.limit(open, len(p.parts), MaxParts, "parts in one linkset")
}

func (p *Parser) readPartInFull(open *tag) {
	state := &p.part
	state.values, state.present, state.spans = partSchema.blank, [mostFields]bool{}, state.spans[:0]
	state.attributes, state.shapeAttributes = addAttributes("", open), ""
	state.startAttributes = append(state.startAttributes[:0], open.attributes...)
	state.predicts, state.coldCurrent = !p.unassisted && !open.selfClosed, false
	p.readPartScope(open, ownScope)
}

func (p *Parser) readPartScope(open *tag, in scope) {
	state := &p.part
	from, id := p.pos, unknownElement
	var next tag // outside the loop, or recursion makes each turn allocate one
	for ; p.child(open, &next); from = p.pos {
		p.limit(open, len(state.spans), MaxChildren, "elements")
		if in == ownScope && next.is(shapeElement) {
			state.shapeAttributes = addAttributes("", &next)
			state.spans = append(state.spans, span{length: int32(p.pos - from), field: markup, scope: ownScope})
			state.predicts = state.predicts && !next.selfClosed
			p.readPartScope(&next, shapeScope)
			continue
		}
		id = partSchema.find(next.name, in, id+1)
		s := partSchema.read(p, id, &state.values, &next, from, in == ownScope)
		s.scope = in
		state.spans = append(state.spans, s)
		if id >= 0 {
			state.predicts = state.predicts && !s.irregular && !state.present[id]
			state.present[id] = true
		}
	}
	state.spans = append(state.spans, span{length: int32(p.pos - from), field: markup, scope: in})
}

// buildPart turns the values just read into the model. It is the same for both ways of reading.
func (p *Parser) buildPart(text []byte, l *linkset.Linkset) linkset.Part {
	state, v := &p.part, &p.part.settled
	*v = state.values
	altered := v.settle(&state.present, len(p.parts))

	part := v.part
	var shadowed linkset.Shadowed
	if len(p.parts) == 0 {
		l.ID, l.Position, l.Rotation, l.Flags = part.ID, v.position, part.Rotation, part.Flags&linkset.LinksetFlags
		l.Velocity, l.AngularVelocity, l.Acceleration = v.velocity, v.angularVelocity, v.acceleration
		l.Buoyancy, l.AxisLocks = v.buoyancy, v.axisLocks
		shadowed.Position = part.Offset
		part.Offset, part.Rotation, part.Flags = mgl32.Vec3{}, mgl32.QuatIdent(), part.Flags&^linkset.LinksetFlags
	} else {
		shadowed = linkset.Shadowed{
			Velocity: v.velocity, AngularVelocity: v.angularVelocity, Acceleration: v.acceleration,
			Buoyancy: v.buoyancy, AxisLocks: v.axisLocks,
		}
		if !sameBits(&v.position, &l.Position) {
			shadowed.Position = v.position
		}
	}

	if altered || !state.coldCurrent || !sameShadowed(&shadowed, &state.shadowed) {
		state.cold = p.coldRecord(source{text, state.spans}, shadowed, altered)
		// The originals of an altered part quote hot fields, so its record fits no other.
		state.shadowed, state.coldCurrent = shadowed, !altered
	}
	part.Cold = state.cold
	return part
}

func (p *Parser) coldRecord(src source, shadowed linkset.Shadowed, altered bool) linkset.Record {
	state, details := &p.part, &p.part.settled.details
	var asRead *partValues
	if altered {
		asRead = &state.values
	}
	details.Shadowed = shadowed
	details.Extra = partSchema.extra(src, ownScope, &state.settled, asRead)
	details.ShapeExtra = partSchema.extra(src, shapeScope, &state.settled, asRead)
	details.Extra.Attributes, details.ShapeExtra.Attributes = state.attributes, state.shapeAttributes
	p.record = details.AppendRecord(p.record[:0])
	return linkset.Record(p.pool.get(p.record))
}

// sameBits differs from == on NaN and on negative zero, both of which must survive.
func sameBits(a, b *mgl32.Vec3) bool {
	return math.Float32bits(a[0]) == math.Float32bits(b[0]) && math.Float32bits(a[1]) == math.Float32bits(b[1]) &&
		math.Float32bits(a[2]) == math.Float32bits(b[2])
}

func sameShadowed(a, b *linkset.Shadowed) bool {
	return sameBits(&a.Position, &b.Position) && sameBits(&a.Velocity, &b.Velocity) &&
		sameBits(&a.AngularVelocity, &b.AngularVelocity) && sameBits(&a.Acceleration, &b.Acceleration) &&
		math.Float32bits(a.Buoyancy) == math.Float32bits(b.Buoyancy) && a.AxisLocks == b.AxisLocks
}
