package shape

import (
	"math"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// A face with more corners than this shows only some of them.
	maxCorners = 24
	capCorners = 16
	// A cylinder shows its end to directions within 45 degrees of its axis.
	capCosine = 0.707
	// A girdle has this much less margin, lest at rest it crowd out the points that bear the load.
	girdleAllowance = 0.02
)

// faceCount counts the flat faces.
func (s *Solid) faceCount() int {
	switch s.Kind {
	case Box:
		return 6
	case Cylinder, Triangle:
		return 2
	case Convex:
		return len(s.Hull.faces)
	}
	return 0
}

// face returns a flat face's outward normal and its distance from the centre.
func (s *Solid) face(i int) (normal vec.V3, offset float32) {
	side := float32(1 - i&1*2)
	switch s.Kind {
	case Box:
		return s.Axes.Column(i / 2).Scale(side), s.Half.Axis(i / 2)
	case Cylinder:
		return s.Axes.Z.Scale(side), s.Half.Z
	case Triangle:
		return s.Half.Scale(side), 0
	}
	f := &s.Hull.faces[i]
	normal = f.normal.Div(s.Half)
	scale := 1 / normal.Len()
	return s.Axes.Apply(normal.Scale(scale)), f.offset * scale
}

// facing is the flat face that looks most nearly in a direction, or none.
func (s *Solid) facing(direction vec.V3) int {
	var pair int
	var along float32
	switch s.Kind {
	case Box:
		local := s.Axes.Unapply(direction)
		pair = largest(local.Abs())
		along = local.Axis(pair)
	case Cylinder:
		along = s.Axes.Z.Dot(direction)
	case Triangle:
		along = s.Half.Dot(direction)
	case Convex:
		return s.Hull.facing(s.Axes.Unapply(direction), s.Half)
	default:
		return none
	}
	if along < 0 {
		return 2*pair + 1
	}
	return 2 * pair
}

// polygon is a point, a segment, or a convex face with a normal.
type polygon struct {
	normal  vec.V3
	count   int
	corners [2 * maxCorners]vec.V3
}

func (p *polygon) add(corner vec.V3) {
	if p.count < len(p.corners) {
		p.corners[p.count] = corner
		p.count++
	}
}

var capCircle = func() (circle [capCorners]vec.V3) {
	for i := range circle {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / capCorners)
		circle[i] = vec.V3{X: float32(cos), Y: float32(sin)}
	}
	return circle
}()

// show writes what a solid shows of itself in a unit direction.
func (s *Solid) show(direction vec.V3, out *polygon) {
	out.count, out.normal = 0, vec.V3{}
	add := func(unit vec.V3) { out.add(s.Center.Add(s.Axes.Apply(unit.Mul(s.Half)))) }
	switch {
	case s.Kind == Sphere || s.Kind == Ellipsoid:
		out.add(s.Center.Add(s.support(direction)).Plus(direction, s.rounding()))
		return
	case s.Kind == Capsule || s.Kind == Cylinder && vec.Abs(s.Axes.Z.Dot(direction)) < capCosine:
		end := s.support(direction)
		side := s.Center.Plus(direction, s.rounding())
		out.add(side.Add(end))
		out.add(side.Add(end).Plus(s.Axes.Z, -2*end.Dot(s.Axes.Z)))
		return
	}
	face := s.facing(direction)
	out.normal, _ = s.face(face)
	side := float32(1 - face&1*2)
	switch s.Kind {
	case Triangle:
		for k := range 3 {
			out.add(s.Center.Add(s.Axes.Column(k)))
		}
	case Box:
		axis := face / 2
		middle, u, v := Upright.Column(axis).Scale(side), Upright.Column((axis+1)%3), Upright.Column((axis+2)%3)
		add(middle.Add(u).Add(v))
		add(middle.Sub(u).Add(v))
		add(middle.Sub(u).Sub(v))
		add(middle.Add(u).Sub(v))
	case Cylinder:
		// One corner is the lowest point of a tilted end. A level end keeps its corners still.
		first := vec.V3{X: 1}
		if local := s.Axes.Unapply(direction); vec.Abs(local.Z) < 0.99995 {
			first = vec.V3{X: local.X * s.Half.X, Y: local.Y * s.Half.Y}.Unit()
		}
		for _, c := range &capCircle {
			add(vec.V3{X: first.X*c.X - first.Y*c.Y, Y: first.Y*c.X + first.X*c.Y, Z: side})
		}
	default:
		loop := s.Hull.faces[face].loop
		for k, count := 0, min(len(loop), maxCorners); k < count; k++ {
			add(s.Hull.vertices[loop[k*len(loop)/count]])
		}
	}
}

// hasGirdle reports whether a solid is curved and flattened. Held at its lowest point or
// line alone, it would slap down and turn its other side through the floor.
func (s *Solid) hasGirdle() bool {
	return s.Kind == Ellipsoid && s.OuterRadius() > 2*s.InnerRadius() ||
		s.Kind == Cylinder && max(s.Half.X, s.Half.Y) > 2*min(s.Half.X, s.Half.Y)
}

// showGirdle writes the widest four-sided figure within a solid that has a girdle.
func (s *Solid) showGirdle(out *polygon) {
	tip := func(k int) vec.V3 { return s.Axes.Column(k % 3).Scale(s.Half.Axis(k % 3)) }
	shortest := largest(s.Half.Neg())
	u, v := tip(shortest+1), tip(shortest+2)
	if s.Kind == Cylinder {
		side := tip(largest(vec.V3{X: s.Half.X, Y: s.Half.Y}))
		u, v = side.Add(tip(2)), side.Sub(tip(2))
	}
	out.count = 0
	for _, corner := range [...]vec.V3{u, v, u.Neg(), v.Neg()} {
		out.add(s.Center.Add(corner))
	}
}

// trim writes the part of p that lies behind a plane.
func (p *polygon) trim(origin, outward vec.V3, out *polygon) {
	out.count = 0
	if p.count == 0 {
		return
	}
	from := p.corners[p.count-1]
	before := outward.Dot(from.Sub(origin))
	for i, to := range p.corners[:p.count] {
		after := outward.Dot(to.Sub(origin))
		// A segment has one edge, not two.
		if (before <= 0) != (after <= 0) && (p.count > 2 || i == 1) {
			out.add(from.Plus(to.Sub(from), before/(before-after)))
		}
		if after <= 0 {
			out.add(to)
		}
		from, before = to, after
	}
}
