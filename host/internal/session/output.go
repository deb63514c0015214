package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// show names the receiver of a message unless that is the player whom the connection is driving.
func (c *connection) show(m play.Message, receiver play.Actor, foreground bool) {
	text := c.manager.Office.Render(m, receiver, play.Terminal(c.link.Info().Terminal))
	if !foreground {
		text = "[" + receiver.PlayerName + "] " + text
	}
	c.link.Write(link.Output{Message: &link.Message{
		Text: text, Topic: m.Topic, Context: string(m.Context), From: terminal.Text(m.From), To: receiver.PlayerName,
	}})
}

func (c *connection) reply(format string, arguments ...any) {
	c.show(play.Message{Topic: play.TopicReply, Context: play.Stdout, Text: fmt.Sprintf(format, arguments...)}, play.Actor{}, true)
}

func (c *connection) complain(err error) {
	text := err.Error()
	switch {
	case errors.Is(err, region.ErrStore): // its cause has the host's paths in it
		c.manager.Logger.Warn("a command failed", "error", err)
		text = "the host cannot save just now: try again later"
	case errors.Is(err, context.DeadlineExceeded):
		text = "the region did not answer in time; that may still take effect"
	}
	if first, size := utf8.DecodeRuneInString(text); unicode.IsLower(first) {
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	if !strings.Contains(text, "\n") && !strings.HasSuffix(text, "?") {
		text = strings.TrimSuffix(text, ".") + "."
	}
	c.show(play.Message{Topic: play.TopicReply, Context: play.Stderr, Text: text}, play.Actor{}, true)
}

// prompt fills in %u with the user, %p with the player and %r with its region.
func (c *connection) prompt() string {
	var bound session
	c.manager.locked(func() { bound = *cmp.Or(c.current, c.root, &session{}) })
	actor := bound.actor
	if actor.Role == "" {
		return "login> "
	}
	where := stage.Title(cmp.Or(c.manager.Stage.RegionOf(actor.Player), bound.place.Region, "nowhere"), actor.User)
	fields := strings.NewReplacer("%%", "%", "%u", actor.UserName, "%p", cmp.Or(actor.PlayerName, actor.UserName), "%r", where)
	return terminal.Text(fields.Replace(cmp.Or(bound.preferences.Prompt, "> ")))
}
