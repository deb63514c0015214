package grid

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"
)

// presence is a host's entry in the directory. Writing it again renews the lease.
type presence struct {
	Name string `json:"name"`
	// Session tells apart two processes that run copies of one data folder. A later one's sorts after.
	Session uuid.UUID     `json:"session"`
	Lease   time.Duration `json:"lease_ns"`
	Stopped bool          `json:"stopped,omitempty"`
	// Ephemeral says that it has no data folder, so its regions end with it.
	Ephemeral bool `json:"ephemeral,omitempty"`
	// Forgotten says that its data folder is lost.
	Forgotten bool `json:"forgotten,omitempty"`
	// Closed lists its regions that take no arrivals now.
	Closed []uuid.UUID `json:"closed,omitempty"`
}

func (p presence) check() error {
	if p.Lease <= 0 {
		return errors.New("it has no lease")
	}
	return nil
}

type lease struct {
	session uuid.UUID
	// revision is that of the last renewal.
	revision uint64
	renewed  atomic.Pointer[renewal]
	closed   atomic.Pointer[[]uuid.UUID]
	ousted   chan struct{}
	oust     func()
}

// renewal is when a renewal that worked was begun, and how often the link had been made again by then.
type renewal struct {
	at         time.Time
	reconnects uint64
}

var errLapsed = caused("the host has not renewed its lease, so a copy of it may have its regions", ErrUnreachable)

// CheckLease fails from a pause or a broken link until the next renewal. Meanwhile another process
// may have taken this host's place, so no object must come or go.
func (n *Node) CheckLease() error {
	if last := n.lease.renewed.Load(); !n.Embedded() && (time.Since(last.at) >= n.config.Lease || last.reconnects != n.conn.Stats().Reconnects) {
		return errLapsed
	}
	return nil
}

// Ousted is closed when another process has taken this host's place while it was silent. The host must stop.
func (n *Node) Ousted() <-chan struct{} { return n.lease.ousted }

// SetClosed tells other hosts, with the next renewal of the lease, which regions take no arrivals.
func (n *Node) SetClosed(regions []uuid.UUID) { n.lease.closed.Store(&regions) }

func (n *Node) takeLease(ctx context.Context) error {
	l, hosts := &n.lease, &n.directory.hosts
	l.session, l.ousted = uuid.Must(uuid.NewV7()), make(chan struct{})
	l.oust = sync.OnceFunc(func() { close(l.ousted) })
	err := n.persist(ctx, func(ctx context.Context) error {
		if err := hosts.catchUp(ctx); err != nil {
			return err
		}
		entries, _ := hosts.snapshot(true)
		before, known := entries[n.ID()]
		if before.value.Forgotten {
			return final{conflict("host %q has been forgotten, so its objects may run elsewhere now: run this data folder without --nats to export its regions", before.value.Name)}
		} else if known && !before.value.Stopped && before.value.Session != l.session {
			// One that was killed has no listener, so a restart need not wait for its lease to run out.
			// One that is paused, or whose machine has died, still has, and must leave time for the renewal.
			brief, cancel := context.WithTimeout(ctx, callTimeout/2)
			defer cancel()
			switch _, err := n.Request(brief, n.ID(), "ping", nil); {
			case err == nil:
				return final{conflict("host %q is running with a copy of this data folder, and has its regions: stop it first", before.value.Name)}
			case !errors.Is(err, errAbsent) && time.Since(before.seen) < before.value.Lease:
				return err
			}
		}
		if err := n.renew(ctx, before.revision, false); err != nil {
			return err
		}
		return hosts.reach(ctx, l.revision)
	})
	if err == nil {
		_, err = n.Handle("ping", func(context.Context, []byte) ([]byte, error) { return nil, nil })
	}
	if err == nil {
		n.spawn(n.keepLease)
	}
	return err
}

// renew writes the lease if it still has a revision, where 0 stands for none.
func (n *Node) renew(ctx context.Context, revision uint64, stopped bool) error {
	hosts := &n.directory.hosts
	p := presence{Name: n.config.Name, Session: n.lease.session, Lease: n.config.Lease, Stopped: stopped, Ephemeral: n.member.Folder == ""}
	if closed := n.lease.closed.Load(); closed != nil {
		p.Closed = *closed
	}
	expected := jetstream.WithExpectLastSequencePerSubject(revision)
	if revision == 0 { // it may have a mark of deletion, which has a revision of its own
		_, last := hosts.snapshot(false)
		expected = jetstream.WithExpectLastSequence(last)
	}
	begun := renewal{time.Now(), n.conn.Stats().Reconnects}
	written, err := n.js.Publish(ctx, hosts.subject(n.ID()), encodeValue(p), expected)
	if err == nil {
		n.lease.renewed.Store(&begun)
		n.lease.revision = written.Sequence
	}
	return err
}

func (n *Node) keepLease() {
	for failed := false; Sleep(n.life, n.config.Lease/6); n.refresh() {
		revision := n.lease.revision
		// A write may have been made though its answer was lost, or the bucket may be new.
		if entries, _ := n.directory.hosts.snapshot(true); failed {
			now, known := entries[n.ID()]
			if revision = now.revision; known && n.lease.supersededBy(now) {
				n.lease.oust()
				return
			}
		}
		ctx, cancel := context.WithTimeout(n.life, min(callTimeout, n.config.Lease/3))
		if failed = n.renew(ctx, revision, false) != nil; !failed {
			n.reclaim(ctx)
		}
		cancel()
	}
}

// supersededBy is false for the entry of an earlier run, which NATS shows again if it has lost writes.
func (l *lease) supersededBy(entry mirrored[presence]) bool {
	order := slices.Compare(entry.value.Session[:], l.session[:])
	return entry.value.Forgotten || order > 0 || order < 0 && entry.revision > l.revision
}

// giveUpLease spares the others waiting for the lease to run out.
func (n *Node) giveUpLease() {
	if n.lease.revision != 0 && !n.Embedded() && n.conn.IsConnected() {
		ctx, cancel := context.WithTimeout(context.Background(), callTimeout/2)
		defer cancel()
		_ = n.renew(ctx, n.lease.revision, true) // otherwise it runs out
	}
}
