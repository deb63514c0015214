package region

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/systems/collision"
	"github.com/heartland-sim/heartland/systems/component"
)

// retrace ends an avatar's last step before anything here that it went into, which its old region could not see.
func (r *Region) retrace(l *linkset.Linkset, beat time.Duration) (blocked bool) {
	const gap = 0.02
	step, radius := l.Velocity.Vec2().Mul(float32(beat.Seconds())).Vec3(0), l.Parts[0].Scale[1]/2
	if step == (mgl32.Vec3{}) {
		return false
	}
	hit, blocked, _ := r.collision.Ray(l.Position.Sub(step), l.Position.Add(step.Normalize().Mul(radius)), collision.Filter{}) // a bad ray meets nothing
	if blocked {
		l.Position = hit.Point.Add(hit.Normal.Vec2().Mul(radius + gap).Vec3(0))
	}
	return blocked
}

// stepBack ends an avatar's last step at the edge, so that one which keeps walking stays on the spot.
func (o Object) stepBack() {
	const inset = 0.01
	r, at := o.region, o.Position()
	from := at.Sub(o.Velocity().Mul(float32(r.period.Seconds())))
	for axis, side := range r.sides() {
		at[axis] = min(max(at[axis], min(from[axis], inset)), max(from[axis], side-inset))
	}
	r.tables.Position.Set(o.entity, at)
	r.tables.Velocity.Set(o.entity, mgl32.Vec3{0, 0, o.Velocity()[2]})
	r.moved(o)
}

// resumeStride has an avatar that has just been restored, and so stands still, go on as it was.
func (o Object) resumeStride(s *Stride, velocity mgl32.Vec3) {
	c := o.region.tables
	if s == nil || !c.Avatar.Has(o.entity) || (Intent{Direction: s.Direction, Climb: s.Climb}).check() != nil {
		return
	}
	wish := c.Avatar.Mut(o.entity)
	wish.Direction, wish.Climb = s.Direction, s.Climb
	c.Footing.Set(o.entity, component.Footing{OnGround: s.OnGround})
	if inRange("velocity", -maxRate, maxRate, velocity[:]...) == nil {
		c.Velocity.Set(o.entity, velocity)
	}
}
