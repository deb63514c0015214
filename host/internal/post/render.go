package post

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/host/play"
)

// Render returns a message as a terminal is to show it.
func (o *Office) Render(m play.Message, receiver play.Actor, kind play.Terminal) string {
	m.Text, m.From, m.To.Channel = safe(m.Text), terminal.Text(m.From), terminal.Text(m.To.Channel)
	text := ""
	if render := o.renderer(m.Topic, kind); render != nil && Guard(o.logger, func() error { text = render(m, receiver); return nil }) == nil {
		if kind == play.ANSI {
			return text
		}
		return safe(text)
	}
	if text = phrase(m, receiver); kind == play.ANSI {
		return coloured(text, m)
	}
	return text
}

func (o *Office) renderer(topic string, kind play.Terminal) func(play.Message, play.Actor) string {
	for _, wanted := range []play.Terminal{kind, ""} {
		if at := slices.IndexFunc(o.renderers, func(r play.Renderer) bool { return r.Topic == topic && r.Terminal == wanted }); at >= 0 {
			return o.renderers[at].Render
		}
	}
	return nil
}

// safe keeps the lines of a text, and their indentation.
func safe(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = terminal.Text(line)
	}
	return strings.Join(lines, "\n")
}

func phrase(m play.Message, receiver play.Actor) string {
	switch m.Topic {
	case play.TopicWhisper, play.TopicSay, play.TopicShout:
		if m.Sender == receiver.Player {
			return fmt.Sprintf("You %s: %s", m.Topic, m.Text)
		}
		return fmt.Sprintf("%s %ss: %s", m.From, m.Topic, m.Text)
	case play.TopicEmote:
		return fmt.Sprintf("* %s %s", m.From, m.Text)
	case play.TopicTell:
		return fmt.Sprintf("%s tells you: %s", m.From, m.Text)
	case play.TopicChannel:
		return fmt.Sprintf("#%s %s: %s", m.To.Channel, m.From, m.Text)
	case play.TopicGroup:
		return fmt.Sprintf("(group %.8s) %s: %s", m.To.Group, m.From, m.Text)
	}
	return m.Text
}

// colours is by topic, as parameters of the escape sequence that sets them.
var colours = map[string]string{
	play.TopicWhisper: "2;36", play.TopicSay: "36", play.TopicShout: "1;36", play.TopicEmote: "32",
	play.TopicTell: "35", play.TopicChannel: "33", play.TopicGroup: "33", play.TopicNotice: "2",
}

func coloured(text string, m play.Message) string {
	colour := colours[m.Topic]
	if m.Context == play.Stderr {
		colour = "31"
	}
	if colour == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}
