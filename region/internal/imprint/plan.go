package imprint

import (
	"fmt"
	"hash/crc32"
	"io"
	"reflect"
	"strings"
	"sync"
	"unsafe"
)

// trust says how far a value's pointers are followed.
type trust uint8

const (
	own     trust = iota // all of them
	foreign              // those outside private fields
	private              // none
)

type planKey struct {
	typ   reflect.Type
	trust trust
}

// plan is how to copy one type.
type plan struct {
	planKey
	fingerprint uint32
	steps       []step
	// least is the fewest bytes that a value takes.
	least int
	// partial says that some field is left out.
	partial bool
}

// step covers size plain bytes, or else has functions.
type step struct {
	offset, size uintptr
	pointer      bool
	encode       func(*Encoder, unsafe.Pointer)
	decode       func(*Decoder, unsafe.Pointer)
}

var (
	finished sync.Map // of planKey to *plan
	// planning guards begun, which lets a type refer to itself.
	planning sync.Mutex
	begun    = map[planKey]*plan{}
)

func planFor(typ reflect.Type, trust trust) *plan {
	key := planKey{typ, trust}
	if known, ok := finished.Load(key); ok {
		return known.(*plan)
	}
	planning.Lock()
	defer planning.Unlock()
	if known, ok := finished.Load(key); ok {
		return known.(*plan)
	}
	p, digest := begin(key), crc32.NewIEEE()
	describe(digest, typ, map[reflect.Type]bool{})
	p.fingerprint = digest.Sum32()
	finished.Store(key, p)
	return p
}

func begin(key planKey) *plan {
	if begun[key] == nil {
		begun[key] = &plan{planKey: key}
		begun[key].add(key.typ, 0, key.trust, "")
	}
	return begun[key]
}

// Handle is the first field of a struct that is never copied: pointers to it go by [Encoder.Fixed].
type Handle struct{}

func isFixed(typ reflect.Type) bool {
	return typ.Kind() == reflect.Struct && typ.NumField() > 0 && typ.Field(0).Type == reflect.TypeFor[Handle]()
}

// describe writes all that a type's encoding depends on.
func describe(out io.Writer, typ reflect.Type, described map[reflect.Type]bool) {
	if fmt.Fprint(out, typ.Kind(), ";"); described[typ] || isFixed(typ) {
		return
	}
	described[typ] = true
	fmt.Fprint(out, typ.Size())
	switch typ.Kind() {
	case reflect.Struct:
		for field := range typ.Fields() {
			if fmt.Fprint(out, field.Name, field.Offset, field.Tag); field.Tag.Get("imprint") != "-" {
				describe(out, field.Type, described)
			}
		}
	case reflect.Map:
		describe(out, typ.Key(), described)
		describe(out, typ.Elem(), described)
	case reflect.Array, reflect.Slice, reflect.Pointer:
		describe(out, typ.Elem(), described)
	}
}

func (p *plan) add(typ reflect.Type, offset uintptr, trust trust, tag string) {
	kind, next := typ.Kind(), step{offset: offset}
	switch {
	case tag == "-" || kind == reflect.Func || kind == reflect.Chan || kind == reflect.UnsafePointer:
		p.partial = true
		return
	case isPlain(typ):
		p.addPlain(offset, typ.Size())
		return
	case kind == reflect.Struct:
		for field := range typ.Fields() {
			inner := trust
			if key := field.Tag.Get("heartland"); trust == foreign && (!field.IsExported() || strings.HasPrefix(key, "-")) {
				inner = private
			}
			p.add(field.Type, offset+field.Offset, inner, field.Tag.Get("imprint"))
		}
		return
	case kind == reflect.Array:
		for i := range uintptr(typ.Len()) {
			p.add(typ.Elem(), offset+i*typ.Elem().Size(), trust, tag)
		}
		return
	case kind == reflect.String:
		next.encode, next.decode = encodeString, decodeString
	case kind == reflect.Slice:
		next.encode, next.decode = sliceSteps(typ, begin(planKey{typ.Elem(), trust}))
	case kind == reflect.Map:
		next.encode, next.decode = mapSteps(typ, begin(planKey{typ.Key(), trust}), begin(planKey{typ.Elem(), trust}))
	case kind == reflect.Pointer && isFixed(typ.Elem()):
		next.encode, next.decode = fixedSteps(typ)
	case trust == private || kind == reflect.Interface && typ.NumMethod() > 0:
		p.partial = true
		return
	case kind == reflect.Pointer:
		next.pointer = true
		next.encode, next.decode = pointerSteps(begin(planKey{typ.Elem(), trust}), tag == "shared")
	default:
		next.encode, next.decode = encodeAny, decodeAny
	}
	p.steps, p.least = append(p.steps, next), p.least+1
}

func (p *plan) addPlain(offset, size uintptr) {
	p.least += int(size)
	if last := len(p.steps) - 1; last >= 0 && p.steps[last].encode == nil && p.steps[last].offset+p.steps[last].size == offset {
		p.steps[last].size += size
	} else if size > 0 {
		p.steps = append(p.steps, step{offset: offset, size: size})
	}
}

// isPlain reports whether a type's bytes are all there is to it.
func isPlain(typ reflect.Type) bool {
	switch typ.Kind() {
	case reflect.Struct:
		for field := range typ.Fields() {
			if !isPlain(field.Type) || field.Tag.Get("imprint") == "-" {
				return false
			}
		}
		return true
	case reflect.Array:
		return isPlain(typ.Elem())
	}
	return typ.Kind() <= reflect.Complex128
}

func (p *plan) plain() bool { return len(p.steps) == 1 && p.steps[0].size == p.typ.Size() }

func (p *plan) encode(e *Encoder, at unsafe.Pointer) {
	for i := range p.steps {
		if s := &p.steps[i]; s.encode == nil {
			e.raw(unsafe.Add(at, s.offset), s.size)
		} else {
			s.encode(e, unsafe.Add(at, s.offset))
		}
	}
}

func (p *plan) decode(d *Decoder, at unsafe.Pointer) {
	for i := range p.steps {
		if s := &p.steps[i]; s.decode == nil {
			d.raw(unsafe.Add(at, s.offset), s.size)
		} else {
			s.decode(d, unsafe.Add(at, s.offset))
		}
	}
}
