package shape

import "github.com/heartland-sim/heartland/systems/internal/vec"

// Ground whose bend, times a solid's width, is under this many metres is taken for a plane.
const nearlyFlat = 0.02

// cellCorners is the corners of a cell's two triangles, anticlockwise from above.
var cellCorners = [2][3][2]int{{{0, 0}, {1, 0}, {1, 1}}, {{0, 0}, {1, 1}, {0, 1}}}

// touchConvex serves any convex solid.
func (g *Ground) touchConvex(s *Solid) {
	bounds := s.Bounds()
	width := max(bounds.Max.X-bounds.Min.X, bounds.Max.Y-bounds.Min.Y)
	g.wide = width > wideBox
	highest, bend := g.survey(bounds.Grow(g.valleyReach()))
	if bounds.Min.Z > highest+g.reach {
		return
	}
	if clearance, slopeX, slopeY := g.under(s.Center); bend*width < nearlyFlat || clearance <= 0 {
		g.touchPlane(s, slopeNormal(slopeX, slopeY))
		return
	}
	var triangle Solid
	g.eachTriangle(bounds.Grow(g.reach), &triangle, func(i, j, half int) {
		g.touchTriangle(s, &triangle, vec.V3{}, g.reach, func(corner, other int, normal vec.V3) bool {
			return normal.Z <= 0 || g.hides(i, j, &cellCorners[half], corner, other, normal)
		})
	})
	// The ground has no underside.
	kept := 0
	for k := range g.count {
		if g.patches[k].normal.Z > 0 {
			g.patches[kept] = g.patches[k]
			kept++
		}
	}
	g.count = kept
}

func (g *Ground) touchPlane(s *Solid, normal vec.V3) {
	var shown polygon
	s.show(normal.Neg(), &shown)
	lowest := s.Center.Add(s.support(normal.Neg())).Plus(normal, -s.rounding())
	missing := true
	for _, corner := range shown.corners[:shown.count] {
		missing = missing && normal.Dot(corner.Sub(lowest)) > touching/2
	}
	if missing {
		shown.add(lowest)
	}
	for _, corner := range shown.corners[:shown.count] {
		clearance, slopeX, slopeY := g.under(corner)
		normal := slopeNormal(slopeX, slopeY)
		g.add(corner, normal, clearance*normal.Z)
	}
}

// eachTriangle sets triangle to each one that may reach up into a box of the working frame.
func (g *Ground) eachTriangle(box vec.Box, triangle *Solid, visit func(i, j, half int)) {
	for j, north := floor(box.Min.Y), floor(box.Max.Y); j <= north; j++ {
		for i, east := floor(box.Min.X), floor(box.Max.X); i <= east; i++ {
			c := g.cell(i, j)
			if max(c.sw, c.se, c.nw, c.ne) < box.Min.Z {
				continue
			}
			x, y := float32(i), float32(j)
			sw, ne := vec.V3{X: x, Y: y, Z: c.sw}, vec.V3{X: x + 1, Y: y + 1, Z: c.ne}
			triangle.setTriangle(sw, vec.V3{X: x + 1, Y: y, Z: c.se}, ne)
			visit(i, j, 0)
			triangle.setTriangle(sw, ne, vec.V3{X: x, Y: y + 1, Z: c.nw})
			visit(i, j, 1)
		}
	}
}

func (g *Ground) hides(i, j int, corners *[3][2]int, corner, other int, normal vec.V3) bool {
	from := corners[corner]
	i, j = i+from[0], j+from[1]
	height := g.sample(i, j)
	if other != none {
		// Two neighbours make a parallelogram.
		to, third := corners[other], corners[3-corner-other]
		return rises(normal, g.step(i, j, [2]int{to[0] - third[0], to[1] - third[1]}, height),
			g.step(i, j, [2]int{to[0] - from[0], to[1] - from[1]}, height))
	}
	for _, by := range [...][2]int{{1, 0}, {1, 1}, {0, 1}, {-1, 0}, {-1, -1}, {0, -1}} {
		if rises(normal, g.step(i, j, by, height), vec.V3{}) {
			return true
		}
	}
	return false
}

// Sweep is the function Sweep against a heightfield, for a solid relative to origin.
// A solid that overlaps the ground meets it at once.
func (g *Ground) Sweep(field *Heightfield, s *Solid, origin, move vec.V3) (first Meeting, met bool) {
	start, size := s.Center, s.Extent()
	defer func() { s.Center = start }()
	strides := 1 + int(move.Len()/max(2, size.X, size.Y))
	step := move.Scale(1 / float32(strides))
	for n := 0; n < strides && !met; n++ {
		at := origin.Add(start).Plus(step, float32(n))
		if path := vec.Around(at, size).Swept(step); field.Clears(&path) {
			continue
		}
		s.Center = g.moveTo(field, at)
		if clearance, slopeX, slopeY := g.under(s.Center); clearance <= 0 {
			first, met = Meeting{Normal: slopeNormal(slopeX, slopeY), Point: s.Center.Plus(up, -clearance)}, true
		} else {
			var triangle Solid
			g.eachTriangle(s.Bounds().Swept(step), &triangle, func(_, _, _ int) {
				if m, ok := Meet(s, &triangle, step); ok && (!met || m.Share < first.Share) {
					first, met = m, true
				}
			})
		}
		first.Point = first.Point.Sub(s.Center).Add(start).Plus(step, float32(n))
		first.Share = (float32(n) + first.Share) / float32(strides)
	}
	return first, met
}
