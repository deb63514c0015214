package grid

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// MaxMessage is the size of the largest payload. One above the server's limit goes in pieces.
const MaxMessage = 32 << 20

// A NATS message holds one frame: the version, whether it is a failure, the message's number,
// the piece's offset and the whole size, all little-endian, and then the piece.
const (
	wireVersion = 1
	frameHeader = 1 + 1 + 8 + 4 + 4
	// maxUnfinished bounds the bytes that one subscription holds of messages whose last piece has not come.
	maxUnfinished  = 4 * MaxMessage
	unfinishedLife = 30 * time.Second
)

// ErrTooLarge says that a payload is above [MaxMessage].
var ErrTooLarge = fmt.Errorf("a message between hosts holds at most %d MiB", MaxMessage>>20)

type message struct {
	number  uint64
	failure bool
	payload []byte
}

// send names the subject for a reply, if there is one, in the last piece.
func (n *Node) send(subject, reply string, m message) error {
	if len(m.payload) > MaxMessage {
		return ErrTooLarge
	}
	room := max(int(n.conn.MaxPayload())-frameHeader, 1)
	frame := make([]byte, frameHeader, frameHeader+min(room, len(m.payload)))
	if frame[0] = wireVersion; m.failure {
		frame[1] = 1
	}
	binary.LittleEndian.PutUint64(frame[2:], m.number)
	binary.LittleEndian.PutUint32(frame[14:], uint32(len(m.payload)))
	for offset := 0; ; offset += room {
		end := min(offset+room, len(m.payload))
		binary.LittleEndian.PutUint32(frame[10:], uint32(offset))
		piece := &nats.Msg{Subject: subject, Data: append(frame, m.payload[offset:end]...)}
		if end == len(m.payload) {
			piece.Reply = reply
		}
		if err := n.conn.PublishMsg(piece); err != nil {
			return fmt.Errorf("%w: %s", ErrUnreachable, err.Error())
		} else if end == len(m.payload) {
			return nil
		}
	}
}

// assembler joins pieces, which NATS keeps in order but may lose. It is for one subscription.
type assembler struct {
	unfinished map[uint64]unfinished
	bytes      int
}

type unfinished struct {
	payload []byte
	since   time.Time
}

// add returns a message when a frame completes it. One that has lost a piece is dropped, as a whole one may be.
func (a *assembler) add(frame []byte) (m message, whole bool, err error) {
	if len(frame) > 0 && frame[0] != wireVersion {
		return m, false, fmt.Errorf("it has version %d, and this release knows %d", frame[0], wireVersion)
	} else if len(frame) < frameHeader {
		return m, false, errors.New("it is cut short")
	}
	m = message{binary.LittleEndian.Uint64(frame[2:]), frame[1] != 0, frame[frameHeader:]}
	offset, size := int64(binary.LittleEndian.Uint32(frame[10:])), int64(binary.LittleEndian.Uint32(frame[14:]))
	switch end := offset + int64(len(m.payload)); {
	case size > MaxMessage:
		return m, false, ErrTooLarge
	case end > size:
		return m, false, errors.New("it is longer than it says")
	case offset == 0 && end == size:
		return m, true, nil
	}
	earlier := a.take(m.number)
	for number, other := range a.unfinished {
		if time.Since(other.since) > unfinishedLife {
			a.take(number)
		}
	}
	if int64(len(earlier)) != offset || a.bytes+len(earlier) > maxUnfinished {
		return m, false, nil
	}
	if m.payload = append(earlier, m.payload...); int64(len(m.payload)) == size {
		return m, true, nil
	}
	if a.unfinished == nil {
		a.unfinished = map[uint64]unfinished{}
	}
	a.unfinished[m.number], a.bytes = unfinished{m.payload, time.Now()}, a.bytes+len(m.payload)
	return m, false, nil
}

func (a *assembler) take(number uint64) []byte {
	payload := a.unfinished[number].payload
	delete(a.unfinished, number)
	a.bytes -= len(payload)
	return payload
}
