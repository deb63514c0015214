package grid

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
)

var (
	// ErrUnreachable says that NATS or the other host is away. A request may have been carried out all the same.
	ErrUnreachable = caused("the grid does not answer", region.ErrClosed)
	// ErrMalformed is for a handler to wrap when it cannot read a payload, which is then set aside.
	ErrMalformed = errors.New("the message is malformed")
	errAbsent    = caused("the host is not running, or does not serve that", ErrUnreachable)
)

type because struct {
	message string
	cause   error
}

func (b *because) Error() string { return b.message }
func (b *because) Unwrap() error { return b.cause }

func caused(message string, cause error) error { return &because{message, cause} }

func conflict(format string, arguments ...any) error {
	return caused(fmt.Sprintf(format, arguments...), region.ErrConflict)
}

// causes are the errors that errors.Is still finds after a trip between hosts, the narrower first.
var causes = []struct {
	name  string
	cause error
}{
	{"malformed", ErrMalformed}, {"too_large", ErrTooLarge}, {"not_found", region.ErrNotFound}, {"gone", region.ErrGone},
	{"unloaded", region.ErrUnloaded}, {"not_ready", region.ErrNotReady}, {"in_transit", region.ErrInTransit}, {"conflict", region.ErrConflict},
	{"store", region.ErrStore}, {"queue_full", region.ErrQueueFull}, {"closed", region.ErrClosed},
}

type wireError struct {
	Message string  `json:"message"`
	Cause   string  `json:"cause,omitempty"`
	Field   *string `json:"field,omitempty"`
}

func encodeError(err error) []byte {
	wire := wireError{Message: err.Error()}
	for _, known := range causes {
		if wire.Cause == "" && errors.Is(err, known.cause) {
			wire.Cause = known.name
		}
	}
	if fault := new(property.Error); errors.As(err, &fault) {
		wire.Field = &fault.Path
	}
	encoded, _ := json.Marshal(wire) // it is only text
	return encoded
}

func decodeError(payload []byte) error {
	var wire wireError
	if err := json.Unmarshal(payload, &wire); err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	for _, known := range causes {
		if known.name == wire.Cause {
			return caused(wire.Message, known.cause)
		}
	}
	if wire.Field != nil {
		return caused(wire.Message, property.Errorf(*wire.Field, "is refused"))
	}
	return errors.New(wire.Message)
}
