package linkset

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
)

// Record is cold data in encoded form. The empty record stands for the defaults. It is
// self-contained bytes that can be compared, shared and stored as they are.
type Record string

var errDamagedRecord = errors.New("linkset: the cold record is damaged, or from a newer version")

// codec encodes or decodes a record, so that one visit method per struct serves both ways.
//
// Fields are numbered from 1 in the order visited. A record lists the fields that differ from
// their defaults, each as its number and its value. Numbers and lengths are varints. A list is a
// count and then its members, each a record ended by a zero.
type codec struct {
	out []byte

	decoding bool
	in       string
	pending  uint64 // number of the next field in the input; 0 at the end of a record
	damaged  bool

	field uint64
}

func decode(r Record, visit func(*codec)) error {
	if r == "" {
		return nil
	}
	c := codec{decoding: true, in: string(r)}
	c.advance()
	visit(&c)
	if c.damaged || c.pending != 0 || c.in != "" {
		return errDamagedRecord
	}
	return nil
}

// stored moves to the next field and reports whether its value is to be written or read.
func (c *codec) stored(differs bool) bool {
	c.field++
	if c.decoding {
		return c.pending == c.field
	}
	if differs {
		c.out = binary.AppendUvarint(c.out, c.field)
	}
	return differs
}

func (c *codec) advance() {
	c.pending = 0
	if c.in != "" {
		c.pending = c.takeVarint()
	}
}

func (c *codec) take(n uint64) string {
	if n > uint64(len(c.in)) {
		c.damaged, c.in = true, ""
		return ""
	}
	taken := c.in[:n]
	c.in = c.in[n:]
	return taken
}

func (c *codec) takeVarint() uint64 {
	v, n := binary.Uvarint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
	if n <= 0 {
		c.damaged, c.in = true, ""
		return 0
	}
	c.in = c.in[n:]
	return v
}

// number returns the field's value when decoding has found one, and ok false otherwise. Encoding
// never writes through a visited pointer, so shared details can be encoded concurrently.
func (c *codec) number(v, base uint64) (decoded uint64, ok bool) {
	if !c.stored(v != base) {
		return 0, false
	}
	if !c.decoding {
		c.out = binary.AppendUvarint(c.out, v)
		return 0, false
	}
	decoded = c.takeVarint()
	c.advance()
	return decoded, true
}

type whole interface {
	~uint8 | ~int32 | ~uint32 | ~uint64
}

func integer[T whole](c *codec, v *T, base T) {
	if n, ok := c.number(uint64(*v), uint64(base)); ok {
		*v = T(n)
	}
}

func integers[T whole](c *codec, values ...*T) {
	for _, v := range values {
		integer(c, v, 0)
	}
}

func (c *codec) bools(values ...*bool) {
	for _, v := range values {
		if c.stored(*v) && c.decoding {
			*v = true
			c.advance()
		}
	}
}

func (c *codec) float(v *float32, base float32) {
	if n, ok := c.number(uint64(math.Float32bits(*v)), uint64(math.Float32bits(base))); ok {
		*v = math.Float32frombits(uint32(n))
	}
}

func (c *codec) floats(values ...*float32) {
	for _, v := range values {
		c.float(v, 0)
	}
}

func (c *codec) doubles(values ...*float64) {
	for _, v := range values {
		if n, ok := c.number(math.Float64bits(*v), 0); ok {
			*v = math.Float64frombits(n)
		}
	}
}

func (c *codec) vectors(values ...*mgl32.Vec3) {
	for _, v := range values {
		c.floats(&v[0], &v[1], &v[2])
	}
}

func (c *codec) rotations(values ...*mgl32.Quat) {
	for _, q := range values {
		c.vectors(&q.V)
		c.float(&q.W, 1)
	}
}

func (c *codec) ids(values ...*uuid.UUID) {
	for _, id := range values {
		switch {
		case !c.stored(*id != uuid.Nil):
		case c.decoding:
			copy(id[:], c.take(uint64(len(id))))
			c.advance()
		default:
			c.out = append(c.out, id[:]...)
		}
	}
}

func (c *codec) string(s *string, base string) {
	switch {
	case !c.stored(*s != base):
	case c.decoding:
		*s = c.take(c.takeVarint())
		c.advance()
	default:
		c.out = append(binary.AppendUvarint(c.out, uint64(len(*s))), *s...)
	}
}

func (c *codec) strings(values ...*string) {
	for _, s := range values {
		c.string(s, "")
	}
}

// list codes the length of a list and returns it. The caller visits each member between enter
// and leave.
func list[T any](c *codec, members *[]T, blank func() T) int {
	n, ok := c.number(uint64(len(*members)), 0)
	if !ok {
		return len(*members)
	}
	// A member takes at least one byte, and number has read one ahead.
	if n == 0 || n > uint64(len(c.in))+1 {
		c.damaged, c.in = true, ""
		return 0
	}
	*members = make([]T, n)
	for i := range *members {
		(*members)[i] = blank()
	}
	return int(n)
}

func (c *codec) enter() (outer uint64) {
	outer, c.field = c.field, 0
	return outer
}

func (c *codec) leave(outer uint64) {
	c.field = outer
	if !c.decoding {
		c.out = append(c.out, 0)
		return
	}
	c.damaged = c.damaged || c.pending != 0
	c.advance()
}
