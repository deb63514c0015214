package objectxml

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// Prediction is what makes reading fast. A part is some 130 elements, and all but a dozen are
// byte for byte those of the part before. So the parser compares the new part with a copy of the
// last, keeps the value of every span that is equal, and parses only where they differ.
//
// That gives the result of a full read because a span's value depends on its own bytes alone. Parts
// for which this is not so, with repeated or irregular elements, are read in full.

// Larger parts are not worth copying, and editing their spans would take quadratic time.
const (
	mostPredictedSpans = 512
	mostPredictedBytes = 1 << 20
)

func (s *partState) remember(text []byte) {
	s.predicts = s.predicts && len(s.spans) <= mostPredictedSpans && len(text) <= mostPredictedBytes
	if s.predicts {
		s.text = append(s.text[:0], text...)
	}
}

// readPredicted reads a part by its differences from the last. After false, the position, the
// error and p.part are unspecified, and the part must be read in full.
func (p *Parser) readPredicted(open *tag) bool {
	state := &p.part
	if !state.predicts || open.selfClosed || !bytes.Equal(open.attributes, state.startAttributes) {
		return false
	}
	expected := state.text
	for i := 0; len(state.spans) <= mostPredictedSpans; {
		equal := int32(commonPrefix(p.src[p.pos:], expected))
		spans, passed := state.spans, int32(0)
		for ; i < len(spans) && passed+spans[i].length <= equal; i++ {
			passed += spans[i].length
		}
		p.pos, expected = p.pos+int(passed), expected[passed:]
		if i == len(spans) {
			return true
		}
		old := spans[i]
		switch p.readDifference(i) {
		case replaced:
			i, expected = i+1, expected[old.length:]
		case inserted:
			i++
		case removed:
			expected = expected[old.length:]
		case unpredictable:
			return false
		}
	}
	return false
}

type edit uint8

const (
	replaced edit = iota
	inserted
	removed
	unpredictable
)

// readDifference edits the spans at i, where the part departs from the prediction.
func (p *Parser) readDifference(i int) edit {
	state, from := &p.part, p.pos
	old := state.spans[i]
	var next tag
	if p.skipFiller(&next); !p.at("<") {
		return unpredictable
	}
	id := markup
	if !p.at("</") {
		if p.startTag(&next); old.scope == shapeScope || !next.is(shapeElement) {
			id = partSchema.find(next.name, old.scope, old.field)
		}
	}
	// Markup, or a field that is predicted further on, means that the old element is gone.
	if id == markup || id >= 0 && id != old.field && state.present[id] {
		if old.field == markup || p.err != nil {
			return unpredictable
		}
		p.pos = from
		state.remove(i)
		return removed
	}

	s := partSchema.read(p, id, &state.values, &next, from, false)
	if s.irregular || p.err != nil {
		return unpredictable
	}
	s.scope = old.scope
	state.touch(id, true)
	if id == old.field {
		state.spans[i] = s
		return replaced
	}
	state.spans = slices.Insert(state.spans, i, s)
	return inserted
}

func (s *partState) remove(i int) {
	id := s.spans[i].field
	if id >= 0 {
		partSchema.copyField(id, &s.values, &partSchema.blank)
	}
	s.touch(id, false)
	s.spans = slices.Delete(s.spans, i, i+1)
}

// touch notes that an element changed, came or went.
func (s *partState) touch(id fieldID, present bool) {
	if id == unknownElement {
		s.coldCurrent = false
		return
	}
	s.present[id] = present
	s.coldCurrent = s.coldCurrent && partSchema.fields[id].traits&hot != 0
}

// commonPrefix returns how many leading bytes a and b share.
func commonPrefix(a, b []byte) int {
	// Equal runs are either a few dozen bytes, for which words are quickest, or many hundreds, for
	// which bytes.Equal's vector loop is.
	const near, block = 64, 128
	n, i := min(len(a), len(b)), 0
	for ; i+8 <= n; i += 8 {
		if i == near {
			for i+block+8 <= n && bytes.Equal(a[i:i+block], b[i:i+block]) {
				i += block
			}
		}
		if differing := binary.LittleEndian.Uint64(a[i:i+8]) ^ binary.LittleEndian.Uint64(b[i:i+8]); differing != 0 {
			return i + bits.TrailingZeros64(differing)/8
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}
