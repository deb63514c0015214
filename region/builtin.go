package region

import (
	"cmp"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/systems/component"
)

// Type says what the objects of one world.type take part in.
type Type struct {
	Name                string
	Perceives, Collides bool
}

// The built-in types.
const (
	TypePlayer    = "player"
	TypeMob       = "mob"
	TypeStructure = "structure"
	TypeLight     = "light"
	TypeSound     = "sound"
)

var builtInTypes = []Type{
	{TypePlayer, true, true}, {TypeMob, true, true}, {TypeStructure, false, true}, {TypeLight, false, false}, {TypeSound, false, false},
}

func (t Type) define(d *definitions) error {
	d.types[t.Name] = t
	return checkName("type", t.Name)
}

// AnimationState is what an object's viewers should play.
type AnimationState struct {
	// Playing holds the names or asset ids of animations.
	Playing []string
	Speed   float32
	Loop    bool
}

// Animation is the built-in namespace "animation".
var Animation = &Namespace[AnimationState]{Name: "animation", Public: true, Default: AnimationState{Speed: 1}}

// LightState is a point light at an object's position.
type LightState struct {
	// Color is linear red, green and blue.
	Color                      mgl32.Vec3
	Intensity, Radius, Falloff float32
}

// Light is the built-in namespace "light".
var Light = &Namespace[LightState]{
	Name: "light", Public: true, Default: LightState{Color: mgl32.Vec3{1, 1, 1}, Intensity: 1, Radius: 10, Falloff: 0.75},
	Check: func(l *LightState) error {
		return cmp.Or(inRange("color", 0, 1, l.Color[:]...), inRange("intensity", 0, 1, l.Intensity),
			inRange("radius", 0, maxSight, l.Radius), inRange("falloff", 0, 2, l.Falloff))
	},
}

// SoundState is what is heard from an object's position.
type SoundState struct {
	// Playing is the name or asset id of a sound, or empty.
	Playing string
	// A Radius of zero sets no limit.
	Gain, Radius float32
	Loop         bool
}

// Sound is the built-in namespace "sound".
var Sound = &Namespace[SoundState]{
	Name: "sound", Public: true, Default: SoundState{Gain: 1},
	Check: func(s *SoundState) error {
		return cmp.Or(inRange("gain", 0, 1, s.Gain), inRange("radius", 0, maxSight, s.Radius))
	},
}

// RestorePoint is a place to send a player back to.
type RestorePoint struct {
	// Instance names a region or an instance.
	Instance string
	Position mgl32.Vec3
}

// RestoreStack is where a player goes on leaving an instance: to the last of Points whose
// region still exists, or else to Fallback.
type RestoreStack struct {
	Points   []RestorePoint
	Fallback *RestorePoint
}

// Restore is the built-in namespace "restore".
var Restore = &Namespace[RestoreStack]{Name: "restore"}

func builtIn() []Definition {
	avatarSize := mgl32.Vec3{0.45, 2 * component.AvatarRadius, component.AvatarHeight}
	all := []Definition{
		Animation, Light, Sound, Restore, Wander, Follow, Patrol,
		Template{Name: BaseTemplate},
		Template{Name: BoxTemplate, Values: Values{worldName: {"shape": "box", "scale": mgl32.Vec3{0.5, 0.5, 0.5}}}},
		Template{Name: AvatarTemplate, Values: Values{worldName: {"type": TypePlayer, "label": "Avatar", "scale": avatarSize}, avatarName: {}}},
		Template{Name: BotTemplate, Values: Values{
			worldName: {"type": TypeMob, "label": "Bot", "scale": avatarSize}, avatarName: {},
			behavioursName: {Wander.Name: property.Map{"speed": component.WalkSpeed, "radius": 0}},
		}},
	}
	for _, kind := range builtInTypes {
		all = append(all, kind)
	}
	return all
}
