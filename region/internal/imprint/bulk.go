package imprint

import (
	"slices"
	"unsafe"

	"github.com/heartland-sim/heartland/internal/cow"
)

// bulkBytes is the size from which a slice is worth more than a plain walk.
const bulkBytes = 4 << 10

// gap is room in a draft for an array that was lent.
type gap struct {
	guard *cow.Guard
	at    int
	from  []byte
}

// array appends plain bytes, or if they are lent, leaves room for them.
func (e *Encoder) array(at unsafe.Pointer, size uintptr) {
	if e.lender == nil || size < bulkBytes {
		e.raw(at, size)
		return
	}
	start := len(e.draft.data)
	e.gaps = append(e.gaps, gap{e.lender, start, unsafe.Slice((*byte)(at), size)})
	e.draft.data = slices.Grow(e.draft.data, int(size))[:start+int(size)]
}

// Fill copies about that many more bytes of what was lent, and reports whether the draft has it
// all, as Bytes requires. Only the goroutine that writes to the lent values may call it.
func (d *Draft) Fill(bytes int) (done bool) {
	if len(d.copies) > 0 && d.copies[0].Continue(bytes) {
		d.copies[0], d.copies = nil, d.copies[1:]
	}
	return len(d.copies) == 0
}

// sparse reports whether a slice is long, and of plain bytes and one pointer. Such a slice is
// copied whole, and followed by those of its pointers that are not nil.
func (p *plan) sparse(length uintptr) (pointer *step) {
	if length*p.typ.Size() < bulkBytes || p.partial || len(p.steps) < 2 {
		return nil
	}
	for i := range p.steps {
		if s := &p.steps[i]; s.encode != nil && (pointer != nil || !s.pointer) {
			return nil
		} else if s.encode != nil {
			pointer = s
		}
	}
	return pointer
}

func (e *Encoder) sparse(first unsafe.Pointer, length, size uintptr, pointer *step) {
	start := uintptr(len(e.draft.data))
	e.raw(first, length*size)
	for i := range length {
		if offset := i*size + pointer.offset; *(*unsafe.Pointer)(unsafe.Add(first, offset)) != nil {
			clear(e.draft.data[start+offset:][:unsafe.Sizeof(first)]) // an address means nothing in a file
			e.count(int(i) + 1)
			pointer.encode(e, unsafe.Add(first, offset))
		}
	}
	e.count(0)
}

func (d *Decoder) sparse(first unsafe.Pointer, length uintptr, element *plan, pointer *step) {
	size := element.typ.Size()
	for i := range length {
		from := d.take(size)
		for _, s := range element.steps {
			if s.decode == nil {
				copy(unsafe.Slice((*byte)(unsafe.Add(first, i*size+s.offset)), s.size), from[s.offset:])
			}
		}
	}
	for number := d.count(int(length)); number > 0; number = d.count(int(length)) {
		pointer.decode(d, unsafe.Add(first, uintptr(number-1)*size+pointer.offset))
	}
}
