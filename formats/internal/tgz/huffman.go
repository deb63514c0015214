package tgz

// The blocks with dynamic Huffman codes of RFC 1951.

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

const literalSymbols, distanceSymbols, longestCode = 286, 30, 15

type bitWriter struct {
	buf     []byte
	pending uint64
	count   uint32
}

// put takes at most 32 bits.
func (w *bitWriter) put(value, count uint32) {
	w.pending |= uint64(value) << w.count
	if w.count += count; w.count >= 32 {
		w.buf = binary.LittleEndian.AppendUint32(w.buf, uint32(w.pending))
		w.pending, w.count = w.pending>>32, w.count-32
	}
}

// finish writes an empty stored block, which ends on a byte.
func (w *bitWriter) finish() []byte {
	w.put(0, 3)
	whole := len(w.buf) + int(w.count+7)/8
	return append(binary.LittleEndian.AppendUint64(w.buf, w.pending)[:whole], 0, 0, 0xff, 0xff)
}

// split divides a value into a symbol and a count of extra bits, with 2^step symbols for each count.
func split(value, step uint32) (symbol, extra uint32) {
	extra = uint32(max(bits.Len32(value)-int(step)-1, 0))
	return extra<<step + value>>extra, extra
}

func lengthSymbol(token uint32) (symbol, extra uint32) {
	length := token >> lengthShift & 0xff
	if length == 0xff {
		return literalSymbols - 1, 0
	}
	symbol, extra = split(length, 2)
	return firstLength + symbol, extra
}

func distanceSymbol(token uint32) (symbol, extra uint32) { return split(token&0xffff, 1) }

func (w *bitWriter) block(tokens []uint32) {
	// Two distances make that code complete even if none is used.
	literalCounts, distanceCounts := [literalSymbols]int{literalsEnd: 1}, [distanceSymbols]int{1, 1}
	for _, token := range tokens {
		if token < matchToken {
			literalCounts[byte(token)]++
			continue
		}
		length, _ := lengthSymbol(token)
		distance, _ := distanceSymbol(token)
		literalCounts[length]++
		distanceCounts[distance]++
	}
	literals, distances := buildCodes(literalCounts[:]), buildCodes(distanceCounts[:])
	w.header(slices.Concat(literals, distances))
	for _, token := range tokens {
		if token < matchToken {
			w.put(literals[token].bits, literals[token].length)
			continue
		}
		symbol, extra := lengthSymbol(token)
		w.putWithExtra(literals[symbol], token>>lengthShift, extra)
		symbol, extra = distanceSymbol(token)
		w.putWithExtra(distances[symbol], token, extra)
	}
	w.put(literals[literalsEnd].bits, literals[literalsEnd].length)
}

func (w *bitWriter) putWithExtra(c code, value, extra uint32) {
	w.put(c.bits|value&(1<<extra-1)<<c.length, c.length+extra)
}

// header gives every code length in four bits. Blocks are large, so runs are not worth coding.
func (w *bitWriter) header(codes []code) {
	const dynamic, lengthCodes, runCodes = 2, 19, 3
	w.put(dynamic<<1, 3)
	w.put(literalSymbols-firstLength, 5)
	w.put(distanceSymbols-1, 5)
	w.put(lengthCodes-4, 4)
	w.put(0, 3*runCodes)
	for range lengthCodes - runCodes {
		w.put(4, 3)
	}
	for _, c := range codes {
		w.put(bits.Reverse32(c.length)>>28, 4)
	}
}

// code has its bits reversed, as they are written.
type code struct{ bits, length uint32 }

// buildCodes needs two symbols in use. It flattens counts until no code is too long.
func buildCodes(counts []int) []code {
	codes := make([]code, len(counts))
	for assignLengths(codes, counts) > longestCode {
		for i, count := range counts {
			counts[i] = (count + 1) / 2
		}
	}
	for length, next := uint32(1), uint32(0); length <= longestCode; length, next = length+1, next<<1 {
		for i := range codes {
			if codes[i].length == length {
				codes[i].bits, next = bits.Reverse32(next)>>(32-length), next+1
			}
		}
	}
	return codes
}

// assignLengths builds the tree from two queues: the sorted leaves, and the joined nodes after them.
func assignLengths(codes []code, counts []int) (longest uint32) {
	type node struct{ weight, symbol, parent int }
	nodes := make([]node, 0, 2*len(counts))
	for symbol, count := range counts {
		if count > 0 {
			nodes = append(nodes, node{weight: count, symbol: symbol})
		}
	}
	slices.SortStableFunc(nodes, func(a, b node) int { return cmp.Compare(a.weight, b.weight) })
	leaves := len(nodes)
	for leaf, joined := 0, leaves; len(nodes) < 2*leaves-1; {
		weight := 0
		for range 2 {
			lightest := &joined
			if leaf < leaves && (joined == len(nodes) || nodes[leaf].weight <= nodes[joined].weight) {
				lightest = &leaf
			}
			weight, nodes[*lightest].parent = weight+nodes[*lightest].weight, len(nodes)
			*lightest++
		}
		nodes = append(nodes, node{weight: weight})
	}
	for _, leaf := range nodes[:leaves] {
		var length uint32
		for n := leaf; n.parent != 0; n = nodes[n.parent] {
			length++
		}
		codes[leaf.symbol].length, longest = length, max(longest, length)
	}
	return longest
}
