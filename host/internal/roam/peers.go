package roam

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

const kindStep, kindSteer, kindPost = "stage.step", "stage.steer", "post"

// maxRemembered bounds the memory of where avatars were last found.
const maxRemembered = 1 << 16

// Peers is the other hosts, as a stage sees them.
type Peers struct {
	*Roster
	finder *Finder
	node   *grid.Node

	mutex sync.Mutex
	found map[uuid.UUID]uuid.UUID
}

// from is any message with the host that sent it.
type from[T any] struct {
	Host uuid.UUID
	Body T
}

type stepAnswer struct {
	stage.Reply
	NoAvatar bool
}

type steering struct {
	Actor  play.Actor
	Intent region.Intent
}

// Join has a stage and an office serve the other hosts too, until this one closes.
func Join(finder *Finder, roster *Roster, world *stage.Stage, office *post.Office) (*Peers, error) {
	p := &Peers{Roster: roster, finder: finder, node: finder.node, found: map[uuid.UUID]uuid.UUID{}}
	_, err := grid.Serve(p.node, kindStep, func(ctx context.Context, step from[stage.Request]) (stepAnswer, error) {
		if step.Body.Step == stage.Leave {
			roster.drop(step.Host, step.Body.Actor.Player)
		}
		reply, err := world.Serve(ctx, step.Body)
		if errors.Is(err, stage.ErrNoAvatar) {
			return stepAnswer{NoAvatar: true}, nil
		}
		return stepAnswer{Reply: reply}, err
	})
	if p.node.Embedded() {
		return p, err
	}
	office.RelayThrough(func(m play.Message) { broadcast(p.node, kindPost, m) })
	return p, errors.Join(err,
		listen(p.node, kindPost, func(_ uuid.UUID, m play.Message) { office.Receive(m) }),
		listen(p.node, kindSteer, func(_ uuid.UUID, s steering) { world.SteerHere(s.Actor, s.Intent) }))
}

// broadcast is for what may be lost while NATS is away.
func broadcast[T any](node *grid.Node, kind string, body T) {
	if payload, err := json.Marshal(from[T]{node.ID(), body}); err == nil {
		_ = node.Publish(kind, payload)
	}
}

func listen[T any](node *grid.Node, kind string, hear func(host uuid.UUID, body T)) error {
	_, err := node.Subscribe(kind, func(_ string, payload []byte) error {
		var message from[T]
		err := json.Unmarshal(payload, &message)
		if err == nil && message.Host != node.ID() {
			hear(message.Host, message.Body)
		}
		return err
	})
	return err
}

func (p *Peers) forward(ctx context.Context, host uuid.UUID, request stage.Request) (stage.Reply, error) {
	answer, err := grid.Call[stepAnswer](ctx, p.node, host, kindStep, from[stage.Request]{p.node.ID(), request})
	if answer.NoAvatar {
		err = stage.ErrNoAvatar
	}
	return answer.Reply, err
}

// AtAvatar is that of [stage.Peers].
func (p *Peers) AtAvatar(ctx context.Context, request stage.Request) (stage.Reply, error) {
	player := request.Actor.Player
	p.mutex.Lock()
	host := p.found[player]
	p.mutex.Unlock()
	if host != uuid.Nil && p.node.Directory().Host(host).Alive {
		if reply, err := p.forward(ctx, host, request); !errors.Is(err, stage.ErrNoAvatar) {
			return reply, err
		}
	}
	host, err := p.finder.Object(ctx, player)
	p.mutex.Lock()
	if len(p.found) >= maxRemembered {
		clear(p.found)
	}
	p.found[player] = host
	p.mutex.Unlock()
	switch {
	case errors.Is(err, ErrUnsure):
		return stage.Reply{}, stage.ErrUnsure
	case host == uuid.Nil:
		return stage.Reply{}, stage.ErrNoAvatar
	}
	reply, err := p.forward(ctx, host, request)
	if errors.Is(err, stage.ErrNoAvatar) { // it has just moved on
		err = stage.ErrCrossing
	}
	return reply, err
}

// AtRegion is that of [stage.Peers].
func (p *Peers) AtRegion(ctx context.Context, request stage.Request) (stage.Reply, error) {
	host, err := p.finder.Region(ctx, request.To.Region)
	switch {
	case errors.Is(err, ErrUnsure):
		return stage.Reply{}, stage.ErrUnsure
	case err != nil:
		return stage.Reply{}, err
	case host == uuid.Nil:
		return stage.Reply{}, stage.ErrNoRegion
	}
	return p.forward(ctx, host, request)
}

// Steer is that of [stage.Peers]. Every host hears it, so it follows the avatar over any border.
func (p *Peers) Steer(actor play.Actor, intent region.Intent) {
	broadcast(p.node, kindSteer, steering{actor, intent})
}

// Beyond is that of [stage.Peers].
func (p *Peers) Beyond(name string, at mgl32.Vec3, within float32) (places []play.Journey) {
	directory := p.node.Directory()
	here, listed := directory.Named(name)
	if !listed {
		return nil
	}
	for _, other := range directory.Neighbours(here) {
		if there := at.Add(here.ShiftTo(other)); other.DistanceTo(there) <= within && directory.Host(other.Host).Alive {
			places = append(places, play.Journey{Region: other.Name, Position: &there})
		}
	}
	return places
}
