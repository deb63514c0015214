package solver

import (
	"math"

	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// Slower impacts, in metres a second, do not bounce, or nothing would settle.
	minImpact = 1.0
	// Points within this distance of the deepest share the friction.
	bearingDepth = 0.005
	// A point that bears a load counts as touching until its gap is this many slops.
	liftSlops = 4
	// No arm is shortened for a move this small, which gravity alone may ask for.
	minReach = 0.02
	// Each step undoes this share of an overlap, at up to maxPush metres a second.
	pushShare = 0.4
	maxPush   = 4

	frictionRows = 3
	maxRows      = shape.MaxPoints + frictionRows
)

// row is one direction in which an impulse acts. The vector kernel reads rows and
// constraints four numbers at a time, and relies on the order of their fields.
type row struct {
	armA            vec.V3 // the torque of a unit impulse
	mass            float32
	armB            vec.V3
	target          float32 // the relative speed wanted
	turnA, turnB    vec.V3  // the spin that a unit impulse adds
	impulse         float32
	change, heading float32 // of the impulse: in the last pass, and its trend
	extra           float32 // of a point: its distance from the centre, then its push impulse
}

// constraint is a contact made ready to solve. Its rows are its points, two
// tangents at the centre of the patch and, if it has several points, a twist.
type constraint struct {
	a, b          int32
	first, points int32
	normal        vec.V3
	inverseA      float32
	tangent       vec.V3
	inverseB      float32
	bitangent     vec.V3
	friction      float32
}

func rowCount(points int32) int32 {
	if points == 1 {
		return frictionRows
	}
	return points + frictionRows
}

var immovableMass Mass

// set works out a row from its arms and the sum of the inverse masses along it.
func (r *row) set(a, b *Mass, armA, armB vec.V3, linear float32) {
	r.armA, r.turnA = armA, a.InverseInertia.Apply(armA)
	response := linear + armA.Dot(r.turnA)
	r.armB, r.turnB = armB, vec.V3{}
	if b != &immovableMass {
		r.turnB = b.InverseInertia.Apply(armB)
		response += armB.Dot(r.turnB)
	}
	r.mass, r.change, r.heading = 0, 0, 0
	if response > 1e-30 {
		r.mass = 1 / response
	}
}

// carried is the speed along a row of an immovable B.
func (r *row) carried(c *Contact, direction vec.V3) float32 {
	return direction.Dot(c.Carrier.Linear) + r.armB.Dot(c.Carrier.Angular)
}

// leverage shortens a body's arms when a contact must stop it by more than its own
// size in one step. Rows take turning for a straight motion of the point, so the
// body would otherwise seem to spin clear while its centre went on through.
func (m *Mass) leverage(overshoot float32) float32 {
	if reach := max(0.6*m.Radius, minReach); m.Radius > 0 && overshoot > reach {
		return reach / overshoot
	}
	return 1
}

