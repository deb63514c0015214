package session

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/console"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

var (
	homeOption  = play.Field{Name: "home", Kind: play.Flag, Option: true, Help: "start in your workroom"}
	newPassword = []play.Field{
		{Name: "password", Kind: play.Secret, Prompt: "New password", Check: account.CheckPassword},
		{Name: "again", Kind: play.Secret, Prompt: "The same again"},
	}
)

func passwordsMatch(args play.Args) error {
	if args["password"] != args["again"] {
		return errors.New("the two passwords differ")
	}
	return nil
}

func sameName(a, b string) bool { return strings.EqualFold(a, b) }

// loginCommands is those of the login object.
func loginCommands() []play.Command {
	return []play.Command{{
		Verb: "register", Summary: "Make an account, and start in a room of your own.", Platform: true,
		Syntaxes: []play.Syntax{{Pattern: "<name>", Summary: "you are then asked for a password, twice", Run: platform(register)}},
	}, {
		Verb: "login", Summary: "Go on where you left off.", Platform: true,
		Fields: []play.Field{{Name: "password", Kind: play.Secret}, {Name: "player", Option: true, Help: "not the one you last played"}, homeOption},
		Syntaxes: []play.Syntax{{Pattern: "<name> <password>", Run: platform(func(r request) error {
			user, err := r.manager.Accounts.Authenticate(r.Context, r.Args["name"], r.Args["password"], r.link.Info().Address)
			if err != nil {
				return err
			}
			return r.play(user, r.Args["player"])
		})}},
	}}
}

// register does not ask again for a name that will not do, since a pipe's next line is the password.
func register(r request) error {
	if err := r.manager.Accounts.CheckNewcomer(r.Context, r.Args["name"], r.link.Info().Address); err != nil {
		return err
	}
	verb, err := console.Compile(play.Command{Verb: "register", Platform: true, Fields: newPassword, Syntaxes: []play.Syntax{
		{Pattern: "<password> <again>", Check: passwordsMatch, Run: platform(register)},
	}})
	if err != nil {
		return err
	}
	form, err := r.fill(r.Context, verb, "")
	if err != nil {
		return err
	}
	user, err := r.manager.Accounts.Register(r.Context, r.Args["name"], form.Args["password"], r.link.Info().Address)
	if err != nil {
		return err
	}
	r.reply("Welcome, %s. Type 'help' for what you can do.", user.Name)
	return r.play(user, "")
}

// commonCommands apply before and after login.
func commonCommands() []play.Command {
	return []play.Command{{
		Verb: "help", Summary: "List the commands, or explain one.", Platform: true,
		Syntaxes: []play.Syntax{{Pattern: "[command]", Run: platform(help)}},
	}, {
		Verb: "quit", Summary: "Close this connection. If it is your last, your players leave the world.", Platform: true,
		Syntaxes: []play.Syntax{{Run: platform(quit)}},
	}}
}

func quit(r request) error {
	if r.scripted {
		return errors.New("a login command cannot quit")
	}
	r.quitting = true
	r.Reply("Goodbye.")
	return nil
}

func help(r request) error {
	if r.Has("command") {
		name, _ := console.FirstWord(r.Args["command"])
		verb, err := r.find(r.Context, name)
		if err == nil {
			r.Reply("%s", verb.Help())
		}
		return err
	}
	if r.Actor.PlayerName != "" {
		_ = r.send(r.Context, stage.Request{Step: stage.Locate, Actor: r.Actor}) // else those of its last known place will do
	}
	r.Reply("%s\nType 'help COMMAND' for more. An empty answer to a question cancels.", r.verbs().List())
	return nil
}

// logInByToken descends to the user alone, since a program may want no player.
func (c *connection) logInByToken(ctx context.Context, token string) (err error) {
	m := c.manager
	var root *session
	if m.locked(func() { root = c.root }); root != nil {
		return errors.New("you are logged in already")
	}
	user := account.User{Name: "admin", Role: account.Admin}
	if m.IsAdminToken(token) {
		token, user.Preferences.Prompt = "", "%p@%r> "
	} else if user, err = m.Accounts.ByToken(ctx, token); err != nil {
		return err
	} else {
		defer m.takeTurn(user.ID)()
		if user, err = m.Accounts.ByToken(ctx, token); err != nil { // again, now that it cannot change unseen
			return err
		}
	}
	_, first := c.userLevel(user, token)
	if err = descend(first); err == nil {
		c.reply("You are logged in as %s.", user.Name)
	}
	return err
}

// followAccount brings a user's sessions into line with its account.
func (m *Manager) followAccount(id uuid.UUID) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.closed || m.users[id] == nil && m.turns[id] == nil {
		return
	}
	m.serving.Go(func() { // the writer may have the user's turn
		defer m.takeTurn(id)()
		ctx, cancel := context.WithTimeout(context.Background(), stepTimeout)
		defer cancel()
		var root *session
		if m.locked(func() { root = m.users[id] }); root == nil {
			return
		}
		switch user, err := m.Accounts.ByID(ctx, id); {
		case errors.Is(err, region.ErrNotFound):
			m.evict(root, "Your account has been deleted.")
		case err != nil: // it cannot go on with what may be a role that it has lost
			m.evict(root, "Your account cannot be read: log in again.")
		default:
			m.refresh(root, user)
			m.checkCredentials(ctx, root, user)
		}
	})
}

// evict closes a user's connections and ends its sessions. It needs the user's turn.
func (m *Manager) evict(root *session, reason string) {
	m.end(root, func() bool {
		for _, c := range root.connections {
			c.link.Close(reason)
		}
		return true
	})
}

func (m *Manager) refresh(root *session, user account.User) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	root.actor, root.preferences = actorOf(user, account.Player{}), user.Preferences
	for _, player := range user.Players {
		if s := m.players[player.ID]; s != nil {
			s.actor, s.preferences, s.channels = actorOf(user, player), player.Preferences, player.Channels
			m.openMailbox(s)
		}
	}
	for _, c := range root.connections {
		if c.guest != nil {
			c.guest.actor.Role = root.actor.Role
		}
		c.rebind()
	}
}

func (m *Manager) checkCredentials(ctx context.Context, root *session, user account.User) {
	byToken := map[string][]*connection{}
	m.locked(func() {
		for _, c := range root.connections {
			if c.token != "" {
				byToken[c.token] = append(byToken[c.token], c)
			} else if !c.passwordSet.Equal(user.PasswordSet) {
				c.link.Close("Your password has been changed: log in again.")
			}
		}
	})
	for token, connections := range byToken {
		if _, err := m.Accounts.ByToken(ctx, token); err != nil {
			for _, c := range connections {
				c.link.Close("Your token no longer works: log in again.")
			}
		}
	}
}
