package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// Peers is the other hosts of a grid.
type Peers interface {
	// AtAvatar has the host of the actor's avatar serve a request, and AtRegion that of the region it names.
	// If there is none they return ErrNoAvatar or ErrNoRegion, or with a host down, ErrUnsure.
	AtAvatar(context.Context, Request) (Reply, error)
	AtRegion(context.Context, Request) (Reply, error)
	Steer(play.Actor, region.Intent)
	// Beyond gives a point of a region in the terms of each neighbour that comes within a distance of it.
	Beyond(name string, at mgl32.Vec3, within float32) []play.Journey
	// Has reports whether a session elsewhere has a player, and Alone that there is no elsewhere.
	Has(player uuid.UUID) bool
	Alone() bool
}

// Why a request found no host to serve it.
var (
	ErrNoAvatar = errors.New("the player has no avatar")
	ErrNoRegion = errors.New("there is no such region")
	ErrUnsure   = errors.New("a host of the grid does not answer")
	ErrCrossing = errors.New("you are held at a border until the next region answers")
)

// An avatar may move on between being found and being asked.
const crossingTries, crossingPause = 10, 20 * time.Millisecond

// Do takes a step, at whichever hosts it concerns.
func (s *Stage) Do(ctx context.Context, request Request) (Reply, error) {
	switch request.Step {
	case Ask:
		return Reply{}, s.ask(ctx, request)
	case Enter:
		return s.enter(ctx, request)
	}
	reply, err := s.atAvatar(ctx, request)
	if err != nil || reply.Travel == nil {
		return reply, err
	}
	arrived, err := s.enter(ctx, Request{Actor: request.Actor, To: reply.Travel})
	if err != nil {
		return reply, fmt.Errorf("you stay where you are: %w", err)
	}
	view, _ := s.atAvatar(ctx, Request{Step: Run, Actor: request.Actor, Verb: "look"}) // a flavor may be without it
	return Reply{Messages: append(reply.Messages, view.Messages...), Place: arrived.Place}, nil
}

func (r Request) as(step Step) Request { r.Step = step; return r }

func (s *Stage) atAvatar(ctx context.Context, request Request) (reply Reply, err error) {
	for try := 1; ; try++ {
		if reply, err = s.Serve(ctx, request); errors.Is(err, ErrNoAvatar) && !s.peers.Alone() {
			if reply, err = s.peers.AtAvatar(ctx, request); errors.Is(err, ErrNoAvatar) {
				if _, missing := s.host.Locate(ctx, request.Actor.Player); missing == nil { // it came meanwhile
					err = ErrCrossing
				}
			}
		}
		switch {
		case errors.Is(err, ErrUnsure) && request.New:
			return reply, ErrNoAvatar
		case errors.Is(err, ErrUnsure):
			return reply, fmt.Errorf("your avatar cannot be found: %w", err)
		// By its text, which is all that another host's error keeps.
		case err != nil && err.Error() == region.ErrInTransit.Error():
			return reply, ErrCrossing
		case !errors.Is(err, ErrCrossing) || try == crossingTries || ctx.Err() != nil:
			return reply, err
		}
		time.Sleep(crossingPause)
	}
}

// atRegion makes the actor's workroom here if no host has it.
func (s *Stage) atRegion(ctx context.Context, request Request) (Reply, error) {
	name := request.To.Region
	own := name == Workroom(request.Actor.User) && !request.Actor.Guest
	if _, err := s.host.Info(name); err != nil && !s.peers.Alone() {
		switch reply, err := s.peers.AtRegion(ctx, request); {
		case errors.Is(err, ErrUnsure) && own && !request.Homeless:
			return reply, fmt.Errorf("your workroom cannot be found: %w", err)
		case !errors.Is(err, ErrUnsure) && !errors.Is(err, ErrNoRegion):
			return reply, err
		}
	}
	return s.Serve(ctx, request)
}

func (s *Stage) ask(ctx context.Context, request Request) (err error) {
	if request.To == nil {
		_, err = s.atAvatar(ctx, request.as(readmit))
	} else if request.To.Region != Workroom(request.Actor.User) { // that may be yet to make
		_, err = s.atRegion(ctx, request.as(land))
	}
	if errors.Is(err, ErrNoAvatar) {
		return nil
	}
	return err
}

func (s *Stage) enter(ctx context.Context, request Request) (Reply, error) {
	_, err := s.atAvatar(ctx, request.as(probe))
	absent := errors.Is(err, ErrNoAvatar)
	if absent || err == nil && request.To != nil {
		var landing Reply
		request.To = cmp.Or(request.To, &play.Journey{Region: Workroom(request.Actor.User)})
		if landing, err = s.atRegion(ctx, request.as(land)); err == nil && absent {
			request.To = landing.Travel
			_, err = s.atRegion(ctx, request.as(create))
		} else if err == nil {
			request.To = landing.Travel
			_, err = s.atAvatar(ctx, request.as(depart))
		}
	}
	if err != nil {
		return Reply{}, err
	}
	return s.atAvatar(ctx, request.as(appear))
}

// Steer sets an avatar's intent, and waits for nothing.
func (s *Stage) Steer(actor play.Actor, intent region.Intent) {
	if !s.SteerHere(actor, intent) && !s.peers.Alone() {
		s.peers.Steer(actor, intent)
	}
}

// carry takes what was said near a border to those on the other side.
func (s *Stage) carry(ctx context.Context, name string, at mgl32.Vec3, m play.Message) {
	for _, there := range s.peers.Beyond(name, at, m.To.Within) {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		_, _ = s.atRegion(ctx, Request{Step: hear, To: &there, Message: &m}) // a neighbour that is away hears nothing
		cancel()
	}
}
