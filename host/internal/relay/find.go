package relay

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
)

const (
	kindFind    = "view.find"
	findTimeout = 2 * time.Second
)

// sought is an avatar, or else a region by name or id.
type sought struct {
	Avatar uuid.UUID
	Region string
}

// FindAvatar looks for where an object is spawned. It may miss one that is changing regions.
func (x *Exchange) FindAvatar(ctx context.Context, id uuid.UUID) (Place, bool) {
	return x.find(ctx, sought{Avatar: id})
}

// FindRegion looks for a region or an instance, by name or id.
func (x *Exchange) FindRegion(ctx context.Context, name string) (Place, error) {
	info, err := x.host.Info(name)
	if err == nil {
		return Place{info.ID, x.node.ID()}, nil
	}
	directory := x.Directory()
	if listed, isListed := directory.Named(name); isListed && directory.Host(listed.Host).Alive {
		return Place{listed.ID, listed.Host}, nil
	} else if isListed {
		return Place{}, errors.New("the host of its region is down")
	} else if place, found := x.find(ctx, sought{Region: name}); found {
		return place, nil
	}
	return Place{}, err
}

func (x *Exchange) find(ctx context.Context, what sought) (Place, bool) {
	ctx, cancel := context.WithTimeout(ctx, findTimeout)
	defer cancel()
	if id, _ := x.findHere(ctx, what); id != uuid.Nil || x.node.Embedded() {
		return Place{id, x.node.ID()}, id != uuid.Nil
	}
	for _, reply := range grid.CallOthers[uuid.UUID](ctx, x.node, kindFind, what) {
		if reply.Answer != uuid.Nil {
			return Place{reply.Answer, reply.Host}, true
		}
	}
	return Place{}, false
}

// findHere returns a region's id, or zero.
func (x *Exchange) findHere(ctx context.Context, what sought) (uuid.UUID, error) {
	if what.Avatar == uuid.Nil {
		info, _ := x.host.Info(what.Region) // its id is zero if there is none
		return info.ID, nil
	}
	for _, r := range x.host.Loaded() {
		var spawned bool
		if r.Has(what.Avatar) && r.Do(ctx, func(s *region.Scene) error {
			avatar, _ := s.Find(what.Avatar) // it may just have gone
			spawned = avatar.Spawned()
			return nil
		}) == nil && spawned {
			return r.ID(), nil
		}
	}
	return uuid.Nil, nil
}
