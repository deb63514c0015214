package play

import "github.com/google/uuid"

// Message is what the postal service carries.
type Message struct {
	To Destination
	// Topic picks the renderer.
	Topic string
	// Text may have several lines. Control characters in it are shown as escapes.
	Text    string
	Context Context
	// From and Sender are the name and the id of the player who sent it, if one did.
	From   string
	Sender uuid.UUID
}

// Destination has one of its fields set. With none, it is the connection that gave the command.
type Destination struct {
	Players []uuid.UUID
	// Within reaches those within so many metres of the avatar, in a world command.
	Within float32
	// Channel reaches the players who have joined it, and Group those whose user is in it.
	Channel string
	Group   uuid.UUID
}

// IsReply reports whether the destination is the connection that gave the command.
func (d Destination) IsReply() bool {
	return d.Players == nil && d.Within == 0 && d.Channel == "" && d.Group == uuid.Nil
}

// Context is the sense or the stream by which a message arrives.
type Context string

// The built-in contexts.
const (
	Sight  Context = "sight"
	Sound  Context = "sound"
	Stdout Context = "stdout"
	Stderr Context = "stderr"
)

// The built-in topics.
const (
	TopicReply   = "reply"
	TopicNotice  = "notice"
	TopicWhisper = "whisper"
	TopicSay     = "say"
	TopicShout   = "shout"
	TopicEmote   = "emote"
	TopicTell    = "tell"
	TopicChannel = "channel"
	TopicGroup   = "group"
)

// Terminal is a kind of screen.
type Terminal string

// The terminals. A Web client shows text as it is, and styles it by topic and context.
const (
	Plain Terminal = "plain"
	ANSI  Terminal = "ansi"
	Web   Terminal = "web"
)

// Renderer turns the messages of a topic into text.
type Renderer struct {
	Topic string
	// Terminal is any if unset. One that names the terminal is preferred.
	Terminal Terminal
	// Render is given a message whose texts are safe to show. Only for ANSI are the escape
	// sequences that it adds kept.
	Render func(m Message, receiver Actor) string
}
