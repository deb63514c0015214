// Package solver finds the impulses that keep touching bodies apart, by projected
// Gauss-Seidel with warm starts. It knows contacts and masses, not shapes.
//
// A contact with a gap lets its bodies close exactly that gap. Overlaps are undone
// by a separate pass that moves bodies but leaves them no speed.
package solver

import (
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Motion is a velocity and a spin.
type Motion struct{ Linear, Angular vec.V3 }

// Mass is how a body answers an impulse.
type Mass struct {
	Inverse float32
	// InverseInertia is in region axes.
	InverseInertia vec.Mat3
	// Radius holds the body, or is 0 if turning changes nothing of its outline.
	Radius float32
	// Fall is the velocity that gravity added in this step.
	Fall vec.V3
}

// Immovable stands for the second body of a contact when no impulse moves it.
const Immovable = -1

// Point is one point of a contact.
type Point struct {
	// Anchor is relative to the first body's centre of mass.
	Anchor vec.V3
	Gap    float32
	// Impulse is along the normal. Bounce is the speed to part at in the next step.
	Impulse, Bounce float32
}

// Contact is a patch where two bodies touch or may do so within the step.
type Contact struct {
	A, B int32
	// Key is the caller's name for the pair of parts, to find it by in the next step.
	Key uint64
	// Normal points from B to A.
	Normal vec.V3
	// Offset makes an anchor relative to B's centre of mass.
	Offset vec.V3
	// Carrier is the motion of an immovable B.
	Carrier               Motion
	Friction, Restitution float32
	// Slop is the overlap that is left alone.
	Slop float32
	// Drag and Twist are the impulses of sliding and of turning friction.
	Drag  vec.V3
	Twist float32
	Count int32
	// Loaded is set by Solve if the contact pushed.
	Loaded bool
	Points [shape.MaxPoints]Point
}

// Depth is that of the deepest point, or 0 if none overlaps.
func (c *Contact) Depth() (depth float32) {
	for i := range c.Count {
		depth = max(depth, -c.Points[i].Gap)
	}
	return depth
}

// Inherit starts c from what the same contact needed in the step before. Each old
// point hands over to the nearest new one, so no load is lost when points change.
func (c *Contact) Inherit(old *Contact) {
	c.Drag, c.Twist = old.Drag, old.Twist
	for i := range old.Points[:old.Count] {
		from := &old.Points[i]
		to := &c.Points[0]
		if c.Count > 1 {
			least := to.Anchor.Sub(from.Anchor).LenSq()
			for k := 1; k < int(c.Count); k++ {
				if distance := c.Points[k].Anchor.Sub(from.Anchor).LenSq(); distance < least {
					to, least = &c.Points[k], distance
				}
			}
		}
		to.Impulse += from.Impulse
		to.Bounce = max(to.Bounce, from.Bounce)
	}
}
