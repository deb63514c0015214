package grid

import (
	"io"
	"net"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/heartland-sim/heartland/region"
)

const testLease = 2 * time.Second

// stallable leads to a server, and passes nothing on while its mutex is held, as if the client were paused.
type stallable struct {
	sync.Mutex
	url string
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func stallableLink(t *testing.T, s *server.Server) *stallable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { check(t, listener.Close()) })
	link := &stallable{url: "nats://" + listener.Addr().String()}
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(writerFunc(func(data []byte) (int, error) {
			link.Lock()
			defer link.Unlock()
			return to.Write(data)
		}), from)
		_ = to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if upstream, err := net.Dial("tcp", s.Addr().String()); err == nil {
				go pass(client, upstream)
				go pass(upstream, client)
			}
		}
	}()
	return link
}

func ousted(n *Node) bool {
	select {
	case <-n.Ousted():
		return true
	default:
		return false
	}
}

func TestAPausedHostGivesWayToACopyAndMovesNothingMeanwhile(t *testing.T) {
	s := startServer(t, nil)
	link := stallableLink(t, s)
	paused, err := tryJoin(t, Config{URL: link.url, Lease: testLease}, uuid.New())
	check(t, err)
	eventually(t, "it has its lease", func() bool { return paused.CheckLease() == nil })
	link.Lock()
	copied, err := tryJoin(t, Config{URL: s.ClientURL(), Lease: testLease}, paused.ID())
	link.Unlock()
	check(t, err)
	eventually(t, "it is ousted", func() bool {
		wantError(t, paused.CheckLease(), ErrUnreachable, "lease")
		return ousted(paused)
	})
	eventually(t, "the copy has the lease", func() bool { return copied.CheckLease() == nil && !ousted(copied) })
}

func TestAHostOutlivesNATSGoingBackToItsEarlierRun(t *testing.T) {
	folder, backup, id := t.TempDir(), t.TempDir(), uuid.New()
	s := startServer(t, func(o *server.Options) { o.StoreDir = folder })
	config, port := Config{URL: s.ClientURL(), Lease: testLease}, s.Addr().(*net.TCPAddr).Port
	stop := func() { s.Shutdown(); s.WaitForShutdown() }
	start := func(folder string) {
		s = startServer(t, func(o *server.Options) { o.StoreDir, o.Port = folder, port })
	}
	earlier, err := tryJoin(t, config, id)
	check(t, err)
	check(t, earlier.Close())
	stop()
	check(t, os.CopyFS(backup, os.DirFS(folder)))
	start(folder)
	n, err := tryJoin(t, config, id)
	check(t, err)
	stop()
	eventually(t, "its lease lapses", func() bool { return n.CheckLease() != nil })
	start(backup)
	eventually(t, "it has its lease again", func() bool { return n.CheckLease() == nil || ousted(n) })
	if ousted(n) {
		t.Error("it took its own earlier run for a copy")
	}
}

func TestAForgottenHostCannotComeBack(t *testing.T) {
	s := startServer(t, nil)
	a, lost := join(t, s, "a"), join(t, s, "lost")
	check(t, lost.Close())
	eventually(t, "it is forgotten", func() bool { return a.Forget(t.Context(), lost.ID()) == nil })
	_, err := tryJoin(t, Config{URL: s.ClientURL()}, lost.ID())
	wantError(t, err, region.ErrConflict, `host "lost" has been forgotten`)
}
