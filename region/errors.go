package region

import (
	"errors"
	"fmt"
)

// Causes to tell apart with errors.Is. A wrong value is a *property.Error, which names it.
var (
	ErrNotFound = errors.New("not found")
	// ErrGone is the error of a handle whose object has been deleted.
	ErrGone = errors.New("the object has been deleted")
	// ErrUnloaded is the error of a handle whose object must be loaded first.
	ErrUnloaded = errors.New("the object is not loaded")
	// ErrNotReady says that an object has begun to load: ask again in a later beat.
	ErrNotReady = errors.New("the object is not ready: it is being loaded")
	// ErrConflict says that the present state forbids a change, as with a name in use.
	ErrConflict = errors.New("conflict")
	ErrReleased = errors.New("the accessor has been released")
	// ErrStore says that the store could not be written or read.
	ErrStore     = errors.New("the store is failing")
	ErrQueueFull = errors.New("the region's command queue is full: try again shortly")
	ErrClosed    = errors.New("the region is closed")
)

// because gives a cause a message of its own.
type because struct {
	cause   error
	message string
}

func (b *because) Error() string { return b.message }
func (b *because) Unwrap() error { return b.cause }

func failure(cause error, format string, arguments ...any) error {
	return &because{cause, fmt.Sprintf(format, arguments...)}
}
