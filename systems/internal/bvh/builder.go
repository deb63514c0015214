package bvh

import (
	"math/bits"
	"slices"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	axisBits  = 10
	radixBits = 8
	// An item this many times the mean size would bloat every node above it, so
	// such items get a branch of their own.
	outsize    = 8
	outsizeBit = 1 << (3 * axisBits)
)

// Builder is the scratch space for building trees. Its zero value is ready.
type Builder struct {
	keys, spare []uint64 // Morton code above, item index below
	items       []Item
}

// Build orders t.Items along a Morton curve and makes the hierarchy over them.
func (b *Builder) Build(t *Tree) {
	t.nodes = t.nodes[:0]
	count := len(t.Items)
	if count == 0 {
		return
	}
	t.nodes = slices.Grow(t.nodes, count+1)
	b.keys = slices.Grow(b.keys[:0], count)[:count]
	clear(b.keys)
	b.split(t, 0, count)
	t.nodes = append(t.nodes, node{first: int32(count)})
	t.Refit()
}

func (b *Builder) split(t *Tree, from, to int) {
	at := len(t.nodes)
	t.nodes = append(t.nodes, node{first: int32(from)})
	if to-from > leafSize {
		keys := b.keys[from:to]
		// Items that share a code are coded afresh within their own bounds, so one
		// far outlier costs the rest no precision.
		if differing(keys) == 0 {
			b.order(t.Items[from:to], keys)
		}
		middle := len(keys) / 2
		if top := differing(keys); top != 0 {
			shift := 31 + bits.Len32(top)
			middle, _ = slices.BinarySearch(keys, keys[len(keys)-1]>>shift<<shift)
		}
		b.split(t, from, from+middle)
		b.split(t, from+middle, to)
	}
	t.nodes[at].skip = int32(len(t.nodes))
}

func differing(keys []uint64) uint32 { return uint32((keys[0] ^ keys[len(keys)-1]) >> 32) }

func (b *Builder) order(items []Item, keys []uint64) {
	low, high := items[0].Box.Min, items[0].Box.Min
	var sizes float32
	for i := range items {
		box := &items[i].Box
		low, high = low.Min(box.Min), high.Max(box.Min)
		sizes += girth(box)
	}
	span := high.Sub(low)
	scale := (1<<axisBits - 1) / max(span.X, span.Y, span.Z, 1e-9)
	large := outsize * sizes / float32(len(items))
	for i := range items {
		cell := items[i].Box.Min.Sub(low).Scale(scale)
		code := spread(cell.X)<<2 | spread(cell.Y)<<1 | spread(cell.Z)
		if girth(&items[i].Box) > large {
			code |= outsizeBit
		}
		keys[i] = uint64(code)<<32 | uint64(i)
	}
	b.sort(keys)
	b.items = append(b.items[:0], items...)
	for i, key := range keys {
		items[i] = b.items[uint32(key)]
	}
}

func girth(box *vec.Box) float32 {
	size := box.Max.Sub(box.Min)
	return size.X + size.Y + size.Z
}

// spread puts two zero bits after each bit of a cell coordinate.
func spread(cell float32) uint32 {
	v := uint32(int32(cell)) & (1<<axisBits - 1)
	v = (v | v<<16) & 0x030000ff
	v = (v | v<<8) & 0x0300f00f
	v = (v | v<<4) & 0x030c30c3
	return (v | v<<2) & 0x09249249
}

func (b *Builder) sort(keys []uint64) {
	if len(keys) < 1<<radixBits/4 {
		slices.Sort(keys)
		return
	}
	b.spare = slices.Grow(b.spare[:0], len(keys))[:len(keys)]
	from, to := keys, b.spare
	for shift := 32; shift < 64; shift += radixBits { // an even number of passes ends in keys
		var starts [1 << radixBits]int32
		for _, key := range from {
			starts[uint8(key>>shift)]++
		}
		var sum int32
		for digit, count := range starts {
			starts[digit], sum = sum, sum+count
		}
		for _, key := range from {
			digit := uint8(key >> shift)
			to[starts[digit]] = key
			starts[digit]++
		}
		from, to = to, from
	}
}
