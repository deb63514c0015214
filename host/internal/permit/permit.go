// Package permit says who may change what, and where they may build, fly and enter.
package permit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// ErrDenied is the cause of every refusal.
var ErrDenied = errors.New("not allowed")

func deny(format string, arguments ...any) error {
	return fmt.Errorf("%w: %s", ErrDenied, fmt.Sprintf(format, arguments...))
}

// Person is a user, with the owner ids that are bound to it and its groups.
type Person struct {
	ID             uuid.UUID
	Owners, Groups []uuid.UUID
	Role           play.Role
}

// Of returns the person behind an actor.
func Of(a play.Actor) Person { return Person{a.User, a.Owners, a.Groups, a.Role} }

// Owns reports whether an owner id is the person's. What has no owner is nobody's.
func (p Person) Owns(owner uuid.UUID) bool {
	return owner != uuid.Nil && (owner == p.ID || slices.Contains(p.Owners, owner))
}

// Owner returns the owner of a loaded object's root part, or zero.
func Owner(o region.Object) uuid.UUID {
	if l := o.Linkset(); l != nil {
		details, _ := l.Parts[0].Details() // a damaged record has no owner
		return details.OwnerID
	}
	return uuid.Nil
}

// IsAvatar reports whether a loaded object walks, or is a player.
func IsAvatar(o region.Object) bool {
	_, err := o.Get("avatar", "gait")
	return err == nil || o.Type() == region.TypePlayer
}

// Edit refuses to let a person change a loaded object that is not theirs, or is an avatar.
func Edit(who Person, o region.Object) error {
	switch {
	case who.Role == play.Admin:
		return nil
	case !who.Owns(Owner(o)):
		return deny("it is not yours")
	case IsAvatar(o):
		return deny("it is an avatar")
	}
	return nil
}

// Delete asks of each descendant too, since those go with it.
func Delete(who Person, o region.Object) error {
	if err := Edit(who, o); err != nil {
		return err
	}
	foreign := func(member region.Object) bool {
		// An item from a template has no owner until it is dropped.
		unownedItem := member.Loaded() && Owner(member) == uuid.Nil && held(member) && !IsAvatar(member)
		return !unownedItem && Edit(who, member) != nil
	}
	if slices.ContainsFunc(o.Family(), foreign) {
		return deny("it holds something that is not yours to delete")
	}
	return nil
}

// Set refuses to let a person give a loaded object some values.
func Set(who Person, o region.Object, values region.Values) error {
	if err := cmp.Or(Edit(who, o), checkKeys(who, values)); err != nil {
		return err
	}
	if l := o.Linkset(); l != nil {
		if err := PhysicalAfter(o.Scene(), who, l, values, o); err != nil {
			return err
		}
	}
	if _, moves := values["world"]["position"]; !moves {
		return nil
	}
	var at mgl32.Vec3
	if err := read(values, "world", "position", &at); err != nil {
		return err
	}
	return Place(o.Scene(), who, at, 0, o)
}

// writable is the keys that an owner may set. Those that set an object moving are not among
// them, since it could then be parked on anyone's land.
var writable = map[string][]string{
	"world": {"name", "label", "position", "rotation", "scale", "shape", "prim", "mesh", "materials"},
	"physics": {
		"physical", "phantom", "temporary", "angular_velocity", "buoyancy", "gravity", "locked_axes",
		"material", "shape_type", "density", "friction", "restitution",
	},
	"animation": nil, "light": nil, "sound": nil,
}

// checkKeys refuses the values that only an admin may set.
func checkKeys(who Person, values region.Values) error {
	if who.Role == play.Admin {
		return nil
	}
	for _, namespace := range slices.Sorted(maps.Keys(values)) {
		keys, open := writable[namespace]
		if !open {
			return deny("only an admin can set %.80q; you can set %s", namespace, strings.Join(slices.Sorted(maps.Keys(writable)), ", "))
		}
		for _, key := range slices.Sorted(maps.Keys(values[namespace])) {
			if keys != nil && !slices.Contains(keys, key) {
				return deny("of %s you can set %s, but not %.80q", namespace, strings.Join(keys, ", "), key)
			}
		}
	}
	return nil
}
