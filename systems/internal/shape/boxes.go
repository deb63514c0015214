package shape

import "github.com/heartland-sim/heartland/systems/internal/vec"

// An axis must beat the one before it by this share of the thinner box, up to
// maxFavour. Otherwise rounding would change the contact from step to step.
const (
	favourShare = 0.01
	maxFavour   = 0.002
)

func favour(a, b *Solid) float32 {
	return min(maxFavour, favourShare*min(a.InnerRadius(), b.InnerRadius()))
}

// separateBoxes tries the fifteen axes of the separating-axis theorem.
func separateBoxes(a, b *Solid, limit interest, best *axis) {
	apart := a.Center.Sub(b.Center)
	// The axes of a, and its centre, in the frame of b.
	turn := [3]vec.V3{b.Axes.Unapply(a.Axes.X), b.Axes.Unapply(a.Axes.Y), b.Axes.Unapply(a.Axes.Z)}
	span := [3]vec.V3{turn[0].Abs(), turn[1].Abs(), turn[2].Abs()}
	inB := b.Axes.Unapply(apart)

	gaps := inB.Abs().Sub(b.Half).Plus(span[0], -a.Half.X).Plus(span[1], -a.Half.Y).Plus(span[2], -a.Half.Z)
	face := largest(gaps)
	best.gap, best.ofA, best.ofB = gaps.Axis(face), none, int8(face)
	best.normal = b.Axes.Column(face).Scale(signed(1, inB.Axis(face)))
	if best.gap > limit.along(best.normal) {
		return
	}

	bias := favour(a, b)
	inA := a.Axes.Unapply(apart)
	gaps = inA.Abs().Sub(a.Half).Sub(vec.V3{X: span[0].Dot(b.Half), Y: span[1].Dot(b.Half), Z: span[2].Dot(b.Half)})
	if face = largest(gaps); gaps.Axis(face) > best.gap+bias/4 {
		best.gap, best.ofA, best.ofB = gaps.Axis(face), int8(face), none
		best.normal = a.Axes.Column(face).Scale(signed(1, inA.Axis(face)))
		if best.gap > limit.along(best.normal) {
			return
		}
	}

	half := [3]float32{a.Half.X, a.Half.Y, a.Half.Z}
	toBeat, edgeA, edgeB := best.gap+bias, none, none
	for i := range 3 {
		next, last := (i+1)%3, (i+2)%3
		e, s := turn[i], span[i]
		// Edge i of a crossed with each of the three edges of b, not yet of unit length.
		gaps := inB.Cross(e).Abs().Plus(span[last], -half[next]).Plus(span[next], -half[last]).Sub(vec.V3{
			X: b.Half.Y*s.Z + b.Half.Z*s.Y, Y: b.Half.X*s.Z + b.Half.Z*s.X, Z: b.Half.X*s.Y + b.Half.Y*s.X,
		})
		x, y, z := e.X*e.X, e.Y*e.Y, e.Z*e.Z
		for j, edge := range [3]struct{ gap, lengthSq float32 }{{gaps.X, y + z}, {gaps.Y, x + z}, {gaps.Z, x + y}} {
			// Nearly parallel edges give no direction; a face serves them.
			if length := vec.Sqrt(edge.lengthSq); edge.gap > toBeat*length && length > 0.01 {
				toBeat, edgeA, edgeB = edge.gap/length, i, j
			}
		}
	}
	if edgeA != none {
		normal := a.Axes.Column(edgeA).Cross(b.Axes.Column(edgeB))
		best.normal = normal.Scale(signed(1/normal.Len(), normal.Dot(apart)))
		best.gap, best.ofA, best.ofB = toBeat, int8(edgeA), int8(edgeB)
	}
}

func touchBoxes(a, b *Solid, best *axis, margin float32, m *Manifold) {
	switch {
	case best.ofA == none:
		clipFace(b, a, int(best.ofB), best.normal, margin, m)
	case best.ofB == none:
		clipFace(a, b, int(best.ofA), best.normal.Scale(-1), margin, m)
	default:
		crossEdges(a, b, best, m)
	}
}

