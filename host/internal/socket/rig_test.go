package socket

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/client"
	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/host/internal/relay"
	"github.com/heartland-sim/heartland/region"
)

// rig is a running host with the regions East and West behind a real port. It is also the
// sessions, whose tokens are "ROLE OWNER AVATAR".
type rig struct {
	t          testing.TB
	ctx        context.Context
	host       *hosting.Host
	east, west *region.Region
	server     *Server
	url        string
	// links has each connection as it comes, and ended as its session ends.
	links, ended chan link.Link
	// stirred counts the inputs that only showed a connection to be active.
	stirred atomic.Int32
}

func newRig(t *testing.T, config Config) *rig { return newRigAt(t, config, 50) }

func newRigAt(t testing.TB, config Config, hz float64) *rig {
	g := startHost(t, config, hz, grid.Config{}, hosting.Placement{Name: "West"}, hosting.Placement{Name: "East", CellX: 4})
	g.west, g.east = g.region("West"), g.region("East")
	return g
}

func startHost(t testing.TB, config Config, hz float64, joined grid.Config, layout ...hosting.Placement) *rig {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	g := &rig{t: t, ctx: ctx, links: make(chan link.Link, 100), ended: make(chan link.Link, 100)}
	config.Avatars = new(Avatars)
	var err error
	g.host, err = hosting.Open(ctx, hosting.Config{
		Definitions: []region.Definition{region.MapNamespace{Name: "secret"}},
		Region:      region.Config{Hz: hz, Workers: 1, Setup: config.Avatars.SetUp, Logger: slog.New(slog.DiscardHandler)},
		Layout:      layout, Grid: joined,
	})
	g.ok(err)
	t.Cleanup(func() { g.ok(g.host.Close()) })
	g.host.Begin()
	config.Views, err = relay.New(g.host, 2*time.Second)
	g.ok(err)
	t.Cleanup(config.Views.Close)
	config.People = g
	g.server = New(config)
	mux := http.NewServeMux()
	mux.Handle("GET /api/v1/connect", g.server)
	web := httptest.NewServer(mux)
	t.Cleanup(func() { g.server.Close(); web.Close() })
	g.url = web.URL
	return g
}

func (g *rig) region(name string) *region.Region {
	r, err := g.host.Region(g.ctx, name)
	g.ok(err)
	return r
}

func (g *rig) ok(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *rig) Serve(ctx context.Context, l link.Link) {
	defer func() { g.ended <- l }()
	g.links <- l
	var state link.State
	for prompt := new(link.Prompt); ; {
		if prompt != nil {
			l.Write(link.Output{Prompt: prompt})
		}
		in, err := l.Read(ctx)
		switch prompt = new(link.Prompt); {
		case err != nil:
			return
		case in.Active:
			prompt = nil
			g.stirred.Add(1)
		case in.Steer != nil:
			prompt = nil
			_ = g.west.Submit(func(s *region.Scene) {
				avatar, _ := s.Find(state.Current)
				_ = avatar.Intend(*in.Steer)
			})
		case in.Token != "":
			words := strings.Fields(in.Token)
			state = link.State{Role: words[0], Owners: []uuid.UUID{uuid.MustParse(words[1])}, Current: uuid.MustParse(words[2])}
			l.Write(link.Output{State: &state})
		case in.Line == "hang":
			<-l.(*connection).life.Done()
		case in.TooLong:
			prompt.Failed, in.Line = true, "too long"
			fallthrough
		default:
			l.Write(link.Output{Message: &link.Message{Text: in.Line}})
		}
	}
}

func token(role string, owner, avatar uuid.UUID) string {
	return role + " " + owner.String() + " " + avatar.String()
}

func (g *rig) do(r *region.Region, command func(*region.Scene) error) {
	g.t.Helper()
	g.ok(r.Do(g.ctx, command))
}

func (g *rig) add(r *region.Region, template string, at mgl32.Vec3) (o region.Object) {
	g.t.Helper()
	g.do(r, func(s *region.Scene) (err error) {
		o, err = s.Generate(region.Spec{Template: template, Overrides: region.Values{"world": {"position": at}}, Spawn: true})
		return err
	})
	return o
}

func (g *rig) set(o region.Object, values region.Values) {
	g.t.Helper()
	g.do(g.west, func(*region.Scene) error { _, err := o.Set(values); return err })
}

func (g *rig) join(token string, options client.Options) *client.Client {
	g.t.Helper()
	c, err := client.Dial(g.ctx, g.url, options)
	g.ok(err)
	g.t.Cleanup(c.Close)
	_, err = c.Login(g.ctx, token)
	g.ok(err)
	return c
}

// dial gives a bare connection, which has sent some frames.
func (g *rig) dial(frames ...string) *websocket.Conn {
	g.t.Helper()
	ws, _, err := websocket.Dial(g.ctx, g.url+"/api/v1/connect", nil) //nolint:bodyclose // the library does
	g.ok(err)
	g.t.Cleanup(func() { _ = ws.CloseNow() })
	ws.SetReadLimit(-1)
	for _, frame := range frames {
		_ = ws.Write(g.ctx, websocket.MessageText, []byte(frame)) // the host may have closed it by now
	}
	return ws
}

// sees waits until a client has an object that passes a test.
func (g *rig) sees(c *client.Client, id uuid.UUID, test func(*client.Object, *client.Region) bool) {
	g.t.Helper()
	g.ok(c.Await(g.ctx, func(w *client.World) bool { o, r := w.Find(id); return o != nil && (test == nil || test(o, r)) }))
}

func (g *rig) until(what string, condition func() bool) {
	g.t.Helper()
	for !condition() {
		if time.Sleep(5 * time.Millisecond); g.ctx.Err() != nil {
			g.t.Fatalf("still waiting for %s", what)
		}
	}
}
