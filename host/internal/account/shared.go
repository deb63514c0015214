package account

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/heartland-sim/heartland/host/internal/grid"
)

const (
	bucketName = "heartland_accounts"
	// seedKey names the host whose own accounts the grid began with, and then says seedDone.
	seedKey, seedDone = "seed", "done"
	sharedTimeout     = 5 * time.Second
)

// Shared is the store of a grid, in NATS key-value. It opens in the background, so that a host
// starts while NATS is away.
type Shared struct {
	node   *grid.Node
	own    Store
	logger *slog.Logger

	bucket  jetstream.KeyValue
	opened  chan struct{}
	changed atomic.Pointer[func(key string)]
	stop    context.CancelFunc
	running sync.WaitGroup
}

// OpenShared takes over the host's own store. If the grid has no accounts yet, it starts with those.
func OpenShared(node *grid.Node, own Store, logger *slog.Logger) *Shared {
	ctx, stop := context.WithCancel(context.Background())
	s := &Shared{node: node, own: own, logger: logger, opened: make(chan struct{}), stop: stop}
	s.running.Go(func() {
		for err := s.open(ctx); err != nil; err = s.open(ctx) {
			if ctx.Err() != nil {
				return
			}
			logger.Warn("the grid's accounts cannot be opened yet", "error", err)
			pause(ctx)
		}
		for close(s.opened); ctx.Err() == nil; pause(ctx) {
			_ = s.watch(ctx) // it begins again
		}
	})
	return s
}

func pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Second):
	}
}

func (s *Shared) open(ctx context.Context) (err error) {
	if _, err := s.node.Bucket(ctx, jetstream.KeyValueConfig{Bucket: bucketName}); err != nil {
		return err
	}
	// Any replica answers a direct read, and one that lags would let a revoked token in.
	stream, err := s.node.JetStream().Stream(ctx, "KV_"+bucketName)
	if err != nil {
		return err
	}
	if config := stream.CachedInfo().Config; config.AllowDirect {
		config.AllowDirect = false
		if _, err := s.node.JetStream().UpdateStream(ctx, config); err != nil {
			return err
		}
	}
	if s.bucket, err = s.node.JetStream().KeyValue(ctx, bucketName); err != nil {
		return err
	}
	return s.seed(ctx)
}

// seed never merges two sets of accounts, in which one name may be two people.
func (s *Shared) seed(ctx context.Context) error {
	entries, err := s.own.(sqliteStore).entries(ctx)
	if err != nil || len(entries) == 0 {
		return err
	}
	self := s.node.ID().String()
	if users, err := s.list(ctx, userPrefix); err != nil {
		return err
	} else if len(users) == 0 {
		_, _ = s.bucket.Create(ctx, seedKey, []byte(self)) // the read tells who was first
	}
	seeder := ""
	seed, err := s.bucket.Get(ctx, seedKey)
	if err == nil {
		seeder = string(seed.Value())
	}
	switch {
	case err != nil && !errors.Is(err, jetstream.ErrKeyNotFound):
		return err
	case seeder == self+seedDone:
		return nil
	case seeder != self:
		s.logger.Warn("the grid has accounts already, so those in " + File + " are not in use; they stay there")
		return nil
	}
	for key, value := range entries {
		if _, err := s.bucket.Create(ctx, key, value); err != nil && !errors.Is(err, jetstream.ErrKeyExists) {
			return err
		}
	}
	_, err = s.bucket.PutString(ctx, seedKey, self+seedDone)
	return err
}

func (s sqliteStore) entries(ctx context.Context) (map[string][]byte, error) {
	rows, err := s.db.QueryContext(context.WithoutCancel(ctx), `SELECT key, value FROM entry`)
	if err != nil {
		return nil, fault(err)
	}
	all := map[string][]byte{}
	for err == nil && rows.Next() {
		var key string
		var value []byte
		err = rows.Scan(&key, &value)
		all[key] = value
	}
	return all, fault(errors.Join(err, rows.Err(), rows.Close()))
}

// OnKey names the function that hears of each write to a user, by any host.
func (s *Shared) OnKey(changed func(key string)) { s.changed.Store(&changed) }

// watch begins with every user, for what was missed while there was no watch.
func (s *Shared) watch(ctx context.Context) error {
	watcher, err := s.bucket.Watch(ctx, userPrefix+">", jetstream.MetaOnly())
	if err != nil {
		return err
	}
	for entry := range watcher.Updates() {
		if changed := s.changed.Load(); entry != nil && changed != nil {
			(*changed)(entry.Key())
		}
	}
	return watcher.Stop()
}

// use bounds one call, and gives its error the cause that a store's must have.
func (s *Shared) use(ctx context.Context, call func(context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, sharedTimeout)
	defer cancel()
	select {
	case <-s.opened:
		err = call(ctx)
	case <-ctx.Done():
		err = ctx.Err()
	}
	if errors.Is(err, jetstream.ErrKeyExists) || errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
		return ErrRevision
	} else if err != nil {
		s.logger.Debug("the grid's accounts failed", "error", err)
		return fmt.Errorf("the accounts cannot be reached: %w", grid.ErrUnreachable)
	}
	return nil
}

// Get is that of [Store].
func (s *Shared) Get(ctx context.Context, key string) (value []byte, revision uint64, err error) {
	err = s.use(ctx, func(ctx context.Context) error {
		entry, err := s.bucket.Get(ctx, key)
		if err == nil {
			value, revision = entry.Value(), entry.Revision()
		} else if errors.Is(err, jetstream.ErrKeyNotFound) {
			return nil
		}
		return err
	})
	return value, revision, err
}

// Put is that of [Store].
func (s *Shared) Put(ctx context.Context, key string, value []byte, revision uint64) error {
	return s.use(ctx, func(ctx context.Context) (err error) {
		if revision == 0 {
			_, err = s.bucket.Create(ctx, key, value)
		} else {
			_, err = s.bucket.Update(ctx, key, value, revision)
		}
		return err
	})
}

// Delete is that of [Store].
func (s *Shared) Delete(ctx context.Context, key string, revision uint64) error {
	if revision == 0 { // which NATS would take for any
		return ErrRevision
	}
	return s.use(ctx, func(ctx context.Context) error { return s.bucket.Delete(ctx, key, jetstream.LastRevision(revision)) })
}

// List is that of [Store].
func (s *Shared) List(ctx context.Context, prefix string) (values [][]byte, err error) {
	err = s.use(ctx, func(ctx context.Context) (err error) {
		values, err = s.list(ctx, prefix)
		return err
	})
	return values, err
}

func (s *Shared) list(ctx context.Context, prefix string) (values [][]byte, err error) {
	watcher, err := s.bucket.Watch(ctx, prefix+">", jetstream.IgnoreDeletes())
	if err != nil {
		return nil, err
	}
	defer func() { _ = watcher.Stop() }() // the server drops it in any case
	for entry := range watcher.Updates() {
		if entry == nil {
			return values, nil
		}
		values = append(values, entry.Value())
	}
	return nil, errors.New("the list was cut short")
}

// Close is that of [Store].
func (s *Shared) Close() error {
	s.stop()
	s.running.Wait()
	return s.own.Close()
}
