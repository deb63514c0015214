package stage

import (
	"cmp"
	"slices"

	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// A region's flavor is in its keyed data.
const (
	flavorSpace, flavorKey = "play", "flavor"
	standardFlavor         = "standard"
)

// flavors is those defined in Go, by name.
type flavors map[string]play.Flavor

func builtInFlavors() flavors {
	return flavors{
		standardFlavor: {Name: standardFlavor},
		"gallery": {Name: "gallery", Commands: []string{
			"look", "where", "stats", "go", "fly", "stop", "sit", "stand", "say", "whisper", "shout", "emote", "inventory", "wear", "remove",
		}},
	}
}

// of returns a region's flavor: the one that it names, with any parts that it sets itself.
func (all flavors) of(s *region.Scene) play.Flavor {
	var own play.Flavor
	_ = s.Data(flavorSpace, flavorKey, &own) // without one it is standard
	flavor := all[cmp.Or(own.Name, standardFlavor)]
	flavor.Name, flavor.Avatar = cmp.Or(own.Name, standardFlavor), cmp.Or(own.Avatar, flavor.Avatar, region.AvatarTemplate)
	if len(own.Commands) > 0 {
		flavor.Commands = own.Commands
	}
	flavor.Own = slices.Concat(flavor.Own, own.Own)
	return flavor
}

// everywhere is the verbs that no flavor takes away, or people could be trapped in it.
var everywhere = []string{"teleport", "home", "flavor"}

func (all flavors) allows(flavor play.Flavor, verb string) bool {
	if slices.Contains(everywhere, verb) || slices.Contains(flavor.Own, verb) || slices.Contains(flavor.Commands, verb) {
		return true
	}
	for _, other := range all {
		if slices.Contains(other.Own, verb) {
			return false
		}
	}
	return len(flavor.Commands) == 0
}

// dress gives an avatar the flavor's template, if it was last given another and the template exists.
func dress(avatar region.Object, flavor play.Flavor) error {
	state := players.Get(avatar)
	if _, known := region.TemplateRef(flavor.Avatar).In(avatar.Scene()); !known || state == nil || state.Template == flavor.Avatar {
		return nil
	}
	user, name := state.User, state.Name
	if err := avatar.Become(flavor.Avatar); err != nil {
		return err
	}
	_, err := avatar.Set(playerValues(play.Actor{User: user, PlayerName: name}, flavor))
	return err
}
