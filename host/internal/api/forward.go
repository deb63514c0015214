package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
)

const kindForward = "api"

// maxChase bounds the pursuit of an object that crosses from host to host.
const maxChase = 4

// forwarded is a request for an object or a region of another host. Hosts of a grid trust one
// another, so it says who the caller is, and carries no token.
type forwarded struct {
	Method, Target string
	Body           []byte
	Caller         account.User
}

type forwardedAnswer struct {
	Status int
	Header http.Header
	Body   []byte
}

type forwardedKey struct{}

// anywhere lets a route of an object or a region be asked of any host of a grid.
func anywhere(pattern string, handle handler) handler {
	ofObject := strings.Contains(pattern, " /objects/{id}")
	if !ofObject && !strings.Contains(pattern, " /regions/{name}") {
		return handle
	}
	return func(c *call) (result any, err error) {
		if c.Finder == nil || c.Context().Value(forwardedKey{}) != nil {
			return handle(c)
		}
		body, err := c.body()
		for attempt := 1; err == nil; attempt++ {
			var host uuid.UUID
			if host, err = c.elsewhere(ofObject); err != nil {
				break
			}
			last := !ofObject || attempt == maxChase
			if host != uuid.Nil {
				if answer, err := c.forward(host, body); err != nil {
					return nil, err
				} else if last || answer.Status != http.StatusNotFound {
					return nil, c.relay(answer)
				}
				continue
			}
			c.Body = io.NopCloser(bytes.NewReader(body))
			if result, err := handle(c); attempt > 1 || last || !errors.Is(err, region.ErrNotFound) {
				return result, err
			}
		}
		return nil, err
	}
}

// elsewhere returns the host that has what the path names, or zero for this one or none.
func (c *call) elsewhere(ofObject bool) (uuid.UUID, error) {
	if name := c.PathValue("name"); !ofObject {
		if _, err := c.host.Info(name); err == nil {
			return uuid.Nil, nil
		}
		return c.Finder.Region(c.Context(), name)
	}
	id, err := parseID("id", c.PathValue("id"))
	if err != nil {
		return uuid.Nil, err
	}
	if _, err := c.host.Locate(c.Context(), id); !errors.Is(err, region.ErrNotFound) && !errors.Is(err, region.ErrGone) {
		return uuid.Nil, err
	}
	host, err := c.Finder.Object(c.Context(), id)
	if err != nil {
		return host, fmt.Errorf("object %s was not found, but %w", id, err)
	}
	return host, nil
}

func (c *call) forward(host uuid.UUID, body []byte) (forwardedAnswer, error) {
	return grid.CallLong[forwardedAnswer](c.Context(), c.Grid, host, kindForward, forwarded{c.Method, c.URL.RequestURI(), body, c.caller.User})
}

func (c *call) relay(answer forwardedAnswer) error {
	c.answered = true
	limitWrite(c.writer)
	maps.Copy(c.writer.Header(), answer.Header)
	c.writer.WriteHeader(answer.Status)
	_, err := c.writer.Write(answer.Body)
	return err
}

// serveForwarded answers the other hosts, until this one closes.
func (s *Server) serveForwarded(node *grid.Node) error {
	routes := s.api()
	guarded := s.hosted(func(w http.ResponseWriter, r *http.Request, _ *serving) error {
		return s.users.pass(func() error { routes(w, r); return nil })
	})
	_, err := grid.Serve(node, kindForward, func(ctx context.Context, f forwarded) (forwardedAnswer, error) {
		ctx = context.WithValue(context.WithValue(ctx, forwardedKey{}, true), callerKey{}, caller{User: f.Caller})
		request, err := http.NewRequestWithContext(ctx, f.Method, f.Target, bytes.NewReader(f.Body))
		if err != nil {
			return forwardedAnswer{}, fmt.Errorf("%w: %w", grid.ErrMalformed, err)
		}
		response := httptest.NewRecorder()
		guarded(response, request)
		return forwardedAnswer{response.Code, response.Header(), response.Body.Bytes()}, nil
	})
	return err
}
