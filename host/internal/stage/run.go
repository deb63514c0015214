package stage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

func (s *Stage) run(ctx context.Context, request Request) (Reply, error) {
	verb := s.verbs[request.Verb]
	if verb == nil || request.Syntax < 0 || request.Syntax >= len(verb.Syntaxes) {
		return Reply{}, fmt.Errorf("the host of this region has no command %.40q", request.Verb)
	}
	if !request.Actor.Role.AtLeast(cmp.Or(verb.Role, play.Visitor)) {
		return Reply{}, fmt.Errorf("%s is for the role %s", verb.Verb, verb.Role)
	}
	syntax, use := verb.Syntaxes[request.Syntax], hosting.Use(0)
	if syntax.Writes {
		use = hosting.Writing
	}
	if err := s.work.wait(ctx, request.Actor.User); err != nil {
		return Reply{}, err
	}
	return s.perform(ctx, request.Actor, use, func(call *play.Call, flavor play.Flavor) error {
		if !s.flavors.allows(flavor, verb.Verb) {
			return fmt.Errorf("%s does not apply here", verb.Verb)
		}
		call.Args = request.Args
		return post.Guard(s.logger, func() error { return syntax.Run(call) })
	})
}

// perform runs an action with the avatar in the world, and sends its messages.
func (s *Stage) perform(ctx context.Context, actor play.Actor, use hosting.Use, action func(*play.Call, play.Flavor) error) (reply Reply, err error) {
	var call *play.Call
	var at mgl32.Vec3
	err = s.withAvatar(ctx, actor.Player, use|hosting.Loading, func(avatar region.Object) error {
		if actor.Role != play.Admin {
			defer s.work.charge(actor.User, time.Now())
		}
		call = &play.Call{Context: ctx, Actor: actor, Avatar: avatar}
		flavor := s.flavors.of(avatar.Scene())
		reply.Place = s.place(avatar.Scene(), flavor)
		if err := cmp.Or(dress(avatar, flavor), avatar.Spawn()); err != nil {
			return err
		}
		if err := action(call, flavor); err != nil {
			return err
		}
		at = avatar.Position()
		for i := range call.Messages {
			address(avatar.Scene(), at, &call.Messages[i])
		}
		return nil
	})
	if err != nil {
		return reply, err
	}
	for _, m := range call.Messages {
		if m.To.IsReply() {
			reply.Messages = append(reply.Messages, m)
		} else if s.office.Send(m); m.To.Within > 0 {
			s.carry(ctx, reply.Place.Region, at, m)
		}
	}
	reply.Travel = call.Travel
	return reply, nil
}

func (s *Stage) place(scene *region.Scene, flavor play.Flavor) Place {
	place := Place{Region: scene.Region().Name(), Flavor: flavor.Name}
	for verb := range s.verbs {
		if s.flavors.allows(flavor, verb) {
			place.Verbs = append(place.Verbs, verb)
		}
	}
	slices.Sort(place.Verbs)
	return place
}
