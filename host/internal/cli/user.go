package cli

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/api"
	"github.com/heartland-sim/heartland/host/internal/remote"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

func accountCommands(Extensions) []*cobra.Command {
	return []*cobra.Command{newUserCommand(), newTokenCommand()}
}

// userPath is below the user that the first argument names.
func (l live) userPath(segments ...string) string {
	return remote.Path(nil, append([]string{"users", l.arguments[0]}, segments...)...)
}

func newUserCommand() *cobra.Command {
	f := &hostFlags{}
	withID := func(verb, id, summary, method, route string) *cobra.Command {
		return liveCommand(f, verb+" NAME "+id, summary, exactly("NAME", id), func(l live) (report, error) {
			return l.document(method, l.userPath(route, l.arguments[1]), nil)
		})
	}
	registration := func(use, summary string, open bool) *cobra.Command {
		return liveCommand(f, use, summary, exactly(), func(l live) (report, error) {
			return l.document(http.MethodPatch, "/registration", document{"open": open})
		})
	}
	command := group("user", "Manage the accounts of a running host",
		liveCommand(f, "list", "List users", exactly(), func(l live) (_ report, err error) {
			list := &userList{}
			list.Users, err = allPages[account.User](l, "users", url.Values{}, "users")
			return list, err
		}),
		liveCommand(f, "show NAME", "Show a user", exactly("NAME"), func(l live) (report, error) {
			return l.document(http.MethodGet, l.userPath(), nil)
		}),
		newUserAddCommand(f), newPasswordCommand(f), newDefaultsCommand(f),
		liveCommand(f, "delete NAME", "Delete a user, but not the user's objects", exactly("NAME"), func(l live) (report, error) {
			return l.document(http.MethodDelete, l.userPath(), nil)
		}),
		liveCommand(f, "role NAME admin|builder|visitor", "Change a user's role", exactly("NAME", "ROLE"), func(l live) (report, error) {
			return l.document(http.MethodPatch, l.userPath(), document{"role": strings.ToLower(l.arguments[1])})
		}),
		withID("bind", "OWNER", "Give a user the objects and parcels of an owner id from an archive", http.MethodPut, "owners"),
		withID("unbind", "OWNER", "Take an owner id from a user", http.MethodDelete, "owners"),
		group("group", "Put users in groups, by the group's id",
			withID("add", "GROUP", "Add a user to a group", http.MethodPut, "groups"),
			withID("remove", "GROUP", "Remove a user from a group", http.MethodDelete, "groups")),
		group("registration", "Say whether people may make their own accounts",
			registration("open", "Let anyone register", true),
			registration("closed", "Let only admins add users", false)),
	)
	f.add(command, "http://"+defaultListen)
	return command
}

const passwordHelp = "The password is asked for on a terminal, and is otherwise the first line of standard input."

func passwordNotAnArgument(command *cobra.Command, arguments []string) error {
	if len(arguments) > 1 { // not quoted, since it may be the password
		return errors.New("give only NAME: the password is asked for, or read from standard input")
	}
	return exactly("NAME")(command, arguments)
}

func newUserAddCommand(f *hostFlags) (command *cobra.Command) {
	role, noPassword := "", false
	command = liveCommand(f, "add NAME", "Create a user", passwordNotAnArgument, func(l live) (_ report, err error) {
		body := document{"name": l.arguments[0], "role": strings.ToLower(role)}
		if !noPassword {
			if body["password"], err = readNewPassword(command); err != nil {
				return nil, err
			}
		}
		return l.document(http.MethodPost, "/users", body)
	})
	command.Long = command.Short + ".\n" + passwordHelp
	command.Flags().StringVar(&role, "role", "", "admin, builder or visitor (default: the `role` that registering gives)")
	command.Flags().BoolVar(&noPassword, "no-password", false, "make an account that only tokens log in")
	return command
}

