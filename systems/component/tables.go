// Package component declares the tables that the built-in systems work on.
//
// A linkset is one entity with ID, Position, Rotation and Bounds. Each of its
// parts, the root too, is an entity with Local, Shape and Surface, tied to it by
// PartOf. Systems ignore a linkset that is not Spawned. Its state is its archetype:
//
//	static     none of the tags below
//	kinematic  Kinematic, Velocity, AngularVelocity, and Acceleration if it has one
//	awake      Body, Awake, Velocity, AngularVelocity
//	asleep     Body, Asleep, Velocity, AngularVelocity
//	avatar     see [Avatar]
//
// In any state it collides only if it is Solid, and perceives only if it has Sight.
// Systems notice writes by themselves. Whoever edits, adds or removes a part calls
// [Tables.Refit], which tells them. Every number must be finite and every rotation
// of unit length. Units are metres, seconds and radians; Z is up.
package component

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
)

// Tables is the built-in components of one world.
type Tables struct {
	World *ecs.World

	// ID lasts across saves and archives.
	ID *ecs.Component[uuid.UUID]
	// Position is the root part's, in region coordinates.
	Position *ecs.Component[mgl32.Vec3]
	Rotation *ecs.Component[mgl32.Quat]
	Bounds   *ecs.Component[Bounds]

	// Velocity is that of the root part, or for a body that of its centre of mass.
	Velocity *ecs.Component[mgl32.Vec3]
	// AngularVelocity is an axis in region coordinates times radians a second.
	AngularVelocity *ecs.Component[mgl32.Vec3]
	Acceleration    *ecs.Component[mgl32.Vec3]
	Body            *ecs.Component[Body]
	Force           *ecs.Component[Force]
	Avatar          *ecs.Component[Avatar]
	Footing         *ecs.Component[Footing]

	// Sight is the radius within which a perceiver knows every object.
	Sight *ecs.Component[float32]
	// Visibility is the radius within which every perceiver knows this object,
	// however short its own Sight.
	Visibility *ecs.Component[float32]

	// Mount ties a kinematic linkset to the one that carries it.
	Mount *ecs.Component[Mount]

	Spawned, Solid, Kinematic, Awake, Asleep *ecs.Tag
	// ReportsContacts asks for the collision events of a solid linkset, a body or an avatar.
	ReportsContacts *ecs.Tag
	// Trigger makes a linkset that is neither Solid nor a Body report the solid bodies
	// and the avatars that enter and leave its parts.
	Trigger *ecs.Tag

	PartOf  *ecs.Relation
	Local   *ecs.Component[Local]
	Shape   *ecs.Component[Shape]
	Surface *ecs.Component[Surface]
}

// Register adds the built-in components to a world, or finds them there.
func Register(w *ecs.World) *Tables {
	return &Tables{
		World:           w,
		ID:              ecs.Register[uuid.UUID](w, "id"),
		Position:        ecs.Register[mgl32.Vec3](w, "position"),
		Rotation:        ecs.Register[mgl32.Quat](w, "rotation"),
		Bounds:          ecs.Register[Bounds](w, "bounds"),
		Velocity:        ecs.Register[mgl32.Vec3](w, "velocity"),
		AngularVelocity: ecs.Register[mgl32.Vec3](w, "angular_velocity"),
		Acceleration:    ecs.Register[mgl32.Vec3](w, "acceleration"),
		Body:            ecs.Register[Body](w, "body"),
		Force:           ecs.Register[Force](w, "force"),
		Avatar:          ecs.Register[Avatar](w, "avatar"),
		Footing:         ecs.Register[Footing](w, "footing"),
		ReportsContacts: ecs.RegisterTag(w, "reports_contacts"),
		Trigger:         ecs.RegisterTag(w, "trigger"),
		Sight:           ecs.Register[float32](w, "sight"),
		Visibility:      ecs.Register[float32](w, "visibility"),
		Mount:           ecs.Register[Mount](w, "mount"),
		Spawned:         ecs.RegisterTag(w, "spawned"),
		Solid:           ecs.RegisterTag(w, "solid"),
		Kinematic:       ecs.RegisterTag(w, "kinematic"),
		Awake:           ecs.RegisterTag(w, "awake"),
		Asleep:          ecs.RegisterTag(w, "asleep"),
		PartOf:          ecs.RegisterRelation(w, "part_of"),
		Local:           ecs.Register[Local](w, "local"),
		Shape:           ecs.Register[Shape](w, "shape"),
		Surface:         ecs.Register[Surface](w, "surface"),
	}
}
