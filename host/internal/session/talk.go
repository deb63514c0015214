package session

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/console"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/play"
)

const maxMuted = 100

var channelName = regexp.MustCompile(`^#?[A-Za-z0-9_-]{1,32}$`)

func talkCommands() []play.Command {
	channel := []play.Field{{Name: "channel", Check: func(name string) error {
		if !channelName.MatchString(name) {
			return errors.New("a channel's name is up to 32 letters, digits, _ and -")
		}
		return nil
	}}}
	return []play.Command{{
		Verb: "who", Summary: "List the players who are in the world.", Platform: true, Syntaxes: []play.Syntax{{Run: platform(who)}},
	}, {
		Verb: "tell", Summary: "Speak to one player, anywhere.", Platform: true,
		Syntaxes: []play.Syntax{{Pattern: "<player> <text...>", Check: post.CheckSpeech, Run: forPlayer(tell)}},
	}, {
		Verb: "channels", Summary: "Join and leave channels, which exist while anyone is in them.", Platform: true, Fields: channel,
		Syntaxes: []play.Syntax{
			{Summary: "list yours", Run: forPlayer(listChannels)},
			{Pattern: "join <channel>", Run: forPlayer(subscribe(true))}, {Pattern: "leave <channel>", Run: forPlayer(subscribe(false))},
		},
	}, {
		Verb: "chat", Summary: "Speak on a channel that you have joined.", Platform: true, Fields: channel,
		Syntaxes: []play.Syntax{{Pattern: "<channel> <text...>", Check: post.CheckSpeech, Run: forPlayer(chat)}},
	}, {
		Verb: "group", Summary: "Speak to a group that an admin has put you in.", Platform: true,
		Fields:   []play.Field{{Name: "to", Option: true, Help: "the start of its id, if you are in several"}},
		Syntaxes: []play.Syntax{{Pattern: "<text...>", Check: post.CheckSpeech, Run: forPlayer(tellGroup)}},
	}, {
		Verb: "mute", Summary: "Refuse a player's messages for the rest of this session, or take them again.", Platform: true,
		Syntaxes: []play.Syntax{{Pattern: "<player>", Run: forPlayer(mute)}},
	}}
}

func who(r request) error {
	const mostRows = 100
	everyone := r.manager.everyone()
	slices.SortFunc(everyone, func(a, b stage.Presence) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	everyone = slices.CompactFunc(everyone, func(a, b stage.Presence) bool { return a.Player == b.Player })
	var rows [][]string
	for _, p := range everyone[:min(len(everyone), mostRows)] {
		rows = append(rows, []string{p.Name, stage.Title(p.Region, r.Actor.User), map[bool]string{true: "(away)"}[p.Away]})
	}
	r.Reply("%s", strings.TrimLeft(fmt.Sprintf("%s\n%d in the world.", console.Table(rows), len(everyone)), "\n"))
	return nil
}

func tell(r request) error {
	everyone := r.manager.everyone()
	at := slices.IndexFunc(everyone, func(p stage.Presence) bool { return sameName(p.Name, r.Args["player"]) && !p.Away })
	if at < 0 {
		return fmt.Errorf("nobody called %.40q is connected", r.Args["player"])
	}
	r.Reply("You tell %s: %s", everyone[at].Name, r.Args["text"])
	r.Send(play.Message{To: play.Destination{Players: []uuid.UUID{everyone[at].Player}}, Topic: play.TopicTell, Context: play.Sound, Text: r.Args["text"]})
	return nil
}

func (r request) channel() string { return strings.ToLower(strings.TrimPrefix(r.Args["channel"], "#")) }

func (r request) channels() (joined []string) {
	r.manager.locked(func() { joined = r.target.channels })
	return joined
}

func listChannels(r request) error {
	r.Reply("You are in: %s.", cmp.Or(strings.Join(r.channels(), ", "), "none"))
	return nil
}

func subscribe(join bool) func(request) error {
	return func(r request) error {
		err := r.update(func(_ *account.Preferences, player *account.Player) error {
			if player.Channels = slices.DeleteFunc(player.Channels, func(name string) bool { return name == r.channel() }); join {
				player.Channels = append(player.Channels, r.channel())
			}
			return nil
		})
		return cmp.Or(err, listChannels(r))
	}
}

func chat(r request) error {
	if !slices.Contains(r.channels(), r.channel()) {
		return fmt.Errorf("join it first, with 'channels join %s'", r.channel())
	}
	r.Send(play.Message{To: play.Destination{Channel: r.channel()}, Topic: play.TopicChannel, Context: play.Sound, Text: r.Args["text"]})
	return nil
}

func tellGroup(r request) error {
	groups := slices.DeleteFunc(slices.Clone(r.Actor.Groups), func(id uuid.UUID) bool { return !strings.HasPrefix(id.String(), strings.ToLower(r.Args["to"])) })
	if len(r.Actor.Groups) == 0 {
		return errors.New("you are in no group")
	} else if len(groups) != 1 {
		return fmt.Errorf("pick one of your groups with --to: %v", r.Actor.Groups)
	}
	r.Send(play.Message{To: play.Destination{Group: groups[0]}, Topic: play.TopicGroup, Context: play.Sound, Text: r.Args["text"]})
	return nil
}

func mute(r request) error {
	r.manager.mutex.Lock()
	defer r.manager.mutex.Unlock()
	name, was := r.Args["player"], r.target.muted
	others := slices.DeleteFunc(slices.Clone(was), func(muted string) bool { return sameName(muted, name) })
	switch {
	case len(others) < len(was):
		r.Reply("You hear %s again.", name)
	case len(was) >= maxMuted || len(name) > account.MaxWordBytes:
		return fmt.Errorf("you can mute at most %d players, each by its name", maxMuted)
	default:
		others = append(others, name)
		r.Reply("You no longer hear %s.", name)
	}
	if r.target.muted = others; r.target.state != done {
		r.manager.openMailbox(r.target)
	}
	return nil
}
