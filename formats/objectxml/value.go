package objectxml

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/xmltext"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// Types that give a value a spelling of its own.
type (
	// blob is written as base64.
	blob string
	// innerXML is an element's content, kept as it is.
	innerXML string
	// shear is signed, but written as 0 to 255.
	shear int8
	// profileShape and hollowShape are the halves of ProfileCurve, written by name.
	profileShape uint8
	hollowShape  uint8
)

var (
	profileNames = []string{"Circle", "Square", "IsometricTriangle", "EquilateralTriangle", "RightTriangle", "HalfCircle"}
	hollowNames  = []string{"Same", "Circle", "Square", "Triangle"}
)

const hollowStep = 16

func badValue(text []byte, wanted string) error { return fmt.Errorf("%.40q is not %s", text, wanted) }

// readValue consumes an element. If its value cannot be read, target is left as it was.
func (p *Parser) readValue(target any, open *tag) error {
	switch v := target.(type) {
	case *mgl32.Vec3:
		return p.readVector(v, open)
	case *mgl32.Quat:
		return p.readRotation(v, open)
	case *[4]uint8:
		return p.readColor(v, open)
	case *uuid.UUID:
		*v = p.readID(open)
	case *string:
		*v = p.pool.get(xmltext.Repair(p.text(open)))
	case *innerXML:
		p.irregular = len(open.attributes) > 0
		*v = innerXML(xmltext.Repair(p.skip(open)))
	case *[]linkset.Item:
		*v = p.readInventory(open)
	default:
		return p.parseScalar(target, trimSpace(p.text(open)))
	}
	return nil
}

func (p *Parser) parseScalar(target any, text []byte) error {
	switch v := target.(type) {
	case *bool:
		*v = string(text) == "1" || bytes.EqualFold(text, []byte("true"))
		p.irregular = p.irregular || !*v && len(text) > 0 && string(text) != "0" && !bytes.EqualFold(text, []byte("false"))
	case *float32:
		f, ok := parseFloat(text)
		return store(v, f, ok, text, "a number")
	case *float64:
		f, ok := xmltext.ParseFloat(string(text), 64)
		return store(v, f, ok, text, "a number")
	case *uint8:
		return storeInteger(v, text, 0, math.MaxUint8)
	case *int8:
		return storeInteger(v, text, math.MinInt8, math.MaxInt8)
	case *shear:
		return storeInteger(v, text, math.MinInt8, math.MaxUint8)
	case *uint16:
		return storeInteger(v, text, 0, math.MaxUint16)
	case *int32:
		return storeInteger(v, text, math.MinInt32, math.MaxUint32)
	case *uint32:
		return storeInteger(v, text, math.MinInt32, math.MaxUint32)
	case *uint64:
		if n, err := strconv.ParseUint(string(text), 10, 64); err == nil {
			*v = n
			return nil
		}
		return storeInteger(v, text, math.MinInt64, math.MaxInt64)
	case *profileShape:
		return storeNamed(v, text, profileNames, 1)
	case *hollowShape:
		return storeNamed(v, text, hollowNames, hollowStep)
	case *linkset.Flags:
		flags, err := linkset.ParseFlags(string(text))
		if err != nil {
			return err
		}
		*v = flags
	case *blob:
		return p.parseBlob(v, text)
	}
	return nil
}

func store[T any](target *T, value T, ok bool, text []byte, wanted string) error {
	if !ok {
		return badValue(text, wanted)
	}
	*target = value
	return nil
}

func storeInteger[T ~int8 | ~uint8 | ~uint16 | ~int32 | ~uint32 | ~uint64](target *T, text []byte, lowest, highest int64) error {
	n, ok := parseInteger(text, lowest, highest)
	if !ok {
		return badValue(text, fmt.Sprintf("a whole number from %d to %d", lowest, highest))
	}
	*target = T(n)
	return nil
}

// storeNamed reads a name, or the number of one of the 16 values that half a byte can hold.
func storeNamed[T ~uint8](target *T, text []byte, names []string, step int64) error {
	if i := slices.Index(names, string(text)); i >= 0 {
		*target = T(int64(i) * step)
		return nil
	}
	n, ok := parseInteger(text, 0, 15*step)
	return store(target, T(n), ok && n%step == 0, text, "the name of a shape")
}

func (p *Parser) parseBlob(target *blob, text []byte) error {
	decoded, err := base64.StdEncoding.AppendDecode(p.decoded[:0], text)
	if err != nil {
		decoded, err = base64.StdEncoding.AppendDecode(p.decoded[:0], bytes.Join(bytes.Fields(text), nil))
	}
	if err != nil {
		return badValue(text, "base64")
	}
	p.decoded = decoded
	*target = blob(p.pool.get(decoded))
	return nil
}

// readID reads an id that is bare or wrapped in UUID or Guid. Bad text is the zero id.
func (p *Parser) readID(open *tag) uuid.UUID {
	p.irregular = len(open.attributes) > 0
	if open.selfClosed {
		return uuid.Nil
	}
	if p.skipFiller(open); !p.at("<") || p.at("</") || p.at("<![") {
		return p.parseID(p.text(open))
	}
	var id uuid.UUID
	var inner tag
	for n := 0; p.child(open, &inner); n++ {
		if n == 0 && (inner.is("UUID") || inner.is("Guid")) {
			id = p.parseID(p.text(&inner))
		} else {
			p.skip(&inner)
			p.irregular = true
		}
	}
	return id
}

func (p *Parser) parseID(text []byte) uuid.UUID {
	if text = trimSpace(text); len(text) == idLength {
		if id, ok := plainID((*[idLength]byte)(text)); ok {
			return id
		}
	}
	id, err := uuid.ParseBytes(text)
	if err != nil {
		p.irregular = p.irregular || len(text) > 0
		return uuid.Nil
	}
	return id
}
