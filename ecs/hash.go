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
	if !w.hashing {
		w.hashing, w.guarded = true, true
		for _, t := range w.tables {
			t.touch(0, t.rows)
		}
	}
	for _, t := range w.staleTables {
		t.stale = false
		for _, c := range t.columns {
			w.hash += c.rehash()
		}
	}
	w.staleTables = w.staleTables[:0]
	return w.hash
}

// rehash returns how much the sum of the column's chunk hashes has changed.
func (c *column) rehash() (change uint64) {
	for word, stale := range c.staleChunks {
		for ; stale != 0; stale &= stale - 1 {
			chunk := word*64 + bits.TrailingZeros64(stale)
			if missing := chunk + 1 - len(c.chunkHashes); missing > 0 {
				c.chunkHashes = append(c.chunkHashes, make([]uint64, missing)...)
			}
			var hash uint64
			if rows := min(chunkRows, c.table.rows-chunk*chunkRows); rows > 0 {
				seed := hashWord(hashString(c.table.key, c.kind.name), uint64(chunk))
				hash = c.kind.plan.hashRun(seed, c.at(chunk*chunkRows), rows, 0)
			}
			change += hash - c.chunkHashes[chunk]
			c.chunkHashes[chunk] = hash
		}
	}
	clear(c.staleChunks)
	return change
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
