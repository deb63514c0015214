// Package post is the one way by which messages reach people.
package post

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/play"
)

// Mailbox is a player who can be reached. It must not change once it is open.
type Mailbox struct {
	Receiver play.Actor
	// Channels is those joined, and Muted the names of players whose messages are refused.
	Channels, Muted []string
	// Deliver must not wait.
	Deliver func(play.Message)
}

// Office delivers messages to the mailboxes of one host. It is safe for concurrent use.
type Office struct {
	rules     []play.Rules
	renderers []play.Renderer
	logger    *slog.Logger

	mutex sync.RWMutex
	boxes map[uuid.UUID]*Mailbox
	relay func(play.Message)
}

// NewOffice takes the plug-ins' hooks and renderers.
func NewOffice(rules []play.Rules, logger *slog.Logger) *Office {
	o := &Office{rules: rules, logger: logger, boxes: map[uuid.UUID]*Mailbox{}}
	for _, r := range slices.Backward(rules) {
		o.renderers = append(o.renderers, r.Renderers...)
	}
	return o
}

// Open adds a player's mailbox, or replaces it.
func (o *Office) Open(box *Mailbox) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.boxes[box.Receiver.Player] = box
}

// Close removes a player's mailbox.
func (o *Office) Close(player uuid.UUID) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	delete(o.boxes, player)
}

// RelayThrough has what is sent here also handed to a function, which takes it to other hosts' Receive.
func (o *Office) RelayThrough(relay func(play.Message)) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.relay = relay
}

// Send delivers a message for players, a channel or a group, wherever they are connected.
func (o *Office) Send(m play.Message) {
	o.mutex.RLock()
	relay := o.relay
	o.mutex.RUnlock()
	if o.Receive(m); relay != nil && (m.To.Players == nil || len(o.addressed(m.To)) < len(m.To.Players)) {
		relay(m)
	}
}

// Receive delivers a message to this host's mailboxes.
func (o *Office) Receive(m play.Message) {
	for _, box := range o.addressed(m.To) {
		if err := o.accept(box, m); err == nil {
			box.Deliver(m)
			o.afterDelivery(box.Receiver, m)
		} else if m.Topic == play.TopicTell && m.Sender != uuid.Nil {
			o.Send(play.Message{
				To: play.Destination{Players: []uuid.UUID{m.Sender}}, Topic: play.TopicNotice, Context: play.Stderr,
				Text: fmt.Sprintf("%s did not get that: %v.", box.Receiver.PlayerName, err),
			})
		}
	}
}

func (o *Office) addressed(to play.Destination) (boxes []*Mailbox) {
	o.mutex.RLock()
	defer o.mutex.RUnlock()
	for _, player := range to.Players {
		if box := o.boxes[player]; box != nil {
			boxes = append(boxes, box)
		}
	}
	if to.Channel == "" && to.Group == uuid.Nil {
		return boxes
	}
	for _, box := range o.boxes {
		if slices.Contains(box.Channels, to.Channel) || slices.Contains(box.Receiver.Groups, to.Group) {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

func (o *Office) accept(box *Mailbox, m play.Message) (err error) {
	if slices.ContainsFunc(box.Muted, func(name string) bool { return strings.EqualFold(name, m.From) }) {
		return errors.New("they are not listening to you")
	}
	for i := 0; i < len(o.rules) && err == nil; i++ {
		if accept := o.rules[i].Accept; accept != nil {
			err = Guard(o.logger, func() error { return accept(box.Receiver, m) })
		}
	}
	return err
}

func (o *Office) afterDelivery(receiver play.Actor, m play.Message) {
	for _, rules := range o.rules {
		if rules.Delivered != nil {
			_ = Guard(o.logger, func() error { rules.Delivered(receiver, m); return nil }) // it has been logged
		}
	}
}
