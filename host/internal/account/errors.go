package account

import (
	"errors"
	"fmt"
)

// Errors wrap one of these, region.ErrNotFound, region.ErrConflict or region.ErrStore, and are fit to show to a person.
var (
	ErrInvalid     = errors.New("the value is not valid")
	ErrCredentials = errors.New("the name or the password is wrong")
	ErrToken       = errors.New("the token is unknown, revoked or expired")
	ErrClosed      = errors.New("registration is closed: ask an admin for an account")
	ErrLimited     = errors.New("too many attempts")
)

// worded is an error of a kind, without the kind's own words.
type worded struct {
	kind error
	text string
}

func (w worded) Error() string { return w.text }
func (w worded) Unwrap() error { return w.kind }

func errorf(kind error, format string, arguments ...any) error {
	return worded{kind, fmt.Sprintf(format, arguments...)}
}
