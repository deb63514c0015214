package socket

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/heartland-sim/heartland/host/internal/link"
)

const (
	// maxTextBacklog is the bytes of text frames that may wait for a client.
	maxTextBacklog = 2 << 20
	// grace is how long a closing connection has to take what is queued.
	grace = 5 * time.Second
	// maxReasonBytes is what a close frame has room for.
	maxReasonBytes = 123
	// statusTooSlow is in the range that WebSocket leaves to applications.
	statusTooSlow websocket.StatusCode = 4000
)

// connection is a link.Link.
type connection struct {
	server *Server
	ws     *websocket.Conn
	conn   net.Conn
	info   link.Info
	// life ends as soon as the connection starts to close.
	life context.Context
	stop context.CancelFunc

	readable, writable, redirected signal

	mutex  sync.Mutex
	inputs []link.Input
	outbox []outgoing
	// textBytes counts what is queued or being written.
	textBytes int
	state     link.State
	camera    *cameraRequest
	code      websocket.StatusCode
	reason    string
	cutOff    *time.Timer
}

// signal wakes one goroutine, and never waits.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// outgoing is a text frame or a world frame.
type outgoing struct {
	text   []byte
	world  *[]byte
	window *window
}

var worldBuffers = sync.Pool{New: func() any { return new([]byte) }}

// output is a text frame from the host.
type output struct {
	Message *link.Message `json:"message,omitempty"`
	Prompt  *link.Prompt  `json:"prompt,omitempty"`
	State   *link.State   `json:"state,omitempty"`
	Close   string        `json:"close,omitempty"`
}

func (o output) encode() []byte {
	text, _ := json.Marshal(o) // it has only strings, ids and flags
	return text
}

func newConnection(s *Server, ws *websocket.Conn, conn net.Conn, info link.Info) *connection {
	c := &connection{server: s, ws: ws, conn: conn, info: info, readable: make(signal, 1), writable: make(signal, 1), redirected: make(signal, 1)}
	c.life, c.stop = context.WithCancel(context.Background())
	return c
}

func (c *connection) Info() link.Info { return c.info }

func (c *connection) Write(o link.Output) {
	var state *link.State
	if o.State != nil { // a copy, whose lists are never null
		state = new(*o.State)
		state.Owners, state.Players = notNil(state.Owners), notNil(state.Players)
	}
	text := output{Message: o.Message, Prompt: o.Prompt, State: state}.encode()
	c.mutex.Lock()
	if state != nil {
		c.state = *state
		c.redirected.raise()
	}
	full := c.textBytes > maxTextBacklog
	if !full && c.life.Err() == nil {
		c.outbox, c.textBytes = append(c.outbox, outgoing{text: text}), c.textBytes+len(text)
	}
	c.mutex.Unlock()
	if c.writable.raise(); full {
		c.drop("slow", statusTooSlow, fmt.Sprintf("too slow: more than %d MiB of messages were waiting", maxTextBacklog>>20))
	}
}

func notNil[T any](list []T) []T { return append([]T{}, list...) }

func (c *connection) queueWorld(w *window, frame []byte) {
	buffer := worldBuffers.Get().(*[]byte)
	*buffer = append((*buffer)[:0], frame...)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.life.Err() == nil {
		c.outbox = append(c.outbox, outgoing{world: buffer, window: w})
		w.queued++
		c.writable.raise()
	}
}

// closeView is for any goroutine, and has the watcher shut the window.
func (c *connection) closeView(w *window) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	w.view.Close()
}

func (c *connection) Close(reason string) { c.end(websocket.StatusNormalClosure, reason) }

// end reports whether it was the first to.
func (c *connection) end(code websocket.StatusCode, reason string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.life.Err() != nil {
		return false
	}
	if c.code, c.reason = code, reason; reason != "" {
		c.outbox = append(c.outbox, outgoing{text: output{Close: reason}.encode()})
	}
	c.cutOff = time.AfterFunc(grace, func() { _ = c.conn.Close() })
	c.stop()
	return true
}

// drop closes a connection that is at fault.
func (c *connection) drop(cause string, code websocket.StatusCode, reason string) {
	if c.end(code, reason) {
		c.server.dropped.WithLabelValues(cause).Inc()
	}
}

// write sends what is queued, and at last closes the socket.
func (c *connection) write() {
	var taken []outgoing
	var err error
	for last := false; !last && err == nil; {
		select {
		case <-c.writable:
		case <-c.life.Done():
		}
		c.mutex.Lock()
		taken, c.outbox, last = c.outbox, taken[:0], c.life.Err() != nil
		c.mutex.Unlock()
		for i := 0; i < len(taken) && err == nil; i++ {
			err = c.send(taken[i])
		}
		clear(taken)
	}
	if c.Close(""); err == nil {
		_ = c.ws.Close(c.code, strings.ToValidUTF8(c.reason[:min(len(c.reason), maxReasonBytes)], "")) // the peer may have gone
	}
	_ = c.ws.CloseNow()
	c.cutOff.Stop()
}

func (c *connection) send(o outgoing) (err error) {
	if o.world == nil {
		err = c.ws.Write(context.Background(), websocket.MessageText, o.text)
	} else if err = c.ws.Write(context.Background(), websocket.MessageBinary, *o.world); err == nil {
		c.server.frames.Inc()
		c.server.bytes.Add(float64(len(*o.world)))
		worldBuffers.Put(o.world)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.textBytes -= len(o.text); o.world != nil {
		if o.window.queued--; o.window.queued == 0 {
			o.window.view.Drained()
		}
	}
	return err
}

// ping finds both the dead and the slow, since a ping waits behind all that was sent before it.
func (c *connection) ping() {
	patience := c.server.config.Patience
	ticker := time.NewTicker(patience / 2)
	defer ticker.Stop()
	for {
		select {
		case <-c.life.Done():
			return
		case <-ticker.C:
		}
		late := time.AfterFunc(patience, func() {
			c.drop("slow", statusTooSlow, fmt.Sprintf("too slow: a ping went unanswered for %v", patience))
		})
		// The library gives up after a few seconds of waiting for its turn to write.
		for errors.Is(c.ws.Ping(context.Background()), context.DeadlineExceeded) && c.life.Err() == nil {
			continue
		}
		late.Stop()
	}
}
