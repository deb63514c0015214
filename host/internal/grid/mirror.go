package grid

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"
)

// stored is a value of the directory as JSON.
type stored[T any] struct {
	Version int `json:"version"`
	Value   T   `json:"value"`
}

func encodeValue[T any](value T) []byte {
	encoded, _ := json.Marshal(stored[T]{wireVersion, value}) // the directory's types cannot fail
	return encoded
}

type mirrored[T any] struct {
	value    T
	revision uint64
	// seen is when this revision came, by this machine's clock.
	seen time.Time
}

// mirror keeps a copy of a bucket whose keys are ids.
type mirror[T interface{ check() error }] struct {
	node    *Node
	name    string
	changed func()

	mutex   sync.Mutex
	entries map[uuid.UUID]mirrored[T]
	// revision is the bucket's last that the copy has. When it changes, advanced is closed and replaced.
	revision uint64
	advanced chan struct{}
}

func (m *mirror[T]) stream() string              { return "KV_" + m.name }
func (m *mirror[T]) subject(id uuid.UUID) string { return "$KV." + m.name + "." + id.String() }

// start returns when the copy is whole.
func (m *mirror[T]) start(ctx context.Context, n *Node, name string, changed func()) error {
	m.node, m.name, m.changed, m.advanced = n, name, changed, make(chan struct{})
	var updates <-chan jetstream.KeyValueEntry
	stop := func() {}
	watch := func(ctx context.Context) error {
		config := jetstream.KeyValueConfig{Bucket: name, MaxValueSize: 256 << 10}
		if n.Embedded() { // the data folder has the truth
			config.Storage = jetstream.MemoryStorage
		}
		bucket, err := n.Bucket(ctx, config)
		if err != nil {
			return err
		}
		return n.persist(ctx, func(ctx context.Context) (err error) {
			updates, stop, err = m.read(ctx, bucket)
			return err
		})
	}
	if err := watch(ctx); err != nil {
		return err
	}
	n.spawn(func() {
		for n.life.Err() == nil {
			m.follow(updates)
			stop()
			for again := true; again && Sleep(n.life, retryPause); {
				limited, cancel := context.WithTimeout(n.life, 2*callTimeout)
				again = watch(limited) != nil
				cancel()
			}
		}
	})
	return nil
}

// read replaces the copy, and returns what follows it.
func (m *mirror[T]) read(ctx context.Context, bucket jetstream.KeyValue) (_ <-chan jetstream.KeyValueEntry, stop func(), err error) {
	watching, cancel := context.WithCancel(m.node.life)
	defer context.AfterFunc(ctx, cancel)()
	watcher, err := bucket.WatchAll(watching)
	if err != nil {
		cancel()
		return nil, cancel, err
	}
	stop = func() {
		cancel()
		go func() {
			for range watcher.Updates() { //nolint:revive // its sender blocks on a full channel
			}
		}()
	}
	entries, revision := map[uuid.UUID]mirrored[T]{}, uint64(0)
	for {
		select {
		case <-ctx.Done():
		case entry, open := <-watcher.Updates():
			if entry != nil {
				// A lease that was renewed long ago must not look fresh for having just been read.
				m.note(entries, entry, entry.Created())
				revision = entry.Revision()
				continue
			} else if open {
				m.update(revision, func() { m.entries = entries })
				return watcher.Updates(), stop, nil
			}
		}
		stop()
		return nil, cancel, fmt.Errorf("reading %s was cut short", m.name)
	}
}

func (m *mirror[T]) note(entries map[uuid.UUID]mirrored[T], entry jetstream.KeyValueEntry, seen time.Time) {
	id, err := uuid.Parse(entry.Key())
	if entry.Operation() != jetstream.KeyValuePut {
		delete(entries, id)
		return
	}
	var value stored[T]
	if err = errors.Join(err, json.Unmarshal(entry.Value(), &value)); err == nil && value.Version != wireVersion {
		err = fmt.Errorf("it has version %d, and this release knows %d", value.Version, wireVersion)
	} else if err == nil {
		err = value.Value.check()
	}
	if err != nil {
		m.node.putAside("$KV."+m.name+"."+entry.Key(), entry.Value(), err)
		return
	}
	entries[id] = mirrored[T]{value.Value, entry.Revision(), seen}
}

func (m *mirror[T]) update(revision uint64, change func()) {
	m.mutex.Lock()
	change()
	advanced := m.advanced
	m.revision, m.advanced = revision, make(chan struct{})
	m.mutex.Unlock()
	m.changed()
	close(advanced)
}

// follow returns when the watch has ended or fallen behind, as it does when its server dies.
func (m *mirror[T]) follow(updates <-chan jetstream.KeyValueEntry) {
	ctx, cancel := context.WithCancel(m.node.life)
	defer cancel()
	m.node.spawn(func() {
		defer cancel()
		for due := uint64(0); Sleep(ctx, m.node.config.Lease/6); {
			_, revision := m.snapshot(false)
			if revision < due {
				return
			}
			limited, done := context.WithTimeout(ctx, callTimeout)
			last, err := m.last(limited)
			done()
			if due = last; errors.Is(err, jetstream.ErrStreamNotFound) || err == nil && last < revision {
				return
			}
		}
	})
	for {
		select {
		case <-ctx.Done():
			return
		case entry := <-updates:
			if entry == nil {
				return
			}
			m.update(entry.Revision(), func() { m.note(m.entries, entry, time.Now()) })
		}
	}
}

// last asks the bucket's leader for its last revision.
func (m *mirror[T]) last(ctx context.Context) (uint64, error) {
	stream, err := m.node.js.Stream(ctx, m.stream())
	if err != nil {
		return 0, err
	}
	return stream.CachedInfo().State.LastSeq, nil
}

func (m *mirror[T]) snapshot(withEntries bool) (entries map[uuid.UUID]mirrored[T], revision uint64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if withEntries {
		entries = maps.Clone(m.entries)
	}
	return entries, m.revision
}

// reach waits until the copy has a revision.
func (m *mirror[T]) reach(ctx context.Context, revision uint64) error {
	for {
		m.mutex.Lock()
		reached, advanced := m.revision >= revision, m.advanced
		m.mutex.Unlock()
		if reached {
			m.changed() // whoever advanced it may not have yet
			return nil
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// catchUp waits until the copy has all that was written before the call.
func (m *mirror[T]) catchUp(ctx context.Context) error {
	last, err := m.last(ctx)
	if err != nil {
		return err
	}
	return m.reach(ctx, last)
}
