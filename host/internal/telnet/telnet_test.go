package telnet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/heartland-sim/heartland/host/internal/link"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type handlerFunc func(context.Context, link.Link)

func (f handlerFunc) Serve(ctx context.Context, l link.Link) { f(ctx, l) }

func say(l link.Link, text string) { l.Write(link.Output{Message: &link.Message{Text: text}}) }

// parrot repeats lines.
func parrot(ctx context.Context, l link.Link) {
	for secret := false; ; {
		l.Write(link.Output{Prompt: &link.Prompt{Text: "> ", Secret: secret}})
		input, err := l.Read(ctx)
		if err != nil || input.Line == "quit" {
			return
		}
		secret = input.Line == "secret"
		say(l, "="+input.Line)
	}
}

func listen(t *testing.T, handler handlerFunc) *Server {
	s, err := Listen(t.Context(), "127.0.0.1:0", nil, slog.New(slog.DiscardHandler))
	check(t, err)
	s.places = make(chan struct{}, 2)
	s.Serve(handler)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

type peer struct {
	net.Conn
	t *testing.T
}

func dial(t *testing.T, s *Server) peer {
	socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.Address())
	check(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	check(t, socket.SetDeadline(time.Now().Add(time.Minute)))
	return peer{socket, t}
}

// exchange sends some bytes, and wants exactly some others next.
func (p peer) exchange(send, want string) {
	p.t.Helper()
	if send != "" {
		_, err := io.WriteString(p, send)
		check(p.t, err)
	}
	got := make([]byte, len(want))
	if size, err := io.ReadFull(p, got); string(got) != want {
		p.t.Fatalf("after %q got %q (%v), want %q", send, got[:size], err, want)
	}
}

func (p peer) rest() string {
	text, err := io.ReadAll(p)
	check(p.t, errors.Join(err, p.Close()))
	return string(text)
}

const (
	opening          = "\xff\xfd\x18\xff\xfd\x1f" + hide
	hide, show, turn = "\xff\xfb\x01", "\xff\xfc\x01", "\xff\xf9"
)

// converse runs a parrot under a clock that stands still while anyone can work.
func converse(t *testing.T, script func(peer, *connection)) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		c := newConnection(far, false)
		go c.run(t.Context(), handlerFunc(parrot))
		defer func() { check(t, near.Close()) }()
		check(t, near.SetDeadline(time.Now().Add(time.Minute)))
		script(peer{near, t}, c)
	})
}