// prepare fills k and its rows, from k.first on. It only reads the bodies.
func (s *Solver) prepare(c *Contact, k *constraint, rows []row) {
	massA, massB, motionA, motionB := &s.Masses[c.A], &immovableMass, &s.Motions[c.A], &c.Carrier
	if c.B != Immovable {
		massB, motionB = &s.Masses[c.B], &s.Motions[c.B]
	}
	normal, linear := c.Normal, massA.Inverse+massB.Inverse
	k.a, k.b, k.points, k.normal, k.friction = c.A, c.B, c.Count, normal, c.Friction
	k.inverseA, k.inverseB = massA.Inverse, massB.Inverse
	k.tangent, k.bitangent = tangents(normal)
	rows = rows[k.first:]
	points := c.Points[:c.Count]

	pull := normal.Dot(massB.Fall.Sub(massA.Fall)) // the closing speed that gravity added
	closing := normal.Dot(motionB.Linear.Sub(motionA.Linear))
	deepest := float32(math.MaxFloat32)
	for i := range points {
		deepest = min(deepest, points[i].Gap)
	}
	overshoot := closing/s.rate - max(deepest, 0)
	leverA, leverB := massA.leverage(overshoot), massB.leverage(overshoot)
	for i := range points {
		p, r := &points[i], &rows[i]
		r.set(massA, massB, p.Anchor.Scale(leverA).Cross(normal), p.Anchor.Add(c.Offset).Scale(leverB).Cross(normal), linear)
		gap := max(p.Gap, 0)
		if p.Impulse > 0 {
			// Feeding a loaded point's slight lifting back into its speed makes stacks rock.
			gap = max(gap-liftSlops*c.Slop, 0)
		}
		r.target, r.impulse = -gap*s.rate, p.Impulse

		// A point first closes its gap, and bounces in the step after.
		impact := closing + r.armB.Dot(motionB.Angular) - r.armA.Dot(motionA.Angular) - pull
		bounce := p.Bounce
		p.Bounce = 0
		if bounce > 0 {
			r.target = max(r.target, bounce-max(pull, 0))
		} else if impact > minImpact && impact+pull > gap*s.rate {
			p.Bounce = c.Restitution * vec.Sqrt(max(impact*impact+2*pull*s.rate*gap, 0))
		}
		r.target += r.carried(c, normal)
	}

	var center vec.V3
	var bearing float32
	for i := range points {
		if points[i].Gap <= deepest+bearingDepth {
			center, bearing = center.Add(points[i].Anchor), bearing+1
		}
	}
	center = center.Scale(1 / max(bearing, 1))
	for i, direction := range [...]vec.V3{k.tangent, k.bitangent} {
		r := &rows[len(points)+i]
		r.set(massA, massB, center.Scale(leverA).Cross(direction), center.Add(c.Offset).Scale(leverB).Cross(direction), linear)
		r.target, r.impulse = r.carried(c, direction), c.Drag.Dot(direction)
	}
	// One mass for both tangents keeps sliding friction opposed to the slip.
	u, v := &rows[len(points)], &rows[len(points)+1]
	u.mass = min(u.mass, v.mass)
	if len(points) > 1 {
		for i := range points {
			rows[i].extra = points[i].Anchor.Sub(center).Len()
		}
		r := &rows[len(points)+2]
		r.set(massA, massB, normal, normal, 0)
		r.target, r.impulse = r.carried(c, vec.V3{}), c.Twist
	}
}

// tangents completes a unit normal to a basis, after Duff and others (2017).
func tangents(n vec.V3) (u, v vec.V3) {
	sign := float32(1)
	if n.Z < 0 {
		sign = -1
	}
	a := -1 / (sign + n.Z)
	b := n.X * n.Y * a
	return vec.V3{X: 1 + sign*n.X*n.X*a, Y: sign * b, Z: -sign * n.X}, vec.V3{X: b, Y: sign + n.Y*n.Y*a, Z: -n.Y}
}

// finish saves the impulses for the next step and sets the rows up for pushing.
// It reports whether any point is too deep, or may be pushed so. It only reads the bodies.
func (s *Solver) finish(c *Contact, k *constraint, rows []row) (overlaps bool) {
	rows = rows[k.first:]
	a, b := &s.Motions[k.a], &c.Carrier
	if k.b != Immovable {
		b = &s.Motions[k.b]
	}
	c.Drag, c.Twist = k.tangent.Scale(rows[k.points].impulse).Plus(k.bitangent, rows[k.points+1].impulse), 0
	if k.points > 1 {
		c.Twist = rows[k.points+2].impulse
	}
	parting := k.normal.Dot(a.Linear.Sub(b.Linear))
	var load float32
	var struck bool
	for i := range k.points {
		p, r := &c.Points[i], &rows[i]
		p.Impulse = r.impulse
		load += r.impulse
		speed := parting + r.armA.Dot(a.Angular) - r.armB.Dot(b.Angular)
		struck = struck || p.Bounce > 0 || r.impulse > 0 && speed > minImpact/4
		r.target, r.extra = -(p.Gap+c.Slop)*s.rate-speed, 0
		if r.target > 0 {
			r.target, overlaps = min(r.target*pushShare, maxPush), true
		}
	}
	overlaps = overlaps || s.Pushes[k.a] != Motion{}
	// A blow says nothing about the next step's load, and one that never landed
	// leaves no bounce. Nor may a load that is not a number live on.
	if c.Loaded = load > 0; struck || !c.Loaded {
		c.Drag, c.Twist = vec.V3{}, 0
		for i := range k.points {
			c.Points[i].Impulse = 0
			if !c.Loaded {
				c.Points[i].Bounce = 0
			}
		}
	}
	return overlaps
}
