// Package api is a host's HTTP server. The files in openapi describe its routes.
package api

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/roam"
	"github.com/heartland-sim/heartland/host/internal/tile"
	"github.com/heartland-sim/heartland/host/internal/upload"
	"github.com/heartland-sim/heartland/host/internal/web"
	"github.com/heartland-sim/heartland/region"
)

// The limits on requests under /api/v1.
const (
	maxBodySize    = 1 << 20
	maxArchiveSize = 64 << 30
	maxInFlight    = 512
	// Requests a second, on average, and in a burst.
	maxRate, maxBurst = 10_000, 20_000
	// ioTimeout is how long a client may keep a request waiting for bytes or for room.
	ioTimeout = 30 * time.Second
)

// Prefix starts the path of every route of the API.
const Prefix = "/api/v1"

// Server is listening and serving.
type Server struct {
	http    *http.Server
	address net.Addr
	scheme  string
	stopped chan error
	// closing ends requests that would otherwise run on.
	closing context.CancelFunc
	// requests counts those under way, which may be using the host.
	requests sync.RWMutex

	logger                   *slog.Logger
	admins, users, strangers gate
	// readers has a key of type *reader for each.
	readers sync.Map
	streams chan struct{}
	serving atomic.Pointer[serving]
	uploads upload.Shelf
	tiles   *tile.Cache
}

// serving is what the server has once its host has loaded.
type serving struct {
	host  *hosting.Host
	token [sha256.Size]byte
	Services
}

// Services is what the routes use besides the host.
type Services struct {
	Profiling
	Recording
	Identity
	Networking
	// Finder is nil unless there may be other hosts.
	Finder *roam.Finder
	// Connect takes WebSocket connections, which log in by themselves.
	Connect http.Handler
}

// Options says how a server may be reached.
type Options struct {
	// TLS replaces plain HTTP.
	TLS *tls.Config
	// Hosts is the names that it answers to, besides addresses and localhost. With none it
	// answers to any, unless it listens on loopback.
	Hosts []string
}

// Listen serves plain HTTP.
func Listen(ctx context.Context, address string, metrics http.Handler, logger *slog.Logger) (*Server, error) {
	return Options{}.Listen(ctx, address, metrics, logger)
}

// Listen opens an address and serves in the background until Close. Until Serve, only the
// metrics and the health routes answer.
func (o Options) Listen(ctx context.Context, address string, metrics http.Handler, logger *slog.Logger) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen", err)
	}
	s := &Server{
		address: listener.Addr(), stopped: make(chan error, 1), logger: logger, scheme: "http",
		admins: newGate(), users: newGate(), strangers: newGate(), streams: make(chan struct{}, maxStreams),
		tiles: tile.NewCache(),
	}
	if o.TLS != nil {
		listener, s.scheme = tls.NewListener(listener, o.TLS), "https"
	}
	var base context.Context
	base, s.closing = context.WithCancel(context.Background())
	s.http = &http.Server{
		Handler:           impatient(s.sameSite(s.handler(metrics), address, o.Hosts), ioTimeout),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 128 << 10,
		ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn), BaseContext: func(net.Listener) context.Context { return base },
	}
	go func() { s.stopped <- s.http.Serve(listener) }()
	return s, nil
}

func (s *Server) handler(metrics http.Handler) http.HandlerFunc {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		limitWrite(w)
		web.Serve(w, r)
	})
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		limitWrite(w)
		metrics.ServeHTTP(w, r)
	})
	mux.Handle("GET /healthz", probe(func() error { return nil }))
	mux.Handle("GET /readyz", probe(s.ready))
	api := http.StripPrefix(Prefix, s.api())
	mux.Handle(Prefix+"/", s.guard(api))
	for _, route := range publicRoutes {
		mux.Handle(strings.Replace(route, " ", " "+Prefix, 1), s.public(api))
	}
	mux.HandleFunc("GET "+Prefix+"/connect", s.connect)
	mux.Handle("/debug/pprof/", s.guard(s.adminsOnly(profiler())))
	return func(w http.ResponseWriter, r *http.Request) {
		// The mux would redirect these, and so turn the deletion of a key into that of its region.
		if given := r.URL.EscapedPath(); given != "/" && path.Clean(given) != strings.TrimSuffix(given, "/") {
			s.fail(w, refuse(http.StatusBadRequest, `a name in the path is empty, "." or ".."`))
			return
		}
		mux.ServeHTTP(w, r)
	}
}

func (s *Server) connect(w http.ResponseWriter, r *http.Request) {
	if serving := s.serving.Load(); serving != nil && serving.Connect != nil {
		serving.Connect.ServeHTTP(w, r)
	} else {
		s.fail(w, refusal{http.StatusServiceUnavailable, errLoading})
	}
}

// impatient limits the wait for a request's body, which net/http reads even if the handler does not.
// It lifts the deadline itself at the body's end.
func impatient(next http.Handler, timeout time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(timeout))
		}
		next.ServeHTTP(w, r)
	}
}

// limitWrite gives a client a while to take what is written next.
func limitWrite(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(ioTimeout))
}

// Serve opens the API of a host to those who have a token.
func (s *Server) Serve(host *hosting.Host, token string, services Services) error {
	if services.Accounts != nil {
		services.Accounts.OnChange(s.reviewReaders)
	}
	s.serving.Store(&serving{host, sha256.Sum256([]byte(token)), services})
	if services.Finder == nil {
		return nil
	}
	return s.serveForwarded(services.Grid)
}

// URL is where the server listens.
func (s *Server) URL() string { return s.scheme + "://" + s.address.String() }

// Close cancels requests, gives them a moment to answer, and returns when none uses the host.
func (s *Server) Close() error {
	s.closing()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // the listener, whose error this is, has been closed already
	}
	s.requests.Lock()
	defer s.requests.Unlock()
	s.uploads.Clear()
	if err := <-s.stopped; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

var errLoading = errors.New("the host is loading")

func (s *Server) ready() error {
	serving := s.serving.Load()
	if serving == nil {
		return errLoading
	}
	// Anyone may ask, so the cause, which has paths in it, is left to the log.
	if serving.host.Health() != nil {
		return region.ErrStore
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

func profiler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}
