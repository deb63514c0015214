// Package cow copies large arrays a little at a time while their owner goes on writing to them.
// The owner touches what it is about to write, which copies that page first, so each copy is of
// the moment at which it began. All of it runs on the owner's goroutine.
package cow

import (
	"slices"
	"unsafe"
)

const pageBytes = 4 << 10

// Guard knows the copies under way of one owner's arrays. With none, a touch costs one comparison.
type Guard struct{ copies []*Copy }

// Loan is a pointer to a value whose owner touches the elements of its slices before each write.
// An append needs no touch, unless the slice has been shortened.
type Loan struct {
	Guard   *Guard
	Pointer any
}

// Touch comes before a write to an element.
func Touch[T any](g *Guard, element *T) {
	if len(g.copies) > 0 {
		g.touch(unsafe.Pointer(element), unsafe.Sizeof(*element))
	}
}

// TouchAll comes before writes anywhere in a slice, and before it is shortened.
func TouchAll[T any](g *Guard, elements []T) {
	if len(g.copies) > 0 && len(elements) > 0 {
		g.touch(unsafe.Pointer(&elements[0]), uintptr(len(elements))*unsafe.Sizeof(elements[0]))
	}
}

func (g *Guard) touch(at unsafe.Pointer, size uintptr) {
	for _, c := range g.copies {
		// An address before the array wraps round, and is past its end too.
		if offset := uintptr(at) - uintptr(unsafe.Pointer(&c.from[0])); offset < uintptr(len(c.from)) {
			for page := int(offset / pageBytes); page < len(c.saved) && page*pageBytes < int(offset+size); page++ {
				c.save(page)
			}
		}
	}
}

// Copy is a copy under way.
type Copy struct {
	guard    *Guard
	from, to []byte
	saved    []bool
	next     int
}

// Begin fixes the moment of a copy between two arrays of one length, which is not 0.
func (g *Guard) Begin(to, from []byte) *Copy {
	c := &Copy{guard: g, from: from, to: to, saved: make([]bool, (len(from)+pageBytes-1)/pageBytes)}
	g.copies = append(g.copies, c)
	return c
}

// Continue copies about that many more bytes, and reports whether the copy is complete.
func (c *Copy) Continue(bytes int) (done bool) {
	for ; c.next < len(c.saved); c.next++ {
		if bytes <= 0 {
			return false
		}
		bytes -= c.save(c.next)
	}
	c.guard.copies = slices.DeleteFunc(c.guard.copies, func(other *Copy) bool { return other == c })
	return true
}

func (c *Copy) save(page int) (bytes int) {
	if c.saved[page] {
		return 0
	}
	c.saved[page] = true
	return copy(c.to[page*pageBytes:], c.from[page*pageBytes:min((page+1)*pageBytes, len(c.from))])
}
