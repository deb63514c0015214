package component

// Body marks a linkset that moves under gravity and contacts.
type Body struct {
	// GravityScale multiplies gravity: 1 falls, 0 floats and less than 0 rises.
	GravityScale float32
	// Locked holds the region axes that the body never turns about.
	Locked Axes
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