func newPasswordCommand(f *hostFlags) (command *cobra.Command) {
	command = liveCommand(f, "password NAME", "Set a user's password, and end the user's logins", passwordNotAnArgument, func(l live) (report, error) {
		password, err := readNewPassword(command)
		if err != nil {
			return nil, err
		}
		return l.document(http.MethodPut, l.userPath("password"), document{"password": password})
	})
	command.Long = command.Short + ".\n" + passwordHelp
	return command
}

func newDefaultsCommand(f *hostFlags) *cobra.Command {
	body, aliases, commands := document{}, map[string]any{}, []string{}
	command := liveCommand(f, "defaults", "Show or change what a new user starts with", exactly(), func(l live) (report, error) {
		if len(body) == 0 {
			return l.document(http.MethodGet, "/registration", nil)
		}
		return l.document(http.MethodPatch, "/registration", body)
	})
	flags := command.Flags()
	flags.Func("role", "the `role`: builder or visitor", func(text string) error { body["role"] = strings.ToLower(text); return nil })
	flags.Func("prompt", "the prompt's `text`", func(text string) error { body["prompt"] = text; return nil })
	flags.Func("alias", "add `NAME=COMMAND`, or remove NAME=; may be repeated", func(text string) error {
		name, line, found := strings.Cut(text, "=")
		if aliases[name], body["aliases"] = line, aliases; !found {
			return errors.New("write NAME=COMMAND")
		}
		return nil
	})
	flags.Func("login-command", "replace the login commands with this `command`, or with '' by none; may be repeated", func(text string) error {
		if text != "" {
			commands = append(commands, text)
		}
		body["login_commands"] = commands
		return nil
	})
	return command
}

type userList struct {
	Users []account.User `json:"users"`
}

func (list *userList) writeText(out io.Writer) {
	table := newTable(out)
	fmt.Fprintln(table, "name\trole\tcreated\tplayers\towner ids\tid")
	for _, u := range list.Users {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%s\n", terminal.Text(u.Name), terminal.Text(string(u.Role)), u.Created.Format(time.DateOnly), len(u.Players), len(u.Owners), u.ID)
	}
	_ = table.Flush() // out keeps the error
}

func newTokenCommand() *cobra.Command {
	f, label := &hostFlags{}, ""
	create := liveCommand(f, "create USER", "Issue a token with a user's rights, and print it this once", exactly("USER"), func(l live) (report, error) {
		token := &newToken{}
		return token, l.call(http.MethodPost, l.userPath("tokens"), document{"label": label}, token)
	})
	create.Flags().StringVar(&label, "label", "", "`text` that says what it is for")
	command := group("token", "Manage the API tokens of a running host's users", create,
		liveCommand(f, "list USER", "List a user's tokens and logins", exactly("USER"), func(l live) (report, error) {
			list := &tokenList{}
			return list, l.call(http.MethodGet, l.userPath("tokens"), nil, list)
		}),
		liveCommand(f, "revoke USER ID", "End a token", exactly("USER", "ID"), func(l live) (report, error) {
			return l.document(http.MethodDelete, l.userPath("tokens", l.arguments[1]), nil)
		}),
	)
	f.add(command, "http://"+defaultListen)
	return command
}

type newToken api.NewToken

// writeText prints only the secret, so that the output is a token file.
func (t *newToken) writeText(out io.Writer) { fmt.Fprintln(out, terminal.Text(t.Secret)) }

type tokenList struct {
	Tokens []account.Token `json:"tokens"`
}

func (list *tokenList) writeText(out io.Writer) {
	table := newTable(out)
	fmt.Fprintln(table, "id\tcreated\texpires\tlabel")
	for _, t := range list.Tokens {
		expires := "never"
		if !t.Expires.IsZero() {
			expires = t.Expires.Format(time.RFC3339)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", t.ID, t.Created.Format(time.RFC3339), expires, terminal.Text(t.Label))
	}
	_ = table.Flush() // out keeps the error
}
