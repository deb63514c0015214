// Package grid is where hosts meet: a NATS connection, messages between hosts, and the
// directory of who has which region. docs/grid.md describes the subjects and buckets.
package grid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"
)

// DefaultLease is that of a [Config] that sets none.
const DefaultLease = 6 * time.Second

const (
	// callTimeout bounds one call to JetStream, which loses calls while it elects a leader.
	callTimeout = 2 * time.Second
	retryPause  = 100 * time.Millisecond
	// joinTimeout is how long a host that is not patient waits for JetStream.
	joinTimeout = 30 * time.Second
)

// Config says how to join a grid. With no URL, the host is alone on an embedded server that opens no port.
type Config struct {
	// URL lists outside servers, with commas between. It may hold a user and password, or a token.
	URL string
	// Credentials is a NATS .creds file. CA, Certificate and Key are PEM files.
	Credentials, CA, Certificate, Key string
	// Replicas is that of new buckets: if unset, 3 on a cluster and otherwise 1.
	Replicas int
	// Name labels this host, and is the machine's name if unset.
	Name string
	// Lease is how long a silent host counts as alive.
	Lease time.Duration
}

// Member is the host that joins.
type Member struct {
	// ID is its data folder's.
	ID uuid.UUID
	// Folder is for the embedded server's files. Without one, the host keeps nothing.
	Folder string
	// Patient has Join wait for NATS for as long as its context lasts.
	Patient bool
	Logger  *slog.Logger
}

// Node is one host's place on a grid. It is safe for concurrent use.
type Node struct {
	config   Config
	member   Member
	logger   *slog.Logger
	chatter  *rate.Limiter
	embedded *embedded
	conn     *nats.Conn
	js       jetstream.JetStream

	// life ends at Close, which waits for the work.
	life context.Context
	end  context.CancelFunc
	work sync.WaitGroup
	// closing keeps work from starting once Close waits for it.
	closing sync.RWMutex

	calls    calls
	setAside atomic.Uint64

	directory directory
	lease     lease
}

// Join connects, takes the host's lease and reads the directory.
func Join(ctx context.Context, config Config, member Member) (_ *Node, err error) {
	machine, _ := os.Hostname() // the id will do without it
	config.Name, config.Lease = cmp.Or(config.Name, machine, member.ID.String()), cmp.Or(config.Lease, DefaultLease)
	n := &Node{config: config, member: member, logger: cmp.Or(member.Logger, slog.Default()), chatter: rate.NewLimiter(1, 10)}
	n.life, n.end = context.WithCancel(context.Background())
	if !member.Patient {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, joinTimeout)
		defer cancel()
	}
	for _, step := range []func(context.Context) error{n.connect, n.listenForReplies, n.openDirectory, n.takeLease} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("joining the grid: %w", err), n.Close())
		}
	}
	return n, nil
}

// Close gives up the lease, waits for handlers and disconnects. The host keeps its regions.
func (n *Node) Close() error {
	n.closing.Lock()
	n.end()
	n.closing.Unlock()
	n.work.Wait()
	if n.conn != nil {
		n.giveUpLease()
		n.conn.Close()
	}
	return n.embedded.stop()
}

// spawn runs work that Close waits for, unless the node is closing.
func (n *Node) spawn(work func()) {
	n.closing.RLock()
	defer n.closing.RUnlock()
	if n.life.Err() == nil {
		n.work.Go(work)
	}
}

// ID is this host's, and lasts as long as its data folder.
func (n *Node) ID() uuid.UUID { return n.member.ID }

// Embedded reports whether the host is alone, on a server of its own.
func (n *Node) Embedded() bool { return n.config.URL == "" }

// Conn reconnects by itself for ever, and fails at once to publish meanwhile.
func (n *Node) Conn() *nats.Conn { return n.conn }

// JetStream is for streams, which should have [Node.Replicas].
func (n *Node) JetStream() jetstream.JetStream { return n.js }

// Replicas is how many copies a stream should have.
func (n *Node) Replicas() int {
	if n.config.Replicas == 0 && n.conn.ConnectedClusterName() != "" {
		return 3
	}
	return max(n.config.Replicas, 1)
}

// Bucket opens a key-value bucket, or makes it with the right number of replicas. It waits for
// JetStream while the context lasts. On an embedded server it lies in the data folder, if there
// is one. Reads may be stale: decide by Create and Update.
func (n *Node) Bucket(ctx context.Context, config jetstream.KeyValueConfig) (bucket jetstream.KeyValue, err error) {
	if n.Embedded() && n.member.Folder == "" {
		config.Storage = jetstream.MemoryStorage
	}
	err = n.persist(ctx, func(ctx context.Context) (err error) {
		if bucket, err = n.js.KeyValue(ctx, config.Bucket); errors.Is(err, jetstream.ErrBucketNotFound) {
			config.Replicas = n.Replicas()
			bucket, err = n.js.CreateKeyValue(ctx, config)
		}
		if enabled, _ := n.conn.ConnectedServerJetStream(); err != nil && !enabled && n.conn.IsConnected() && n.conn.ConnectedClusterName() == "" {
			return final{errors.New("the NATS server has no JetStream: start it with --jetstream")}
		} else if errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
			return final{err}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("bucket %s, of %d replicas: %w", config.Bucket, n.Replicas(), err)
	}
	return bucket, nil
}

// final is an error that trying again will not mend.
type final struct{ error }

// persist repeats an attempt until it works, fails for good or runs out of time.
func (n *Node) persist(ctx context.Context, attempt func(context.Context) error) error {
	for tries := 1; ; tries++ {
		limited, cancel := context.WithTimeout(ctx, callTimeout)
		err := attempt(limited)
		cancel()
		if last := (final{}); errors.As(err, &last) {
			return last.error
		} else if err == nil {
			return nil
		} else if tries%20 == 0 {
			n.warn("waiting for NATS", "cause", err)
		}
		if !Sleep(ctx, retryPause) || n.life.Err() != nil {
			if errors.Is(ctx.Err(), context.Canceled) {
				return ctx.Err()
			}
			return fmt.Errorf("%w: %s", ErrUnreachable, err.Error())
		}
	}
}

// Sleep reports whether the context outlasted the pause.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

func (n *Node) warn(message string, arguments ...any) {
	if n.chatter.Allow() {
		n.logger.Warn(message, arguments...)
	}
}
