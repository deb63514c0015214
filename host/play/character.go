package play

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/region"
)

// Character describes the avatar that a new player needs.
type Character struct {
	Actor
	// Template is that of the region's flavor.
	Template string
	Position mgl32.Vec3
}

// CharacterFactory generates a player's avatar, with the player's id, persistent unless it is
// a guest's, and not yet spawned. An error must leave nothing behind.
type CharacterFactory func(*region.Scene, Character) (region.Object, error)

// NewCharacter is the built-in factory.
func NewCharacter(s *region.Scene, c Character) (region.Object, error) {
	return s.Generate(region.Spec{
		ID: c.Player, Template: c.Template, Persistent: !c.Guest,
		Overrides: region.Values{"world": {"position": c.Position}},
	})
}
