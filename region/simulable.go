package region

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/systems/component"
)

// The largest magnitudes, on each axis, that the systems are given.
const (
	maxCoordinate = 1e6  // m
	maxOffset     = 8192 // m
	maxRate       = 1000 // m/s, m/s² and rad/s
)

// The ranges of physical values. All but the last two are OpenSimulator's.
const (
	minDensity, maxDensity = 1, 22587
	minGravity, maxGravity = -1, 28
	maxFriction            = 255
	maxForce               = 1e9
	maxBuoyancy            = 100
)

// simulable returns l if all its numbers can be simulated. If not, it returns a copy in
// which they can, and names the first field that it had to change.
func simulable(l *linkset.Linkset) (fit *linkset.Linkset, fault string) {
	if len(l.Parts) == 0 {
		return l, ""
	}
	check := rangeCheck{}
	if check.linkset(l); check.fault == "" {
		return l, ""
	}
	fit, check.repair = l.Clone(), true
	check.linkset(fit)
	return fit, check.fault
}

type rangeCheck struct {
	repair bool
	fault  string
}

func (c *rangeCheck) linkset(l *linkset.Linkset) {
	c.vector("position", &l.Position, -maxCoordinate, maxCoordinate)
	c.rotation("rotation", &l.Rotation)
	c.vector("velocity", &l.Velocity, -maxRate, maxRate)
	c.vector("angular velocity", &l.AngularVelocity, -maxRate, maxRate)
	c.vector("acceleration", &l.Acceleration, -maxRate, maxRate)
	c.number("buoyancy", &l.Buoyancy, -maxBuoyancy, maxBuoyancy)
	for i := range l.Parts {
		p := &l.Parts[i]
		c.vector("part offset", &p.Offset, -maxOffset, maxOffset)
		c.rotation("part rotation", &p.Rotation)
		c.vector("part scale", &p.Scale, component.MinSize, component.MaxSize)
		c.number("density", &p.Density, minDensity, maxDensity)
		c.number("friction", &p.Friction, 0, maxFriction)
		c.number("restitution", &p.Restitution, 0, 1)
		c.number("gravity modifier", &p.GravityModifier, minGravity, maxGravity)
	}
}

// flag notes a fault and reports whether to repair it.
func (c *rangeCheck) flag(field string) bool {
	if c.fault == "" {
		c.fault = field
	}
	return c.repair
}

// number repairs to the nearest value in range, taking NaN for zero.
func (c *rangeCheck) number(field string, n *float32, low, high float32) {
	if !(*n >= low && *n <= high) && c.flag(field) {
		if *n != *n {
			*n = 0
		}
		*n = min(max(*n, low), high)
	}
}

func (c *rangeCheck) vector(field string, v *mgl32.Vec3, low, high float32) {
	for axis := range v {
		c.number(field, &v[axis], low, high)
	}
}

func (c *rangeCheck) rotation(field string, q *mgl32.Quat) {
	lengthSq := q.W*q.W + q.V[0]*q.V[0] + q.V[1]*q.V[1] + q.V[2]*q.V[2]
	if !(lengthSq > 0.9999 && lengthSq < 1.0001) && c.flag(field) {
		if lengthSq > 1e-12 && lengthSq < 1e12 {
			*q = q.Scale(1 / q.Len())
		} else {
			*q = mgl32.QuatIdent()
		}
	}
}
