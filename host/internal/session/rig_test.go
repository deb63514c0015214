package session

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/internal/roam"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/internal/telnet"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

const (
	password = "correct horse"
	patience = time.Minute
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a host with the region Town, behind a telnet port. Its sessions' clock and sweeps are stepped by hand.
type rig struct {
	*testing.T
	*Manager
	host    *hosting.Host
	address string
	elapsed atomic.Int64
	// crash stops it without ending its sessions.
	crash, stop func()
}

func newRig(t *testing.T, data string, rules play.Rules, definitions ...region.Definition) *rig {
	t.Helper()
	ctx, logger, r := context.Background(), slog.New(slog.DiscardHandler), &rig{T: t}
	all := []play.Rules{rules}
	office := post.NewOffice(all, logger)
	world, err := stage.New(all, office, logger)
	check(t, err)
	r.host, err = hosting.Open(ctx, hosting.Config{
		Data: data, Definitions: append(stage.Definitions(), definitions...), OnClose: world.Closed,
		Region: region.Config{Hz: 60, Workers: 1, Logger: logger, Setup: func(s *region.Scene) error { world.SetUp(s); return nil }},
	})
	check(t, err)
	if len(r.host.Regions()) == 0 {
		r.addRegion("Town")
	}
	store, err := account.OpenSQLite(ctx, data)
	check(t, err)
	r.Manager, err = New(Config{
		Limits: DefaultLimits, Accounts: account.New(store, account.Options{Cheap: true}), Stage: world, Office: office, Rules: all, Logger: logger,
		IsAdminToken: func(string) bool { return false }, Regions: func() []string { return []string{"Town"} },
		Now: func() time.Time { return time.Unix(0, r.elapsed.Load()) },
	})
	check(t, err)
	finder, err := roam.NewFinder(r.host)
	check(t, err)
	roster, err := roam.NewRoster(finder, r.Linger)
	check(t, err)
	peers, err := roam.Join(finder, roster, world, office)
	check(t, err)
	check(t, world.Start(r.host, peers, r.Has))
	server, err := telnet.Listen(ctx, "127.0.0.1:0", nil, logger)
	check(t, err)
	server.Serve(r.Manager)
	r.host.Begin()
	r.address = server.Address()
	r.crash = func() { check(t, r.host.Close()) }
	r.stop = sync.OnceFunc(func() {
		check(t, server.Close())
		r.Close()
		check(t, r.host.Close())
		check(t, r.Accounts.Close())
	})
	t.Cleanup(r.stop)
	return r
}

func (r *rig) addRegion(name string) {
	_, err := r.host.Create(context.Background(), hosting.NewRegion{Name: name})
	check(r.T, err)
}

func (r *rig) pass(d time.Duration) {
	r.elapsed.Add(int64(d))
	r.Expire()
	r.Stage.Sweep(r.Context())
}

func (r *rig) in(name string, action func(*region.Scene) error) {
	r.Helper()
	check(r.T, hosting.WithScene(r.Context(), r.host, name, 0, action))
}

func (r *rig) player(name string) (user, player uuid.UUID) {
	r.Helper()
	u, p, err := r.Accounts.ByPlayer(r.Context(), name)
	check(r.T, err)
	return u.ID, p.ID
}

// avatar says where a player's avatar is and in what state, as in "Town spawned".
func (r *rig) avatar(name string) (text string) {
	r.Helper()
	user, id := r.player(name)
	if r.host.WithObject(r.Context(), id, 0, func(o region.Object) error {
		text = stage.Title(o.Scene().Region().Name(), user) + " " + o.State()
		return nil
	}) != nil {
		return "none"
	}
	return text
}

func (r *rig) census() string { return fmt.Sprint(r.Census()) }

func (r *rig) await(what string, condition func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("it never came to pass that %s", what)
		}
	}
}

// person is at the other end of a socket.
type person struct {
	*testing.T
	net.Conn
	reader *bufio.Reader
}

func (r *rig) connect() *person {
	r.Helper()
	conn, err := net.Dial("tcp", r.address)
	check(r.T, err)
	r.Cleanup(func() { _ = conn.Close() })
	_, err = conn.Write([]byte{255, 252, 24, 255, 252, 31, 255, 254, 1}) // it refuses every option, and so is not waited for
	check(r.T, err)
	return &person{r.T, conn, bufio.NewReader(conn)}
}

func (r *rig) register(name string) *person {
	r.Helper()
	p := r.connect()
	p.do("register "+name+"\n"+password+"\n"+password, "You are in your workroom")
	return p
}

func (r *rig) login(line, want string) *person {
	r.Helper()
	p := r.connect()
	p.do("login "+line+"\n"+password, want)
	return p
}

// inTown registers someone and puts them at a point.
func (r *rig) inTown(name, at string) *person {
	r.Helper()
	p := r.register(name)
	p.do("teleport town at "+at, "You are in Town")
	return p
}

// sees reads until a text has come, and returns all that it read.
func (p *person) sees(want string) string {
	p.Helper()
	check(p.T, p.SetReadDeadline(time.Now().Add(patience)))
	var text []byte
	for !strings.HasSuffix(string(text), want) {
		b, err := p.reader.ReadByte()
		if err != nil {
			p.Fatalf("waiting for %q: %v, after:\n%s", want, err, text)
		}
		text = append(text, b)
	}
	return string(text)
}

// do sends lines, and returns all that has come by the time they are done, which must have a text in it.
func (p *person) do(lines, want string) string {
	p.Helper()
	_, err := fmt.Fprintf(p, "%s\nhelp quit\n", lines)
	check(p.T, err)
	text := p.sees("\n  quit\r\n")
	if !strings.Contains(text, want) {
		p.Fatalf("%q did not show %q, but:\n%s", lines, want, text)
	}
	return text
}

func (p *person) misses(unwanted string) {
	p.Helper()
	if text := p.do("", ""); strings.Contains(text, unwanted) {
		p.Errorf("%q was shown:\n%s", unwanted, text)
	}
}

func (p *person) quit() {
	p.Helper()
	fmt.Fprintln(p, "quit")
	p.sees("Goodbye.")
}
