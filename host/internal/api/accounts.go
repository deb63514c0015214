package api

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/account"
)

// Identity is what the routes of this file use. Without accounts, only the host's token works.
type Identity struct{ Accounts *account.Accounts }

func accountRoutes() map[string]handler {
	all := map[string]handler{
		"POST /login":    logIn,
		"POST /register": register,
		"POST /logout":   logOut,
		"GET /me":        getMe,

		"GET /registration":   getRegistration,
		"PATCH /registration": patchRegistration,

		"GET /users":                          listUsers,
		"POST /users":                         createUser,
		"GET /users/{user}":                   onUser(func(_ *call, user account.User) (any, error) { return user, nil }),
		"PATCH /users/{user}":                 changeUser(setRole),
		"DELETE /users/{user}":                onUser(deleteUser),
		"PUT /users/{user}/password":          changeUser(setPassword),
		"PUT /users/{user}/owners/{id}":       changeUser(withID(bindOwner)),
		"DELETE /users/{user}/owners/{id}":    changeUser(withID(unbindOwner)),
		"PUT /users/{user}/groups/{id}":       changeUser(withID(setGroup)),
		"DELETE /users/{user}/groups/{id}":    changeUser(withID(setGroup)),
		"GET /users/{user}/tokens":            onUser(listTokens),
		"POST /users/{user}/tokens":           onUser(issueToken),
		"DELETE /users/{user}/tokens/{token}": onUser(revokeToken),
	}
	for pattern, handle := range all {
		all[pattern] = func(c *call) (any, error) {
			if c.Accounts == nil {
				return nil, refuse(http.StatusNotFound, "this host has no accounts")
			}
			c.writer.Header().Set("Cache-Control", "no-store")
			return handle(c)
		}
	}
	return all
}

type credentials struct{ Name, Password string }

func logIn(c *call) (any, error) {
	var body credentials
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	return c.loggedIn(c.Accounts.Authenticate(c.Context(), body.Name, body.Password, c.RemoteAddr))
}

func register(c *call) (any, error) {
	var body credentials
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	c.status = http.StatusCreated
	return c.loggedIn(c.Accounts.Register(c.Context(), body.Name, body.Password, c.RemoteAddr))
}

func (c *call) loggedIn(user account.User, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	secret, token, err := c.Accounts.IssueLogin(c.Context(), user)
	return object{"token": secret, "expires": token.Expires, "user": user}, err
}

// logOut leaves a lasting token alone, since scripts may be using it too.
func logOut(c *call) (any, error) {
	if c.caller.token.Expires.IsZero() {
		return nil, refuse(http.StatusConflict, "this token did not come from a login, so logging out does not end it")
	}
	return nil, c.Accounts.RevokeToken(c.Context(), c.caller.ID, c.caller.token.ID)
}

func getMe(c *call) (any, error) { return c.caller.User, nil }

func getRegistration(c *call) (any, error) {
	settings, err := c.Accounts.Settings(c.Context())
	preferences := settings.Preferences
	return object{
		"open": settings.RegistrationOpen, "role": settings.Role,
		"prompt": preferences.Prompt, "aliases": preferences.Aliases, "login_commands": preferences.LoginCommands,
	}, err
}

