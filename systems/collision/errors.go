package collision

import "errors"

// Errors of queries and of edits.
var (
	// ErrPending means that the answer depends on geometry that has not been provided.
	// It is now wanted: provide it and ask again.
	ErrPending = errors.New("collision: the geometry is not built yet")
	// ErrNotBody means that the entity is not of a kind that can be pushed or weighed.
	ErrNotBody = errors.New("collision: the entity is not a body")
	// ErrOutOfRange means that a number is not finite or is beyond its limits.
	ErrOutOfRange = errors.New("collision: a number is not finite or is out of range")
)
