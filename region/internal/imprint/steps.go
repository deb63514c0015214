package imprint

import (
	"math"
	"reflect"
	"slices"
	"unique"
	"unsafe"

	"github.com/heartland-sim/heartland/formats/property"
)

type (
	encoding = func(*Encoder, unsafe.Pointer)
	decoding = func(*Decoder, unsafe.Pointer)
)

func encodeString(e *Encoder, at unsafe.Pointer) {
	e.count(len(*(*string)(at)))
	e.draft.data = append(e.draft.data, *(*string)(at)...)
}

// decodeString shares equal strings, as most of a region's are.
func decodeString(d *Decoder, at unsafe.Pointer) {
	text := d.take(uintptr(d.count(len(d.data))))
	*(*string)(at) = unique.Make(unsafe.String(unsafe.SliceData(text), len(text))).Value()
}

// length writes 0 for a nil slice or map, and reports whether elements follow.
func (e *Encoder) length(isNil bool, length int) bool {
	if isNil || e.tooDeep() {
		e.count(0)
		return false
	}
	e.count(length + 1)
	return true
}

// length is -1 for nil. What is left must be enough for so many elements.
func (d *Decoder) length(leastBytes int) int {
	const mostEmpty = 1 << 16
	if leastBytes == 0 {
		return d.count(mostEmpty) - 1
	}
	return d.count(len(d.data)/leastBytes+1) - 1
}

func sliceSteps(typ reflect.Type, element *plan) (encoding, decoding) {
	size := element.typ.Size()
	return func(e *Encoder, at unsafe.Pointer) {
			header := *(*[]struct{})(at)
			first, length := unsafe.Pointer(unsafe.SliceData(header)), uintptr(len(header))
			if !e.length(header == nil, len(header)) {
				return
			} else if element.plain() {
				e.array(first, length*size)
				return
			}
			e.depth++
			if pointer := element.sparse(length); pointer != nil {
				e.sparse(first, length, size, pointer)
			} else {
				for i := range length {
					element.encode(e, unsafe.Add(first, i*size))
				}
			}
			e.depth--
		}, func(d *Decoder, at unsafe.Pointer) {
			slice, length := reflect.NewAt(typ, at).Elem(), d.length(element.least)
			if slice.SetZero(); length < 0 {
				return
			}
			if slice.Set(reflect.MakeSlice(typ, length, length)); element.plain() {
				d.raw(slice.UnsafePointer(), uintptr(length)*size)
				return
			}
			d.descend()
			if pointer := element.sparse(uintptr(length)); pointer != nil {
				d.sparse(slice.UnsafePointer(), uintptr(length), element, pointer)
			} else {
				for i := range uintptr(length) {
					element.decode(d, unsafe.Add(slice.UnsafePointer(), i*size))
				}
			}
			d.depth--
		}
}

func mapSteps(typ reflect.Type, keys, values *plan) (encoding, decoding) {
	return func(e *Encoder, at unsafe.Pointer) {
			all := reflect.NewAt(typ, at).Elem()
			if !e.length(all.IsNil(), all.Len()) {
				return
			}
			key, value := reflect.New(keys.typ), reflect.New(values.typ)
			e.depth++
			for entry := all.MapRange(); entry.Next(); {
				key.Elem().SetIterKey(entry)
				value.Elem().SetIterValue(entry)
				keys.encode(e, key.UnsafePointer())
				values.encode(e, value.UnsafePointer())
			}
			e.depth--
		}, func(d *Decoder, at unsafe.Pointer) {
			all, length := reflect.NewAt(typ, at).Elem(), d.length(keys.least+values.least)
			if all.SetZero(); length < 0 {
				return
			}
			all.Set(reflect.MakeMapWithSize(typ, length))
			d.descend()
			for range length {
				key, value := reflect.New(keys.typ), reflect.New(values.typ)
				keys.decode(d, key.UnsafePointer())
				values.decode(d, value.UnsafePointer())
				d.require(key.Elem().Comparable())
				all.SetMapIndex(key.Elem(), value.Elem())
			}
			d.depth--
		}
}

func pointerSteps(to *plan, shared bool) (encoding, decoding) {
	encode, decode := (*Encoder).pointer, (*Decoder).pointer
	if shared {
		encode, decode = (*Encoder).sharedPointer, (*Decoder).sharedPointer
	}
	return func(e *Encoder, at unsafe.Pointer) { encode(e, target{*(*unsafe.Pointer)(at), to}) },
		func(d *Decoder, at unsafe.Pointer) { *(*unsafe.Pointer)(at) = decode(d, to) }
}

func fixedSteps(typ reflect.Type) (encoding, decoding) {
	return func(e *Encoder, at unsafe.Pointer) {
			e.count(slices.Index(e.Fixed, reflect.NewAt(typ, at).Elem().Interface()) + 1)
		}, func(d *Decoder, at unsafe.Pointer) {
			pointer := reflect.NewAt(typ, at).Elem()
			pointer.SetZero()
			if number := d.count(len(d.Fixed)); number > 0 {
				d.require(reflect.TypeOf(d.Fixed[number-1]) == typ)
				pointer.Set(reflect.ValueOf(d.Fixed[number-1]))
			}
		}
}

// heldTypes is what an interface may hold: nil, property values, and int.
var heldTypes = []reflect.Type{
	nil, reflect.TypeFor[bool](), reflect.TypeFor[int64](), reflect.TypeFor[uint64](), reflect.TypeFor[float32](),
	reflect.TypeFor[float64](), reflect.TypeFor[string](), reflect.TypeFor[[]byte](), reflect.TypeFor[property.Ref](),
	reflect.TypeFor[[]any](), reflect.TypeFor[property.Map](), reflect.TypeFor[int](),
}

func encodeAny(e *Encoder, at unsafe.Pointer) {
	value := *(*any)(at)
	if typ := reflect.TypeOf(value); !slices.Contains(heldTypes, typ) {
		if e.Flattened != nil {
			e.Flattened(typ)
		}
		var err error
		if value, err = property.Marshal(value); err != nil {
			value = math.NaN() // which is refused wherever the value was
		}
	}
	typ := reflect.TypeOf(value)
	if e.count(slices.Index(heldTypes, typ)); typ != nil {
		held := reflect.New(typ)
		held.Elem().Set(reflect.ValueOf(value))
		planFor(typ, own).encode(e, held.UnsafePointer())
	}
}

func decodeAny(d *Decoder, at unsafe.Pointer) {
	*(*any)(at) = nil
	if typ := heldTypes[d.count(len(heldTypes)-1)]; typ != nil {
		held := reflect.New(typ)
		planFor(typ, own).decode(d, held.UnsafePointer())
		*(*any)(at) = held.Elem().Interface()
	}
}
