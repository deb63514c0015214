package ecs

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Hash digests the whole state: every handle and value, and the order of rows, on which
// the next tick may depend. It ignores padding, addresses and the order in which
// components were registered. The first call reads everything; later ones read only the
// chunks that changed. It detects accidents, not attacks, and may differ between releases.
func (w *World) Hash() uint64 {
	w.mustBeIdle("Hash")
	w.startHashing()
	for _, t := range w.staleTables {
		t.stale = false
		for _, c := range t.columns {
			for word, stale := range c.staleChunks {
				for ; stale != 0; stale &= stale - 1 {
					c.rehash(word*64 + bits.TrailingZeros64(stale))
				}
			}
		}
	}
	w.staleTables = w.staleTables[:0]
	return w.hash
}

func (w *World) startHashing() {
	if !w.hashing {
		w.hashing, w.guarded = true, true
		for _, t := range w.tables {
			for _, c := range t.columns {
				c.touch(0, t.rows)
			}
		}
	}
}

// PrepareHash does one chunk of the work of the first Hash, and reports whether none is left.
func (w *World) PrepareHash() (done bool) {
	w.mustBeIdle("PrepareHash")
	w.startHashing()
	for at := &w.hashedTo; at.table < len(w.tables); at.table, at.column = at.table+1, 0 {
		for t := w.tables[at.table]; at.column < len(t.columns); at.column, at.chunk = at.column+1, 0 {
			if at.chunk < chunksOf(t.rows) {
				t.columns[at.column].rehash(at.chunk)
				at.chunk++
				return false
			}
		}
	}
	return true
}

// StopHashing ends what Hash adds to the cost of writes. The next Hash reads everything.
func (w *World) StopHashing() {
	for _, t := range w.tables {
		t.stale = false
		for _, c := range t.columns {
			c.hash, c.chunkHashes, c.staleChunks = 0, nil, nil
		}
	}
	w.hash, w.hashing, w.staleTables = 0, false, nil
	w.hashedTo.table, w.hashedTo.column, w.hashedTo.chunk = 0, 0, 0
	w.guard()
}

// ColumnHash is one column's share of the hash.
type ColumnHash struct {
	Table *Table
	// Component is "" for the handles.
	Component string
	// Key stands for the table's components and the column's, in any world. Hash is 0 with no rows.
	Key, Hash uint64
}

// ColumnHashes yields the shares of the last Hash, oldest table first.
func (w *World) ColumnHashes(yield func(ColumnHash) bool) {
	for _, t := range w.tables {
		for _, c := range t.columns {
			if !t.retired && !yield(ColumnHash{t, c.kind.name, c.key(), c.hash}) {
				return
			}
		}
	}
}

func (c *column) key() uint64 { return hashString(c.table.key, c.kind.name) }

func (c *column) rehash(chunk int) {
	if missing := chunk + 1 - len(c.chunkHashes); missing > 0 {
		c.chunkHashes = append(c.chunkHashes, make([]uint64, missing)...)
	}
	var hash uint64
	if rows := min(chunkRows, c.table.rows-chunk*chunkRows); rows > 0 {
		hash = c.kind.plan.hashRun(hashWord(c.key(), uint64(chunk)), c.at(chunk*chunkRows), rows, 0)
	}
	c.hash += hash - c.chunkHashes[chunk]
	c.table.world.hash += hash - c.chunkHashes[chunk]
	c.chunkHashes[chunk] = hash
	c.staleChunks.remove(uint32(chunk))
}

// The fractional parts of the square roots of 2, 3 and 5.
const (
	salt0 = 0x6a09e667f3bcc909
	salt1 = 0xbb67ae8584caa73b
	salt2 = 0x3c6ef372fe94f82b
)

// fold mixes two words through their full product.
func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

func hashWord(hash, word uint64) uint64 { return fold(hash^salt0, word^salt1) }

func hashString(hash uint64, s string) uint64 {
	return hashBytes(hash, unsafe.Slice(unsafe.StringData(s), len(s)))
}

func hashBytes(hash uint64, data []byte) uint64 {
	word := binary.LittleEndian.Uint64
	length := uint64(len(data))
	// Two independent lanes keep the multiplier busy.
	left, right := hash^salt0, hash^salt2
	for ; len(data) >= 32; data = data[32:] {
		left = fold(word(data)^salt1, word(data[8:])^left)
		right = fold(word(data[16:])^salt2, word(data[24:])^right)
	}
	for ; len(data) >= 8; data = data[8:] {
		left = hashWord(left, word(data))
	}
	var tail uint64
	for _, b := range data {
		tail = tail<<8 | uint64(b)
	}
	return hashWord(hashWord(left, tail), right+length)
}
