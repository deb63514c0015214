package region

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/systems/component"
)

// velocity is what the stride asks for, along the ground.
func (s *Stride) velocity(gait Gait) mgl32.Vec2 {
	speed := float32(component.WalkSpeed)
	switch gait {
	case Run:
		speed = component.RunSpeed
	case Fly:
		speed = component.FlySpeed
	}
	return s.Direction.Mul(speed / max(s.Direction.Len(), 1))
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
