// Package api is a host's HTTP server.
package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// Config says what a server serves.
type Config struct {
	Metrics http.Handler
	// Ready returns why the host cannot do its work, or nil.
	Ready  func() error
	Logger *slog.Logger
}

// Server is listening and serving.
type Server struct {
	http    *http.Server
	address net.Addr
	stopped chan error
}

// Listen opens an address and serves in the background until Close.
func Listen(ctx context.Context, address string, config Config) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", config.Metrics)
	routes.Handle("GET /healthz", probe(func() error { return nil }))
	routes.Handle("GET /readyz", probe(config.Ready))
	s := &Server{
		http: &http.Server{
			Handler: routes, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
			ErrorLog: slog.NewLogLogger(config.Logger.Handler(), slog.LevelWarn),
		},
		address: listener.Addr(),
		stopped: make(chan error, 1),
	}
	go func() { s.stopped <- s.http.Serve(listener) }()
	return s, nil
}

// URL is where the server listens.
func (s *Server) URL() string { return "http://" + s.address.String() }

// Close gives requests under way a moment to finish, and then cuts them off.
func (s *Server) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // the listener, whose error this is, has been closed already
	}
	if err := <-s.stopped; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func probe(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}
