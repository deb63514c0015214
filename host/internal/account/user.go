package account

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/host/play"
)

// The limits on one user. Those on preferences hold for each player too.
const (
	MaxPlayers       = 8
	MaxOwners        = 256
	MaxGroups        = 64
	MaxChannels      = 32
	MaxAliases       = 100
	MaxLoginCommands = 16
	MaxPromptBytes   = 200
	// MaxWordBytes is for the name of an alias or a channel.
	MaxWordBytes = 64
	// MaxPreferenceBytes is for all the aliases and login commands together.
	MaxPreferenceBytes = 16 << 10
)

// Role says what a user may do.
type Role = play.Role

// Each role may do all that the next may.
const (
	Admin   = play.Admin
	Builder = play.Builder
	Visitor = play.Visitor
)

func checkRole(r Role) error {
	if !r.AtLeast(Visitor) {
		return errorf(ErrInvalid, "there is no role %.40q: choose admin, builder or visitor", r)
	}
	return nil
}

// Preferences is how a user or a player likes the command line.
type Preferences struct {
	Prompt        string            `json:"prompt"`
	Aliases       map[string]string `json:"aliases"`
	LoginCommands []string          `json:"login_commands"`
}

// Player is one of a user's characters. Its avatar has its id.
type Player struct {
	ID          uuid.UUID   `json:"id"`
	Name        string      `json:"name"`
	Preferences Preferences `json:"preferences"`
	Channels    []string    `json:"channels"`
	// Played says that it has had an avatar.
	Played bool `json:"played"`
}

// User is an account. Each one returned is the caller's own copy, and its maps of aliases are not nil.
type User struct {
	ID      uuid.UUID `json:"id"`
	Name    string    `json:"name"`
	Role    Role      `json:"role"`
	Created time.Time `json:"created"`
	// PasswordSet changes whenever the password does, and is zero if there is none.
	PasswordSet time.Time `json:"password_set,omitzero"`
	// Owners is the owner ids bound to the user, besides ID.
	Owners      []uuid.UUID `json:"owners"`
	Preferences Preferences `json:"preferences"`
	Players     []Player    `json:"players"`
	LastPlayer  uuid.UUID   `json:"last_player"`
	Groups      []uuid.UUID `json:"groups"`
}

// clone shares nothing with the original, and has no nil in it.
func (p Preferences) clone() Preferences {
	aliases := map[string]string{}
	maps.Copy(aliases, p.Aliases)
	return Preferences{p.Prompt, aliases, append([]string{}, p.LoginCommands...)}
}

func (u User) clone() User {
	u.Owners, u.Groups = append([]uuid.UUID{}, u.Owners...), append([]uuid.UUID{}, u.Groups...)
	u.Preferences, u.Players = u.Preferences.clone(), append([]Player{}, u.Players...)
	for i, player := range u.Players {
		u.Players[i].Preferences, u.Players[i].Channels = player.Preferences.clone(), append([]string{}, player.Channels...)
	}
	return u
}

func (u User) check() error {
	err := cmp.Or(checkRole(u.Role), u.Preferences.check(),
		checkCount("players", len(u.Players), MaxPlayers), checkCount("owner ids", len(u.Owners), MaxOwners), checkCount("groups", len(u.Groups), MaxGroups))
	if slices.Contains(u.Groups, uuid.Nil) || slices.Contains(u.Owners, uuid.Nil) {
		return errorf(ErrInvalid, "the id of all zeros stands for nobody")
	}
	for _, player := range u.Players {
		err = cmp.Or(err, player.Preferences.check(), checkCount("channels", len(player.Channels), MaxChannels))
		for _, channel := range player.Channels {
			err = cmp.Or(err, checkText("a channel's name", channel, MaxWordBytes))
		}
	}
	return err
}

func (p Preferences) check() error {
	err := cmp.Or(checkText("a prompt", p.Prompt, MaxPromptBytes),
		checkCount("aliases", len(p.Aliases), MaxAliases), checkCount("login commands", len(p.LoginCommands), MaxLoginCommands))
	size := 0
	for name, line := range p.Aliases {
		if name == "" || strings.ContainsFunc(name, unicode.IsSpace) {
			return errorf(ErrInvalid, "an alias's name is one word, not %.40q", name)
		}
		err = cmp.Or(err, checkText("an alias's name", name, MaxWordBytes), checkText("an alias", line, link.MaxLineBytes))
		size += len(name) + len(line)
	}
	for _, line := range p.LoginCommands {
		err = cmp.Or(err, checkText("a login command", line, link.MaxLineBytes))
		size += len(line)
	}
	return cmp.Or(err, checkCount("bytes of aliases and login commands", size, MaxPreferenceBytes))
}

func checkCount(what string, count, most int) error {
	if count > most {
		return errorf(ErrInvalid, "the limit is %d %s", most, what)
	}
	return nil
}

func checkText(what, text string, most int) error {
	if len(text) > most {
		return errorf(ErrInvalid, "%s may have at most %d bytes", what, most)
	} else if terminal.Text(text) != text {
		return errorf(ErrInvalid, "%s must be UTF-8 with no control characters", what)
	}
	return nil
}
