package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/heartland-sim/heartland/host/client"
)

// traveller is a person on a WebSocket, who keeps all that they have heard.
type traveller struct {
	*client.Client
	t     *testing.T
	mutex sync.Mutex
	heard string
}

func connectTo(t *testing.T, h *liveHost, lines ...string) *traveller {
	t.Helper()
	p := &traveller{t: t}
	var err error
	p.Client, err = client.Dial(t.Context(), h.url, client.Options{OnMessage: func(m client.Message) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.heard += m.Text + "\n"
	}})
	check(t, err)
	t.Cleanup(p.Close)
	for _, line := range lines {
		p.types(line, "")
	}
	return p
}

func (p *traveller) tries(line string) string {
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	reply, err := p.Command(ctx, line)
	return fmt.Sprint(reply.Text(), "\n", err)
}

func (p *traveller) types(line, want string) {
	p.t.Helper()
	if got := p.tries(line); !strings.Contains(got, want) || want == "" && !strings.HasSuffix(got, "<nil>") {
		p.t.Fatalf("%q did not show %q, but: %s", line, want, got)
	}
}

func (p *traveller) until(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(60 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.mutex.Lock()
			defer p.mutex.Unlock()
			p.t.Fatalf("never: %s, after:\n%s", what, p.heard)
		}
	}
}

func (p *traveller) repeats(line, want string) {
	p.t.Helper()
	p.until(want, func() bool { return strings.Contains(p.tries(line), want) })
}

func (p *traveller) hears(want string) {
	p.t.Helper()
	p.until(want, func() bool { p.mutex.Lock(); defer p.mutex.Unlock(); return strings.Contains(p.heard, want) })
}

func TestPeopleRoamAGridOfTwoHosts(t *testing.T) {
	const secret = "correct horse"
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true, JetStream: true, StoreDir: t.TempDir()})
	check(t, err)
	if broker.Start(); !broker.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	t.Cleanup(func() { broker.Shutdown(); broker.WaitForShutdown() })
	folders := map[string]string{"West": t.TempDir(), "East": t.TempDir()}
	start := func(name string, x int, more ...string) *liveHost {
		config := writeFile(t, "host.toml", fmt.Appendf(nil, "hz = 30\nhost-name = %q\n[[region]]\nname = %[1]q\nposition = [%d, 0]\n", name, x))
		return startHost(t, append(more, "--config", config, "--data", folders[name])...)
	}

	// A host that has run alone brings its accounts to the grid.
	west := start("West", 0)
	connectTo(t, west, "register Ann", secret, secret, "rez box --label keepsake")
	west.stop(os.Interrupt)
	west = start("West", 0, "--nats", broker.ClientURL())
	east := start("East", 1, "--nats", broker.ClientURL())

	ann := connectTo(t, east, "login ann", secret)
	ann.types("take keepsake", "You take")
	bob := connectTo(t, west, "register Bob", secret, secret, "channels join all")
	bob.repeats("teleport East at 4,103,22", "You are in East")
	ann.types("teleport West at 250,100,22", "You are in West")
	ann.types("say over the fence", "You say")
	bob.hears("Ann says: over the fence")
	ann.repeats("tell bob psst", "You tell Bob")
	bob.hears("Ann tells you: psst")
	ann.types("channels join all", "all")
	ann.types("chat all everyone", "")
	bob.hears("#all Ann: everyone")

	// Her connection is at East, and she walks there from West; he steers his way out of East from West.
	ann.types("go east 9", "You set out")
	ann.hears("You have arrived")
	ann.types("where", "in East at")
	ann.types("give keepsake to Bob", "You give")
	check(t, bob.Steer(t.Context(), client.Steer{Direction: mgl32.Vec2{-1, 0}}))
	bob.repeats("where", "in West")
	bob.types("stop", "You stop")
	bob.types("inventory", "keepsake")

	// Any host answers for any object or region.
	var values struct {
		World struct{ Instance, Label string }
	}
	path := fmt.Sprint("/objects/", ann.State().Current, "/properties")
	if west.request("PATCH", path, jsonObject{"world.label": "Anne"}, nil) != 200 || west.request("GET", path, nil, &values) != 200 || values.World.Instance+values.World.Label != "EastAnne" {
		t.Errorf("from the other host she is %+v", values)
	}

	// A drain takes him along, and he keeps his connection.
	succeed(t, "region", "drain", "West", "East", "--host", east.url, "--token-file", filepath.Join(folders["East"], "admin.token"))
	bob.types("inventory", "keepsake")
	bob.types("home", "your workroom")

	// With his host down he is not made anew, while a newcomer gets in.
	west.stop(os.Kill)
	again := connectTo(t, east, "login bob")
	again.types(secret, "Your avatar cannot be found")
	connectTo(t, east, "register Cat", secret, secret).types("where", "your workroom")
	start("West", 0, "--nats", broker.ClientURL())
	again.until("he is back", func() bool { again.tries("login bob"); return strings.Contains(again.tries(secret), "You are Bob") })
	again.types("inventory", "keepsake")
}
