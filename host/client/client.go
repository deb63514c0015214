// Package client connects to a Heartland host over WebSocket. It runs commands, steers an avatar,
// and keeps a mirror of the world that predicts motion between updates.
//
//	c, err := client.Dial(ctx, "http://127.0.0.1:9000", client.Options{})
//	_, err = c.Login(ctx, token)
//	_, err = c.Command(ctx, "guest")
//	err = c.Steer(ctx, client.Steer{Direction: mgl32.Vec2{1, 0}})
//	c.View(func(w *client.World) { me, region := w.Find(c.State().Current) … })
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/heartland-sim/heartland/formats/stream"
)

// maxFrameBytes is far more than a frame with the largest object in it.
const maxFrameBytes = 256 << 20

// ErrRefused is the cause of the error for a line or a token that the host turned down.
var ErrRefused = errors.New("the host refused")

// Options adjusts [Dial]. Every field may be left unset.
type Options struct {
	// HTTP makes the handshake, and so holds any TLS settings.
	HTTP *http.Client
	// OnMessage is called for every message, the welcome too. Nothing is received meanwhile.
	OnMessage func(Message)
}

// Client is one connection. It is safe for concurrent use.
type Client struct {
	ws        *websocket.Conn
	onMessage func(Message)
	// turn is held from sending a line until its prompt.
	turn chan struct{}
	// awaited takes the answer to the line in hand.
	awaited atomic.Pointer[chan Reply]
	state   atomic.Pointer[State]
	done    chan struct{}
	err     error

	mutex   sync.Mutex
	world   World
	traffic Traffic
	// changed is closed at the next frame. It is nil while nobody waits.
	changed chan struct{}
}

// Traffic counts what has been received of the world stream.
type Traffic struct{ Frames, Bytes, Updates int64 }

// Dial connects to a host, given as http://HOST:PORT, https://HOST:PORT or HOST:PORT, and
// waits for its welcome. The context covers only that.
func Dial(ctx context.Context, address string, options Options) (*Client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("%q is not a host's URL, such as http://127.0.0.1:9000", address)
	}
	// Without the fragment, in which a console's link has its token.
	address = base.Scheme + "://" + base.Host + strings.TrimSuffix(strings.TrimSuffix(base.EscapedPath(), "/"), "/api/v1")
	direct := http.Client{}
	if options.HTTP != nil {
		direct = *options.HTTP
	}
	// A redirect would take a password somewhere that the user did not name.
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	//nolint:bodyclose // the library does
	ws, response, err := websocket.Dial(ctx, address+"/api/v1/connect", &websocket.DialOptions{HTTPClient: &direct, Subprotocols: []string{stream.Subprotocol}})
	if failed := new(url.Error); errors.As(err, &failed) {
		return nil, fmt.Errorf("connecting to %s: %w", address, failed.Err)
	} else if err != nil && response != nil && response.Body != nil {
		text, _ := io.ReadAll(io.LimitReader(response.Body, 200)) // the status is enough without it
		return nil, fmt.Errorf("%s answered %s: %s", address, response.Status, bytes.TrimSpace(text))
	} else if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", address, err)
	}
	ws.SetReadLimit(maxFrameBytes)
	c := &Client{ws: ws, onMessage: options.OnMessage, turn: make(chan struct{}, 1), done: make(chan struct{})}
	c.state.Store(new(State))
	c.turn <- struct{}{}
	welcome := c.expectReply()
	go c.receive()
	if _, err := c.awaitReply(ctx, welcome); err != nil {
		_ = ws.CloseNow() // there is an error already
		return nil, err
	}
	return c, nil
}

// Close ends the connection.
func (c *Client) Close() {
	_ = c.ws.Close(websocket.StatusNormalClosure, "") // it may have ended already
	<-c.done
}

// Done is closed when the connection has ended.
func (c *Client) Done() <-chan struct{} { return c.done }

// Err is nil until the connection has ended, and then says why.
func (c *Client) Err() error {
	select {
	case <-c.done:
		return c.err
	default:
		return nil
	}
}

// State returns who the connection is. Its lists must not be changed.
func (c *Client) State() State { return *c.state.Load() }

// Traffic returns the totals so far.
func (c *Client) Traffic() Traffic {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.traffic
}

// View lends the mirror to a function, which must keep no part of it. Nothing is received
// meanwhile, so of the client's methods it may call only State.
func (c *Client) View(read func(*World)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	read(&c.world)
}

// Await is View, now and after each frame, until the function returns true.
func (c *Client) Await(ctx context.Context, condition func(*World) bool) error {
	for {
		var changed chan struct{}
		c.View(func(w *World) {
			if !condition(w) {
				if c.changed == nil {
					c.changed = make(chan struct{})
				}
				changed = c.changed
			}
		})
		if changed == nil {
			return nil
		}
		select {
		case <-changed:
		case <-c.done:
			return c.err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *Client) receive() {
	defer close(c.done)
	var frame bytes.Buffer
	var text conversation
	for c.err == nil {
		kind, reader, err := c.ws.Reader(context.Background())
		if frame.Reset(); err == nil {
			_, err = frame.ReadFrom(reader)
		}
		if err != nil {
			c.err = text.ending(err)
		} else if kind == websocket.MessageText {
			c.err = c.hear(&text, frame.Bytes())
		}
		c.mutex.Lock()
		if err == nil && kind == websocket.MessageBinary {
			var updates int
			updates, c.err = c.world.Apply(frame.Bytes(), time.Now())
			c.traffic = Traffic{c.traffic.Frames + 1, c.traffic.Bytes + int64(frame.Len()), c.traffic.Updates + int64(updates)}
		}
		if c.changed != nil {
			close(c.changed)
			c.changed = nil
		}
		c.mutex.Unlock()
	}
	_ = c.ws.CloseNow() // there is an error already
}

func (c *Client) send(ctx context.Context, key string, value any) error {
	text, err := json.Marshal(map[string]any{key: value})
	if err != nil {
		return err
	}
	if err = c.ws.Write(ctx, websocket.MessageText, text); err == nil {
		return nil
	}
	select { // the host may have given a reason
	case <-c.done:
		return c.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
