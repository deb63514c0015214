// Package telnet carries lines between people's terminals and the sessions. Clients stay in
// line mode and do their own echo and editing, so one that knows no telnet works too.
package telnet

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/heartland-sim/heartland/host/internal/link"
)

const (
	// MaxConnections counts the sockets of one port, with those still in a handshake.
	MaxConnections   = 4096
	handshakeTimeout = 10 * time.Second
)

// Server is one port.
type Server struct {
	listener net.Listener
	tls      *tls.Config
	logger   *slog.Logger
	ctx      context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup
	places   chan struct{}
}

// Listen opens a port, with TLS if that is not nil. Peers wait until Serve.
func Listen(ctx context.Context, address string, secure *tls.Config, logger *slog.Logger) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, tls: secure, logger: logger, places: make(chan struct{}, MaxConnections)}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s, nil
}

// Address is where the server listens.
func (s *Server) Address() string { return s.listener.Addr().String() }

// Serve hands connections over in the background until Close.
func (s *Server) Serve(handler link.Handler) {
	s.running.Go(func() {
		for {
			socket, err := s.listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil { // such as too many open files
				s.logger.Warn("telnet cannot accept a connection", "error", err)
				time.Sleep(time.Second)
				continue
			}
			select {
			case s.places <- struct{}{}:
				s.running.Go(func() { s.serve(socket, handler); <-s.places })
			default:
				if s.tls == nil { // a new socket has room for this, so it does not wait
					fmt.Fprintf(socket, "This port has its limit of %d connections. Try again later.\r\n", cap(s.places))
				}
				_ = socket.Close()
			}
		}
	})
}

func (s *Server) serve(socket net.Conn, handler link.Handler) {
	if s.tls != nil {
		secure := tls.Server(socket, s.tls)
		ctx, cancel := context.WithTimeout(s.ctx, handshakeTimeout)
		err := secure.HandshakeContext(ctx)
		if cancel(); err != nil {
			_ = socket.Close()
			return
		}
		socket = secure
	}
	c := newConnection(socket, s.tls != nil)
	defer context.AfterFunc(s.ctx, func() { c.Close(stopping) })()
	c.run(s.ctx, handler)
}

const stopping = "The host is stopping."

// Close ends every connection, and returns when the handler has let go of them.
func (s *Server) Close() error {
	s.cancel()
	err := s.listener.Close()
	s.running.Wait()
	return err
}
