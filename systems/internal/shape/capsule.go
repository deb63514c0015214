package shape

import "github.com/heartland-sim/heartland/systems/internal/vec"

// separateCapsule is a short cut that serves most of an avatar's tests. It projects
// back and forth between the capsule's axis and b, and reports whether that proved
// to be the answer: the gap along the line found is as large as the line is long.
func separateCapsule(a, b *Solid, limit interest, best *axis) bool {
	switch b.Kind {
	case Capsule:
		return false
	case Convex:
		// The box around a hull can only rule it out.
		box := Solid{Center: b.Center, Axes: b.Axes, Half: b.ownExtent()}
		return separateCapsule(a, &box, limit, best) && best.gap > limit.along(best.normal)
	}
	onAxis := func(p vec.V3) vec.V3 {
		return a.Center.Plus(a.Axes.Z, clamp(a.Axes.Z.Dot(p.Sub(a.Center)), a.Half.Z-a.Half.X))
	}
	near := onAxis(b.pointNear(onAxis(b.Center)))
	line := near.Sub(b.pointNear(near))
	distance := line.Len()
	if distance < standOff {
		return false
	}
	best.normal = line.Scale(1 / distance)
	best.gap, best.point = gapAlong(a, b, best.normal), near.Plus(best.normal, -a.Half.X)
	return best.gap > limit.along(best.normal) || best.gap > distance-a.Half.X-precision
}

// pointNear is a point of the solid, which for all but uneven round ones is the nearest to p.
func (s *Solid) pointNear(p vec.V3) vec.V3 {
	p = p.Sub(s.Center)
	switch s.Kind {
	case Sphere:
		return s.Center.Add(inBall(p.Div(s.Half)).Mul(s.Half))
	case Triangle:
		return s.Center.Add(s.nearestOnTriangle(p))
	}
	unit := s.Axes.Unapply(p).Div(s.Half)
	switch s.Kind {
	case Ellipsoid:
		unit = inBall(unit)
	case Cylinder:
		unit = inBall(vec.V3{X: unit.X, Y: unit.Y}).Plus(up, clamp(unit.Z, 1))
	default:
		unit = vec.V3{X: clamp(unit.X, 1), Y: clamp(unit.Y, 1), Z: clamp(unit.Z, 1)}
	}
	return s.Center.Add(s.Axes.Apply(unit.Mul(s.Half)))
}

func inBall(v vec.V3) vec.V3 {
	if v.LenSq() > 1 {
		return v.Unit()
	}
	return v
}

func (s *Solid) nearestOnTriangle(p vec.V3) vec.V3 {
	nearest, leastSq := p.Plus(s.Half, -p.Dot(s.Half)), float32(-1)
	from := s.Axes.Z
	for k := range 3 {
		to := s.Axes.Column(k)
		if edge, away := to.Sub(from), p.Sub(from); edge.Cross(away).Dot(s.Half) < 0 {
			onEdge := from.Plus(edge, max(0, min(away.Dot(edge)/edge.LenSq(), 1)))
			if distanceSq := p.Sub(onEdge).LenSq(); leastSq < 0 || distanceSq < leastSq {
				nearest, leastSq = onEdge, distanceSq
			}
		}
		from = to
	}
	return nearest
}
