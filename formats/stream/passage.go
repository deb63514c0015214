package stream

import (
	"encoding/binary"

	"github.com/google/uuid"
)

// Passage says that an object which enters has changed regions before, or that one which leaves has just done so.
type Passage struct {
	ID uuid.UUID
	// To is zero for an enter. Edge says that the object went there over an edge, not by teleport.
	To   uuid.UUID
	Edge bool
	// Ownership counts its changes of region, with the one that it leaves by.
	Ownership uint32
}

// Append appends the body of a [KindPassage] record.
func (p Passage) Append(out []byte) []byte {
	var edge byte
	if p.Edge {
		edge = 1
	}
	return binary.AppendUvarint(append(append(append(out, p.ID[:]...), p.To[:]...), edge), uint64(p.Ownership))
}

// Read is the reverse of Append.
func (p *Passage) Read(body []byte) error {
	r := reader{rest: body}
	*p = Passage{r.id(), r.id(), r.byte() != 0, r.varint()}
	return r.err()
}
