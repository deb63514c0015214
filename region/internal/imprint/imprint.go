// Package imprint copies Go values to bytes and back as they lie in memory, unexported fields
// and shared pointers included. It is nearly as quick as a plain copy, and only a build with
// the same types can read the result: each value carries a fingerprint of its type.
//
// Functions, channels and fields tagged `imprint:"-"` are left out, and reading leaves them as
// they are. An interface holds a property value; any other is turned into one. What a pointer
// tagged `imprint:"shared"` leads to must never change, and is encoded later, by [Draft.Bytes].
package imprint

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/heartland-sim/heartland/internal/cow"
)

// Errors of a [Decoder].
var (
	ErrDamaged   = errors.New("the data is damaged")
	ErrOtherType = errors.New("the data is of another type")
)

// maxDepth bounds the nesting of pointers, slices and maps.
const maxDepth = 1000

// Shared is a value that never changes, and is encoded later.
type Shared[T any] struct {
	Value *T `imprint:"shared"`
}

// Share wraps a pointer.
func Share[T any](value *T) Shared[T] { return Shared[T]{value} }

// Foreign is a pointer to a value whose author does not know of this package. Pointers and
// interfaces in its private fields may lead anywhere, and are left out.
type Foreign struct{ Pointer any }

type target struct {
	at   unsafe.Pointer
	plan *plan
}

// Encoder appends values to a draft.
type Encoder struct {
	// Fixed lists pointers that the decoder has its own of. Others of their types become nil.
	Fixed []any
	// Flattened, if set, is told of each value in an interface that was turned into a property value.
	Flattened func(reflect.Type)
	// Borrows leaves the long slices of a [cow.Loan] to [Draft.Fill]. They must not change before Take.
	Borrows bool

	draft        Draft
	seen, shared map[target]int
	// late says that it encodes what was shared.
	late  bool
	depth int
	// cut says that the value in hand is too deep, or cyclic, and the rest of it is left out.
	cut bool
	// lender guards the value in hand, if that is borrowed.
	lender *cow.Guard
	gaps   []gap
}

// Draft is encoded values, but for those that are shared.
type Draft struct {
	data   []byte
	shared []target
	copies []*cow.Copy
}

// Use gives an empty encoder memory to write to.
func (e *Encoder) Use(buffer []byte) { e.draft.data = buffer[:0] }

// Len is the number of bytes so far.
func (e *Encoder) Len() int { return len(e.draft.data) }

// Encode appends what some pointers point to. Within one call, pointers that are equal stay so.
func (e *Encoder) Encode(pointers ...any) {
	for _, pointer := range pointers {
		if loan, lent := pointer.(cow.Loan); lent && e.Borrows {
			e.lender = loan.Guard
		}
		t := targetOf(pointer)
		e.draft.data = binary.LittleEndian.AppendUint32(e.draft.data, t.plan.fingerprint)
		t.plan.encode(e, t.at)
		e.cut, e.lender = false, nil
	}
	if len(e.seen) > 0 {
		e.seen = nil
	}
}

func targetOf(pointer any) target {
	trust := own
	switch wrapped := pointer.(type) {
	case Foreign:
		pointer, trust = wrapped.Pointer, foreign
	case cow.Loan:
		pointer = wrapped.Pointer
	}
	value := reflect.ValueOf(pointer)
	return target{value.UnsafePointer(), planFor(value.Type().Elem(), trust)}
}

// Take returns the values so far, and empties the encoder.
func (e *Encoder) Take() Draft {
	draft := e.draft
	for _, g := range e.gaps {
		draft.copies = append(draft.copies, g.guard.Begin(draft.data[g.at:][:len(g.from)], g.from))
	}
	e.draft, e.shared, e.gaps = Draft{}, nil, nil
	return draft
}

// Len is the number of bytes, without what is shared.
func (d Draft) Len() int { return len(d.data) }

// Bytes completes the draft, on any goroutine. The two parts are for [NewDecoder].
func (d Draft) Bytes() (data, shared []byte) {
	if len(d.copies) > 0 {
		panic("imprint: the draft lacks what was lent: call Fill until it returns true")
	}
	late := Encoder{late: true}
	for _, t := range d.shared {
		late.pointer(t)
	}
	return d.data, late.draft.data
}

func (e *Encoder) count(n int) { e.draft.data = binary.AppendUvarint(e.draft.data, uint64(n)) }

