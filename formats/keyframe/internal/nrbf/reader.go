package nrbf

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

// reader keeps its first error, and yields zeros after it.
type reader struct {
	data string
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.data, r.err = "", err
	}
}

func (r *reader) take(n int) string {
	if n < 0 || n > len(r.data) {
		r.fail(errors.New("the stream is cut short"))
		return ""
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

// unsigned reads a little-endian number.
func (r *reader) unsigned(size int) (v uint64) {
	for i, b := range []byte(r.take(size)) {
		v |= uint64(b) << (8 * i)
	}
	return v
}

func (r *reader) byte() byte   { return byte(r.unsigned(1)) }
func (r *reader) int32() int32 { return int32(r.unsigned(4)) }

func (r *reader) string() string {
	length := 0
	for shift := 0; shift < 35; shift += 7 {
		b := r.byte()
		if length |= int(b&0x7f) << shift; b < 0x80 {
			break
		}
	}
	return r.take(length)
}

func (r *reader) primitive(kind byte) Value {
	switch kind {
	case 1: // Boolean
		return r.byte() != 0
	case 2: // Byte
		return float64(r.byte())
	case 3: // Char
		_, size := utf8.DecodeRuneInString(r.data)
		return r.take(max(size, 1))
	case 5, 18: // Decimal, String
		return r.string()
	case 6: // Double
		return math.Float64frombits(r.unsigned(8))
	case 7: // Int16
		return float64(int16(r.unsigned(2)))
	case 8: // Int32
		return float64(r.int32())
	case 9, 12, 13: // Int64, TimeSpan, DateTime
		return float64(int64(r.unsigned(8)))
	case 10: // SByte
		return float64(int8(r.byte()))
	case 11: // Single
		return float64(math.Float32frombits(uint32(r.unsigned(4))))
	case 14: // UInt16
		return float64(r.unsigned(2))
	case 15: // UInt32
		return float64(r.unsigned(4))
	case 16: // UInt64
		return float64(r.unsigned(8))
	}
	r.fail(fmt.Errorf("primitive type %d is unknown", kind))
	return nil
}
