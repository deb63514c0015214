package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/permit"
	"github.com/heartland-sim/heartland/region"
)

// ErrorBody is the body of every failure.
type ErrorBody struct {
	Error string `json:"error"`
	// Field is the path of the value at fault, if one is.
	Field string `json:"field,omitempty"`
}

// refusal is an error with a status of its own.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, arguments ...any) error {
	return refusal{status, fmt.Errorf(format, arguments...)}
}

func statusOf(err error) int {
	is := func(causes ...error) bool {
		return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
	}
	switch own := (refusal{}); {
	case errors.As(err, &own):
		return own.status
	case is(region.ErrStore, region.ErrClosed, region.ErrNotReady, context.Canceled):
		return http.StatusServiceUnavailable
	case errors.As(err, new(*http.MaxBytesError)):
		return http.StatusRequestEntityTooLarge
	case errors.As(err, new(*property.Error)), errors.As(err, new(*archive.Error)), errors.As(err, new(*region.TemplateError)):
		return http.StatusBadRequest
	case is(account.ErrInvalid):
		return http.StatusBadRequest
	case is(account.ErrCredentials, account.ErrToken):
		return http.StatusUnauthorized
	case is(account.ErrClosed, permit.ErrDenied):
		return http.StatusForbidden
	case is(region.ErrNotFound):
		return http.StatusNotFound
	case is(region.ErrGone):
		return http.StatusGone
	case is(region.ErrConflict, region.ErrUnloaded):
		return http.StatusConflict
	case is(region.ErrQueueFull, account.ErrLimited):
		return http.StatusTooManyRequests
	}
	return http.StatusInternalServerError
}

func (s *Server) fail(w http.ResponseWriter, err error) {
	status, body := statusOf(err), ErrorBody{Error: err.Error()}
	if fault := new(property.Error); errors.As(err, &fault) {
		body.Field = fault.Path
	} else if errors.Is(err, context.Canceled) { // a client that hung up reads nothing
		body.Error = "the host is stopping; a write may have been applied"
	}
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	case http.StatusInternalServerError:
		s.logger.Error("a request failed", "error", err)
	}
	s.send(w, status, body)
}

func (s *Server) send(w http.ResponseWriter, status int, body any) {
	text, err := json.Marshal(body)
	if err != nil {
		s.fail(w, err)
		return
	}
	limitWrite(w)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n')) // a client that has gone cannot be told
}
