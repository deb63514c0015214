package collision

import (
	"errors"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/systems/component"
)

// Errors of queries and of pushes.
var (
	// ErrPending means that the answer depends on geometry that has not been provided.
	// Wanted now lists it: provide it and ask again.
	ErrPending = errors.New("collision: the geometry is not built yet")
	// ErrNotBody means that the entity is not a spawned body.
	ErrNotBody = errors.New("collision: the entity is not a body")
	// ErrOutOfRange means that a number is not finite or is beyond its limits.
	ErrOutOfRange = errors.New("collision: a number is not finite or is out of range")
)

// Geometry is a unit-size shape made ready to collide. It never changes, and may be shared between regions.
type Geometry struct{}

// Prepare readies a collider. Any goroutine may call it.
func Prepare(*geometry.Collider) *Geometry { return &Geometry{} }

// Overhang is the value of component.Shape.Overhang for a key. It builds nothing.
func Overhang(geometry.Key) uint16 { return 0 }

// Wanted returns the geometry numbers first wanted since the last call. The slice lasts until the next tick or query.
func (s *System) Wanted() []uint32 { return nil }

// Provide hands over a geometry between ticks. Nil forgets a number that no part has any more.
func (s *System) Provide(uint32, *Geometry) {}

// SetHeights replaces the samples of a rectangle whose south-west corner is (x, y), and wakes what lies on it.
func (s *System) SetHeights(x, y, width, depth int, heights []float32) error { return ErrOutOfRange }

// Heights returns all samples of the ground as they are now. The slice never changes.
func (s *System) Heights() []float32 { return nil }

// MassProperties is a body's mass, and its centre of mass and inertia in the linkset's frame.
type MassProperties struct {
	Mass    float32
	Center  mgl32.Vec3
	Inertia mgl32.Mat3
}

// Mass weighs any linkset from its parts.
func (s *System) Mass(ecs.Entity) (MassProperties, error) { return MassProperties{}, ErrNotBody }

// ApplyImpulse changes the velocity of a body or an avatar, and the spin of a body, at once.
// For a force that lasts one tick, pass the force times the tick's length.
func (s *System) ApplyImpulse(e ecs.Entity, linear, angular mgl32.Vec3) error { return ErrNotBody }

// ApplyImpulseAt is ApplyImpulse for a blow at a point of the region.
func (s *System) ApplyImpulseAt(e ecs.Entity, impulse, point mgl32.Vec3) error { return ErrNotBody }

// Contact is the start or the end of two linksets touching. Either may be dead by an end.
type Contact struct {
	// B is zero for the terrain.
	A, B    ecs.Entity
	Started bool
	// Normal points from B to A, and Speed is how fast they closed along it.
	Point, Normal mgl32.Vec3
	Speed         float32
}

// Contacts lists the last tick's events. The slice lasts until the next tick.
func (s *System) Contacts() []Contact { return nil }

// Visit is a body or an avatar entering or leaving a trigger.
type Visit struct {
	Trigger, Visitor ecs.Entity
	Entered          bool
}

// Visits lists the last tick's events. The slice lasts until the next tick.
func (s *System) Visits() []Visit { return nil }

// Stopped lists what an edge of the region stopped in the last tick.
func (s *System) Stopped() []ecs.Entity { return nil }

// Filter narrows a query. The zero Filter finds all that is solid, and the terrain.
type Filter struct {
	Ignore                         ecs.Entity
	NoTerrain, NoAvatars, Phantoms bool
}

// Hit is what a query found.
type Hit struct {
	// Linkset is zero for the terrain.
	Linkset ecs.Entity
	// Part counts the linkset's children from 0.
	Part          int
	Point, Normal mgl32.Vec3
	Distance      float32
}

// Probe is a shape to sweep or overlap: any kind but ShapeNone and ShapeGeometry.
type Probe struct {
	Kind           component.ShapeKind
	Size, Position mgl32.Vec3
	// Rotation may be zero for none.
	Rotation mgl32.Quat
}

// Ray finds the first surface between two points.
func (s *System) Ray(from, to mgl32.Vec3, filter Filter) (hit Hit, found bool, err error) {
	return Hit{}, false, ErrPending
}

// Sweep finds the first thing that a probe meets as it moves in a straight line to a point.
func (s *System) Sweep(probe Probe, to mgl32.Vec3, filter Filter) (hit Hit, found bool, err error) {
	return Hit{}, false, ErrPending
}

// Overlap appends one Hit for each linkset, and the terrain, that a probe overlaps.
func (s *System) Overlap(probe Probe, filter Filter, hits []Hit) ([]Hit, error) {
	return hits, ErrPending
}
