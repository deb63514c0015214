package property

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
)

// Unmarshal is the reverse of [Marshal], into what a pointer points to. A struct keeps the
// fields that the value does not name, and an unknown key is an error. Slices, maps and
// pointers are replaced, never written through, so they may be shared with other values.
// A failure is an *Error, and may leave the target partly set.
func Unmarshal(value, pointer any) error {
	return unmarshaller{}.into(reflect.ValueOf(pointer).Elem(), value)
}

// UnmarshalLenient is Unmarshal for data from an older struct: it passes over unknown keys.
func UnmarshalLenient(value, pointer any) error {
	return unmarshaller{lenient: true}.into(reflect.ValueOf(pointer).Elem(), value)
}

type unmarshaller struct{ lenient bool }

func mismatch(want string, value any) error {
	return Errorf("", "wants %s, not %s", want, Describe(value))
}

func (u unmarshaller) into(target reflect.Value, value any) error {
	switch pointer := target.Addr().Interface().(type) {
	case *any:
		*pointer = value
		return nil
	case *mgl32.Quat:
		var xyzw mgl32.Vec4
		err := u.into(reflect.ValueOf(&xyzw).Elem(), value)
		*pointer = xyzw.Quat()
		return err
	case *[]byte:
		return bytesInto(pointer, value)
	case encoding.TextUnmarshaler:
		if ref, isRef := value.(Ref); isRef {
			value = ref.ID().String()
		} else if _, wantsRef := pointer.(*Ref); wantsRef && value == nil {
			value = ""
		}
		text, ok := value.(string)
		if !ok {
			return mismatch("text", value)
		}
		return At("", pointer.UnmarshalText([]byte(text)))
	}
	switch kind := target.Kind(); kind {
	case reflect.Pointer:
		return u.pointee(target, value)
	case reflect.Slice, reflect.Array:
		return u.list(target, value)
	case reflect.Map, reflect.Struct:
		values, ok := value.(Map)
		if !ok {
			return mismatch("a map", value)
		} else if kind == reflect.Map {
			return u.entries(target, values)
		}
		return u.fields(target, values)
	case reflect.Bool, reflect.String:
		if given := reflect.ValueOf(value); given.Kind() == kind {
			target.Set(given.Convert(target.Type()))
			return nil
		}
		return mismatch(map[reflect.Kind]string{reflect.Bool: "true or false", reflect.String: "text"}[kind], value)
	}
	return numberInto(target, reflect.ValueOf(value))
}

func bytesInto(target *[]byte, value any) (err error) {
	switch value := value.(type) {
	case []byte:
		*target = slices.Clone(value)
	case string:
		*target, err = base64.StdEncoding.DecodeString(value)
	default:
		return mismatch("base64 text", value)
	}
	return At("", err)
}

func numberInto(target, given reflect.Value) error {
	if !target.CanInt() && !target.CanUint() && !target.CanFloat() {
		return Errorf("", "a %v cannot be a property", target.Type())
	}
	if !given.IsValid() {
		return mismatch("a number", nil)
	} else if !given.CanInt() && !given.CanUint() && !given.CanFloat() {
		return mismatch("a number", given.Interface())
	}
	number := given.Convert(reflect.TypeFor[float64]()).Float()
	if target.CanFloat() {
		if !finite(number) || target.OverflowFloat(number) {
			return Errorf("", "%v is out of range", given)
		}
		target.SetFloat(number)
		return nil
	}
	if number != math.Trunc(number) {
		return Errorf("", "wants a whole number, not %v", given)
	}
	if given.CanFloat() && math.Abs(number) < 1<<63 {
		given = reflect.ValueOf(int64(number))
	}
	switch {
	case target.CanInt() && given.CanInt() && !target.OverflowInt(given.Int()),
		target.CanUint() && given.CanInt() && number >= 0 && !target.OverflowUint(uint64(given.Int())),
		target.CanUint() && given.CanUint() && !target.OverflowUint(given.Uint()):
		target.Set(given.Convert(target.Type()))
		return nil
	}
	return Errorf("", "%v is out of range", given)
}

func (u unmarshaller) pointee(target reflect.Value, value any) error {
	if value == nil {
		target.SetZero()
		return nil
	}
	fresh := reflect.New(target.Type().Elem())
	if !target.IsNil() {
		fresh.Elem().Set(target.Elem())
	}
	target.Set(fresh)
	return u.into(fresh.Elem(), value)
}

func (u unmarshaller) list(target reflect.Value, value any) error {
	list, ok := value.([]any)
	switch {
	case target.Kind() == reflect.Array && (!ok || len(list) != target.Len()):
		if ok {
			return Errorf("", "wants a list of %d, not of %d", target.Len(), len(list))
		}
		return Errorf("", "wants a list of %d, not %s", target.Len(), Describe(value))
	case !ok:
		return mismatch("a list", value)
	case target.Kind() == reflect.Slice:
		target.SetZero()
		target.Grow(len(list))
		target.SetLen(len(list))
	}
	for i, item := range list {
		if err := u.into(target.Index(i), item); err != nil {
			return atIndex(i, err)
		}
	}
	return nil
}

func (u unmarshaller) entries(target reflect.Value, values Map) error {
	if target.SetZero(); len(values) > 0 {
		target.Set(reflect.MakeMapWithSize(target.Type(), len(values)))
	}
	for _, text := range slices.Sorted(maps.Keys(values)) {
		key, item := reflect.New(target.Type().Key()).Elem(), reflect.New(target.Type().Elem()).Elem()
		err := u.into(key, text)
		if number, notNumber := parseNumber(json.Number(text)); err != nil && notNumber == nil {
			err = u.into(key, number)
		}
		if err == nil {
			err = u.into(item, values[text])
		}
		if err != nil {
			return At(text, err)
		}
		target.SetMapIndex(key, item)
	}
	return nil
}

func (u unmarshaller) fields(target reflect.Value, values Map) error {
	fields := Fields(target.Type())
	for _, key := range slices.Sorted(maps.Keys(values)) {
		at := slices.IndexFunc(fields, func(f Field) bool { return f.Key == key })
		if at >= 0 {
			if err := u.into(target.FieldByIndex(fields[at].index), values[key]); err != nil {
				return At(key, err)
			}
		} else if !u.lenient {
			known := make([]string, len(fields))
			for i, field := range fields {
				known[i] = field.Key
			}
			return At(key, Errorf("", "there is no such key: choose from %s", strings.Join(known, ", ")))
		}
	}
	return nil
}
