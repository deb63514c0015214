package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/play"
)

// maxShared is how many connections may share the session of a user who is no admin.
const maxShared = 16

// level is one step of control's way down: from the login object to the user, or on to a player.
type level struct {
	// ask may refuse, and changes nothing that undo does not take back.
	ask func() error
	// commit can fail only at the lowest level, which therefore commits first.
	commit func() error
	undo   func()
}

func descend(levels ...level) (err error) {
	asked := 0
	for ; asked < len(levels) && err == nil; asked++ {
		err = levels[asked].ask()
	}
	for i := len(levels) - 1; i >= 0 && err == nil; i-- {
		err = levels[i].commit()
	}
	for i := asked - 1; i >= 0 && err != nil; i-- {
		levels[i].undo()
	}
	return err
}

func actorOf(user account.User, player account.Player) play.Actor {
	return play.Actor{
		User: user.ID, UserName: user.Name, Role: user.Role, Owners: user.Owners, Groups: user.Groups,
		Player: player.ID, PlayerName: player.Name,
	}
}

func (m *Manager) admit(actor play.Actor) (err error) {
	for i := 0; i < len(m.Rules) && err == nil; i++ {
		if admit := m.Rules[i].Admit; admit != nil {
			err = post.Guard(m.Logger, func() error { return admit(actor) })
		}
	}
	return err
}

// userLevel joins the user's session, or a new one. The descent needs the user's turn.
func (c *connection) userLevel(user account.User, token string) (root *session, _ level) {
	m := c.manager
	actor := actorOf(user, account.Player{})
	m.locked(func() {
		if root = m.users[user.ID]; root == nil {
			root = m.newSession(actor, user.Preferences)
			root.limiter = c.limiter
		}
	})
	return root, level{
		ask: func() (err error) {
			m.locked(func() {
				if len(root.connections) >= maxShared && actor.Role != play.Admin {
					err = fmt.Errorf("you have %d connections already, which is the limit", maxShared)
				}
			})
			return cmp.Or(err, m.admit(actor))
		},
		commit: func() error {
			m.locked(func() {
				if user.ID != uuid.Nil {
					m.users[user.ID] = root
				}
				root.connections, c.root, c.token, c.passwordSet = append(root.connections, c), root, token, user.PasswordSet
				if actor.Role != play.Admin {
					c.limiter = root.limiter
				}
				m.settle(root)
				c.rebind()
			})
			return nil
		},
		undo: func() {},
	}
}

// playerLevel puts a player in the world, unless it is there, and has the connection drive it. A guest has no parent.
func (c *connection) playerLevel(ctx context.Context, parent *session, player account.Player, step stage.Request) level {
	m := c.manager
	var s *session
	actor, to := step.Actor, step.To
	step.Step = stage.Ask
	return level{
		ask: func() error {
			m.locked(func() {
				if s = m.players[actor.Player]; s == nil {
					// It is listed from now, or the sweep would take its avatar for a ghost.
					s = m.newSession(actor, player.Preferences)
					s.channels, m.players[actor.Player] = player.Channels, s
				} else if to == nil {
					step.Step = stage.Locate
				}
			})
			if err := m.admit(actor); err != nil || step.Step == stage.Locate {
				return err
			}
			_, err := m.step(ctx, step)
			if step.Step = stage.Enter; err != nil && to == nil && !errors.Is(err, stage.ErrUnsure) {
				return fmt.Errorf("%w; add --home to start in your workroom", err)
			}
			return err
		},
		commit: func() error {
			reply, err := m.step(ctx, step)
			if errors.Is(err, stage.ErrNoAvatar) {
				reply, err = m.step(ctx, stage.Request{Step: stage.Enter, Actor: actor})
			}
			if err != nil {
				return err
			}
			m.locked(func() { err = c.drive(parent, s, reply.Place) })
			return err
		},
		undo: func() { m.end(s, func() bool { return s.state == fresh }) },
	}
}

// drive needs the mutex.
func (c *connection) drive(parent, player *session, place stage.Place) error {
	if parent == nil {
		c.guest, player.connections = player, []*connection{c}
	} else if err := parent.adopt(player); err != nil {
		return err
	}
	c.current, player.place = player, place
	c.manager.openMailbox(player)
	c.manager.settle(player)
	for _, listener := range player.listeners() {
		listener.rebind()
	}
	return nil
}

// pick returns a user's player by name, or else the last one played. A user who has none is given one.
func (m *Manager) pick(ctx context.Context, user account.User, name string) (account.Player, error) {
	if len(user.Players) == 0 && name == "" {
		return m.Accounts.AddPlayer(ctx, user.ID, user.Name)
	}
	at := slices.IndexFunc(user.Players, func(p account.Player) bool { return sameName(p.Name, name) || name == "" && p.ID == user.LastPlayer })
	if at < 0 && name != "" {
		return account.Player{}, fmt.Errorf("you have no player %.40q", name)
	}
	return user.Players[max(at, 0)], nil
}

// play descends to one of a user's players, through the user's level unless the connection is there already.
func (r request) play(known account.User, name string) error {
	m, ctx := r.manager, r.Context
	release := m.takeTurn(known.ID)
	// Again, now that it cannot change unseen.
	user, err := m.Accounts.ByID(ctx, known.ID)
	if err == nil && r.target == nil && !user.PasswordSet.Equal(known.PasswordSet) {
		err = account.ErrCredentials
	}
	m.locked(func() {
		if r.root != nil && r.root.state == done { // nothing would ever end a player's session below it
			err = errEnded
		}
	})
	var player account.Player
	if err == nil {
		player, err = m.pick(ctx, user, name)
	}
	arriving := r.target == nil || !m.Has(player.ID)
	if err == nil {
		err = descend(r.levels(user, player)...)
	}
	if release(); err != nil {
		return err
	}
	if user.LastPlayer != player.ID {
		_ = m.Accounts.Update(ctx, user.ID, func(u *account.User) error { // the next login tries again
			for i := range u.Players {
				u.Players[i].Played = u.Players[i].Played || u.Players[i].ID == player.ID
			}
			u.LastPlayer = player.ID
			return nil
		})
	}
	if r.reply("You are %s.", player.Name); arriving {
		r.runLoginCommands(ctx, player.Preferences.LoginCommands)
	}
	return nil
}

func (r request) levels(user account.User, player account.Player) (levels []level) {
	var root *session
	if r.manager.locked(func() { root = r.root }); root == nil {
		var first level
		root, first = r.userLevel(user, "")
		levels = append(levels, first)
	}
	step := stage.Request{Actor: actorOf(user, player), New: !player.Played, Homeless: user.LastPlayer == uuid.Nil}
	if r.Has("home") {
		step.To = &play.Journey{Region: stage.Workroom(user.ID)}
	}
	return append(levels, r.playerLevel(r.Context, root, player, step))
}

func (c *connection) runLoginCommands(ctx context.Context, lines []string) {
	if c.scripted { // they could otherwise set one another off for ever
		return
	}
	c.scripted = true
	defer func() { c.scripted = false }()
	for _, line := range lines {
		if c.pace(ctx) != nil {
			return
		} else if err := c.execute(ctx, typed(line)); err != nil {
			c.complain(err)
		}
	}
}
