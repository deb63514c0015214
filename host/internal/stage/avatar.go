package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/permit"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// playerState marks an avatar as a player's.
type playerState struct {
	User uuid.UUID
	Name string
	// Template is that of the last flavor that dressed it.
	Template string
	// Trip is how the last walk ended.
	Trip string `heartland:",transient"`
}

var players = &region.Namespace[playerState]{Name: region.PlayerNamespace}

// Definitions is what a host's catalog needs for players.
func Definitions() []region.Definition { return []region.Definition{players, travel} }

// playerValues is what every player's avatar has, whatever its template says.
func playerValues(actor play.Actor, flavor play.Flavor) region.Values {
	return region.Values{
		"world":      {"type": region.TypePlayer, "label": actor.PlayerName, "owner": actor.User},
		"avatar":     {},
		players.Name: {"user": actor.User, "name": actor.PlayerName, "template": flavor.Avatar},
	}
}

// admit refuses to let a player arrive at a point.
func (s *Stage) admit(scene *region.Scene, actor play.Actor, at mgl32.Vec3) error {
	name := scene.Region().Name()
	if actor.Role != play.Admin {
		if owner, private := WorkroomOwner(name); private && owner != actor.User {
			return errors.New("that is someone else's workroom")
		}
		if limit := scene.Settings().AgentLimit; s.population(scene.Region(), actor.Player) >= limit {
			return fmt.Errorf("%s is full: it takes %d players", name, limit)
		}
	}
	if err := permit.Enter(scene, permit.Of(actor), at, time.Now().Unix()); err != nil {
		return err
	}
	if flavor := s.flavors.of(scene); flavor.Admit != nil {
		return post.Guard(s.logger, func() error { return flavor.Admit(scene, actor) })
	}
	return nil
}

// readmit refuses to let an avatar come back where it left.
func (s *Stage) readmit(ctx context.Context, actor play.Actor) error {
	return s.withAvatar(ctx, actor.Player, hosting.Loading, func(avatar region.Object) error {
		if avatar.Spawned() {
			return nil
		}
		return s.admit(avatar.Scene(), actor, aboveGround(avatar.Scene(), avatar.Position()))
	})
}

func arrive(call *play.Call, _ play.Flavor) error {
	announce(call, "arrives")
	if at := aboveGround(call.Avatar.Scene(), call.Avatar.Position()); at != call.Avatar.Position() {
		return call.Avatar.SetPosition(at)
	}
	return nil
}

// announce leaves out guests, who come by the hundred.
func announce(call *play.Call, what string) {
	if !call.Actor.Guest {
		call.Send(play.Message{To: play.Destination{Within: sayRange}, Topic: play.TopicNotice, Context: play.Sight, Text: call.Actor.PlayerName + " " + what + "."})
	}
}

// takeLeave returns what to send once the avatar has gone.
func takeLeave(avatar region.Object, actor play.Actor) []play.Message {
	call := &play.Call{Actor: actor}
	announce(call, "leaves")
	for i := range call.Messages {
		address(avatar.Scene(), avatar.Position(), &call.Messages[i])
	}
	return call.Messages
}

func (s *Stage) create(ctx context.Context, actor play.Actor, to play.Journey) error {
	use := hosting.Writing
	if actor.Guest {
		use = 0
	}
	return hosting.WithScene(ctx, s.host, to.Region, use, func(scene *region.Scene) error {
		flavor := s.flavors.of(scene)
		if _, known := region.TemplateRef(flavor.Avatar).In(scene); !known {
			flavor.Avatar = region.AvatarTemplate
		}
		var avatar region.Object
		err := post.Guard(s.logger, func() (err error) {
			avatar, err = s.factory(scene, play.Character{Actor: actor, Template: flavor.Avatar, Position: *to.Position})
			return err
		})
		if err == nil && avatar.ID() != actor.Player {
			err = errors.New("the character factory did not give the avatar its player's id")
		}
		if err == nil {
			values := playerValues(actor, flavor)
			values[region.Restore.Name] = map[string]any{"fallback": region.RestorePoint{Instance: Workroom(actor.User), Position: workroomLanding}}
			_, err = avatar.Set(values)
		}
		if err != nil {
			_ = avatar.ForceDelete() // there may be none
		}
		return err
	})
}

func halt(avatar region.Object) error {
	if !avatar.Loaded() {
		return nil
	}
	return cmp.Or(endTrip(avatar), avatar.Intend(region.Intent{}))
}

func (s *Stage) leave(ctx context.Context, player uuid.UUID) error {
	var farewell []play.Message
	err := s.withAvatar(ctx, player, 0, func(avatar region.Object) error {
		state := players.Get(avatar)
		if state == nil || s.present(player) {
			return nil
		}
		if !avatar.Persistent() {
			return avatar.ForceDelete()
		}
		if avatar.Spawned() {
			farewell = takeLeave(avatar, play.Actor{Player: player, PlayerName: state.Name})
		}
		if cmp.Or(halt(avatar), avatar.Unload()) != nil { // as when a plug-in holds it
			return avatar.Despawn()
		}
		return nil
	})
	for _, m := range farewell {
		s.office.Send(m)
	}
	if errors.Is(err, ErrNoAvatar) {
		return nil
	}
	return err
}
