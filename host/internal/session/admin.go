package session

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/console"
	"github.com/heartland-sim/heartland/host/play"
)

// onUser makes a syntax of an action on the user that a field names.
func onUser(pattern, summary string, action func(request, account.User) error) play.Syntax {
	return play.Syntax{Pattern: pattern, Summary: summary, Run: platform(func(r request) error {
		user, err := r.manager.Accounts.ByName(r.Context, r.Args["user"])
		if err == nil {
			err = action(r, user)
		}
		if len(r.Messages) == 0 {
			r.Reply("Done.")
		}
		return err
	})}
}

func adminCommands() []play.Command {
	id := play.Field{Name: "id", Check: func(text string) error {
		if uuid.Validate(text) != nil {
			return errors.New("an id is a UUID")
		}
		return nil
	}}
	role := play.Field{Name: "role", Choices: []string{string(play.Visitor), string(play.Builder), string(play.Admin)}}
	return []play.Command{{
		Verb: "users", Summary: "Manage accounts.", Platform: true, Role: play.Admin, Fields: []play.Field{id, role},
		Syntaxes: []play.Syntax{
			{Summary: "list", Run: platform(listUsers)},
			onUser("role <user> <role>", "", func(r request, user account.User) error {
				return r.manager.Accounts.Update(r.Context, user.ID, func(u *account.User) error { u.Role = account.Role(r.Args["role"]); return nil })
			}),
			onUser("bind <user> <id>", "give the user what an owner id from an archive owns", func(r request, user account.User) error {
				return r.manager.Accounts.BindOwner(r.Context, user.ID, uuid.MustParse(r.Args["id"]))
			}),
			onUser("unbind <user> <id>", "", func(r request, user account.User) error {
				return r.manager.Accounts.UnbindOwner(r.Context, user.ID, uuid.MustParse(r.Args["id"]))
			}),
			onUser("kick <user>", "end the user's sessions at this host", kick),
			onUser("delete <user>", "what the user built stays", func(r request, user account.User) error {
				return r.manager.Accounts.Delete(r.Context, user.ID)
			}),
		},
	}, {
		Verb: "tokens", Summary: "Manage API tokens.", Platform: true, Role: play.Admin, Fields: []play.Field{id},
		Syntaxes: []play.Syntax{
			onUser("list <user>", "", listTokens),
			onUser("new <user> <label...>", "it is shown once", func(r request, user account.User) error {
				secret, _, err := r.manager.Accounts.IssueToken(r.Context, user.ID, r.Args["label"])
				r.Reply("%s", secret)
				return err
			}),
			onUser("revoke <user> <id>", "", func(r request, user account.User) error {
				return r.manager.Accounts.RevokeToken(r.Context, user.ID, uuid.MustParse(r.Args["id"]))
			}),
		},
	}}
}

func listUsers(r request) error {
	const mostRows = 200
	users, err := r.manager.Accounts.List(r.Context)
	var rows [][]string
	for _, user := range users[:min(len(users), mostRows)] {
		rows = append(rows, []string{user.Name, string(user.Role), user.ID.String()})
	}
	r.Reply("%s\n%d in all.", console.Table(rows), len(users))
	return err
}

func listTokens(r request, user account.User) error {
	tokens, err := r.manager.Accounts.Tokens(r.Context, user.ID)
	var rows [][]string
	for _, token := range tokens {
		rows = append(rows, []string{token.ID.String(), token.Created.Format(time.DateOnly), token.Label})
	}
	r.Reply("%s", cmp.Or(console.Table(rows), "There are none."))
	return err
}

func kick(r request, user account.User) error {
	m := r.manager
	defer m.takeTurn(user.ID)()
	var root *session
	if m.locked(func() { root = m.users[user.ID] }); root == nil {
		return fmt.Errorf("%s has no session at this host", user.Name)
	}
	m.evict(root, "An admin has ended your session.")
	return nil
}
