package tgz

// Object XML is the same few kilobytes over and over, with other numbers in between. A general
// compressor spends most of its time indexing text that it has already matched. This one indexes
// only where it had to search, since the next part will need to search at the same places.

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

const (
	windowSize               = 32 << 10
	maxMatch                 = 258
	ways                     = 4
	hashBits                 = 13
	tokensPerBlock           = 1 << 16
	literalsEnd, firstLength = 256, 257

	// longMatch is the length from which a match is taken to be the same place in an earlier part.
	longMatch = 32
	// A digit takes about literalBits, and a match about matchBits and those of its distance.
	literalBits, matchBits = 4, 7
)

// A token is a byte, or matchToken with a length and a distance, each less its minimum.
const matchToken, lengthShift = 1 << 31, 16

type matcher struct {
	data []byte
	// short and long have the last searched positions for a hash of 5 and of 16 bytes.
	short, long [1 << hashBits][ways]int32
	// distance is that of the last long match.
	distance int
	tokens   []uint32

	// The search in progress.
	at, from, length, saved int
}

func load(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at:]) }

func (m *matcher) try(candidate int) {
	distance := m.at - candidate
	if candidate < 0 || distance <= 0 || distance > windowSize || candidate == m.from {
		return
	}
	a, b := m.data[candidate:], m.data[m.at:]
	if m.length >= len(b) || a[m.length] != b[m.length] {
		return
	}
	length := commonLength(a, b)
	if saved := literalBits*length - (bits.Len(uint(distance))+matchBits)*(1+length/maxMatch); saved > m.saved {
		m.from, m.length, m.saved = candidate, length, saved
	}
}

func commonLength(a, b []byte) (length int) {
	for ; len(a) >= 8 && len(b) >= 8; a, b, length = a[8:], b[8:], length+8 {
		if difference := load(a, 0) ^ load(b, 0); difference != 0 {
			return length + bits.TrailingZeros64(difference)/8
		}
	}
	return length
}

func (m *matcher) tryAll(recent *[ways]int32) {
	for _, candidate := range recent {
		m.try(int(candidate))
	}
	copy(recent[1:], recent[:])
	recent[0] = int32(m.at)
}

// search sets from and length for the bytes at a position, and indexes it.
func (m *matcher) search(at int, afterMatch bool) {
	const mixer, context, nearby = 0x9e3779b185ebca87, 16, 32
	data := m.data
	if m.at, m.from, m.length, m.saved = at, -1, 0, 0; at+context > len(data) {
		return
	}
	head := load(data, at)
	short := &m.short[head<<24*mixer>>(64-hashBits)]
	if data[at] != '<' && !afterMatch {
		// A value is new, unless it is an id that was written just before.
		if uint32(load(data, int(short[0]))) == uint32(head) && commonLength(data[short[0]:], data[at:at+context]) == context {
			m.try(int(short[0]))
		}
		short[0] = int32(at)
		return
	}
	m.tryAll(short)
	m.tryAll(&m.long[(head*mixer+load(data, at+8))*mixer>>(64-hashBits)])
	// The part before has this tag at about the distance of the last long match.
	if start := at - m.distance - nearby; m.length < longMatch && start >= 0 && m.distance > 2*nearby {
		if i := bytes.Index(data[start:start+2*nearby], data[at:at+context]); i >= 0 {
			m.try(start + i)
		}
	}
}

// deflate appends data as blocks that are not final and end on a byte.
func (m *matcher) deflate(buf, data []byte) []byte {
	out, tokens := bitWriter{buf: buf}, m.tokens[:0]
	*m = matcher{data: data}
	for at, literals := 0, 0; at < len(data); {
		if m.search(at, literals == 0); m.length == 0 {
			tokens, at, literals = append(tokens, uint32(data[at])), at+1, literals+1
		} else {
			end, distance := at+m.length, at-m.from
			for ; literals > 0 && at > distance && data[at-1-distance] == data[at-1]; literals-- {
				tokens, at = tokens[:len(tokens)-1], at-1
			}
			if end-at >= longMatch {
				m.distance = distance
			}
			tokens, at, literals = appendMatch(tokens, end-at, distance), end, 0
		}
		if len(tokens) >= tokensPerBlock || at == len(data) {
			out.block(tokens)
			tokens, literals = tokens[:0], 0
		}
	}
	m.tokens, m.data = tokens, nil
	return out.finish()
}

func appendMatch(tokens []uint32, length, distance int) []uint32 {
	const shortest = 3
	for length > 0 {
		step := min(length, maxMatch)
		if rest := length - step; rest > 0 && rest < shortest {
			step -= shortest
		}
		tokens, length = append(tokens, matchToken|uint32(step-shortest)<<lengthShift|uint32(distance-1)), length-step
	}
	return tokens
}
