package property

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/go-gl/mathgl/mgl32"
)

// Marshal turns a Go value into a property value that shares no memory with it. Structs
// become maps by their [Fields]; arrays, and so vectors, become lists; an mgl32.Quat becomes
// [x, y, z, w]; an [encoding.TextMarshaler], such as an enum, becomes its text; and map
// keys become text. NaN and infinities are refused. A failure is an *Error.
func Marshal(value any) (any, error) { return marshaller{}.value(reflect.ValueOf(value)) }

// MarshalLasting is Marshal without transient fields, at any depth.
func MarshalLasting(value any) (any, error) {
	return marshaller{lasting: true}.value(reflect.ValueOf(value))
}

type marshaller struct {
	lasting bool
	depth   int
}

func (m marshaller) value(v reflect.Value) (any, error) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, nil
	}
	if m.depth++; m.depth > MaxDepth {
		return nil, Errorf("", "nests deeper than %d", MaxDepth)
	}
	if v.Kind() == reflect.Pointer {
		return m.value(v.Elem())
	}
	switch special := v.Interface().(type) {
	case Ref:
		return special, nil
	case []byte:
		return append([]byte{}, special...), nil
	case json.Number:
		return parseNumber(special)
	case mgl32.Quat:
		return m.value(reflect.ValueOf(special.V.Vec4(special.W)))
	}
	if text, ok := textMarshaler(v); ok {
		data, err := text.MarshalText()
		return string(data), At("", err)
	}
	return m.byKind(v)
}

func (m marshaller) byKind(v reflect.Value) (any, error) {
	switch {
	case v.Kind() == reflect.Bool:
		return v.Bool(), nil
	case v.Kind() == reflect.String:
		return v.String(), nil
	case v.CanInt():
		return v.Int(), nil
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return int64(v.Uint()), nil
	case v.CanUint():
		return v.Uint(), nil
	case v.CanFloat() && !finite(v.Float()):
		return nil, Errorf("", "%v is not a finite number", v.Float())
	case v.Kind() == reflect.Float32:
		return float32(v.Float()), nil
	case v.CanFloat():
		return v.Float(), nil
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		return m.list(v)
	case v.Kind() == reflect.Map:
		return m.entries(v)
	case v.Kind() == reflect.Struct:
		return m.fields(v)
	}
	return nil, Errorf("", "a %v cannot be a property", v.Type())
}

func (m marshaller) list(v reflect.Value) (_ any, err error) {
	list := make([]any, v.Len())
	for i := range list {
		if list[i], err = m.value(v.Index(i)); err != nil {
			return nil, atIndex(i, err)
		}
	}
	return list, nil
}

func (m marshaller) entries(v reflect.Value) (any, error) {
	values := make(Map, v.Len())
	for entry := v.MapRange(); entry.Next(); {
		plain, err := marshaller{}.value(entry.Key())
		var key string
		switch plain := plain.(type) {
		case string, int64, uint64:
			key = fmt.Sprint(plain)
		case Ref:
			key = plain.ID().String()
		default:
			err = Errorf("", "a %v cannot be a key", entry.Key().Type())
		}
		if err == nil {
			values[key], err = m.value(entry.Value())
		}
		if err != nil {
			return nil, At(key, err)
		}
	}
	return values, nil
}

func (m marshaller) fields(v reflect.Value) (_ any, err error) {
	values := Map{}
	for _, field := range Fields(v.Type()) {
		if m.lasting && field.Transient {
			continue
		}
		if values[field.Key], err = m.value(v.FieldByIndex(field.index)); err != nil {
			return nil, At(field.Key, err)
		}
	}
	return values, nil
}

// textMarshaler also finds a method that has a pointer receiver.
func textMarshaler(v reflect.Value) (encoding.TextMarshaler, bool) {
	if !reflect.PointerTo(v.Type()).Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return nil, false
	}
	addressable := reflect.New(v.Type())
	addressable.Elem().Set(v)
	return addressable.Interface().(encoding.TextMarshaler), true
}

func parseNumber(text json.Number) (any, error) {
	if whole, err := text.Int64(); err == nil {
		return whole, nil
	}
	if whole, err := strconv.ParseUint(text.String(), 10, 64); err == nil {
		return whole, nil
	}
	number, err := text.Float64()
	if err != nil || !finite(number) {
		return nil, Errorf("", "%.40s is not a finite number", text)
	}
	return number, nil
}
