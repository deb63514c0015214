package property

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Each value starts with one of these bytes. They are stored, so they never change.
const (
	tagNil = iota
	tagFalse
	tagTrue
	tagInt     // zigzag varint
	tagUint    // varint
	tagFloat32 // 4 bytes, little-endian
	tagFloat64 // 8 bytes, little-endian
	tagString  // varint length, bytes
	tagBytes   // varint length, bytes
	tagRef     // 16 bytes
	tagList    // varint count, values
	tagMap     // varint count, then length, key and value for each, in order of key
)

// ErrDamaged is the error of [Decode].
var ErrDamaged = errors.New("the encoded properties are damaged")

// Encode returns a map's bytes, the same for equal maps. It panics on what is not a
// value, so pass anything from outside through [Marshal] first.
func Encode(values Map) string { return string(appendValue(nil, values)) }

func appendValue(out []byte, value any) []byte {
	switch value := value.(type) {
	case nil:
		return append(out, tagNil)
	case bool:
		if value {
			return append(out, tagTrue)
		}
		return append(out, tagFalse)
	case int64:
		return binary.AppendVarint(append(out, tagInt), value)
	case uint64:
		return binary.AppendUvarint(append(out, tagUint), value)
	case float32:
		return binary.LittleEndian.AppendUint32(append(out, tagFloat32), math.Float32bits(value))
	case float64:
		return binary.LittleEndian.AppendUint64(append(out, tagFloat64), math.Float64bits(value))
	case string:
		return appendText(append(out, tagString), value)
	case []byte:
		return appendText(append(out, tagBytes), string(value))
	case Ref:
		return append(append(out, tagRef), value[:]...)
	case []any:
		out = binary.AppendUvarint(append(out, tagList), uint64(len(value)))
		for _, item := range value {
			out = appendValue(out, item)
		}
		return out
	case Map:
		out = binary.AppendUvarint(append(out, tagMap), uint64(len(value)))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			out = appendValue(appendText(out, key), value[key])
		}
		return out
	}
	panic(fmt.Sprintf("property: a %T is not a value: pass it through Marshal", value))
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

// Decode reads what [Encode] wrote. It is safe on any bytes.
func Decode(data string) (Map, error) {
	d := decoder{rest: data}
	values, isMap := d.value(0).(Map)
	if !isMap || d.damaged || d.rest != "" {
		return nil, ErrDamaged
	}
	return values, nil
}

type decoder struct {
	rest    string
	damaged bool
}

// fixed takes up to 16 bytes, and gives zeros past the end.
func (d *decoder) fixed(size int) (data [16]byte) {
	taken := copy(data[:size], d.rest)
	d.rest, d.damaged = d.rest[taken:], d.damaged || taken < size
	return data
}

func (d *decoder) varint() uint64 {
	number, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	d.rest, d.damaged = d.rest[max(size, 0):], d.damaged || size <= 0
	return number
}

// count is a number of things that each take at least a byte.
func (d *decoder) count() int {
	count := d.varint()
	if d.damaged = d.damaged || count > uint64(len(d.rest)); d.damaged {
		return 0
	}
	return int(count)
}

func (d *decoder) text() (text string) {
	size := d.count()
	text, d.rest = d.rest[:size], d.rest[size:]
	return text
}

func (d *decoder) value(depth int) any {
	// The margin lets namespaces wrap values that are as deep as Marshal allows.
	if d.damaged = d.damaged || depth > 2*MaxDepth; d.damaged {
		return nil
	}
	switch tag := d.fixed(1)[0]; tag {
	case tagNil:
		return nil
	case tagFalse, tagTrue:
		return tag == tagTrue
	case tagInt:
		zigzag := d.varint()
		return int64(zigzag>>1) ^ -int64(zigzag&1)
	case tagUint:
		return d.varint()
	case tagFloat32:
		data := d.fixed(4)
		number := math.Float32frombits(binary.LittleEndian.Uint32(data[:]))
		d.damaged = d.damaged || !finite(float64(number))
		return number
	case tagFloat64:
		data := d.fixed(8)
		number := math.Float64frombits(binary.LittleEndian.Uint64(data[:]))
		d.damaged = d.damaged || !finite(number)
		return number
	case tagString:
		return d.text()
	case tagBytes:
		return []byte(d.text())
	case tagRef:
		return Ref(d.fixed(16))
	case tagList:
		list := []any{}
		for left := d.count(); left > 0 && !d.damaged; left-- {
			list = append(list, d.value(depth+1))
		}
		return list
	case tagMap:
		values := Map{}
		for left := d.count(); left > 0 && !d.damaged; left-- {
			key := d.text()
			values[key] = d.value(depth + 1)
		}
		return values
	}
	d.damaged = true
	return nil
}

func finite(number float64) bool { return !math.IsNaN(number) && !math.IsInf(number, 0) }
