// Package link is what a transport, such as telnet or WebSocket, and the sessions know of each other.
package link

import (
	"context"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

// MaxLineBytes is the length of the longest line that a person may send.
const MaxLineBytes = 4096

// Handler runs connections.
type Handler interface {
	// Serve returns when the connection has ended, and has closed it by then.
	Serve(ctx context.Context, l Link)
}

// Link is one connection. Its methods may be called from any goroutine.
type Link interface {
	// Info may change, as when a window is resized.
	Info() Info
	// Read waits for input. Any error ends the connection.
	Read(ctx context.Context) (Input, error)
	// Write never waits. A link that falls too far behind closes itself.
	Write(Output)
	// Close sends what is queued and the reason, if there is one. It never waits, and may be repeated.
	Close(reason string)
}

// Info describes a connection.
type Info struct {
	// Transport is "telnet" or "websocket", and Address the peer's host:port.
	Transport, Address string
	Secure             bool
	// Terminal is "plain", "ansi" or "web". TerminalName is what the peer calls it, and untrusted.
	Terminal, TerminalName string
	// Width and Height are in characters, and zero if unknown.
	Width, Height int
}

// Input is one thing that the peer sent: a Token, a Steer, a sign that it is Active, or else a Line.
type Input struct {
	// Line is a command or the answer to a prompt, without its line end.
	Line string
	// TooLong says that a line of more than MaxLineBytes was thrown away.
	TooLong bool
	// Token logs in, in place of a name and a password.
	Token string
	// Steer is for the current player's avatar.
	Steer *region.Intent
	// Active asks for nothing. It says that the peer is not idle, as when it moves its camera.
	Active bool
}

// Output has one of its fields set.
type Output struct {
	Message *Message
	Prompt  *Prompt
	State   *State
}

// Message has been rendered for the link's terminal.
type Message struct {
	// Text has lines parted by \n. Only the renderer for "ansi" puts other control characters in it.
	Text    string `json:"text"`
	Topic   string `json:"topic"`
	Context string `json:"context"`
	// From names the sender, and To the player who received it.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Prompt asks for a line. One follows the welcome, and one the end of the work of each Line or Token.
type Prompt struct {
	Text string `json:"text"`
	// Field names what a command is asking for. It is empty when a new command is awaited.
	Field string `json:"field,omitempty"`
	// Secret asks that the line not be shown.
	Secret bool `json:"secret,omitempty"`
	// Failed says that the last line was refused.
	Failed bool `json:"failed,omitempty"`
}

// State says who the connection is. It is sent whenever that changes.
type State struct {
	// User and Role are empty until it has logged in.
	User string `json:"user"`
	Role string `json:"role"`
	// Owners is the owner ids whose objects are the user's, the user's own id first.
	Owners []uuid.UUID `json:"owners"`
	// Players is those in the world. Current is the one that commands go to, or zero.
	Players []Player  `json:"players"`
	Current uuid.UUID `json:"current"`
}

// Player has the id of its avatar.
type Player struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
}
