package component

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
)

// Avatar is an upright capsule, centred on Position, and what it wants to do.
//
// Give an avatar Avatar, Footing, Position, Rotation, Bounds, Velocity,
// AngularVelocity, Spawned, Solid and Awake, and neither Body nor Kinematic. It needs
// no parts, and any that it has do not collide. The collision system swaps Awake for
// Asleep while it stands still on something static, and back when it is written or
// disturbed. Which way it faces is the caller's: Rotation only turns with a platform.
// A write to Velocity counts only in the air.
//
// To seat it, replace Awake or Asleep with Kinematic and Mount. While it is
// Kinematic or not Solid, the controller leaves it alone and nothing collides with it.
type Avatar struct {
	// Radius and Height are the capsule's. Zero means AvatarRadius and AvatarHeight.
	Radius, Height float32
	// Direction is where to go, in region axes. A length of 1 or more is full speed.
	Direction mgl32.Vec2
	// Climb is the share of full speed to fly upward at, from -1 to 1.
	Climb float32
	Gait  Gait
	// Jump asks for one jump, which needs ground. The next tick clears it.
	Jump bool
}

// The size of an avatar that does not give one, in metres.
const (
	AvatarRadius = 0.3
	AvatarHeight = 1.9
)

// Gait is how an avatar travels.
type Gait uint8

// The gaits.
const (
	Walk Gait = iota
	Run
	Fly
)

// The speeds of the gaits, in metres a second.
const (
	WalkSpeed  = 3.15
	RunSpeed   = 5.12
	FlySpeed   = 12.6
	ClimbSpeed = 16.4
)

// Footing is what an avatar stands on. The collision system writes it.
type Footing struct {
	// On is the linkset under its feet: zero on the terrain and in the air.
	On ecs.Entity
	// Normal is that of the surface under its feet, and zero in the air.
	Normal mgl32.Vec3
	// OnGround is false in the air and on a slope too steep to stand on.
	OnGround bool
}
