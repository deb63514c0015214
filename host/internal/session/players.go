package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/console"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/host/play"
)

func playerCommands() []play.Command {
	return []play.Command{{
		Verb: "players", Summary: "List, add and switch between your players. '@NAME command' speaks to one without switching.",
		Platform: true, Fields: []play.Field{homeOption},
		Syntaxes: []play.Syntax{
			{Run: withAccount(listPlayers)}, {Pattern: "list", Run: withAccount(listPlayers)},
			{Pattern: "new <name>", Summary: "add one, and switch to it", Run: withAccount(func(r request, user account.User) error {
				player, err := r.manager.Accounts.AddPlayer(r.Context, user.ID, r.Args["name"])
				if err != nil {
					return err
				}
				return r.play(user, player.Name)
			})},
			{Pattern: "switch [name]", Summary: "drive it, while the others stay in the world", Run: withAccount(func(r request, user account.User) error {
				return r.play(user, r.Args["name"])
			})},
			{Pattern: "leave", Summary: "take this one out of the world", Run: forPlayer(func(r request) error {
				r.manager.endIf(r.target, func() bool { return true })
				r.Reply("%s has left the world.", r.Actor.PlayerName)
				return nil
			})},
		},
	}, {
		Verb: "guest", Summary: "Visit a region as a player who is not saved.", Platform: true, Role: play.Admin,
		Syntaxes: []play.Syntax{{Pattern: "[region...]", Run: platform(visit)}},
	}, {
		Verb: "sessions", Summary: "Show your sessions and connections.", Platform: true,
		Syntaxes: []play.Syntax{{Run: platform(listSessions)}, {Pattern: "all", Summary: "everyone's, for an admin", Run: platform(listAllSessions)}},
	}, {
		Verb: "regions", Summary: "List the regions that you can teleport to.", Platform: true,
		Syntaxes: []play.Syntax{{Run: platform(listRegions)}},
	}}
}

// withAccount is platform for a command that needs the user's account.
func withAccount(run func(request, account.User) error) func(*play.Call) error {
	return platform(func(r request) error {
		if r.Actor.User == uuid.Nil {
			return errors.New("the admin token has no account: use 'guest', or log in by name")
		}
		user, err := r.manager.Accounts.ByID(r.Context, r.Actor.User)
		if err != nil {
			return err
		}
		return run(r, user)
	})
}

func listPlayers(r request, user account.User) error {
	everyone := r.manager.everyone()
	var rows [][]string
	for _, player := range user.Players {
		row := []string{player.Name, "not in the world", ""}
		if at := slices.IndexFunc(everyone, func(p stage.Presence) bool { return p.Player == player.ID }); at >= 0 {
			row[1] = "in " + stage.Title(everyone[at].Region, user.ID)
		}
		if player.ID == r.Actor.Player {
			row[2] = "(this one)"
		}
		rows = append(rows, row)
	}
	r.Reply("%s", cmp.Or(console.Table(rows), "You have none yet: 'players switch' makes the first."))
	return nil
}

func visit(r request) error {
	m, to := r.manager, &play.Journey{Region: r.Args["region"]}
	if regions := m.Regions(); to.Region == "" && len(regions) == 0 {
		return errors.New("there is no region to visit")
	} else if to.Region == "" {
		to.Region = regions[0]
	}
	var earlier *session
	var preferences account.Preferences
	m.locked(func() { earlier, preferences = r.guest, r.root.preferences })
	actor := r.Actor
	actor.Player, actor.Guest = uuid.New(), true
	actor.PlayerName = fmt.Sprintf("Guest~%.6s", actor.Player) // no account can have such a name
	if err := descend(r.playerLevel(r.Context, nil, account.Player{Preferences: preferences}, stage.Request{Actor: actor, To: to, New: true})); err != nil {
		return err
	}
	if earlier != nil {
		m.end(earlier, func() bool { return true })
	}
	r.Reply("You are %s.", actor.PlayerName)
	return nil
}

func listRegions(r request) error {
	population := map[string]int{}
	for _, player := range r.manager.everyone() {
		population[player.Region]++
	}
	var rows [][]string
	for _, name := range r.manager.Regions() {
		rows = append(rows, []string{terminal.Text(name), fmt.Sprintf("%d there", population[name])})
	}
	r.Reply("%s", cmp.Or(console.Table(rows), "There are none."))
	return nil
}

func listSessions(r request) error {
	r.manager.locked(func() { r.Reply("%s", console.Table(r.manager.describe(r.root))) })
	return nil
}

func listAllSessions(r request) error {
	const mostRows = 200
	if r.Actor.Role != play.Admin {
		return errors.New("that is for admins")
	}
	m := r.manager
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var rows [][]string
	for _, root := range m.users {
		rows = append(rows, m.describe(root)...)
	}
	for c := range m.connections {
		if c.root == nil || c.root.actor.User == uuid.Nil {
			rows = append(rows, m.describeConnection(c))
		}
	}
	r.Reply("%s\n%d connections, %d users, %d players.", console.Table(rows[:min(len(rows), mostRows)]), len(m.connections), len(m.users), len(m.players))
	return nil
}

// describe needs the mutex, as does describeConnection.
func (m *Manager) describe(root *session) (rows [][]string) {
	for _, s := range root.family() {
		name := "user " + s.actor.UserName
		if s != root {
			name = "  player " + s.actor.PlayerName
		}
		rows = append(rows, []string{fmt.Sprintf("session %d", s.number), name, string(s.state), "for " + m.age(s.since)})
	}
	for _, c := range root.connections {
		rows = append(rows, m.describeConnection(c))
	}
	return rows
}

func (m *Manager) describeConnection(c *connection) []string {
	info, bound := c.link.Info(), "at login"
	if c.current != nil {
		bound = "as player " + c.current.actor.PlayerName
	} else if c.root != nil {
		bound = "as user " + c.root.actor.UserName
	}
	details := []string{info.Transport, info.Address, info.Terminal}
	if info.Secure {
		details[0] += "+tls"
	}
	if info.TerminalName != "" {
		details = append(details, terminal.Text(info.TerminalName))
	}
	if info.Width > 0 {
		details = append(details, fmt.Sprintf("%dx%d", info.Width, info.Height))
	}
	return []string{fmt.Sprintf("connection %d", c.number), bound, "idle " + m.age(c.heard), "for " + m.age(c.opened), strings.Join(details, " ")}
}

func (m *Manager) age(since time.Time) string { return m.Now().Sub(since).Round(time.Second).String() }
