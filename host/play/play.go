// Package play is what a plug-in adds for the people who connect to a host: commands,
// flavors, a character factory, and a say in who gets in and how messages look.
// docs/people.md describes sessions, and docs/plugins.md has an example.
package play

import (
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

// Rules is one plug-in's additions. Every field may be left unset. Functions that are given
// no Scene or Object may be called from any goroutine, and must not wait.
type Rules struct {
	// Commands join the built-in ones, and replace any of the same verb.
	Commands []Command
	Flavors  []Flavor
	// Factory replaces [NewCharacter]. Of several, the last plug-in's is used.
	Factory CharacterFactory
	// Admit may refuse a descent. It is asked for the user, with no player, and then for
	// the player. It must change nothing, since a later level may still refuse.
	Admit func(Actor) error

	// Renderers come before the built-in ones.
	Renderers []Renderer
	// Accept may refuse a message on behalf of a receiver, and the sender of a tell is told why.
	Accept func(Actor, Message) error
	// Delivered runs after a message has been handed to a receiver's connections.
	Delivered func(Actor, Message)
}

// Role is what a user may do. The zero Role is that of someone who has not logged in.
type Role string

// The roles, from the least to the most trusted.
const (
	Visitor Role = "visitor"
	Builder Role = "builder"
	Admin   Role = "admin"
)

// AtLeast reports whether the role is as trusted as another. It is false if either is none of the three.
func (r Role) AtLeast(other Role) bool {
	order := []Role{Visitor, Builder, Admin}
	needed := slices.Index(order, other)
	return needed >= 0 && slices.Index(order, r) >= needed
}

// Actor is who gives a command or receives a message.
type Actor struct {
	// User lasts when the name is reused. It is zero for the holder of the host's admin token.
	User     uuid.UUID
	UserName string
	Role     Role
	// Owners is the owner ids from archives that are bound to the user, and Groups its groups.
	Owners, Groups []uuid.UUID

	// Player is the id of the player and of its avatar, or zero if there is none.
	Player     uuid.UUID
	PlayerName string
	// Guest says that the player is not saved, and ends with its session.
	Guest bool
}

// Flavor is what kind of place a region is.
type Flavor struct {
	Name string
	// Avatar names the template of avatars there, and is region.AvatarTemplate if unset.
	Avatar string
	// Commands lists the verbs of the world commands that apply. If it is empty, all do
	// that no flavor has as its Own.
	Commands []string
	// Own lists verbs that apply here as well, and only in flavors that list them.
	Own []string
	// Admit may refuse a login or a teleport. It must change nothing.
	Admit func(*region.Scene, Actor) error `heartland:"-"`
}
