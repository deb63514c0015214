// Package property is the self-describing values that namespaces are made of, with their
// binary encoding and their mapping to and from Go structs.
//
// A value is one of nil, bool, int64, uint64 (only above the range of int64), float32,
// float64, string, []byte, [Ref], []any or [Map]. Numbers are finite. [Marshal] brings any
// Go value into this form. Values are shared freely, so never change one in place.
package property

import (
	"fmt"
	"strings"

	"github.com/google/uuid"
)

// MaxDepth is how deep lists and maps may nest.
const MaxDepth = 32

// Map is named values.
type Map = map[string]any

// Ref refers to an object by its id, and is looked up when it is used. When objects get
// new ids, as in a second import, the Refs between them follow. The zero Ref is none.
type Ref uuid.UUID

// ID is the object's id.
func (r Ref) ID() uuid.UUID { return uuid.UUID(r) }

// MarshalText is the id's usual form.
func (r Ref) MarshalText() ([]byte, error) { return r.ID().MarshalText() }

// UnmarshalText reads an id. Empty text is none.
func (r *Ref) UnmarshalText(text []byte) error {
	if *r = (Ref{}); len(text) == 0 {
		return nil
	}
	return (*uuid.UUID)(r).UnmarshalText(text)
}

// Error says which value is wrong, and why.
type Error struct {
	// Path leads to the value, as in "world.position[2]".
	Path    string
	Problem string
}

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Problem
	}
	return e.Path + ": " + e.Problem
}

// At returns err as an *Error whose path starts with step, or nil if err is nil.
func At(step string, err error) error {
	if err == nil {
		return nil
	}
	inner, ok := err.(*Error) //nolint:errorlint // a wrapped one has more to say than its path
	switch {
	case !ok:
		return &Error{step, err.Error()}
	case step == "" || inner.Path == "" || strings.HasPrefix(inner.Path, "["):
		return &Error{step + inner.Path, inner.Problem}
	}
	return &Error{step + "." + inner.Path, inner.Problem}
}

// Errorf returns an *Error for the value at a path, which may be empty.
func Errorf(path, format string, arguments ...any) error {
	return &Error{path, fmt.Sprintf(format, arguments...)}
}

func atIndex(i int, err error) error { return At(fmt.Sprintf("[%d]", i), err) }

// Describe names the kind of a value for a message, as in "a number".
func Describe(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case bool:
		return "true or false"
	case int64, uint64, float32, float64:
		return "a number"
	case string, []byte, Ref:
		return "text"
	case []any:
		return "a list"
	}
	return "a map"
}

// MapRefs returns a value in which every Ref has been passed through change.
func MapRefs(value any, change func(Ref) Ref) any {
	switch value := value.(type) {
	case Ref:
		return change(value)
	case []any:
		changed := make([]any, len(value))
		for i, item := range value {
			changed[i] = MapRefs(item, change)
		}
		return changed
	case Map:
		changed := make(Map, len(value))
		for key, item := range value {
			changed[key] = MapRefs(item, change)
		}
		return changed
	}
	return value
}
