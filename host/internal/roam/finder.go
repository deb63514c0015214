// Package roam makes the hosts of a grid one place: it finds objects and instances at other hosts,
// and carries players' requests, messages and presence between them.
package roam

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

const (
	kindFind    = "find"
	findTimeout = 3 * time.Second
	// Hosts answer at different moments, so one round can miss an object on its way between two.
	findRounds = 3
)

// ErrUnsure says that no host which answered has what was sought, and that some did not answer.
var ErrUnsure = fmt.Errorf("it may be at a host that is down: %w", grid.ErrUnreachable)

// Finder asks the other hosts who has something.
type Finder struct{ node *grid.Node }

type sought struct {
	Object uuid.UUID
	Region string
}

// NewFinder also answers the other hosts, until the host closes.
func NewFinder(h *hosting.Host) (*Finder, error) {
	f := &Finder{hosting.Node(h)}
	_, err := grid.Serve(f.node, kindFind, func(ctx context.Context, what sought) (bool, error) {
		_, err := h.Info(what.Region)
		if what.Region == "" {
			_, err = h.Locate(ctx, what.Object)
		}
		if errors.Is(err, region.ErrNotFound) || errors.Is(err, region.ErrGone) {
			return false, nil
		}
		return err == nil, err
	})
	return f, err
}

// Object returns another host that has an object, or zero if none has. During a crossing, either end may answer.
func (f *Finder) Object(ctx context.Context, id uuid.UUID) (host uuid.UUID, err error) {
	for round := 0; round < findRounds && host == uuid.Nil && err == nil; round++ {
		host, err = f.ask(ctx, sought{Object: id})
	}
	return host, err
}

// Region returns the other host that has a region or an instance, or zero if none has.
func (f *Finder) Region(ctx context.Context, name string) (uuid.UUID, error) {
	directory := f.node.Directory()
	listed, isListed := directory.Named(name)
	switch {
	case !isListed:
		return f.ask(ctx, sought{Region: name})
	case listed.Host == f.node.ID():
		return uuid.Nil, nil
	case !directory.Host(listed.Host).Alive:
		return uuid.Nil, fmt.Errorf("the host of %s is down: %w", listed.Name, grid.ErrUnreachable)
	}
	return listed.Host, nil
}

func (f *Finder) ask(ctx context.Context, what sought) (uuid.UUID, error) {
	ctx, cancel := context.WithTimeout(ctx, findTimeout)
	defer cancel()
	replies := grid.CallOthers[bool](ctx, f.node, kindFind, what)
	if at := slices.IndexFunc(replies, func(r grid.Reply[bool]) bool { return r.Answer }); at >= 0 {
		return replies[at].Host, nil
	}
	if slices.ContainsFunc(replies, func(r grid.Reply[bool]) bool { return r.Err != nil }) {
		return uuid.Nil, ErrUnsure
	}
	return uuid.Nil, nil
}
