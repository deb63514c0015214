package stream

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
)

var little = binary.LittleEndian

func finite(bits uint32) bool { return bits&0x7f800000 != 0x7f800000 }

// appendFloats writes zero for what is not finite, as an archive's numbers may be.
func appendFloats(out []byte, numbers ...float32) []byte {
	for _, n := range numbers {
		bits := math.Float32bits(n)
		if !finite(bits) {
			bits = 0
		}
		out = little.AppendUint32(out, bits)
	}
	return out
}

func appendRotation(out []byte, q mgl32.Quat) []byte {
	return appendFloats(out, q.V[0], q.V[1], q.V[2], q.W)
}

func appendText(out []byte, text string) []byte {
	text = strings.ToValidUTF8(text, "\uFFFD")
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

// reader gives zeros once it is damaged.
type reader struct {
	rest    []byte
	damaged bool
}

var zeros [32]byte

func (r *reader) err() error {
	if r.damaged {
		return ErrDamaged
	}
	return nil
}

func (r *reader) fixed(size int) (data []byte) {
	if len(r.rest) < size {
		r.rest, r.damaged = nil, true
		return zeros[:size]
	}
	data, r.rest = r.rest[:size], r.rest[size:]
	return data
}

func (r *reader) byte() byte     { return r.fixed(1)[0] }
func (r *reader) uint16() uint16 { return little.Uint16(r.fixed(2)) }
func (r *reader) uint32() uint32 { return little.Uint32(r.fixed(4)) }
func (r *reader) id() uuid.UUID  { return uuid.UUID(r.fixed(16)) }
func (r *reader) text() string   { return string(r.bytes()) }

func (r *reader) float() float32 {
	bits := r.uint32()
	r.damaged = r.damaged || !finite(bits)
	return math.Float32frombits(bits)
}

func (r *reader) vector() mgl32.Vec3   { return mgl32.Vec3{r.float(), r.float(), r.float()} }
func (r *reader) rotation() mgl32.Quat { return mgl32.Quat{V: r.vector(), W: r.float()} }

func (r *reader) varint() uint32 {
	number, size := binary.Uvarint(r.rest)
	if size <= 0 || number > math.MaxUint32 {
		r.rest, r.damaged = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return uint32(number)
}

// count is a number of things that each take at least size bytes.
func (r *reader) count(size int) int {
	count := r.varint()
	if uint64(count)*uint64(size) > uint64(len(r.rest)) {
		r.rest, r.damaged = nil, true
		return 0
	}
	return int(count)
}

func (r *reader) bytes() []byte { return r.fixed(r.count(1)) }
