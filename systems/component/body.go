package component

import "github.com/go-gl/mathgl/mgl32"

// Body marks a linkset that moves under gravity and contacts.
type Body struct {
	// GravityScale multiplies gravity: 1 falls, 0 floats and less than 0 rises.
	GravityScale float32
	// Locked holds the region axes that the body never turns about.
	Locked Axes
}

// Force acts on a body for as long as it has the component. Both parts are in region
// axes and in the unit of mass of [Surface]. Writing it wakes the body.
type Force struct {
	// Linear acts at the centre of mass.
	Linear mgl32.Vec3
	Torque mgl32.Vec3
}

// Axes is a set of region axes.
type Axes uint32

// The axes.
const (
	AxisX Axes = 1 << iota
	AxisY
	AxisZ
)

// The heights between which an object can move, in metres.
const (
	Floor   = -100
	Ceiling = 50000
)
