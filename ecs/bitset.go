package ecs

// bitset is a growing set of small numbers.
type bitset []uint64

// add reports whether n is new to the set.
func (b *bitset) add(n uint32) bool {
	word, bit := int(n/64), uint64(1)<<(n%64)
	if word >= len(*b) {
		*b = append(*b, make([]uint64, word+1-len(*b))...)
	}
	before := (*b)[word]
	(*b)[word] = before | bit
	return before&bit == 0
}

func (b bitset) remove(n uint32) {
	if word := int(n / 64); word < len(b) {
		b[word] &^= 1 << (n % 64)
	}
}
