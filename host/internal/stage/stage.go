// Package stage is the side of a player that is in the world: its avatar, and the commands
// that run on the avatar's heartbeat. Sessions reach it by requests of plain data, so the
// avatar may be on another host than the connection.
package stage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/console"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// Step is what a request asks for.
type Step string

// The steps.
const (
	// Ask says whether Enter would be allowed, and changes nothing.
	Ask Step = "ask"
	// Enter puts the avatar in the world, and makes it if there is none.
	Enter Step = "enter"
	// Leave saves and unloads it, unless a session still has it.
	Leave Step = "leave"
	// Halt stops it, and Locate only says where it is.
	Halt   Step = "halt"
	Locate Step = "locate"
	// Run runs a world command.
	Run Step = "run"
)

// The parts of those steps, each of which one host serves: that of the avatar, and from land on, that of a region.
const (
	probe   Step = "probe"
	readmit Step = "readmit"
	appear  Step = "appear"
	depart  Step = "depart"
	land    Step = "land"
	create  Step = "create"
	hear    Step = "hear"
)

// Request is one step for one player.
type Request struct {
	Step  Step
	Actor play.Actor
	// To is where Ask and Enter are to put the avatar, if not where it last was.
	To *play.Journey
	// New says that the player has had no avatar, and Homeless that its user has had no workroom.
	// Neither can then be at a host that is down.
	New, Homeless bool
	// Message is what to hear.
	Message *play.Message
	// Verb, Syntax and Args are the command to run.
	Verb   string
	Syntax int
	Args   play.Args
}

// Reply has the messages for the connection that asked.
type Reply struct {
	Messages []play.Message
	Place    Place
	// Travel is where a command sends the avatar, or where a journey would land.
	Travel *play.Journey
}

// Place is where an avatar is.
type Place struct {
	Region, Flavor string
	// Verbs is the world commands that apply there.
	Verbs []string
}

// Presence is a player who has a session.
type Presence struct {
	Player       uuid.UUID
	Name, Region string
	// Away says that it has no connection.
	Away bool
}

// Stage keeps the avatars of one host. It is safe for concurrent use.
type Stage struct {
	host    *hosting.Host
	office  *post.Office
	logger  *slog.Logger
	verbs   console.Verbs
	flavors flavors
	factory play.CharacterFactory
	peers   Peers
	work    allowance
	// attended reports whether a session of this host has a player.
	attended func(player uuid.UUID) bool
	// unattended counts the sweeps in a row that found an avatar with no session.
	unattended map[uuid.UUID]int

	mutex sync.Mutex
	// spawned has the region of each player's avatar that is in the world.
	spawned map[uuid.UUID]*region.Region
	regions map[*region.Region]*venue
	// unapplied has each player's latest steering, until its avatar has it or it has gone to other hosts.
	unapplied sync.Map
	// steeringOrder keeps a repeated steering from overtaking a later one.
	steeringOrder sync.Mutex
	// workrooms is held while a workroom is made or unloaded.
	workrooms sync.Mutex
}

// New checks the plug-ins' rules. The stage takes requests after Start.
func New(rules []play.Rules, office *post.Office, logger *slog.Logger) (*Stage, error) {
	s := &Stage{
		office: office, logger: logger, verbs: console.Verbs{}, flavors: builtInFlavors(), factory: play.NewCharacter,
		work:    allowance{rested: map[uuid.UUID]time.Time{}},
		spawned: map[uuid.UUID]*region.Region{}, regions: map[*region.Region]*venue{},
	}
	for _, commands := range [][]play.Command{s.sightCommands(), s.travelCommands(), chatCommands(), itemCommands(), buildCommands(), s.landCommands()} {
		if err := s.verbs.Add(commands...); err != nil {
			return nil, err
		}
	}
	for _, r := range rules {
		for _, command := range r.Commands {
			if delete(s.verbs, command.Verb); !command.Platform {
				if err := s.verbs.Add(command); err != nil {
					return nil, err
				}
			}
		}
		for _, flavor := range r.Flavors {
			s.flavors[flavor.Name] = flavor
		}
		if r.Factory != nil {
			s.factory = r.Factory
		}
	}
	return s, nil
}

// Start gives the stage its host, and the way to tell a player from a ghost.
func (s *Stage) Start(host *hosting.Host, peers Peers, attended func(player uuid.UUID) bool) error {
	s.host, s.peers, s.attended = host, peers, attended
	for _, flavor := range s.flavors {
		if _, known := host.Catalog().Template(flavor.Avatar); !known && flavor.Avatar != "" {
			return fmt.Errorf("the flavor %q: there is no template %q", flavor.Name, flavor.Avatar)
		}
	}
	return nil
}

// Verbs returns every world command. They must not be changed.
func (s *Stage) Verbs() console.Verbs { return s.verbs }

func (s *Stage) present(player uuid.UUID) bool { return s.attended(player) || s.peers.Has(player) }

// Serve takes a step that concerns this host alone.
func (s *Stage) Serve(ctx context.Context, request Request) (Reply, error) {
	actor, to := request.Actor, request.To
	switch placed := to != nil && to.Position != nil; {
	case request.Step == probe:
		return Reply{}, s.withAvatar(ctx, actor.Player, 0, func(region.Object) error { return nil })
	case request.Step == readmit:
		return Reply{}, s.readmit(ctx, actor)
	case request.Step == appear:
		return s.perform(ctx, actor, 0, arrive)
	case request.Step == Leave:
		return Reply{}, s.leave(ctx, actor.Player)
	case request.Step == Halt:
		return Reply{}, s.withAvatar(ctx, actor.Player, 0, halt)
	case request.Step == Locate:
		return s.perform(ctx, actor, 0, func(*play.Call, play.Flavor) error { return nil })
	case request.Step == Run:
		return s.run(ctx, request)
	case request.Step == land && to != nil:
		return s.land(ctx, actor, *to)
	case request.Step == depart && placed:
		return Reply{}, s.depart(ctx, actor, *to)
	case request.Step == create && placed:
		return Reply{}, s.create(ctx, actor, *to)
	case request.Step == hear && placed && request.Message != nil:
		return Reply{}, s.hear(ctx, *to, *request.Message)
	}
	return Reply{}, fmt.Errorf("the step %.40q is unknown, or lacks its place", request.Step)
}

// withAvatar is Host.WithObject, and tells a missing avatar from what the action does not find.
func (s *Stage) withAvatar(ctx context.Context, player uuid.UUID, use hosting.Use, action func(region.Object) error) error {
	reached := false
	err := s.host.WithObject(ctx, player, use, func(o region.Object) error { reached = true; return action(o) })
	if !reached && (errors.Is(err, region.ErrNotFound) || errors.Is(err, region.ErrGone)) {
		return ErrNoAvatar
	}
	return err
}
