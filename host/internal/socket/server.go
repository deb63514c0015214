// Package socket is the WebSocket transport: text frames for the sessions, and binary frames
// for the world stream. docs/protocol.md describes both.
package socket

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/heartland-sim/heartland/formats/stream"
	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/host/internal/relay"
	"github.com/heartland-sim/heartland/region"
)

// DefaultPatience is that of a [Config] that sets none.
const DefaultPatience = 30 * time.Second

// sendBuffer keeps the kernel from queueing seconds of stale frames that could have been merged.
const sendBuffer = 256 << 10

// Config describes a server.
type Config struct {
	People link.Handler
	Views  *relay.Exchange
	// Avatars must have been set up in each of the regions.
	Avatars *Avatars
	// Origins has patterns for the web pages, besides the host's own, that may connect.
	Origins []string
	// Rate is the bytes a second that an avatar's views share, and the region's default if unset.
	Rate int
	// Patience is how far behind a client may fall.
	Patience time.Duration
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Server takes connections.
type Server struct {
	config Config
	// life ends when the server closes.
	life context.Context
	end  context.CancelFunc
	// serving is read-locked for each connection.
	serving sync.RWMutex

	open                  prometheus.Gauge
	frames, bytes, merged prometheus.Counter
	dropped               *prometheus.CounterVec
}

// New returns a server, which Close ends.
func New(config Config) *Server {
	config.Patience, config.Rate = cmp.Or(config.Patience, DefaultPatience), cmp.Or(config.Rate, region.DefaultViewRate)
	with := promauto.With(config.Metrics)
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	s := &Server{
		config: config,
		open:   with.NewGauge(prometheus.GaugeOpts{Name: "websocket_connections", Help: "Open WebSocket connections."}),
		frames: counter("stream_frames_total", "Frames of the world stream sent."),
		bytes:  counter("stream_bytes_total", "Bytes of the world stream sent."),
		merged: counter("stream_merged_frames_total", "Frames put off because the client had not taken the last."),
		dropped: with.NewCounterVec(prometheus.CounterOpts{
			Name: "websocket_dropped_total", Help: "Connections closed for passing a limit or breaking the protocol.",
		}, []string{"cause"}),
	}
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "stream_relays", Help: "Views that are relayed to other hosts."},
		func() float64 { return float64(config.Views.Serving()) })
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Close tells every client that the host is stopping, and returns when all have gone.
func (s *Server) Close() {
	s.end()
	s.serving.Lock()
	defer s.serving.Unlock()
}

const stopping = "the host is stopping"

// ServeHTTP runs one connection to its end.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.serving.RLock()
	defer s.serving.RUnlock()
	if s.life.Err() != nil {
		http.Error(w, stopping, http.StatusServiceUnavailable)
		return
	}
	offered := strings.FieldsFunc(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), func(c rune) bool { return c == ',' || c == ' ' })
	if len(offered) > 0 && !slices.Contains(offered, stream.Subprotocol) {
		http.Error(w, "this host speaks the subprotocol "+stream.Subprotocol, http.StatusBadRequest)
		return
	}
	hijacked := &hijacker{ResponseWriter: w}
	ws, err := websocket.Accept(hijacked, r, &websocket.AcceptOptions{Subprotocols: []string{stream.Subprotocol}, OriginPatterns: s.config.Origins})
	if err != nil { // it has been answered
		return
	}
	s.open.Inc()
	defer s.open.Dec()
	c := newConnection(s, ws, hijacked.conn, link.Info{Transport: "websocket", Address: r.RemoteAddr, Secure: r.TLS != nil, Terminal: "web"})
	defer context.AfterFunc(s.life, func() { c.end(websocket.StatusGoingAway, stopping) })()
	var tasks sync.WaitGroup
	for _, task := range []func(){c.read, c.write, c.ping, c.watch} {
		tasks.Go(task)
	}
	defer tasks.Wait()
	defer c.Close("")
	s.config.People.Serve(context.WithoutCancel(r.Context()), c)
}

// hijacker keeps the network connection that the library takes.
type hijacker struct {
	http.ResponseWriter
	conn net.Conn
}

func (h *hijacker) Hijack() (conn net.Conn, buffers *bufio.ReadWriter, err error) {
	conn, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	if secure, is := conn.(*tls.Conn); is {
		h.conn = secure.NetConn()
	} else {
		h.conn = conn
	}
	if tcp, is := h.conn.(*net.TCPConn); is {
		_ = tcp.SetWriteBuffer(sendBuffer) // without it, merging only starts later
	}
	return conn, buffers, err
}
