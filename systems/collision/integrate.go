package collision

import (
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	gravity = 9.8
	// rollingResistance is a torque against the spin of a round body that touches
	// something, as a share of its weight times its radius. It brings it to rest.
	rollingResistance = 0.01
	// A slower spin, in radians a second, keeps its axis.
	minGyroscopicSpin = 0.2
)

// sag is how far gravity and force alone move the collider in a step.
func (c *collider) sag(seconds float32) float32 { return c.pull.Len() * seconds * seconds }

// begin starts a step for a chunk's bodies.
func (s *System) begin(chunk, _ int) {
	escapes := false
	from, to := s.span(chunk)
	for i := from; i < to; i++ {
		b := &s.bodies[i]
		s.beginBody(i)
		b.escaped = b.solid && !s.broad.afresh && !b.fat.Holds(&b.swept)
		if b.escaped || s.broad.afresh {
			s.fatten(b)
		}
		if b.escaped {
			s.broad.tree.Items[b.item].Box, escapes = b.fat, true
		}
	}
	s.chunks[chunk].escapes = escapes
}

func (s *System) beginBody(i int) {
	b, motion, mass := &s.bodies[i], &s.solver.Motions[i], &s.solver.Masses[i]
	b.sweep(*motion, s.seconds, contactMargin/2+b.sag(s.seconds))
	s.broad.swept[i], s.solver.Pushes[i], b.squeezed = b.swept, solver.Motion{}, false
	b.beginHeapStep()
	mass.Inverse, mass.Radius, mass.Fall = b.inverseMass, b.lever, b.pull.Scale(s.seconds)
	b.regionInertia(&mass.InverseInertia)
	motion.Linear = motion.Linear.Add(mass.Fall)
	if torque := vec.From(b.force.Torque); torque != (vec.V3{}) {
		motion.Angular = motion.Angular.Add(shortened(mass.InverseInertia.Apply(torque).Scale(s.seconds), maxSpin))
	}
}

// integrate ends a step for a chunk's bodies.
func (s *System) integrate(chunk, _ int) {
	if s.events.asked {
		s.noteContacts(chunk)
	}
	fast := false
	from, to := s.span(chunk)
	for i := from; i < to; i++ {
		b, touching := &s.bodies[i], s.solver.Touching(int32(i))
		if b.held {
			s.solver.Motions[i], b.held, b.rest, b.move = b.motion, false, 0, vec.V3{}
			continue
		}
		motion, push := limited(s.solver.Motions[i]), limited(s.solver.Pushes[i])
		motion.Angular = b.unlocked(motion.Angular)
		velocity, spin := motion.Linear.Add(push.Linear), motion.Angular.Add(b.unlocked(push.Angular))
		if !touching {
			velocity = velocity.Plus(s.solver.Masses[i].Fall, -0.5) // the mean over the step makes free flight exact
		} else if b.roller > 0 {
			motion.Angular = b.resistRolling(motion.Angular, s.seconds)
		}

		start, move := b.root, velocity.Scale(s.seconds)
		if b.lopsided && b.locked == 0 && motion.Angular.LenSq() > minGyroscopicSpin*minGyroscopicSpin {
			motion.Angular = b.tumble(move, spin, motion.Angular, s.seconds, touching)
		} else {
			b.advance(move, spin.Scale(s.seconds))
		}
		if s.holdInRegion(b, start, touching, &motion) {
			velocity, spin = vec.V3{Z: velocity.Z}, vec.V3{}
		}
		lifted := s.holdAboveGround(b, b.root.Sub(start), &motion)
		s.solver.Motions[i] = motion

		b.rest += s.seconds
		if lifted || !touching && (b.pull != (vec.V3{}) || vec.From(b.force.Torque) != (vec.V3{})) && !b.atEdge || velocity.Len()+spin.Len()*max(b.radius, 0.05) > stillSpeed {
			b.rest = 0
		}
		b.move = vec.V3{}
		if (touching || b.inHeap) && b.solid && !lifted && !b.atEdge {
			surprise := motion.Linear.Sub(b.motion.Linear).Len() + motion.Angular.Sub(b.motion.Angular).Len()*b.lever
			if b.struck = surprise*s.seconds > 2*struckOverlap && !b.inHeap; b.struck || b.squeezed || move.LenSq() > b.thinnest*b.thinnest/4 {
				b.move, fast = move, true
			}
		}
	}
	s.chunks[chunk].fast = fast
}

