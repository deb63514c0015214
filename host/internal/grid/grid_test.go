package grid

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, cause error, text string) {
	t.Helper()
	if err == nil || cause != nil && !errors.Is(err, cause) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %v with %q", err, cause, text)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never: %s", what)
		}
	}
}

func startServer(t *testing.T, adjust func(*server.Options)) *server.Server {
	t.Helper()
	options := &server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true, JetStream: true, StoreDir: t.TempDir(), MaxPayload: 64 << 10}
	if adjust != nil {
		adjust(options)
	}
	s, err := server.NewServer(options)
	check(t, err)
	if s.Start(); !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	return s
}

func tryJoin(t testing.TB, config Config, id uuid.UUID) (*Node, error) {
	n, err := Join(t.Context(), config, Member{ID: id, Folder: t.TempDir(), Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		t.Cleanup(func() { check(t, n.Close()) })
	}
	return n, err
}

func join(t *testing.T, s *server.Server, name string) *Node {
	t.Helper()
	n, err := tryJoin(t, Config{URL: s.ClientURL(), Name: name, Lease: 2 * time.Second}, uuid.New())
	check(t, err)
	return n
}

func at(name string, x, y, size int) Region {
	return Region{ID: uuid.New(), Name: name, Cell: [2]int{x, y}, Size: [2]int{size, size}, Epoch: 1}
}

func TestRequestsCarryLargePayloadsAndCauses(t *testing.T) {
	s, ctx := startServer(t, nil), t.Context()
	a, b := join(t, s, "a"), join(t, s, "b")
	_, err := b.Handle("double", func(_ context.Context, payload []byte) ([]byte, error) { return bytes.Repeat(payload, 2), nil })
	check(t, err)
	var asking sync.WaitGroup
	for _, size := range []int{0, 1, 64<<10 - frameHeader, 64<<10 - frameHeader + 1, 3 << 20} {
		asking.Go(func() {
			payload := make([]byte, size)
			_, _ = rand.NewChaCha8([32]byte{}).Read(payload)
			if answer, err := a.Request(ctx, b.ID(), "double", payload); err != nil || !bytes.Equal(answer, bytes.Repeat(payload, 2)) {
				t.Errorf("%d bytes came back as %d: %v", size, len(answer), err)
			}
		})
	}
	asking.Wait()
	_, err = a.Request(ctx, b.ID(), "double", make([]byte, MaxMessage+1))
	wantError(t, err, ErrTooLarge, "32 MiB")
	_, err = a.Request(ctx, b.ID(), "unserved", nil)
	wantError(t, err, ErrUnreachable, "does not serve")

	_, err = Serve(b, "fail", func(_ context.Context, field string) (int, error) {
		if field == "" {
			return 0, caused("no such thing", region.ErrNotFound)
		}
		return 0, property.Errorf(field, "is wrong")
	})
	check(t, err)
	_, err = Call[int](ctx, a, b.ID(), "fail", "")
	wantError(t, err, region.ErrNotFound, "no such thing")
	_, err = Call[int](ctx, a, b.ID(), "fail", "size")
	if fault := new(property.Error); !errors.As(err, &fault) || fault.Path != "size" {
		t.Errorf("got %v, want a fault of the size", err)
	}
}

func TestBadMessagesAreSetAside(t *testing.T) {
	n, ctx := join(t, startServer(t, nil), "a"), t.Context()
	heard := make(chan string, 1)
	_, err := n.Subscribe("topic.*", func(kind string, payload []byte) error { heard <- kind + " " + string(payload); return nil })
	check(t, err)
	tooLong := append([]byte{wireVersion}, bytes.Repeat([]byte{0xff}, frameHeader)...)
	for _, frame := range [][]byte{{}, {wireVersion, 0}, []byte("{not a frame at all, nor of this version}"), tooLong} {
		check(t, n.Conn().Publish(broadcastSubject("topic.news"), frame))
	}
	check(t, n.Publish("topic.news", []byte("good")))
	if got := <-heard; got != "topic.news good" || n.SetAside() != 4 {
		t.Errorf("heard %q after %d were set aside", got, n.SetAside())
	}
	eventually(t, "the stream has all four", func() bool {
		stream, err := n.JetStream().Stream(ctx, setAsideStream)
		return err == nil && stream.CachedInfo().State.Msgs == 4
	})
}

func TestClaims(t *testing.T) {
	s, ctx := startServer(t, nil), t.Context()
	a, b := join(t, s, "a"), join(t, s, "b")
	big, small := at("Big", 0, 0, 512), at("Small", 2, 2, 256)
	check(t, a.Claim(ctx, big))
	wantError(t, b.Claim(ctx, big), region.ErrConflict, `belongs to host "a"`)
	wantError(t, b.Claim(ctx, at("Other", 1, 1, 256)), region.ErrConflict, `overlaps "Big" at 0,0, on host "a"`)
	wantError(t, b.Claim(ctx, at("BIG", 5, 5, 256)), region.ErrConflict, `a region "Big" already`)
	check(t, b.Claim(ctx, small, at("Far", 3, 0, 256)))
	d, err := a.FreshDirectory(ctx)
	check(t, err)
	if near := d.Neighbours(big); len(near) != 1 || near[0].ID != small.ID || near[0].Host != b.ID() {
		t.Errorf("the neighbours are %v, want the one at the corner", near)
	}

	check(t, a.Release(ctx, big.ID))
	wantError(t, a.Claim(ctx, big), region.ErrConflict, "released at epoch 1")
	big.Epoch++
	check(t, b.Claim(ctx, big))
	check(t, a.Release(ctx, big.ID)) // late, and of no effect
	big.Epoch++
	wantError(t, a.Claim(ctx, big), region.ErrConflict, `belongs to host "b", at epoch 2`)

	wantError(t, a.Forget(ctx, b.ID()), region.ErrConflict, "alive")
	check(t, b.Close())
	eventually(t, "b is down", func() bool { return !a.Directory().Host(b.ID()).Alive })
	wantError(t, a.Claim(ctx, big), region.ErrConflict, "which is down")
	check(t, a.Forget(ctx, b.ID()))
	check(t, a.Claim(ctx, big))
	if d := a.Directory(); len(d.Regions()) != 1 || len(d.Hosts()) != 1 {
		t.Errorf("%v and %v are left", d.Regions(), d.Hosts())
	}
}

func TestOnlyOneOfManyTakesACell(t *testing.T) {
	s := startServer(t, nil)
	nodes := []*Node{join(t, s, "a"), join(t, s, "b"), join(t, s, "c"), join(t, s, "d")}
	results := make(chan error)
	for _, n := range nodes {
		go func() { results <- n.Claim(t.Context(), at(n.config.Name, 7, 7, 256)) }()
	}
	won := 0
	for range nodes {
		if err := <-results; err == nil {
			won++
		} else {
			wantError(t, err, region.ErrConflict, "overlaps")
		}
	}
	if won != 1 {
		t.Errorf("%d hosts took the cell", won)
	}
}

func TestACopyOfALiveHostIsRefused(t *testing.T) {
	s := startServer(t, nil)
	first := join(t, s, "first")
	_, err := tryJoin(t, Config{URL: s.ClientURL()}, first.ID())
	wantError(t, err, region.ErrConflict, `host "first" is running with a copy`)

	first.Conn().Close() // as a kill does
	_, err = tryJoin(t, Config{URL: s.ClientURL()}, first.ID())
	check(t, err)
}

func TestALostDirectoryIsMadeAgain(t *testing.T) {
	s := startServer(t, nil)
	a, b, home := join(t, s, "a"), join(t, s, "b"), at("Home", 0, 0, 256)
	check(t, a.Claim(t.Context(), home, at("Away", 1, 0, 256)))
	check(t, a.Remove(t.Context(), home.ID))
	port := s.Addr().(*net.TCPAddr).Port
	s.Shutdown()
	s.WaitForShutdown()
	eventually(t, "b takes a for down", func() bool { return !b.Directory().Host(a.ID()).Alive })
	c := join(t, startServer(t, func(o *server.Options) { o.Port = port }), "c")
	eventually(t, "all see a's region and each other", func() bool {
		away, _ := c.Directory().Named("away")
		return c.Directory().Open(away) && len(c.Directory().Regions()) == 1 && b.Directory().Open(away) && b.Directory().Host(c.ID()).Alive
	})
}

func TestCredentialsAndJetStreamAreNeeded(t *testing.T) {
	s := startServer(t, func(o *server.Options) { o.Username, o.Password = "host", "secret" })
	_, err := tryJoin(t, Config{URL: "nats://host:wrong@" + s.Addr().String()}, uuid.New())
	if wantError(t, err, nil, "Authorization"); strings.Contains(err.Error(), "wrong") {
		t.Errorf("the password is in %q", err)
	}
	_, err = tryJoin(t, Config{URL: "nats://host:secret@" + s.Addr().String()}, uuid.New())
	check(t, err)
	_, err = tryJoin(t, Config{URL: startServer(t, func(o *server.Options) { o.JetStream = false }).ClientURL()}, uuid.New())
	wantError(t, err, nil, "--jetstream")
}

func TestTLSNeedsTheAuthority(t *testing.T) {
	web := httptest.NewTLSServer(nil) // for its certificate
	web.Close()
	s := startServer(t, func(o *server.Options) {
		o.TLSConfig, o.TLSTimeout = &tls.Config{Certificates: web.TLS.Certificates}, 60
	})
	config := Config{URL: "tls://" + s.Addr().String()}
	_, err := tryJoin(t, config, uuid.New())
	wantError(t, err, nil, "certificate")
	config.CA = filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(config.CA, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600))
	_, err = tryJoin(t, config, uuid.New())
	check(t, err)
}

func TestEmbeddedWithNoFolderLeavesNothing(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	n, err := Join(t.Context(), Config{}, Member{ID: uuid.New()})
	check(t, err)
	defer func() { check(t, n.Close()) }()
	bucket, err := n.Bucket(t.Context(), jetstream.KeyValueConfig{Bucket: "things"})
	check(t, err)
	_, err = bucket.Create(t.Context(), "key", nil)
	check(t, err)
	if files, err := os.ReadDir(temporary); len(files) > 0 || err != nil || n.embedded.server.Addr() != nil {
		t.Errorf("it has the files %v and the address %v: %v", files, n.embedded.server.Addr(), err)
	}
}

func BenchmarkJoinEmbedded(b *testing.B) {
	folder := b.TempDir()
	for b.Loop() {
		n, err := Join(b.Context(), Config{}, Member{ID: uuid.New(), Folder: folder})
		check(b, err)
		check(b, n.Claim(b.Context(), at("Home", 0, 0, 256)))
		check(b, n.Close())
	}
}
