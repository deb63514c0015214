package grid

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func (n *Node) connect(ctx context.Context) (err error) {
	options := []nats.Option{
		nats.Name("heartland " + n.config.Name), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(250 * time.Millisecond), nats.NoCallbacksAfterClientClose(),
		// Senders try again by themselves, and a buffer would only deliver stale copies.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { n.warn("NATS reports a fault", "error", err) }),
	}
	if n.Embedded() {
		if n.embedded, err = startEmbedded(n.member.Folder); err != nil {
			return fmt.Errorf("the embedded NATS server: %w", err)
		}
		options = append(options, nats.InProcessServer(n.embedded.server))
	} else {
		options = append(options, n.outsideOptions()...)
	}
	for {
		n.conn, err = nats.Connect(n.config.URL, options...)
		if away := errors.Is(err, nats.ErrNoServers) || errors.As(err, new(*net.OpError)); !away || !n.member.Patient {
			break
		}
		if n.warn("waiting for NATS", "cause", err); !Sleep(ctx, time.Second) {
			return ctx.Err()
		}
	}
	if err != nil {
		return fmt.Errorf("connecting to NATS: %w", err)
	}
	n.js, err = jetstream.New(n.conn)
	return err
}

func (n *Node) outsideOptions() []nats.Option {
	options := []nats.Option{
		// A link that is cut without a word must be noticed within about a lease.
		nats.PingInterval(n.config.Lease / 3), nats.MaxPingsOutstanding(2), nats.FlusherTimeout(n.config.Lease),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			n.logger.Warn("NATS is away: regions go on, and crossings to other hosts wait", "cause", err)
		}),
		nats.ReconnectHandler(func(conn *nats.Conn) { n.logger.Info("NATS is back", "server", conn.ConnectedAddr()) }),
	}
	if n.config.Credentials != "" {
		options = append(options, nats.UserCredentials(n.config.Credentials))
	}
	if n.config.CA != "" {
		options = append(options, nats.RootCAs(n.config.CA))
	}
	if n.config.Certificate != "" {
		options = append(options, nats.ClientCert(n.config.Certificate, n.config.Key))
	}
	return options
}

// embedded is a NATS server inside the process.
type embedded struct {
	server *server.Server
	// temporary is its folder, if that is to go with it.
	temporary string
}

func startEmbedded(folder string) (_ *embedded, err error) {
	e := &embedded{}
	if folder == "" {
		if folder, err = os.MkdirTemp("", "heartland-nats-"); err != nil {
			return nil, err
		}
		e.temporary = folder
	}
	e.server, err = server.NewServer(&server.Options{
		ServerName: "embedded", DontListen: true, NoSigs: true, NoLog: true,
		JetStream: true, StoreDir: folder, SyncAlways: true,
		// Left unset, the limit is a share of the free space, and a full disk would keep the host from starting.
		JetStreamMaxMemory: 1 << 40, JetStreamMaxStore: 1 << 40,
	})
	if err == nil {
		if e.server.Start(); !e.server.JetStreamEnabled() {
			err = fmt.Errorf("JetStream cannot use %s", folder)
		}
	}
	if err != nil {
		return nil, errors.Join(err, e.stop())
	}
	// JetStream insists on a folder, but writes nothing there for streams in memory. A crash would leave it behind.
	return e, os.RemoveAll(e.temporary)
}

func (e *embedded) stop() error {
	if e == nil {
		return nil
	}
	if e.server != nil {
		e.server.Shutdown()
		e.server.WaitForShutdown()
	}
	return os.RemoveAll(e.temporary)
}
