package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/play"
)

type state string

// A session is new until its descent commits, and suspended while no connection reaches it.
const (
	fresh     state = "new"
	running   state = "running"
	suspended state = "suspended"
	done      state = "done"
)

// session is a node of the graph. A user's is a root, and its players' hang below it. A guest's stands alone.
type session struct {
	number int
	state  state
	since  time.Time
	actor  play.Actor

	parents, children []*session
	// connections is those attached to a root.
	connections []*connection
	// limiter paces the lines of them all, unless the user is an admin.
	limiter *rate.Limiter

	preferences account.Preferences
	// These are a player's.
	channels, muted []string
	place           stage.Place
}

func (m *Manager) newSession(actor play.Actor, preferences account.Preferences) *session {
	m.lastNumber++
	return &session{number: m.lastNumber, state: fresh, since: m.Now(), actor: actor, preferences: preferences}
}

// adopt refuses an edge that would close a cycle.
func (s *session) adopt(child *session) error {
	if slices.Contains(child.family(), s) {
		return errors.New("a session cannot hang below itself")
	}
	if !slices.Contains(s.children, child) {
		s.children, child.parents = append(s.children, child), append(child.parents, s)
	}
	return nil
}

// family is the session and all below it, each once.
func (s *session) family() []*session {
	return s.walk(func(s *session) []*session { return s.children })
}

func (s *session) walk(next func(*session) []*session) []*session {
	found := []*session{s}
	for i := 0; i < len(found); i++ {
		for _, other := range next(found[i]) {
			if !slices.Contains(found, other) {
				found = append(found, other)
			}
		}
	}
	return found
}

// listeners is the connections that a message travels up to.
func (s *session) listeners() (all []*connection) {
	for _, above := range s.walk(func(s *session) []*session { return s.parents }) {
		all = append(all, above.connections...)
	}
	return all
}

// settle gives a session and those below it the states that their connections call for.
func (m *Manager) settle(s *session) {
	for _, member := range s.family() {
		next := suspended
		if len(member.listeners()) > 0 {
			next = running
		}
		if member.state != next {
			member.state, member.since = next, m.Now()
		}
	}
}

// openMailbox is for each change to what a player's mailbox says.
func (m *Manager) openMailbox(s *session) {
	receiver := s.actor
	m.Office.Open(&post.Mailbox{Receiver: receiver, Channels: s.channels, Muted: s.muted, Deliver: func(message play.Message) {
		var listeners []*connection
		var foreground []bool
		m.locked(func() {
			listeners = s.listeners()
			for _, c := range listeners {
				foreground = append(foreground, c.current == s)
			}
		})
		for i, c := range listeners {
			c.show(message, receiver, foreground[i])
		}
	}})
}

// endIf ends a session and all below it, if a condition holds once it is the user's turn.
func (m *Manager) endIf(s *session, condition func() bool) {
	var user uuid.UUID
	if m.locked(func() { user = s.actor.User }); user != uuid.Nil {
		defer m.takeTurn(user)()
	}
	m.end(s, condition)
}

func (m *Manager) end(s *session, condition func() bool) {
	var leaving []play.Actor
	m.locked(func() {
		if s.state == done || !condition() {
			return
		}
		listeners := s.listeners()
		for _, parent := range s.parents {
			parent.children = slices.DeleteFunc(parent.children, func(child *session) bool { return child == s })
		}
		for _, member := range s.family() {
			if member.state = done; member.actor.Player != uuid.Nil {
				leaving = append(leaving, member.actor)
				delete(m.players, member.actor.Player)
				m.Office.Close(member.actor.Player)
			} else if m.users[member.actor.User] == member {
				delete(m.users, member.actor.User)
			}
		}
		for _, c := range listeners {
			c.rebind()
		}
	})
	for _, actor := range leaving {
		// If this fails, the stage's sweep finds the avatar.
		_, _ = m.step(context.Background(), stage.Request{Step: stage.Leave, Actor: actor})
	}
}
