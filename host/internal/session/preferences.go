package session

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/console"
	"github.com/heartland-sim/heartland/host/play"
)

func preferenceCommands() []play.Command {
	// Each changes the player's preferences, or with no player the user's, which new players copy.
	edit := func(pattern, summary string, change func(*account.Preferences, play.Args) error) play.Syntax {
		return play.Syntax{Pattern: pattern, Summary: summary, Run: platform(func(r request) error {
			r.Reply("Saved.")
			return r.update(func(preferences *account.Preferences, _ *account.Player) error { return change(preferences, r.Args) })
		})}
	}
	show := func(text func(account.Preferences) string) play.Syntax {
		return play.Syntax{Summary: "show", Run: platform(func(r request) error {
			r.manager.locked(func() { r.Reply("%s", cmp.Or(text(r.target.preferences), "There are none.")) })
			return nil
		})}
	}
	return []play.Command{{
		Verb: "alias", Summary: "Give a command a short name.", Platform: true,
		Syntaxes: []play.Syntax{
			show(listAliases),
			edit("<name> <command...>", "what follows the name takes the place of $*, or is added", func(p *account.Preferences, args play.Args) error {
				p.Aliases[strings.ToLower(args["name"])] = args["command"]
				return nil
			}),
			edit("remove <name>", "", func(p *account.Preferences, args play.Args) error {
				if name := strings.ToLower(args["name"]); p.Aliases[name] != "" {
					delete(p.Aliases, name)
					return nil
				}
				return fmt.Errorf("there is no alias %.40q", args["name"])
			}),
		},
	}, {
		Verb: "prompt", Summary: "Set your prompt: %u is your name, %p your player's and %r its region.", Platform: true,
		Syntaxes: []play.Syntax{
			show(func(p account.Preferences) string { return fmt.Sprintf("%q", p.Prompt) }),
			edit("<text...>", "", func(p *account.Preferences, args play.Args) error {
				p.Prompt = strings.TrimRight(args["text"], " ") + " "
				return nil
			}),
		},
	}, {
		Verb: "onlogin", Summary: "Choose the commands that run when this player comes into the world.", Platform: true,
		Syntaxes: []play.Syntax{
			show(func(p account.Preferences) string { return strings.Join(p.LoginCommands, "\n") }),
			edit("add <command...>", "", func(p *account.Preferences, args play.Args) error {
				p.LoginCommands = append(p.LoginCommands, args["command"])
				return nil
			}),
			edit("clear", "", func(p *account.Preferences, _ play.Args) error { p.LoginCommands = nil; return nil }),
		},
	}, {
		Verb: "password", Summary: "Change your password. Your other connections are closed.", Platform: true,
		Fields:   append([]play.Field{{Name: "old", Kind: play.Secret, Prompt: "Old password"}}, newPassword...),
		Syntaxes: []play.Syntax{{Pattern: "<old> <password> <again>", Check: passwordsMatch, Run: withAccount(changePassword)}},
	}}
}

func listAliases(p account.Preferences) string {
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(p.Aliases)) {
		rows = append(rows, []string{name, p.Aliases[name]})
	}
	return console.Table(rows)
}

// update changes the target's part of the account, and then the sessions. With no player, that is a blank one.
func (r request) update(change func(*account.Preferences, *account.Player) error) error {
	m := r.manager
	if r.Actor.Guest {
		return errors.New("a guest has nothing saved")
	}
	return withAccount(func(r request, user account.User) error {
		defer m.takeTurn(user.ID)()
		err := m.Accounts.Update(r.Context, user.ID, func(u *account.User) error {
			defer func() { user = *u }()
			if at := slices.IndexFunc(u.Players, func(p account.Player) bool { return p.ID == r.Actor.Player }); at >= 0 {
				return change(&u.Players[at].Preferences, &u.Players[at])
			}
			return change(&u.Preferences, &account.Player{})
		})
		if err == nil {
			m.refresh(r.root, user)
		}
		return err
	})(r.Call)
}

func changePassword(r request, user account.User) error {
	m := r.manager
	if _, err := m.Accounts.Authenticate(r.Context, user.Name, r.Args["old"], r.link.Info().Address); err != nil {
		return err
	}
	defer m.takeTurn(user.ID)() // so that this connection has the new password before any is checked
	if err := m.Accounts.SetPassword(r.Context, user.ID, r.Args["password"]); err != nil {
		return err
	}
	user, err := m.Accounts.ByID(r.Context, user.ID)
	m.locked(func() { r.token, r.passwordSet = "", user.PasswordSet })
	r.Reply("Your password is changed.")
	return err
}