func TestATerminalIsNegotiatedBeforeTheWelcome(t *testing.T) {
	converse(t, func(p peer, c *connection) {
		p.exchange("", opening)
		p.exchange("\xff\xfd\x01\xff\xfb\x1f\xff\xfa\x1f\x00\x14\x00\xff\xff\xff\xf0\xff\xfb\x18", "\xff\xfa\x18\x01\xff\xf0")
		p.exchange("\xff\xfa\x18\x00XTERM\xff\xf0", show+"> "+turn)
		if got, want := c.Info(), (link.Info{Transport: "telnet", Address: "pipe", Terminal: "ansi", TerminalName: "XTERM", Width: 20, Height: 255}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		p.exchange("\xff\xfe\x01\xff\xfd\x06\xff\xfb\x22\xff\xfc\x22", "\xff\xfc\x06\xff\xfe\x22")
		p.exchange("a\xff\xffb is a line that is wrapped\r\n", "=a\xff\xffb is a line that\r\nis wrapped\r\n> "+turn)
		say(c, "news")
		p.exchange("", "\r\nnews\r\n> "+turn)
		p.exchange("secret\r\x00", "=secret\r\n"+hide+"> "+turn)
		p.exchange("\xff\xfd\x01word\r\n", "\r\n=word\r\n"+show+"> "+turn)
		c.Close("Bye.")
		p.exchange("", "\r\nBye.\r\n")
	})
}

func TestASilentPeerIsWelcomedAnyway(t *testing.T) {
	converse(t, func(p peer, c *connection) {
		p.exchange("", opening+show+"> ")
		p.exchange("hello\n", "=hello\r\n> ")
		if c.Info().Terminal != "plain" {
			t.Errorf("got %+v", c.Info())
		}
	})
}

func TestASlowReaderIsDropped(t *testing.T) {
	converse(t, func(p peer, c *connection) {
		p.exchange("", opening+show+"> ")
		for range 3 * MaxBacklog / 1000 {
			say(c, strings.Repeat("x", 1000))
		}
		if got := p.rest(); len(got) > 2*MaxBacklog || !strings.HasSuffix(got, "fell too far behind, and was closed.\r\n") {
			t.Errorf("got %d bytes, ending %q", len(got), got[max(len(got)-60, 0):])
		}
	})
}

func TestNoPipedLineIsLost(t *testing.T) {
	for _, last := range []string{"end", "end\nquit\n" + strings.Repeat("unread\n", 50_000)} {
		p, want := dial(t, listen(t, parrot)), []string{}
		var input strings.Builder
		for i := range 2000 {
			fmt.Fprintln(&input, i)
			want = append(want, fmt.Sprint("=", i))
		}
		p.exchange(input.String()+last, "")
		check(t, p.Conn.(*net.TCPConn).CloseWrite())
		got := slices.DeleteFunc(strings.Fields(p.rest()), func(word string) bool { return word[0] != '=' })
		if !slices.Equal(got, append(want, "=end")) {
			t.Errorf("got %d answers, want %d", len(got), len(want)+1)
		}
	}
}

func TestRefusalsSayWhy(t *testing.T) {
	for input, want := range map[string]string{
		"POST / HTTP/1.1\r\nHost: a\r\n\r\nlook\r\n":                                "not HTTP",
		"POST /" + strings.Repeat("a", 5000) + " HTTP/1.1\r\nHost: a\r\n\r\nlook\n": "not HTTP",
		"\xff\xfa" + strings.Repeat("a", 5000) + "\xff\xf0look\n":                   "too long",
	} {
		p := dial(t, listen(t, parrot))
		p.exchange(input, "")
		if got := p.rest(); !strings.Contains(got, want) || strings.Contains(got, "look") {
			t.Errorf("%.30q: got %q, want %q", input, got, want)
		}
	}
	s := listen(t, parrot)
	first, second := dial(t, s), dial(t, s)
	first.exchange("", opening)
	second.exchange("", opening)
	if got := dial(t, s).rest(); !strings.Contains(got, "limit of 2 connections") {
		t.Errorf("got %q", got)
	}
	go func() { _ = s.Close() }()
	if got := first.rest() + second.rest(); strings.Count(got, stopping) != 2 {
		t.Errorf("got %q", got)
	}
}

// heard is a listener that keeps lines.
type heard []link.Input

func (h *heard) onLine(input link.Input) { *h = append(*h, input) }
func (*heard) onOption(_, _ byte)        {}
func (*heard) onSubnegotiation([]byte)   {}
func (*heard) onEnd(string)              {}

func TestLines(t *testing.T) {
	longest, lines := strings.Repeat("x", link.MaxLineBytes), &heard{}
	p := parser{listener: lines}
	for _, b := range []byte("\uFEFFa\r\nb\r\x00c\n\r\rcaf\u00e9\b\x7fr\xff\xf7t\n\bno\x15y\xff\xf1e\xff\xfa\x18\n\xff\xf0s\n" + longest + "\n" + longest + "xy\b\nz\n") {
		p.feed(b)
	}
	want := heard{{Line: "a"}, {Line: "b"}, {Line: "c"}, {}, {}, {Line: "cat"}, {Line: "yes"}, {Line: longest}, {TooLong: true}, {Line: "z"}}
	if !slices.Equal(*lines, want) {
		t.Errorf("got %.20v", *lines)
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"aaaaaaaaa bbbbbbbbbb c":                        "aaaaaaaaa bbbbbbbbbb\nc",
		"  a   bbbbbbbbbbbb cccc\n\nd":                  "  a   bbbbbbbbbbbb\n  cccc\n\nd",
		"\x1b[1;31maaaaaaaaa\x1b[0m bbbbbbbbbe\u0301 c": "\x1b[1;31maaaaaaaaa\x1b[0m bbbbbbbbbe\u0301\nc",
		"世界世界世界 世界世界 c":                                 "世界世界世界\n世界世界 c",
		"a 0123456789012345678901 b":                    "a\n0123456789012345678901\nb",
	} {
		if got := wrap(text, 20); got != want || wrap(text, 0) != text {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzInput(f *testing.F) {
	f.Add([]byte(opening+"\xff\xfb\x18\xff\xfa\x1f\x00\x14\x00\xff\xff\xff\xf0\xff\xfa\x18\x00vt100\xff\xf0 a\xff\xff\b\x1b[1m b\r\x00"), uint8(20))
	f.Fuzz(func(t *testing.T, input []byte, columns uint8) {
		socket, _ := net.Pipe()
		c := newConnection(socket, false)
		c.lines = make(chan typed, len(input))
		p := parser{listener: c}
		for _, b := range input {
			p.feed(b)
		}
		if len(p.data) > maxSubnegotiation || len(p.line) > link.MaxLineBytes || len(c.backlog) > 2*len(input)+200 {
			t.Fatalf("holds %d, %d and %d bytes", len(p.data), len(p.line), len(c.backlog))
		}
		for close(c.lines); len(c.lines) > 0; {
			if line := <-c.lines; strings.ContainsAny(line.Line, "\r\n\x00\b") {
				t.Errorf("got %q", line.Line)
			}
		}
		squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
		if got := wrap(string(input), int(columns)); squeeze(got) != squeeze(string(input)) {
			t.Errorf("wrapping gave %q", got)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	socket, _ := net.Pipe()
	c := newConnection(socket, false)
	c.info.Width = 80
	output := link.Output{Message: &link.Message{Text: strings.Repeat("Ada says something. ", 6)}}
	for b.Loop() {
		c.backlog = c.backlog[:0]
		c.Write(output)
	}
}
