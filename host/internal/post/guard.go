package post

import (
	"errors"
	"log/slog"
	"runtime/debug"
)

// Guard runs a plug-in's code beside the heartbeats. A panic is logged, and becomes an error fit to show to a person.
func Guard(logger *slog.Logger, call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			logger.Error("a command or a hook panicked", "panic", cause, "stack", string(debug.Stack()))
			err = errors.New("something went wrong on the host, and is in its log")
		}
	}()
	return call()
}