func (e *Encoder) tooDeep() bool {
	e.cut = e.cut || e.depth >= maxDepth
	return e.cut
}

func (e *Encoder) raw(at unsafe.Pointer, size uintptr) {
	e.draft.data = append(e.draft.data, unsafe.Slice((*byte)(at), size)...)
}

// pointer writes 0 for nil, and otherwise a number, which the first time is followed by the value.
func (e *Encoder) pointer(t target) {
	if t.at == nil || e.tooDeep() {
		e.count(0)
	} else if e.number(&e.seen, t) {
		e.depth++
		t.plan.encode(e, t.at)
		e.depth--
	}
}

func (e *Encoder) sharedPointer(t target) {
	if e.late || t.at == nil {
		e.pointer(t)
	} else if e.number(&e.shared, t) {
		e.draft.shared = append(e.draft.shared, t)
	}
}

func (e *Encoder) number(numbers *map[target]int, t target) (isNew bool) {
	number, known := (*numbers)[t]
	if !known {
		if *numbers == nil {
			*numbers = map[target]int{}
		}
		number = len(*numbers) + 1
		(*numbers)[t] = number
	}
	e.count(number)
	return !known
}

// Decoder reads what an [Encoder] wrote, in the same calls.
type Decoder struct {
	// Fixed matches the encoder's.
	Fixed []any

	data         []byte
	seen, shared []target
	// late reads what was shared.
	late  *Decoder
	depth int
	err   error
}

// NewDecoder takes the results of [Draft.Bytes].
func NewDecoder(data, shared []byte) *Decoder {
	return &Decoder{data: data, late: &Decoder{data: shared}}
}

type fault struct{ error }

// Decode overwrites what some pointers point to. After an error it does nothing.
func (d *Decoder) Decode(pointers ...any) {
	if d.err != nil {
		return
	}
	defer func() {
		d.seen = nil
		switch cause := recover().(type) {
		case nil:
		case fault:
			d.err = cause.error
		default:
			panic(cause)
		}
	}()
	for _, pointer := range pointers {
		t := targetOf(pointer)
		if binary.LittleEndian.Uint32(d.take(4)) != t.plan.fingerprint {
			panic(fault{fmt.Errorf("%w than this build's %v", ErrOtherType, t.plan.typ)})
		}
		t.plan.decode(d, t.at)
	}
}

// Fail gives the decoder an error, unless it has one.
func (d *Decoder) Fail(err error) { d.err = cmp.Or(d.err, err) }

// Err is the first error.
func (d *Decoder) Err() error { return d.err }

// Len is the number of bytes left.
func (d *Decoder) Len() int { return len(d.data) }

func (d *Decoder) require(sound bool) {
	if !sound {
		panic(fault{ErrDamaged})
	}
}

func (d *Decoder) take(size uintptr) []byte {
	d.require(size <= uintptr(len(d.data)))
	taken := d.data[:size]
	d.data = d.data[size:]
	return taken
}

// count is at most limit.
func (d *Decoder) count(limit int) int {
	n, size := binary.Uvarint(d.data)
	d.require(size > 0 && n <= uint64(limit))
	d.data = d.data[size:]
	return int(n)
}

func (d *Decoder) raw(at unsafe.Pointer, size uintptr) {
	copy(unsafe.Slice((*byte)(at), size), d.take(size))
}

func (d *Decoder) descend() {
	d.depth++
	d.require(d.depth <= 4*maxDepth)
}

func (d *Decoder) pointer(p *plan) unsafe.Pointer {
	number := d.count(len(d.seen) + 1)
	if number <= len(d.seen) {
		return d.known(d.seen, number, p)
	}
	at := reflect.New(p.typ).UnsafePointer()
	d.seen = append(d.seen, target{at, p})
	d.descend()
	p.decode(d, at)
	d.depth--
	return at
}

func (d *Decoder) sharedPointer(p *plan) unsafe.Pointer {
	if d.late == nil {
		return d.pointer(p)
	}
	number := d.count(len(d.shared) + 1)
	if number > len(d.shared) {
		d.shared = append(d.shared, target{d.late.pointer(p), p})
	}
	return d.known(d.shared, number, p)
}

func (d *Decoder) known(targets []target, number int, p *plan) unsafe.Pointer {
	if number == 0 {
		return nil
	}
	d.require(targets[number-1].plan == p)
	return targets[number-1].at
}
