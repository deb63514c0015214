package objectxml

import (
	"errors"
	"slices"

	"github.com/heartland-sim/heartland/formats/internal/xmltext"
	"github.com/heartland-sim/heartland/formats/linkset"
)

const (
	groupElement    = "SceneObjectGroup"
	childrenElement = "OtherParts"
)

type groupValues struct {
	linkset.GroupDetails
	keyframes string
}

var groupSchema = newSchema(groupValues{}, []field[groupValues]{
	{"KeyframeMotion", optional, func(v *groupValues) any { return (*blob)(&v.keyframes) }},
	{"StartStr", optional, func(v *groupValues) any { return &v.StartString }},
	{"lnkstdt", optional, func(v *groupValues) any { return (*blob)(&v.Data) }},
	{"GroupScriptStates", optional, func(v *groupValues) any { return (*innerXML)(&v.ScriptStates) }},
})

// groupState is the linkset being read.
type groupState struct {
	values groupValues
	spans  []span
	// strays is the XML of unknown elements among the parts.
	strays []byte
}

func (p *Parser) readGroup(open tag) *linkset.Linkset {
	if !open.is(groupElement) {
		p.failAt(open.start, &open, errors.New("expected a SceneObjectGroup"))
		return nil
	}
	l, g, start := new(linkset.Linkset), &p.group, p.pos
	*g = groupState{spans: g.spans[:0]}
	p.parts = p.parts[:0]
	for from, next := start, (tag{}); p.child(&open, &next); from = p.pos {
		if id := groupSchema.find(next.name, ownScope, unknownElement); id >= 0 {
			g.spans = append(g.spans, groupSchema.read(p, id, &g.values, &next, from, false))
		} else {
			if p.readPartsIn(&next, l, 1) {
				id = markup
			}
			g.spans = append(g.spans, span{length: int32(p.pos - from), lead: int32(next.start - from), field: id})
		}
		p.limit(&open, len(g.spans), MaxChildren, "elements")
	}
	if len(p.parts) == 0 {
		p.failAt(open.start, &open, errors.New("it has no SceneObjectPart"))
	}
	if p.err != nil {
		return nil
	}
	g.values.Extra = groupSchema.extra(source{p.src[start:], g.spans}, ownScope, &g.values, nil)
	g.values.Extra.Attributes = addAttributes("", &open)
	g.values.WrapperExtra.Elements = string(xmltext.Repair(g.strays))
	l.Parts, l.Keyframes, l.Cold = slices.Clone(p.parts), g.values.keyframes, g.values.Record()
	return l
}

// readPartsIn consumes an element and reports whether it is a part or a wrapper of parts. Like
// OpenSimulator it takes parts at any depth, which covers both xml2 and the original form.
func (p *Parser) readPartsIn(open *tag, l *linkset.Linkset, depth int) bool {
	if open.is(partElement) {
		p.readPart(open, l)
		return true
	}
	if !open.is(childrenElement) && !open.is("RootPart") && !open.is("Part") {
		content := p.pos
		p.sawPart = false
		if p.skip(open); !p.sawPart || p.err != nil {
			return false
		}
		p.pos = content
	}
	p.limit(open, depth, MaxDepth, "levels of nesting")
	attributes := &p.group.values.WrapperExtra.Attributes
	*attributes = addAttributes(*attributes, open)
	p.limit(open, len(*attributes), mostWrapperAttributes, "bytes of attributes around the parts")
	var next tag
	for children := 1; p.child(open, &next); children++ {
		if !p.readPartsIn(&next, l, depth+1) {
			p.group.strays = append(p.group.strays, p.src[next.start:p.pos]...)
		}
		p.limit(open, children, MaxChildren, "elements")
	}
	return true
}

// mostWrapperAttributes keeps merging the wrappers' attributes from taking quadratic time.
const mostWrapperAttributes = 1024
