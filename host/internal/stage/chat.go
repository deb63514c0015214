package stage

import (
	"context"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// How far a voice carries, in metres.
const whisperRange, sayRange, shoutRange = 10, 20, 100

func chatCommands() []play.Command {
	speak := func(topic, summary string, within float32, context play.Context) play.Command {
		return play.Command{Verb: topic, Summary: summary, Syntaxes: []play.Syntax{{Pattern: "<text...>", Check: post.CheckSpeech, Run: func(call *play.Call) error {
			call.Send(play.Message{To: play.Destination{Within: within}, Topic: topic, Context: context, Text: call.Args["text"]})
			return nil
		}}}}
	}
	return []play.Command{
		speak(play.TopicWhisper, "Speak to those within 10 m.", whisperRange, play.Sound),
		speak(play.TopicSay, "Speak to those within 20 m.", sayRange, play.Sound),
		speak(play.TopicShout, "Speak to those within 100 m.", shoutRange, play.Sound),
		speak(play.TopicEmote, "Do something that those within 20 m see, as in 'emote waves'.", sayRange, play.Sight),
	}
}

// address turns a message for a place into one for the players there, and tells the mobs there at once.
// A notice is about its sender, who is spared it.
func address(s *region.Scene, at mgl32.Vec3, m *play.Message) {
	if m.To.Within == 0 {
		return
	}
	m.To.Players = []uuid.UUID{}
	for _, o := range s.InSphere(at, m.To.Within, nil) {
		switch kind := o.Type(); {
		case kind == region.TypeStructure, o.ID() == m.Sender && m.Topic == play.TopicNotice:
		case players.Get(o) != nil:
			m.To.Players = append(m.To.Players, o.ID())
		case m.Topic != play.TopicNotice:
			_, _ = o.Send(region.Message{Topic: m.Topic, From: property.Ref(m.Sender), Body: m.Text}) // another listener may have deleted it
		}
	}
}

// hear is for a message from beyond a border.
func (s *Stage) hear(ctx context.Context, from play.Journey, m play.Message) error {
	err := hosting.WithScene(ctx, s.host, from.Region, 0, func(scene *region.Scene) error { address(scene, *from.Position, &m); return nil })
	if err == nil {
		s.office.Send(m)
	}
	return err
}
