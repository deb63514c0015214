package grid

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/heartland-sim/heartland/region"
)

// edit is one write to the bucket of regions: an entry, or with none, a removal.
type edit struct {
	id    uuid.UUID
	entry *Region
}

// amend makes the edits that a function asks for, until it asks for none. Each is written only if
// the bucket is still as the function saw it, so two hosts cannot both take a cell or a name.
func (n *Node) amend(ctx context.Context, next func(*Directory) (*edit, error)) error {
	regions := &n.directory.regions
	return n.persist(ctx, func(ctx context.Context) error {
		for err := regions.catchUp(ctx); ; {
			if err != nil {
				return err
			}
			d := n.Directory()
			change, refusal := next(d)
			if refusal != nil {
				return final{refusal}
			} else if change == nil {
				return nil
			}
			write := &nats.Msg{Subject: regions.subject(change.id), Header: nats.Header{"KV-Operation": {"DEL"}}}
			if change.entry != nil {
				write.Header, write.Data = nats.Header{}, encodeValue(*change.entry)
			}
			var written *jetstream.PubAck
			if written, err = n.js.PublishMsg(ctx, write, jetstream.WithExpectLastSequence(d.revision)); err == nil {
				err = regions.reach(ctx, written.Sequence)
			}
		}
	})
}

// Claim enters regions as this host's. It refuses, with [region.ErrConflict], one that another host
// has, alive or not; one released at the same or a higher epoch; and one whose name or cells are taken.
// Those before a refused one stay claimed.
func (n *Node) Claim(ctx context.Context, regions ...Region) error {
	n.directory.claiming.Lock()
	defer n.directory.claiming.Unlock()
	return n.claim(ctx, regions)
}

func (n *Node) claim(ctx context.Context, regions []Region) error {
	return n.amend(ctx, func(d *Directory) (*edit, error) {
		for ; len(regions) > 0; regions = regions[1:] {
			wanted := regions[0]
			if wanted.Host = n.ID(); d.regions[wanted.ID] != wanted {
				return d.makeWayFor(wanted)
			}
			n.directory.claimed[wanted.ID] = wanted
		}
		return nil, nil
	})
}

// Check returns why a claim would be refused, as far as this directory knows.
func (d *Directory) Check(wanted Region) error {
	_, err := d.makeWayFor(wanted)
	return err
}

// makeWayFor returns the entry's own write, unless one that has ended with its host must go first.
func (d *Directory) makeWayFor(wanted Region) (*edit, error) {
	if err := wanted.check(); err != nil {
		return nil, fmt.Errorf("region %q: %w", wanted.Name, err)
	}
	for _, other := range d.Regions() {
		same, owner := other.ID == wanted.ID, d.hosts[other.Host]
		switch sameName := strings.EqualFold(other.Name, wanted.Name); {
		case !same && !sameName && !other.Within(0, wanted):
		case owner.ended():
			return &edit{id: other.ID}, nil
		case same && other.Host != wanted.Host && other.Host != uuid.Nil:
			return nil, conflict("region %q belongs to %s, at epoch %d", wanted.Name, owner.describe(), other.Epoch)
		case same && (other.Epoch > wanted.Epoch || other.Epoch == wanted.Epoch && other.Host == uuid.Nil):
			return nil, conflict("region %q was released at epoch %d, and this copy of it has epoch %d", wanted.Name, other.Epoch, wanted.Epoch)
		case same:
		case sameName:
			return nil, conflict("there is a region %q already, on %s", other.Name, owner.describe())
		default:
			return nil, conflict("region %q at %d,%d overlaps %q at %d,%d, on %s",
				wanted.Name, wanted.Cell[0], wanted.Cell[1], other.Name, other.Cell[0], other.Cell[1], owner.describe())
		}
	}
	return &edit{wanted.ID, &wanted}, nil
}

func (h Host) describe() string {
	switch {
	case h.ID == uuid.Nil:
		return "a host that is not known"
	case h.Alive:
		return fmt.Sprintf("host %q", h.Name)
	}
	return fmt.Sprintf("host %q, which is down", h.Name)
}

// reclaim enters this host's regions again if NATS has lost the directory.
func (n *Node) reclaim(ctx context.Context) {
	if !n.directory.claiming.TryLock() {
		return
	}
	defer n.directory.claiming.Unlock()
	d := n.Directory()
	for id, r := range n.directory.claimed {
		if _, listed := d.regions[id]; !listed {
			if err := n.claim(ctx, []Region{r}); err != nil {
				n.warn("a region is missing from the directory", "region", r.Name, "error", err)
			}
		}
	}
}

// Release gives up one of this host's regions. It keeps its name and cells, and belongs to whoever
// first claims it at a higher epoch. Calling it again does nothing.
func (n *Node) Release(ctx context.Context, id uuid.UUID) error {
	return n.giveUp(ctx, id, func(r Region) *edit { r.Host = uuid.Nil; return &edit{id, &r} })
}

// Remove takes one of this host's regions off the grid. Calling it again does nothing.
func (n *Node) Remove(ctx context.Context, id uuid.UUID) error {
	return n.giveUp(ctx, id, func(Region) *edit { return &edit{id: id} })
}

func (n *Node) giveUp(ctx context.Context, id uuid.UUID, change func(Region) *edit) error {
	n.directory.claiming.Lock()
	defer n.directory.claiming.Unlock()
	delete(n.directory.claimed, id)
	return n.amend(ctx, func(d *Directory) (*edit, error) {
		if r := d.regions[id]; r.Host == n.ID() {
			return change(r), nil
		}
		return nil, nil
	})
}

// Forget takes a host that is not alive, and its regions, off the grid. It is for one whose data folder is lost.
func (n *Node) Forget(ctx context.Context, host uuid.UUID) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if n.Directory().hosts[host].ID == uuid.Nil {
		return caused("there is no host "+host.String(), region.ErrNotFound)
	}
	err := n.amend(ctx, func(d *Directory) (*edit, error) {
		if d.hosts[host].Alive {
			return nil, conflict("%s is alive", d.hosts[host].describe())
		}
		for id, r := range d.regions {
			if r.Host == host {
				return &edit{id: id}, nil
			}
		}
		return nil, nil
	})
	if hosts := &n.directory.hosts; err == nil {
		err = n.persist(ctx, func(ctx context.Context) error {
			// Others go by this word, since a missing entry may only mean that NATS has lost it.
			last := presence{Name: n.Directory().hosts[host].Name, Lease: n.config.Lease, Stopped: true, Forgotten: true}
			written, err := n.js.Publish(ctx, hosts.subject(host), encodeValue(last))
			if err != nil {
				return err
			}
			return hosts.reach(ctx, written.Sequence)
		})
	}
	return err
}
