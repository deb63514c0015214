package objectxml

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
)

// plainAxes reads <X>1</X><Y>2</Y>… exactly as OpenSimulator spells it, up to the end tag of open.
// On any other spelling it moves nothing and returns false.
func (p *Parser) plainAxes(open *tag, into []float32) bool {
	if p.unassisted || open.selfClosed || len(open.attributes) > 0 {
		return false
	}
	rest := p.src[p.pos:]
	for i := range into {
		name := "XYZW"[i]
		if len(rest) < 3 || [3]byte(rest) != [3]byte{'<', name, '>'} {
			return false
		}
		f, n := plainFloat(rest[3:])
		if rest = rest[3+n:]; n == 0 || len(rest) < 4 || [4]byte(rest) != [4]byte{'<', '/', name, '>'} {
			return false
		}
		into[i], rest = f, rest[4:]
	}
	if len(rest) < 2 || [2]byte(rest) != [2]byte{'<', '/'} {
		return false
	}
	p.pos = len(p.src) - len(rest)
	p.endTag(open)
	return true
}

// readAxes reads children named by one letter of names, in either case and any order. With no
// names it takes children by position. It returns the axes found, as bits.
func (p *Parser) readAxes(open *tag, names string, into []float32) (found uint, err error) {
	p.irregular = len(open.attributes) > 0
	var axis tag
	for position := 0; p.child(open, &axis); position++ {
		i := position
		if names != "" {
			if i = strings.IndexByte(names, axis.name[0]&^0x20); len(axis.name) > 1 {
				i = -1
			}
		}
		if i < 0 || i >= len(into) {
			p.skip(&axis)
			p.irregular = true
			continue
		}
		p.irregular = p.irregular || found&(1<<i) != 0
		found |= 1 << i
		text := trimSpace(p.text(&axis))
		f, ok := parseFloat(text)
		err = cmp.Or(err, store(&into[i], f, ok, text, "a number"))
	}
	return found, err
}

func (p *Parser) readVector(target *mgl32.Vec3, open *tag) error {
	var v mgl32.Vec3
	if !p.plainAxes(open, v[:]) {
		if found, err := p.readAxes(open, "", v[:]); err != nil {
			return err
		} else if found != 0b111 {
			return errors.New("a vector needs the three elements X, Y and Z")
		}
	}
	*target = v
	return nil
}

func (p *Parser) readRotation(target *mgl32.Quat, open *tag) error {
	var q mgl32.Vec4
	if !p.plainAxes(open, q[:]) {
		if found, err := p.readAxes(open, "XYZW", q[:]); err != nil {
			return err
		} else if found != 0b1111 {
			return errors.New("a rotation needs the four elements X, Y, Z and W")
		}
	}
	*target = mgl32.Quat{V: q.Vec3(), W: q[3]}
	return nil
}

func (p *Parser) readColor(target *[4]uint8, open *tag) error {
	channels := [4]float32{3: math.MaxUint8}
	if _, err := p.readAxes(open, "RGBA", channels[:]); err != nil {
		return err
	}
	var color [4]uint8
	for i, channel := range channels {
		if !(channel >= 0 && channel <= math.MaxUint8) {
			return fmt.Errorf("%g is not a channel of a colour, from 0 to 255", channel)
		}
		color[i] = uint8(channel)
		p.irregular = p.irregular || float32(color[i]) != channel
	}
	*target = color
	return nil
}
