package session

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/play"
)

// The limits on connections that cannot be set.
const (
	// loginTime is how long a connection may stay without logging in.
	loginTime = 5 * time.Minute
	// maxStrangers is how many of those one address may have, unless it is loopback.
	maxStrangers = 16
	// Lines past this rate wait their turn, so that piped input loses none.
	linesPerSecond, lineBurst = 20, 200
)

// connection is the tracker's record of one link.
type connection struct {
	manager *Manager
	link    link.Link
	number  int
	opened  time.Time

	// The manager's mutex guards these. With no root it is bound to the login object, with a
	// root alone to the user's avatar, and otherwise to the avatar of current.
	heard                time.Time
	root, guest, current *session
	// It stays logged in while its token works, or its password is the user's.
	token       string
	passwordSet time.Time

	// Only its own goroutine uses these.
	limiter             *rate.Limiter
	throttled, scripted bool
	quitting            bool
}

// Serve runs a connection until it ends.
func (m *Manager) Serve(ctx context.Context, l link.Link) {
	c := &connection{manager: m, link: l, opened: m.Now(), heard: m.Now(), limiter: rate.NewLimiter(linesPerSecond, lineBurst)}
	if refusal := m.track(c); refusal != "" {
		l.Close(refusal)
		return
	}
	defer m.serving.Done()
	defer c.hangUp()
	c.reply("Welcome to Heartland. Type 'register NAME', 'login NAME' or 'help'.")
	for failed := false; !c.quitting; {
		l.Write(link.Output{Prompt: &link.Prompt{Text: c.prompt(), Failed: failed}})
		input, err := c.read(ctx)
		if err != nil {
			return
		}
		if err = c.handle(ctx, input); err != nil {
			c.complain(err)
		}
		failed = err != nil
	}
}

func (m *Manager) track(c *connection) (refusal string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	switch address := addressOf(c); {
	case m.closed:
		return "The host is stopping."
	case len(m.connections) >= m.Connections:
		return fmt.Sprintf("The host is full: it takes %d connections. Try again later.", m.Connections)
	case address.IsValid() && !address.IsLoopback() && m.strangersFrom(address) >= maxStrangers:
		return fmt.Sprintf("Your address has %d connections that have not logged in, which is the limit.", maxStrangers)
	}
	m.lastNumber++
	c.number, m.connections[c] = m.lastNumber, true
	m.serving.Add(1)
	return ""
}

func addressOf(c *connection) netip.Addr {
	address, _ := netip.ParseAddrPort(c.link.Info().Address)
	return address.Addr().Unmap()
}

func (m *Manager) strangersFrom(address netip.Addr) (count int) {
	for c := range m.connections {
		if c.root == nil && addressOf(c) == address {
			count++
		}
	}
	return count
}

func (c *connection) expire(now time.Time) {
	if c.root == nil && now.Sub(c.opened) >= loginTime {
		c.link.Close(fmt.Sprintf("You did not log in within %v.", loginTime))
	} else if idle := c.manager.Idle; now.Sub(c.heard) >= idle {
		c.link.Close(fmt.Sprintf("You have been idle for %v.", idle))
	}
}

// read returns the next line or token, and steers meanwhile.
func (c *connection) read(ctx context.Context) (link.Input, error) {
	for {
		input, err := c.link.Read(ctx)
		if err != nil {
			return input, err
		}
		var driven play.Actor
		c.manager.locked(func() {
			if c.heard = c.manager.Now(); c.current != nil {
				driven = c.current.actor
			}
		})
		if input.Steer == nil && !input.Active {
			return input, c.pace(ctx)
		} else if input.Steer != nil && driven.Player != uuid.Nil {
			c.manager.Stage.Steer(driven, *input.Steer)
		}
	}
}

func (c *connection) pace(ctx context.Context) error {
	if c.limiter.Tokens() > lineBurst/2 {
		c.throttled = false
	} else if c.limiter.Tokens() < 1 && !c.throttled {
		c.throttled = true
		c.complain(fmt.Errorf("the limit is %d lines a second, so yours will wait their turn", linesPerSecond))
	}
	return c.limiter.Wait(ctx)
}

// hangUp suspends the sessions that only this connection reached, or after quit, ends them.
func (c *connection) hangUp() {
	m := c.manager
	c.link.Close("")
	var root, guest *session
	var user uuid.UUID
	if m.locked(func() {
		if root, guest = c.root, c.guest; root != nil {
			user = root.actor.User
		}
	}); guest != nil {
		m.end(guest, func() bool { return true })
	}
	defer m.takeTurn(user)()
	var halting []play.Actor
	m.locked(func() {
		if delete(m.connections, c); root == nil || root.state == done {
			return
		}
		root.connections = slices.DeleteFunc(root.connections, func(other *connection) bool { return other == c })
		m.settle(root)
		for _, player := range root.children {
			// What it steered must stop, unless another connection is at the controls too.
			if driven := func(other *connection) bool { return other.current == player }; player.state == suspended || driven(c) && !slices.ContainsFunc(root.connections, driven) {
				halting = append(halting, player.actor)
			}
		}
	})
	if root != nil {
		m.end(root, func() bool { return root.state == suspended && (c.quitting || len(root.children) == 0) })
	}
	for _, actor := range halting {
		_, _ = m.step(context.Background(), stage.Request{Step: stage.Halt, Actor: actor}) // it may have left
	}
}

// playing lists the players that the connection can drive. It needs the mutex, as does rebind.
func (c *connection) playing() (all []*session) {
	if c.root != nil {
		all = slices.Clone(c.root.children)
	}
	if c.guest != nil && c.guest.state != done {
		all = append(all, c.guest)
	}
	return slices.DeleteFunc(all, func(s *session) bool { return s.state == done })
}

// rebind lets go of a player whose session has ended, and tells the link who it is.
func (c *connection) rebind() {
	if c.root == nil {
		return
	}
	user := c.root.actor
	state := &link.State{User: user.UserName, Role: string(user.Role), Owners: append([]uuid.UUID{user.User}, user.Owners...), Players: []link.Player{}}
	for _, player := range c.playing() {
		state.Players = append(state.Players, link.Player{ID: player.actor.Player, Name: player.actor.PlayerName})
	}
	if c.current != nil && c.current.state == done {
		c.current = nil
	} else if c.current != nil {
		state.Current = c.current.actor.Player
	}
	c.link.Write(link.Output{State: state})
}