func (c *collider) resistRolling(spin vec.V3, seconds float32) vec.V3 {
	own := c.axes.Unapply(spin)
	// Both are for a unit mass: twice the energy of the spin, and the work of the torque.
	energy, loss := own.Dot(c.inertia.Apply(own))*c.inverseMass, rollingResistance*gravity*c.roller*spin.Len()*seconds
	if energy > loss {
		return spin.Scale(1 - loss/energy)
	}
	return vec.V3{}
}

// advance moves the centre of mass and turns the body about it.
func (c *collider) advance(move, turn vec.V3) {
	c.strayed += move.Len() + turn.Len()*c.radius
	if turn == (vec.V3{}) {
		c.root = c.root.Add(move)
		c.center = c.root.Add(c.axes.Apply(c.centroid))
		return
	}
	// Series for the cosine and the sine of half the angle; the length is put right below.
	sq := turn.LenSq() / 4
	axis := turn.Scale(0.5 * (1 - sq/6*(1-sq/20)))
	q := vec.Quat{W: 1 - sq/2*(1-sq/12*(1-sq/30)), X: axis.X, Y: axis.Y, Z: axis.Z}.Mul(c.rotation)
	c.rotation = q.Unit()

	before := c.axes.Apply(c.centroid)
	c.axes.SetRotation(c.rotation)
	after := c.axes.Apply(c.centroid)
	c.root = c.root.Add(move.Add(before.Sub(after)))
	c.center = c.root.Add(after)
}

// tumble is advance for a body whose inertia turns with it. It returns the spin that
// keeps the angular momentum, and never more energy than there was.
func (c *collider) tumble(move, turning, spin vec.V3, seconds float32, touching bool) vec.V3 {
	momentum := c.axes.Apply(c.inertia.Apply(c.axes.Unapply(spin)))
	spinFor := func(momentum vec.V3) vec.V3 { return c.axes.Apply(c.inverseInertia.Apply(c.axes.Unapply(momentum))) }
	energy := spin.Dot(momentum)
	if !touching {
		// The spin at the middle of the step, to first order, unless that is too rough.
		if change := spinFor(momentum.Cross(spin)).Scale(seconds / 2); change.LenSq() < spin.LenSq()/4 {
			turning = turning.Add(change)
		}
	}
	c.advance(move, turning.Scale(seconds))
	spin = spinFor(momentum)
	if gained := spin.Dot(momentum); gained > energy {
		spin = spin.Scale(vec.Sqrt(energy / gained))
	}
	return shortened(spin, maxSpin)
}

// holdInRegion needs no floor: the ground is always below a body. It reports whether
// the body leans on a side.
func (s *System) holdInRegion(b *body, start vec.V3, touching bool, motion *solver.Motion) (leans bool) {
	if s.edges.inside(b.root) {
		return false
	}
	held, stopped := s.edges.confine(start, b.root)
	if stopped {
		// What rolls back down a slope would otherwise be put inside for ever, and never sleep.
		if leans = touching && b.metEdge; leans {
			held.X, held.Y = start.X, start.Y
		}
		*motion, b.metEdge = solver.Motion{Linear: vec.V3{Z: motion.Linear.Z}}, true
	}
	if b.root.Z >= component.Ceiling {
		if z, out := confineAxis(start.Z, b.root.Z, component.Floor, component.Ceiling, true); out {
			held.Z, motion.Linear.Z, stopped = z, 0, true
		}
	}
	if stopped {
		b.setPose(held, b.rotation)
		b.atEdge = true
	}
	return leans
}

// holdAboveGround frees a body that has the centre of a part under the ground,
// whatever put it there.
func (s *System) holdAboveGround(b *body, move vec.V3, motion *solver.Motion) bool {
	lift := s.burial(b, vec.V3{})
	if lift == 0 {
		return false
	}
	// What ran into a cliff goes back, not to the top.
	back := vec.V3{X: -move.X, Y: -move.Y}
	if lesser := s.burial(b, back); lesser+back.Len()+b.thinnest < lift {
		lift, motion.Linear.X, motion.Linear.Y = lesser, 0, 0
		b.advance(back, vec.V3{})
	}
	if lift > 0 {
		b.advance(vec.V3{Z: lift}, vec.V3{})
		motion.Linear.Z = max(motion.Linear.Z, 0)
	}
	return true
}

// burial is how far a body would have to rise after a shift, or 0.
func (s *System) burial(b *body, shift vec.V3) (lift float32) {
	for i := range b.parts {
		p := &b.parts[i]
		center := b.center.Add(shift).Add(b.axes.Apply(p.Center))
		if depth := s.ground.Height(center.X, center.Y) - center.Z; depth > 0 {
			lift = max(lift, depth+p.InnerRadius())
		}
	}
	return lift
}