// clipFace cuts the nearest face of other to the outline of a face of ref.
func clipFace(ref, other *Solid, face int, outward vec.V3, margin float32, m *Manifold) {
	frame := vec.Mat3{X: ref.Axes.Column((face + 1) % 3), Y: ref.Axes.Column((face + 2) % 3), Z: outward}
	// The allowance spares equal boxes in a stack the cutting.
	allowance := favour(ref, other)
	width, depth := ref.Half.Axis((face+1)%3)+allowance, ref.Half.Axis((face+2)%3)+allowance

	facing := other.Axes.Unapply(outward)
	near := largest(facing.Abs())
	middle := other.Center.Sub(ref.Center).Plus(other.Axes.Column(near), -signed(other.Half.Axis(near), facing.Axis(near)))
	middle = frame.Unapply(middle)
	u := frame.Unapply(other.Axes.Column((near + 1) % 3)).Scale(other.Half.Axis((near + 1) % 3))
	v := frame.Unapply(other.Axes.Column((near + 2) % 3)).Scale(other.Half.Axis((near + 2) % 3))

	var polygon, spare outline
	polygon[0], polygon[1] = middle.Add(u).Add(v), middle.Sub(u).Add(v)
	polygon[2], polygon[3] = middle.Sub(u).Sub(v), middle.Add(u).Sub(v)
	count := 4
	if reach := middle.Abs().Add(u.Abs()).Add(v.Abs()); reach.X > width || reach.Y > depth {
		count = polygon.cut(count, width, &spare)
		count = spare.cut(count, depth, &polygon)
		count = polygon.cut(count, width, &spare)
		count = spare.cut(count, depth, &polygon)
	}

	var points [len(polygon)]Point
	found, height := 0, ref.Half.Axis(face)
	for _, p := range polygon[:count] {
		if gap := p.Z - height; gap <= margin {
			points[found] = Point{ref.Center.Add(frame.Apply(p)), gap}
			found++
		}
	}
	m.setPoints(points[:found])
}

// outline has room for a quadrilateral cut four times, and for rounding to add more.
type outline [10]vec.V3

// cut keeps what has X up to limit, and turns it a quarter so that the next cut
// takes the next side.
func (o *outline) cut(count int, limit float32, out *outline) (kept int) {
	if count == 0 {
		return 0
	}
	from := o[count-1]
	for _, to := range o[:count] {
		if (from.X <= limit) != (to.X <= limit) && kept < len(out) {
			p := from.Plus(to.Sub(from), (limit-from.X)/(to.X-from.X))
			out[kept] = vec.V3{X: p.Y, Y: -limit, Z: p.Z}
			kept++
		}
		if to.X <= limit && kept < len(out) {
			out[kept] = vec.V3{X: to.Y, Y: -to.X, Z: to.Z}
			kept++
		}
		from = to
	}
	return kept
}

func crossEdges(a, b *Solid, best *axis, m *Manifold) {
	onA, alongA := a.edgeToward(best.normal.Scale(-1), int(best.ofA))
	onB, alongB := b.edgeToward(best.normal, int(best.ofB))
	between, cos := onB.Sub(onA), alongA.Dot(alongB)
	nearest := (between.Dot(alongA) - cos*between.Dot(alongB)) / (1 - cos*cos)
	m.setPoint(onA.Plus(alongA, clamp(nearest, a.Half.Axis(int(best.ofA)))), best.gap)
}

// edgeToward is the box's edge along one of its axes that lies farthest in a direction.
func (s *Solid) edgeToward(direction vec.V3, index int) (middle, along vec.V3) {
	middle = s.Center
	for _, i := range [...]int{(index + 1) % 3, (index + 2) % 3} {
		side := s.Axes.Column(i)
		middle = middle.Plus(side, signed(s.Half.Axis(i), side.Dot(direction)))
	}
	return middle, s.Axes.Column(index)
}
