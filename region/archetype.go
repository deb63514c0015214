package region

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/systems/component"
)

// temporaryLife is how long a temporary object lasts after it is made or loaded.
const temporaryLife = time.Minute

// setState moves the object to the archetype of a static, a mover, a body or an avatar.
func (o Object) setState(l *linkset.Linkset, t traits) {
	r, c, e := o.region, o.region.tables, o.entity
	var still mgl32.Vec3
	mounted, avatar := c.Mount.Has(e), r.avatars.Get(e)
	walking, physical := avatar != nil && !mounted, l.Physical() && avatar == nil && !mounted
	free := !mounted && !walking && !physical
	playing := free && o.pathRunning()
	// A keyframed linkset's saved velocity is one moment of its path, not a course to hold.
	onCourse := free && !playing && l.Keyframes == ""
	accelerating := onCourse && l.Acceleration != still
	kinematic := mounted || playing || accelerating || onCourse && (l.Velocity != still || l.AngularVelocity != still)
	solid := walking || t.Collides && !l.Phantom() && !mounted

	if avatar == nil {
		c.Avatar.Remove(e)
		c.Footing.Remove(e)
	} else {
		o.fitAvatar(l, avatar.Gait)
	}
	setTag(c.Solid, e, solid)
	setTag(c.Trigger, e, l.VolumeDetect() && !solid && !physical)
	setTag(c.Kinematic, e, kinematic)
	setTag(r.playing, e, playing)
	setTag(c.Asleep, e, (physical || walking) && c.Asleep.Has(e))
	setTag(c.Awake, e, (physical || walking) && !c.Asleep.Has(e))
	put(c.Velocity, e, l.Velocity, !free || kinematic)
	put(c.AngularVelocity, e, l.AngularVelocity, !free || kinematic)
	put(c.Acceleration, e, l.Acceleration, accelerating)
	put(c.Body, e, component.Body{
		GravityScale: l.Parts[0].GravityModifier * (1 - l.Buoyancy),
		Locked:       component.Axes(l.AxisLocks>>1) & (component.AxisX | component.AxisY | component.AxisZ),
	}, physical)
	var force component.Force
	if physical {
		force.Linear, force.Torque = forceOf(l)
	}
	put(c.Force, e, force, force != component.Force{})
	if l.Temporary() != r.expiries.Has(e) {
		put(r.expiries, e, r.clock+temporaryLife, l.Temporary())
	}
}

// forceOf returns a linkset's constant force and torque, brought into range.
func forceOf(l *linkset.Linkset) (force, torque mgl32.Vec3) {
	details, _ := l.Parts[0].Details() // a damaged record has neither
	check := rangeCheck{repair: true}
	check.vector("force", &details.Force, -maxForce, maxForce)
	check.vector("torque", &details.Torque, -maxForce, maxForce)
	return details.Force, details.Torque
}

// restate is setState for a change that the linkset does not show, with any motion ended.
func (o Object) restate() {
	l := o.simulated()
	l.Velocity, l.AngularVelocity, l.Acceleration = mgl32.Vec3{}, mgl32.Vec3{}, mgl32.Vec3{}
	o.setState(l, o.traits())
	o.region.moved(o)
}

// resumeLife gives a temporary object what it had left when it was held.
func (o Object) resumeLife(left time.Duration) {
	if r := o.region; left > 0 && o.Exists() {
		r.expiries.Set(o.entity, r.clock+min(left, temporaryLife))
	}
}

// expire deletes the temporary objects whose time is up, unless someone sits on them.
func (r *Region) expire() int {
	r.scratch = appendMatches(r.scratch[:0], r.temporaries)
	for _, e := range r.scratch {
		if due := r.expiries.Get(e); due != nil && *due <= r.clock && len(r.object(e).Sitters()) == 0 {
			r.object(e).destroy()
		}
	}
	return len(r.scratch)
}
