package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/coder/websocket"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
)

// Message is text for a person. It may come from other users, so never treat it as markup.
type Message struct {
	Text, Topic, Context string
	// From names the sender, and To the player who received it.
	From, To string
}

// Prompt asks for a line.
type Prompt struct {
	// Field names what a command is asking for, and is empty when a new command is awaited.
	Text, Field string
	// Secret asks that the line not be shown. Failed says that the last was refused.
	Secret, Failed bool
}

// Reply is the messages that came between a line and the next prompt, and that prompt.
type Reply struct {
	Messages []Message
	Prompt   Prompt
}

// Text joins the messages' texts by line breaks.
func (r Reply) Text() string {
	lines := make([]string, len(r.Messages))
	for i, m := range r.Messages {
		lines[i] = m.Text
	}
	return strings.Join(lines, "\n")
}

// State says who a connection is.
type State struct {
	// User and Role are empty until it has logged in.
	User, Role string
	// Owners is the owner ids whose objects are the user's.
	Owners []uuid.UUID
	// Players is those in the world, and Current the one that commands go to, or zero.
	Players []Player
	Current uuid.UUID
}

// Player has the id of its avatar.
type Player struct {
	ID   uuid.UUID
	Name string
}

// Steer is what an avatar is to do until it is told otherwise.
type Steer struct {
	// Direction is along the region's X and Y. A length of 1 is full speed.
	Direction mgl32.Vec2 `json:"direction"`
	// Climb is from -1 to 1, for flying.
	Climb float32 `json:"climb,omitempty"`
	// Gait is "walk", "run" or "fly", and stays as it is if empty.
	Gait string `json:"gait,omitempty"`
	Jump bool   `json:"jump,omitempty"`
}

// Camera is an admin's view from a point.
type Camera struct {
	// Region is a name or an id.
	Region string     `json:"region"`
	Eye    mgl32.Vec3 `json:"eye"`
	// Radius is in metres. Zero takes in the whole region.
	Radius float32 `json:"radius"`
}

// Login logs in with the admin token or an API token.
func (c *Client) Login(ctx context.Context, token string) (Reply, error) {
	return c.ask(ctx, "token", token)
}

// Command sends a command, or the answer to a prompt, and waits for the next prompt. If the
// host refuses the line, the error wraps [ErrRefused] and the reply is returned too.
func (c *Client) Command(ctx context.Context, line string) (Reply, error) {
	return c.ask(ctx, "line", line)
}

// Steer steers the current player's avatar, and does not wait for the result.
func (c *Client) Steer(ctx context.Context, steer Steer) error { return c.send(ctx, "steer", steer) }

// Aim puts a camera's view in place of the avatar's, or with nil goes back to that. It does
// not wait for the result: a refusal comes as a message with the topic "camera".
func (c *Client) Aim(ctx context.Context, camera *Camera) error { return c.send(ctx, "camera", camera) }

func (c *Client) ask(ctx context.Context, key, value string) (Reply, error) {
	select {
	case c.turn <- struct{}{}:
	case <-c.done:
		return Reply{}, c.err
	case <-ctx.Done():
		return Reply{}, ctx.Err()
	}
	if err := ctx.Err(); err != nil { // a write would now end the connection
		<-c.turn
		return Reply{}, err
	}
	answer := c.expectReply()
	if err := c.send(ctx, key, value); err != nil {
		return Reply{}, err
	}
	return c.awaitReply(ctx, answer)
}

// expectReply needs the turn, which the reply gives up whether or not anyone still waits for it.
func (c *Client) expectReply() <-chan Reply {
	answer := make(chan Reply, 1)
	c.awaited.Store(&answer)
	return answer
}

func (c *Client) awaitReply(ctx context.Context, answer <-chan Reply) (reply Reply, err error) {
	select {
	case reply = <-answer:
	case <-ctx.Done():
		return reply, ctx.Err()
	case <-c.done:
		if len(answer) == 0 {
			return reply, c.err
		}
		reply = <-answer
	}
	if reply.Prompt.Failed {
		err = fmt.Errorf("%w: %s", ErrRefused, reply.Text())
	}
	return reply, err
}

// conversation is what the receiving goroutine keeps between text frames.
type conversation struct {
	messages []Message
	reason   string
}

func (c *Client) hear(so *conversation, text []byte) error {
	var frame struct {
		Message *Message
		Prompt  *Prompt
		State   *State
		Close   string
	}
	if err := json.Unmarshal(text, &frame); err != nil {
		return fmt.Errorf("the host sent a text frame that cannot be read: %w", err)
	}
	switch answer := c.awaited.Load(); {
	case frame.State != nil:
		c.state.Store(frame.State)
	case frame.Message != nil:
		if answer != nil {
			so.messages = append(so.messages, *frame.Message)
		}
		if c.onMessage != nil {
			c.onMessage(*frame.Message)
		}
	case frame.Prompt != nil && answer != nil:
		c.awaited.Store(nil)
		*answer <- Reply{so.messages, *frame.Prompt}
		so.messages = nil
		<-c.turn
	case frame.Close != "":
		so.reason = frame.Close
	}
	return nil
}

func (so *conversation) ending(err error) error {
	switch closed := new(websocket.CloseError); {
	case so.reason != "":
		return errors.New("the host closed the connection: " + so.reason)
	case errors.As(err, closed) && closed.Code == websocket.StatusNormalClosure:
		return errors.New("the connection was closed")
	}
	return fmt.Errorf("the connection was lost: %w", err)
}