func patchRegistration(c *call) (any, error) {
	var body struct {
		Open          *bool
		Role, Prompt  *string
		Aliases       map[string]*string
		LoginCommands *[]string
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	err := c.Accounts.UpdateSettings(c.Context(), func(s *account.Settings) error {
		preferences := &s.Preferences
		s.RegistrationOpen, s.Role = *cmp.Or(body.Open, &s.RegistrationOpen), *cmp.Or((*account.Role)(body.Role), &s.Role)
		preferences.Prompt, preferences.LoginCommands = *cmp.Or(body.Prompt, &preferences.Prompt), *cmp.Or(body.LoginCommands, &preferences.LoginCommands)
		for name, line := range body.Aliases {
			if delete(preferences.Aliases, name); line != nil && *line != "" {
				preferences.Aliases[name] = *line
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return getRegistration(c)
}

func listUsers(c *call) (any, error) {
	all, err := c.Accounts.List(c.Context())
	if err != nil {
		return nil, err
	}
	byName := map[string]account.User{}
	for _, user := range all {
		byName[strings.ToLower(user.Name)] = user
	}
	page, next, err := c.pageOf(slices.Sorted(maps.Keys(byName)))
	users := []account.User{}
	for _, name := range page {
		users = append(users, byName[name])
	}
	return object{"users": users, "next": next}, err
}

func createUser(c *call) (any, error) {
	var body struct{ Name, Password, Role string }
	settings, err := c.Accounts.Settings(c.Context())
	if err := cmp.Or(err, c.decode(&body)); err != nil {
		return nil, err
	}
	c.status = http.StatusCreated
	return c.Accounts.Create(c.Context(), body.Name, body.Password, cmp.Or(account.Role(body.Role), settings.Role))
}

// onUser finds the user of the path, by name or by id.
func onUser(action func(*call, account.User) (any, error)) handler {
	return func(c *call) (any, error) {
		user, err := c.Accounts.ByName(c.Context(), c.PathValue("user"))
		if id, notID := uuid.Parse(c.PathValue("user")); notID == nil && strings.Contains(c.PathValue("user"), "-") {
			user, err = c.Accounts.ByID(c.Context(), id)
		}
		if err != nil {
			return nil, err
		}
		return action(c, user)
	}
}

// changeUser answers with the user as changed.
func changeUser(change func(c *call, user uuid.UUID) error) handler {
	return onUser(func(c *call, user account.User) (any, error) {
		if err := change(c, user.ID); err != nil {
			return nil, err
		}
		return c.Accounts.ByID(c.Context(), user.ID)
	})
}

func withID(change func(c *call, user, id uuid.UUID) error) func(*call, uuid.UUID) error {
	return func(c *call, user uuid.UUID) error {
		id, err := parseID("id", c.PathValue("id"))
		if err != nil {
			return err
		}
		return change(c, user, id)
	}
}

func deleteUser(c *call, user account.User) (any, error) {
	return nil, c.Accounts.Delete(c.Context(), user.ID)
}

func setRole(c *call, user uuid.UUID) error {
	var body struct{ Role string }
	if err := c.decode(&body); err != nil {
		return err
	}
	return c.Accounts.Update(c.Context(), user, func(u *account.User) error { u.Role = account.Role(body.Role); return nil })
}

func setPassword(c *call, user uuid.UUID) error {
	var body struct{ Password string }
	if err := c.decode(&body); err != nil {
		return err
	}
	return c.Accounts.SetPassword(c.Context(), user, body.Password)
}

func bindOwner(c *call, user, owner uuid.UUID) error {
	return c.Accounts.BindOwner(c.Context(), user, owner)
}

func unbindOwner(c *call, user, owner uuid.UUID) error {
	return c.Accounts.UnbindOwner(c.Context(), user, owner)
}

func setGroup(c *call, user, group uuid.UUID) error {
	return c.Accounts.Update(c.Context(), user, func(u *account.User) error {
		switch at := slices.Index(u.Groups, group); {
		case c.Method == http.MethodPut && at < 0:
			u.Groups = append(u.Groups, group)
		case c.Method == http.MethodDelete && at < 0:
			return refuse(http.StatusNotFound, "%s is not in the group %s", u.Name, group)
		case c.Method == http.MethodDelete:
			u.Groups = slices.Delete(u.Groups, at, at+1)
		}
		return nil
	})
}

func listTokens(c *call, user account.User) (any, error) {
	tokens, err := c.Accounts.Tokens(c.Context(), user.ID)
	return object{"tokens": tokens}, err
}

// NewToken is the only sight of a token's secret.
type NewToken struct {
	Secret  string    `json:"token"`
	ID      uuid.UUID `json:"id"`
	Label   string    `json:"label"`
	Created time.Time `json:"created"`
}

func issueToken(c *call, user account.User) (any, error) {
	var body struct{ Label string }
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	secret, token, err := c.Accounts.IssueToken(c.Context(), user.ID, body.Label)
	c.status = http.StatusCreated
	return NewToken{secret, token.ID, token.Label, token.Created}, err
}

func revokeToken(c *call, user account.User) (any, error) {
	id, err := uuid.Parse(c.PathValue("token"))
	if err != nil { // not quoted, since it may be the secret
		return nil, property.Errorf("token", "wants a token's id, which is a UUID")
	}
	return nil, c.Accounts.RevokeToken(c.Context(), user.ID, id)
}
