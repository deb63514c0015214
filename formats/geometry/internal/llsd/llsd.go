// Package llsd reads binary LLSD, the container of mesh assets.
package llsd

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Limits on one document.
const (
	MaxDepth  = 16
	MaxValues = 1 << 16
)

var errShort = errors.New("LLSD is cut short")

// Parse reads one value from the start of data and returns the bytes after it. A value is a
// map[string]any, []any, float64 (for any number or date), bool, nil, or a []byte (for text,
// binary and UUIDs) that points into data.
func Parse(data []byte) (value any, rest []byte, err error) {
	p := parser{data: data}
	value = p.value(0)
	if p.err != nil {
		return nil, nil, p.err
	}
	return value, p.data, nil
}

// parser keeps its first error, and yields zeros after it.
type parser struct {
	data   []byte
	values int
	err    error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err, p.data = err, nil
	}
}

func (p *parser) take(n uint64) []byte {
	if n > uint64(len(p.data)) {
		p.fail(errShort)
		return make([]byte, 8)
	}
	taken := p.data[:n:n]
	p.data = p.data[n:]
	return taken
}

func (p *parser) count() uint32 { return binary.BigEndian.Uint32(p.take(4)) }
func (p *parser) bytes() []byte { return p.take(uint64(p.count())) }

func (p *parser) expect(mark byte) {
	if got := p.take(1)[0]; got != mark {
		p.fail(fmt.Errorf("LLSD has %q where %q belongs", got, mark))
	}
}

func (p *parser) value(depth int) any {
	if p.values++; p.values > MaxValues || depth > MaxDepth {
		p.fail(fmt.Errorf("LLSD has over %d values or %d levels", MaxValues, MaxDepth))
	}
	switch mark := p.take(1)[0]; mark {
	case '!':
	case '0', '1':
		return mark == '1'
	case 'i':
		return float64(int32(p.count()))
	case 'r':
		return math.Float64frombits(binary.BigEndian.Uint64(p.take(8)))
	case 'd':
		return math.Float64frombits(binary.LittleEndian.Uint64(p.take(8)))
	case 'u':
		return p.take(16)
	case 's', 'b', 'l':
		return p.bytes()
	case '[':
		var array []any
		for n := p.count(); n > 0 && p.err == nil; n-- {
			array = append(array, p.value(depth+1))
		}
		p.expect(']')
		return array
	case '{':
		members := map[string]any{}
		for n := p.count(); n > 0 && p.err == nil; n-- {
			p.expect('k')
			name := string(p.bytes())
			members[name] = p.value(depth + 1)
		}
		p.expect('}')
		return members
	default:
		p.fail(fmt.Errorf("LLSD has the unknown mark %q", mark))
	}
	return nil
}
