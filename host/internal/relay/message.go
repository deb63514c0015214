package relay

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
)

// subject is the kind that one host alone subscribes to. NATS keeps each sender's messages in order.
func subject(host uuid.UUID) string { return "view." + host.String() }

// The kinds of message. The first three go to the region's host, and the rest come from it.
const (
	// sayOpen has an opening, and sayWish a wish, in JSON. Their count is of the frames that the sink has taken.
	sayOpen byte = 1 + iota
	sayWish
	sayClose
	// The count of these is of the frames that have been sent, with this one. sayEnded has the reason.
	sayFrame
	sayAlive
	sayEnded
)

// pulses is how many times each end speaks within the silence that would end the relay.
const pulses = 5

type message struct {
	kind        byte
	relay, from uuid.UUID
	count       uint32
	body        []byte
}

const headerSize = 1 + 16 + 16 + 4

type opening struct {
	wish
	Region, Avatar uuid.UUID
	Owners         []uuid.UUID
	Silence        time.Duration
}

func (x *Exchange) say(to uuid.UUID, kind byte, relay uuid.UUID, count uint32, body []byte) error {
	from := x.node.ID()
	return x.node.Publish(subject(to), slices.Concat([]byte{kind}, relay[:], from[:], binary.LittleEndian.AppendUint32(nil, count), body))
}

func inJSON(value any) []byte {
	text, _ := json.Marshal(value) // cameras came as JSON or from frames, and are finite
	return text
}

// hear never waits for a region or a client, since it serves all relays.
func (x *Exchange) hear(payload []byte) error {
	if len(payload) < headerSize {
		return errors.New("it is cut short")
	}
	m := message{payload[0], uuid.UUID(payload[1:]), uuid.UUID(payload[17:]), binary.LittleEndian.Uint32(payload[33:]), payload[headerSize:]}
	switch m.kind {
	case sayOpen:
		return x.openOutlet(m)
	case sayWish, sayClose:
		if out, found := x.outlets.Load(m.relay); found {
			return out.(*outlet).hear(m)
		} else if m.kind == sayWish {
			_ = x.say(m.from, sayEnded, m.relay, 0, []byte(errLost.Error())) // or silence ends it
		}
	case sayFrame, sayAlive, sayEnded:
		if in, found := x.inlets.Load(m.relay); found {
			in.(*inlet).hear(m)
		}
	default:
		return fmt.Errorf("a relay has no message of kind %d", m.kind)
	}
	return nil
}
