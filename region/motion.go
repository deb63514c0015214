package region

import (
	"cmp"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/systems/component"
)

// Position is the root part's, in the region. An item that is not equipped is where its holder is.
func (o Object) Position() mgl32.Vec3 {
	if h := o.header(); h != nil && h.held && !h.equipped && o.Parent().HasBody() {
		return o.Parent().Position()
	}
	return valueOr(o, func(c *component.Tables) *ecs.Component[mgl32.Vec3] { return c.Position }, mgl32.Vec3{})
}

// Rotation is the root part's.
func (o Object) Rotation() mgl32.Quat {
	return valueOr(o, func(c *component.Tables) *ecs.Component[mgl32.Quat] { return c.Rotation }, mgl32.QuatIdent())
}

// Velocity is in metres a second.
func (o Object) Velocity() mgl32.Vec3 {
	return valueOr(o, func(c *component.Tables) *ecs.Component[mgl32.Vec3] { return c.Velocity }, mgl32.Vec3{})
}

func valueOr[T any](o Object, column func(*component.Tables) *ecs.Component[T], otherwise T) T {
	if o.Exists() {
		if value := column(o.region.tables).Get(o.entity); value != nil {
			return *value
		}
	}
	return otherwise
}

// CheckPosition refuses a position that is not finite or is more than 1,000 km out on any axis.
func CheckPosition(position mgl32.Vec3) error {
	return inRange("position", -maxCoordinate, maxCoordinate, position[:]...)
}

// SetPosition is a quick way to set world.position. It sends no [PropertyChanged].
func (o Object) SetPosition(position mgl32.Vec3) error {
	if o.recorded() {
		defer o.note("SetPosition", position)()
	}
	if err := cmp.Or(o.embodied(), CheckPosition(position)); err != nil {
		return err
	}
	o.region.tables.Position.Set(o.entity, position)
	o.region.moved(o)
	return nil
}

// SetVelocity is a quick way to set physics.velocity. It sends no [PropertyChanged].
func (o Object) SetVelocity(velocity mgl32.Vec3) error {
	if o.recorded() {
		defer o.note("SetVelocity", velocity)()
	}
	if err := cmp.Or(o.embodied(), inRange("velocity", -maxRate, maxRate, velocity[:]...)); err != nil || velocity == o.Velocity() {
		return err
	}
	if !o.region.tables.Velocity.Set(o.entity, velocity) {
		l := o.simulated()
		l.Velocity = velocity
		o.setState(l, o.traits())
	}
	o.region.saver.touchPose(o)
	return nil
}

// Freeze makes the object static: not physical, not moving and off any path. It reports
// whether that changed anything. It leaves avatars and equipped items alone, and a behaviour may move it again.
func (o Object) Freeze() bool {
	if o.recorded() {
		defer o.note("Freeze")()
	}
	if !o.HasBody() {
		return false
	}
	c, still := o.region.tables, mgl32.Vec3{}
	if !c.Velocity.Has(o.entity) || c.Avatar.Has(o.entity) || c.Mount.Has(o.entity) {
		return false
	}
	values := Values{physicsName: {"physical": false, "velocity": still, "angular_velocity": still, "acceleration": still}}
	if o.pathRunning() {
		values[pathName] = property.Map{"running": false}
	}
	_, err := o.Set(values)
	return err == nil
}

// moved tells searches and the store of a pose that was set, since neither follows a mover's columns.
func (r *Region) moved(o Object) {
	r.displaced = append(r.displaced, o.entity)
	r.saver.touchPose(o)
}

// mount ties the object to a carrier, or frees it.
func (o Object) mount(carrier Object, mounted bool, place component.Local) {
	c := o.region.tables
	if !mounted && !c.Mount.Has(o.entity) {
		return
	}
	put(c.Mount, o.entity, component.Mount{Carrier: carrier.entity, Local: place}, mounted)
	o.restate()
	o.region.carrier.Place(o.entity)
}
