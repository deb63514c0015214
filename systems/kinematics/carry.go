package kinematics

import (
	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// MaxMountDepth is the longest chain of carriers that is followed within a tick.
const MaxMountDepth = 8

// Carrier puts each mounted linkset in its place. It runs after collision, when every
// carrier has moved, and gives riders their carrier's motion so that they can be predicted.
type Carrier struct {
	tables *component.Tables
	riders *ecs.Filter
}

// NewCarrier returns the system of a world.
func NewCarrier(tables *component.Tables) *Carrier {
	return &Carrier{tables, ecs.NewFilter(tables.World, ecs.With(tables.Spawned, tables.Mount))}
}

// Run returns the number of riders.
func (c *Carrier) Run(*systems.Tick) (entities int) {
	for t := range c.riders.Tables {
		for _, rider := range t.Entities() {
			c.Place(rider)
		}
		entities += t.Len()
	}
	return entities
}

// Place puts one mounted linkset in its place now.
func (c *Carrier) Place(rider ecs.Entity) {
	t := c.tables
	offset, turn, base := vec.V3{}, vec.Quat{W: 1}, rider
	for range MaxMountDepth {
		mount := t.Mount.Get(base)
		if mount == nil || !t.Position.Has(mount.Carrier) {
			break
		}
		local := vec.FromQuat(mount.Rotation)
		offset, turn, base = vec.From(mount.Position).Add(local.Rotate(offset)), local.Mul(turn), mount.Carrier
	}
	if base == rider {
		return
	}
	rotation := vec.FromQuat(*t.Rotation.Get(base))
	offset = rotation.Rotate(offset)
	t.Position.Set(rider, vec.From(*t.Position.Get(base)).Add(offset).Public())
	t.Rotation.Set(rider, rotation.Mul(turn).Public())
	var velocity, spin vec.V3
	if t.Velocity.Has(base) {
		spin = vec.From(*t.AngularVelocity.Get(base))
		velocity = vec.From(*t.Velocity.Get(base)).Add(spin.Cross(offset))
	}
	t.Velocity.Set(rider, velocity.Public())
	if known := t.AngularVelocity.Get(rider); known != nil && *known != spin.Public() {
		t.AngularVelocity.Set(rider, spin.Public())
	}
}
