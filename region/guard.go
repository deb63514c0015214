package region

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// maxNesting bounds hooks and listeners that set one another off, since Go cannot recover from a stack overflow.
const maxNesting = 64

// panicked is a recovered panic.
type panicked struct {
	cause any
	stack []byte
}

func (p *panicked) Error() string { return fmt.Sprint("panic: ", p.cause) }

// guarded runs a plug-in's code and returns its panic as an error.
func guarded(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &panicked{cause, debug.Stack()}
		}
	}()
	return call()
}

// nested is guarded for code that may call back into the region.
func (r *Region) nested(call func() error) error {
	if r.nesting >= maxNesting {
		return &panicked{fmt.Sprintf("hooks and listeners have set one another off %d deep", maxNesting), debug.Stack()}
	}
	r.nesting++
	defer func() { r.nesting-- }()
	return guarded(call)
}

// guard runs a namespace's hook, and logs a panic with the object.
func (o Object) guard(namespace string, hook func() error) error {
	err := o.region.nested(hook)
	o.region.logPanic("a namespace's hook panicked", err, "object", o.id, "name", o.Name(), "namespace", namespace)
	return err
}

// logPanic logs err if it is a panic. In a flood, only some lines have the stack.
func (r *Region) logPanic(message string, err error, attributes ...any) {
	var p *panicked
	if !errors.As(err, &p) {
		return
	}
	if attributes = append(attributes, "panic", fmt.Sprint(p.cause)); r.chatter.Allow() {
		attributes = append(attributes, "stack", string(p.stack))
	}
	r.config.Logger.Error(message, attributes...)
}

// warn logs what could otherwise come once for each of a million objects.
func (r *Region) warn(message string, attributes ...any) {
	if r.chatter.Allow() {
		r.config.Logger.Warn(message, attributes...)
	}
}
