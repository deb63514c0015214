package socket

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/heartland-sim/heartland/host/client"
	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/region"
)

func (g *rig) closes(ws *websocket.Conn, code websocket.StatusCode, reason string) {
	g.t.Helper()
	var err error
	for err == nil {
		_, _, err = ws.Read(g.ctx)
	}
	if closed := new(websocket.CloseError); !errors.As(err, closed) || closed.Code != code || !strings.Contains(closed.Reason, reason) {
		g.t.Errorf("got %v, want %v and %q", err, code, reason)
	}
}

func TestEachLimitClosesWithItsReason(t *testing.T) {
	g := newRig(t, Config{})
	for _, c := range []struct {
		frames []string
		code   websocket.StatusCode
		reason string
	}{
		{[]string{strings.Repeat(" ", maxFrameBytes+1)}, websocket.StatusMessageTooBig, "at most 32768 bytes"},
		{slices.Repeat([]string{`{"steer":{}}`}, 20*maxBurst), websocket.StatusPolicyViolation, "200 frames a second"},
		{slices.Repeat([]string{`{"line":"hang"}`}, maxBacklog+2), websocket.StatusPolicyViolation, "256 inputs"},
		{[]string{"look"}, websocket.StatusInvalidFramePayloadData, "one key"},
		{[]string{`{"line":"a","token":"b"}`}, websocket.StatusInvalidFramePayloadData, "one key"},
		{[]string{`{"line":"a\nb"}`}, websocket.StatusInvalidFramePayloadData, "line break"},
		{[]string{`{"token":""}`}, websocket.StatusInvalidFramePayloadData, "token: it is empty"},
		{[]string{`{"steer":{"climb":"up"}}`}, websocket.StatusInvalidFramePayloadData, "cannot be a JSON string"},
		{[]string{`{"camera":{"` + strings.Repeat("é", 200) + `":1}}`}, websocket.StatusInvalidFramePayloadData, "camera: json: unknown field"},
	} {
		g.closes(g.dial(c.frames...), c.code, c.reason)
	}
	ws := g.dial()
	g.ok(ws.Write(g.ctx, websocket.MessageBinary, []byte{1}))
	g.closes(ws, websocket.StatusUnsupportedData, "binary")
}

func TestMessagesThatPileUpCloseTheConnection(t *testing.T) {
	g := newRig(t, Config{})
	ws := g.dial()
	peer := (<-g.links).(*connection)
	for peer.life.Err() == nil {
		peer.Write(link.Output{Message: &link.Message{Text: strings.Repeat("x", 100_000)}})
	}
	g.closes(ws, statusTooSlow, "2 MiB")
}

func TestTheHandshakeChecksOriginAndVersion(t *testing.T) {
	g := newRig(t, Config{Origins: []string{"https://*.example.org"}})
	for _, c := range []struct {
		origin, protocol string
		want             int
	}{
		{g.url, "heartland.1", 101}, {"https://play.example.org", "heartland.2, heartland.1", 101}, {"", "heartland.2", 400},
		{"http://play.example.org", "heartland.1", 403}, {"https://example.com", "heartland.1", 403}, {"null", "heartland.1", 403},
	} {
		options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {c.origin}}, Subprotocols: strings.Split(c.protocol, ", ")}
		ws, response, err := websocket.Dial(g.ctx, g.url+"/api/v1/connect", options) //nolint:bodyclose // the library does
		if response == nil || response.StatusCode != c.want {
			t.Errorf("%+v: got %v", c, err)
		}
		if err == nil {
			g.ok(ws.CloseNow())
		}
	}
}

func TestCommandsAreAnsweredInTurnUntilTheHostStops(t *testing.T) {
	g := newRig(t, Config{})
	c, err := client.Dial(g.ctx, g.url+"/#token=x", client.Options{})
	g.ok(err)
	cancelled, cancel := context.WithCancel(g.ctx)
	cancel()
	if _, err := c.Command(cancelled, "never"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	longest := strings.Repeat("<", link.MaxLineBytes)
	if reply, err := c.Command(g.ctx, longest+"\r\n"); err != nil || reply.Text() != longest {
		t.Errorf("got %.20q, %v", reply.Text(), err)
	}
	if reply, err := c.Command(g.ctx, longest+"x"); !errors.Is(err, client.ErrRefused) || reply.Text() != "too long" {
		t.Errorf("got %.20q, %v", reply.Text(), err)
	}
	g.server.Close()
	if _, err := c.Command(g.ctx, "late"); err == nil || !strings.Contains(err.Error(), stopping) {
		t.Errorf("got %v", err)
	}
	if _, err := client.Dial(g.ctx, g.url, client.Options{}); err == nil || !strings.Contains(err.Error(), "503 Service Unavailable: "+stopping) {
		t.Errorf("got %v", err)
	}
}

func TestSteeringThatWaitsIsMerged(t *testing.T) {
	c := newConnection(nil, nil, nil, link.Info{})
	for _, text := range []string{`{"steer":{"gait":"fly","jump":true}}`, `{"steer":{"direction":[0,1]}}`} {
		r, err := parseRequest([]byte(text))
		if err != nil || !c.accept(r) {
			t.Fatal(text, err)
		}
	}
	if want := (region.Intent{Direction: [2]float32{0, 1}, Gait: region.Fly, Jump: true}); len(c.inputs) != 1 || *c.inputs[0].Steer != want {
		t.Errorf("waiting: %+v", c.inputs)
	}
}

func FuzzParseRequest(f *testing.F) {
	for _, seed := range []string{`{"line":"look"}`, `{"token":"x"}`, `{"steer":{"direction":[1,0]}}`, `{"camera":{"region":"a","eye":[1,2,3]}}`, `{"camera":null}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		r, err := parseRequest(text)
		if in := r.input; in != nil && (err != nil || r.camera != nil || len(in.Line) > link.MaxLineBytes || strings.ContainsAny(in.Line, "\r\n")) {
			t.Fatalf("%q gave %+v, %v", text, in, err)
		}
	})
}
