package shape

import "github.com/heartland-sim/heartland/systems/internal/vec"

// A neighbour that slopes up from a contact by more than this hides the edge between them.
const hidingSlope = 0.002

// hidden reports whether the neighbours of a triangle rise along a normal from
// its edge between two corners, or from one corner if the other is none.
type hidden func(corner, other int, normal vec.V3) bool

// rises reports whether a step from a corner, or across an edge if that is not zero, leads along a normal.
func rises(normal, step, edge vec.V3) bool {
	if edge != (vec.V3{}) {
		step = step.Plus(edge, -step.Dot(edge)/edge.LenSq())
	}
	return normal.Dot(step) > hidingSlope*step.Len()
}

// setTriangle reports false for one with no area.
func (s *Solid) setTriangle(a, b, c vec.V3) bool {
	s.Kind, s.Center, s.Half = Triangle, a.Add(b).Add(c).Scale(1.0/3), b.Sub(a).Cross(c.Sub(a)).Unit()
	s.Axes = vec.Mat3{X: a.Sub(s.Center), Y: b.Sub(s.Center), Z: c.Sub(s.Center)}
	return s.Half != vec.V3{}
}

// touchTriangle lets an edge or a corner push only in directions in which it is
// the outermost part of the surface. Elsewhere the face pushes, so inner edges never snag.
func touchTriangle(a, triangle *Solid, best *axis, margin float32, isHidden hidden, m *Manifold) {
	if vec.Abs(triangle.Half.Dot(best.normal)) > 0.999995 || !triangle.hides(best.normal, isHidden) {
		touch(a, triangle, best, margin, m)
		return
	}
	m.Normal = triangle.Half.Scale(signed(1, triangle.Half.Dot(a.Center.Sub(triangle.Center))))
	var face, shown polygon
	var found points
	triangle.show(m.Normal, &face)
	a.show(m.Normal.Neg(), &shown)
	found.cut(&face, &shown, m.Normal, margin)
	kept := found.list[:0]
	for _, p := range found.list[:found.count] {
		// What is deeper than the solid itself lies under a ledge, not in it.
		if p.Gap > best.gap-seamHeight {
			kept = append(kept, p)
		}
	}
	// The ball within it is under no ledge, and holds it if all the rest is too deep.
	if found.count = len(kept); found.count == 0 {
		shown.count = 0
		shown.add(a.Center.Plus(m.Normal, -a.InnerRadius()))
		found.cut(&face, &shown, m.Normal, margin)
	}
	m.setPoints(found.list[:found.count])
	touchGirdle(a, triangle, m.Normal, margin, m)
}

func (s *Solid) hides(normal vec.V3, isHidden hidden) bool {
	top := largest(s.Axes.Unapply(normal))
	other, least := none, float32(2*hidingSlope)
	for _, k := range [...]int{(top + 1) % 3, (top + 2) % 3} {
		if fall := normal.Dot(s.Axes.Column(top).Sub(s.Axes.Column(k)).Unit()); fall < least {
			other, least = k, fall
		}
	}
	return isHidden(top, other, normal)
}

// touchTriangle files the points where a solid meets one triangle of a surface.
func (p *Patches) touchTriangle(s, triangle *Solid, motion vec.V3, margin float32, isHidden hidden) {
	height := triangle.Half.Dot(s.Center.Sub(triangle.Center))
	facing := triangle.Half.Scale(signed(1, height))
	var m Manifold
	if vec.Abs(height)-s.Reach(facing.Neg()) > margin+max(-facing.Dot(motion), 0) || !collide(s, triangle, motion, margin, isHidden, &m) {
		return
	}
	for _, point := range m.Points[:m.Count] {
		p.add(point.Position.Sub(m.Shift), m.Normal, point.Gap)
	}
}
