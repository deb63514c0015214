// Package stream is the binary frames of the world stream, as docs/protocol.md describes them.
//
// A frame is a [Header] and then records. A record is a [Kind], the handle of an object and a
// body of stated length, and is the same bytes for every viewer. Decoders are safe on any input.
package stream

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/google/uuid"
)

// Version is the first byte of every frame.
const Version = 1

// Subprotocol names this version in a WebSocket handshake.
const Subprotocol = "heartland.1"

// ErrDamaged is the error of a decoder.
var ErrDamaged = errors.New("a frame of the world stream is damaged")

// Flags describe a frame.
type Flags uint8

// The flags.
const (
	// Reset begins a view: all that was known of the region is forgotten first.
	Reset Flags = 1 << iota
	// Ended is the last frame of a view: the region is forgotten.
	Ended
	// Settled says that nothing is waiting to be sent.
	Settled
	// Paused says that the region's clock has stopped.
	Paused
	// Loaded says that all that was in view at the reset has been sent. It then stays set.
	Loaded
)

// Header starts a frame.
type Header struct {
	Flags  Flags
	Region uuid.UUID
	// Tick is the low bits of the region's last beat.
	Tick uint32
}

// HeaderSize is the bytes of a header.
const HeaderSize = 22

// Append appends the header's bytes.
func (h Header) Append(out []byte) []byte {
	return little.AppendUint32(append(append(out, Version, byte(h.Flags)), h.Region[:]...), h.Tick)
}

// ReadHeader returns a frame's header and its records.
func ReadHeader(frame []byte) (h Header, records []byte, err error) {
	r := reader{rest: frame}
	if version := r.byte(); !r.damaged && version != Version {
		return h, nil, fmt.Errorf("the world stream has version %d, and this program reads %d", version, Version)
	}
	h = Header{Flags(r.byte()), r.id(), r.uint32()}
	return h, r.rest, r.err()
}

// Kind says what a record's body is. A reader skips kinds that it does not know.
type Kind uint8

// The kinds of record.
const (
	// KindRegion has a [Region], and no handle.
	KindRegion Kind = 1 + iota
	// KindEnter has the [Look] of an object that comes into view. Its motion follows in the same frame.
	KindEnter
	// KindLook has a new [Look]. It clears the private namespaces, which follow if the viewer may have them.
	KindLook
	// KindMotion has a [Motion].
	KindMotion
	// KindPublic and KindPrivate each have all namespaces of that sort, as a JSON object.
	KindPublic
	KindPrivate
	// KindLeave has no body. The handle may then be given to another object.
	KindLeave
	// KindPassage has a [Passage], about the enter or the leave that follows it. It passes only
	// from a region to the host of a connection, which does not send it on.
	KindPassage
)

// Record is one piece of news.
type Record struct {
	Kind   Kind
	Handle uint32
	Body   []byte
}

// Append appends the record's bytes.
func (r Record) Append(out []byte) []byte {
	out = binary.AppendUvarint(append(out, byte(r.Kind)), uint64(r.Handle))
	return append(binary.AppendUvarint(out, uint64(len(r.Body))), r.Body...)
}

// ReadRecord returns the first record and the rest. The body is part of records.
func ReadRecord(records []byte) (first Record, rest []byte, err error) {
	r := reader{rest: records}
	first = Record{Kind(r.byte()), r.varint(), r.bytes()}
	return first, r.rest, r.err()
}

// Region describes the region of a view.
type Region struct {
	Name string
	// Size is in metres, and Cell places the south-west corner on the grid, in cells of 256 m.
	Size, Cell  [2]int32
	Hz          float32
	WaterHeight float32
	// TerrainRevision changes, within a view, whenever the terrain does.
	TerrainRevision uint32
}

// Append appends the body of a [KindRegion] record.
func (d *Region) Append(out []byte) []byte {
	for _, n := range [...]int32{d.Size[0], d.Size[1], d.Cell[0], d.Cell[1]} {
		out = little.AppendUint32(out, uint32(n))
	}
	return appendText(little.AppendUint32(appendFloats(out, d.Hz, d.WaterHeight), d.TerrainRevision), d.Name)
}

// Read is the reverse of Append.
func (d *Region) Read(body []byte) error {
	r := reader{rest: body}
	pair := func() [2]int32 { return [2]int32{int32(r.uint32()), int32(r.uint32())} }
	*d = Region{Size: pair(), Cell: pair(), Hz: r.float(), WaterHeight: r.float(), TerrainRevision: r.uint32(), Name: r.text()}
	r.damaged = r.damaged || d.Hz <= 0
	return r.err()
}
