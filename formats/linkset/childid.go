package linkset

import (
	"encoding/binary"

	"github.com/google/uuid"
)

// childID derives a version 8 UUID. Roots are often numbered in sequence, so both halves are
// mixed: adding the link number to the root's id would collide with the next root.
func childID(root uuid.UUID, link int32) uuid.UUID {
	high, low := binary.BigEndian.Uint64(root[:8]), binary.BigEndian.Uint64(root[8:])
	low ^= scramble(high + scramble(uint64(link)))
	high ^= scramble(low)
	low ^= scramble(high)

	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], high)
	binary.BigEndian.PutUint64(id[8:], low)
	id[6] = id[6]&0x0f | 0x80
	id[8] = id[8]&0x3f | 0x80
	return id
}

// scramble is a bijection in which every input bit affects every output bit.
func scramble(x uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	for range 3 {
		x = (x ^ x>>32) * goldenRatio
	}
	return x ^ x>>32
}
