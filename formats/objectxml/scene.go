package objectxml

import (
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// mostBadGroups bounds the time spent on finding the lines of errors.
const mostBadGroups = 1000

// ParseAll reads a document of any form: one linkset, a coalesced object or a whole-scene dump.
// The members of a coalesced object stand as their offsets say, with the first where it was taken
// from. A failure is an [*Error].
func (p *Parser) ParseAll(data []byte) (all []*linkset.Linkset, err error) {
	err = p.ParseEach(data, func(l *linkset.Linkset, err error) error {
		all = append(all, l)
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// ParseEach is [Parser.ParseAll] with a call for each linkset. One that is well-formed XML but
// cannot be read comes as an [*Error] instead. An error from receive ends the parse.
func (p *Parser) ParseEach(data []byte, receive func(*linkset.Linkset, error) error) error {
	root := p.begin(data)
	read := p.readGroup
	switch {
	case p.err != nil:
		return p.end()
	case root.is("CoalescedObject"):
		read = (&coalesced{Parser: p}).readMember
	case !root.is("scene"):
		l := p.readGroup(root)
		if err := p.end(); err != nil {
			return err
		}
		return receive(l, nil)
	}
	var group tag
	for parts, bad := 0, 0; p.child(&root, &group); {
		content := p.pos
		l, fault := read(group), error(nil)
		if first := p.err; first != nil {
			p.pos, p.err, fault = content, nil, first
			if p.skip(&group); p.err != nil || errors.Is(first, ErrLimit) {
				p.err = first
				break
			}
			bad++
		}
		if err := receive(l, fault); err != nil {
			return err
		}
		parts += len(p.parts)
		p.limit(&root, parts, MaxSceneParts, "parts")
		p.limit(&root, bad, mostBadGroups, "unreadable objects")
	}
	return p.end()
}

// coalesced reads members that each wrap a linkset and give its offset from a common corner.
type coalesced struct {
	*Parser
	corner    mgl32.Vec3
	hasCorner bool
}

func (c *coalesced) readMember(wrapper tag) (l *linkset.Linkset) {
	offset := c.readOffset(&wrapper)
	for group := (tag{}); c.child(&wrapper, &group); {
		if l != nil {
			c.failAt(group.start, &wrapper, errors.New("a member of a coalesced object holds more than one element"))
		}
		l = c.readGroup(group)
	}
	if l == nil {
		c.failAt(wrapper.start, &wrapper, errors.New("a member of a coalesced object is empty"))
	}
	if c.err != nil {
		return nil
	}
	if !c.hasCorner {
		c.corner, c.hasCorner = l.Position.Sub(offset), true
	}
	// The stored position usually agrees, and then is the more exact.
	const millimetre = 0.001
	if position := c.corner.Add(offset); position.Sub(l.Position).Len() > millimetre {
		l.Position = position
	}
	return l
}

func (c *coalesced) readOffset(wrapper *tag) (offset mgl32.Vec3) {
	for s := (scanner{src: wrapper.attributes}); ; {
		s.skipSpace()
		name, quoted := s.attribute()
		if name == nil {
			return offset
		}
		for axis, known := range [...]string{"offsetx", "offsety", "offsetz"} {
			if string(name) != known {
				continue
			}
			var ok bool
			if offset[axis], ok = parseFloat(trimSpace(quoted[1 : len(quoted)-1])); !ok {
				c.failAt(wrapper.start, wrapper, fmt.Errorf("%s %.40q is not a number", known, quoted))
			}
		}
	}
}
