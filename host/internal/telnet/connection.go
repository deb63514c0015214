package telnet

import (
	"context"
	"errors"
	"io"
	"net"
	"regexp"
	"sync"
	"time"

	"github.com/heartland-sim/heartland/host/internal/link"
)

const (
	// MaxBacklog is how many bytes may wait for a peer that reads slowly.
	MaxBacklog = 1 << 20
	// A peer has flushTimeout to take its last output, and then lingerTimeout to hang up.
	flushTimeout, lingerTimeout = 5 * time.Second, time.Second
	// typeAhead is the lines that are queued. Beyond them the peer is made to wait, so none is lost.
	typeAhead = 16
)

// connection is a link.Link with one goroutine that reads and one that writes.
type connection struct {
	socket net.Conn
	lines  chan typed
	// Only the reading goroutine uses these: the lines so far, and whether it has taken the last.
	count int
	ended bool
	// wake tells the writing goroutine of output.
	wake            chan struct{}
	settled, closed chan struct{}
	stopWaiting     func()

	mutex sync.Mutex
	info  link.Info
	options
	screen
	closing bool
}

// typed is a line, and how many prompts had been written when it came.
type typed struct {
	link.Input
	prompts int
}

func newConnection(socket net.Conn, secure bool) *connection {
	c := &connection{
		socket: socket, lines: make(chan typed, typeAhead), wake: make(chan struct{}, 1), settled: make(chan struct{}), closed: make(chan struct{}),
		info: link.Info{Transport: "telnet", Address: socket.RemoteAddr().String(), Secure: secure, Terminal: "plain"},
	}
	c.stopWaiting = sync.OnceFunc(func() { close(c.settled) })
	c.ask()
	return c
}

// run returns when the socket is closed.
func (c *connection) run(ctx context.Context, handler link.Handler) {
	var pumps sync.WaitGroup
	pumps.Go(func() {
		c.receive()
		// Closing a socket with unread input would destroy output that is on its way.
		_, _ = io.Copy(io.Discard, c.socket)
	})
	pumps.Go(c.transmit)
	c.negotiate(ctx)
	if handler.Serve(ctx, c); ctx.Err() != nil {
		c.Close(stopping)
	}
	c.Close("")
	pumps.Wait()
	_ = c.socket.Close()
}

func (c *connection) locked(action func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	action()
}

func (c *connection) Info() (info link.Info) {
	c.locked(func() { info = c.info })
	return info
}

func (c *connection) receive() {
	defer c.stopWaiting()
	defer close(c.lines)
	p, buffer := parser{listener: c}, make([]byte, 1024)
	for !c.ended {
		size, err := c.socket.Read(buffer)
		for i := 0; i < size && !c.ended; i++ {
			p.feed(buffer[i])
		}
		if err == nil {
			continue
		}
		// A pipe's last line may lack its end, but what a person was still typing is no command.
		piped := false
		c.locked(func() { piped = !c.spoke })
		if piped && errors.Is(err, io.EOF) && len(p.line) > 0 && !c.ended {
			p.endLine()
		}
		return
	}
}

// webRequest finds a browser, which any web page could have sent here with commands in a request's body.
var webRequest = regexp.MustCompile(`^[A-Z]+ /\S* HTTP/1\.[01]$|^Host: `)

func (c *connection) onLine(input link.Input) {
	if c.count++; c.count <= 2 && webRequest.MatchString(input.Line) {
		c.onEnd("This port speaks telnet, not HTTP.")
		return
	}
	line := typed{Input: input}
	c.locked(func() {
		if line.prompts = c.prompts; !c.spoke {
			c.stopWaiting()
		}
	})
	select {
	case c.lines <- line:
	case <-c.closed:
	}
}

// onEnd takes no more input. With no reason, the lines before it still run.
func (c *connection) onEnd(reason string) {
	if c.ended = true; reason != "" {
		c.Close(reason)
	}
}

func (c *connection) Read(ctx context.Context) (link.Input, error) {
	select {
	case line, open := <-c.lines:
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.closing {
			return link.Input{}, net.ErrClosed
		} else if !open {
			return link.Input{}, io.EOF
		}
		c.answered(line.prompts)
		return line.Input, nil
	case <-c.closed:
		return link.Input{}, net.ErrClosed
	case <-ctx.Done():
		return link.Input{}, ctx.Err()
	}
}

// send queues bytes. The caller holds the lock.
func (c *connection) send(bytes ...byte) {
	if c.closing {
		return
	} else if len(c.backlog)+len(bytes) > MaxBacklog {
		c.backlog, c.onPromptLine = nil, true
		c.shut("Your connection fell too far behind, and was closed.")
		return
	}
	c.backlog = append(c.backlog, bytes...)
	c.signal()
}

func (c *connection) signal() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *connection) transmit() {
	for closing := false; !closing; {
		<-c.wake
		var output []byte
		c.locked(func() {
			c.redraw()
			output, c.backlog, closing = c.backlog, nil, c.closing
		})
		if len(output) == 0 {
			continue
		} else if _, err := c.socket.Write(output); err != nil {
			c.Close("")
			break
		}
	}
	if halves, can := c.socket.(interface{ CloseWrite() error }); can {
		_ = halves.CloseWrite()
	}
	_ = c.socket.SetReadDeadline(time.Now().Add(lingerTimeout))
}

func (c *connection) Close(reason string) { c.locked(func() { c.shut(reason) }) }

func (c *connection) shut(reason string) {
	c.prompt = nil
	c.hideInput(false)
	if c.freshLine(); reason != "" {
		c.writeLines(reason)
	}
	if !c.closing {
		c.closing = true
		close(c.closed)
		c.stopWaiting()
		c.signal()
		_ = c.socket.SetWriteDeadline(time.Now().Add(flushTimeout))
	}
}
