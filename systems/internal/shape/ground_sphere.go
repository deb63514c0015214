package shape

import (
	"math"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// touchSphere takes each triangle that the sphere stands square over. An edge
// counts only when it is the nearest point of the whole ground, so inner edges
// never snag.
func (g *Ground) touchSphere(s *Solid) {
	center, radius := s.Center, s.Half.X
	if clearance, slopeX, slopeY := g.under(center); clearance <= 0 {
		normal := slopeNormal(slopeX, slopeY)
		g.add(center.Plus(normal, -radius), normal, clearance*normal.Z-radius)
		return
	}
	reach := radius + g.reach
	nearest := nearestPoint{faceSq: math.MaxFloat32, edgeSq: reach * reach}
	for j, north := floor(center.Y-reach), floor(center.Y+reach); j <= north; j++ {
		for i, east := floor(center.X-reach), floor(center.X+reach); i <= east; i++ {
			c := g.cell(i, j)
			p := vec.V3{X: center.X - float32(i), Y: center.Y - float32(j), Z: center.Z - c.sw}
			rise := c.ne - c.sw
			aside := vec.V3{X: max(-p.X, p.X-1, 0), Y: max(-p.Y, p.Y-1, 0), Z: max(center.Z-max(c.sw, c.se, c.nw, c.ne), 0)}
			if aside.LenSq() > reach*reach {
				continue
			}
			g.touchHalfCell(s, p, c.se-c.sw, rise, false, &nearest)
			g.touchHalfCell(s, vec.V3{X: p.Y, Y: p.X, Z: p.Z}, c.nw-c.sw, rise, true, &nearest)
		}
	}
	if distance := nearest.fromEdge.Len(); nearest.edgeSq < nearest.faceSq && distance > 0 {
		normal := nearest.fromEdge.Scale(1 / distance)
		g.add(center.Plus(normal, -radius), normal, distance-radius)
	}
	// One point holds a sphere as well as several with the same normal.
	for k := range g.count {
		p := &g.patches[k]
		p.count, p.points[0] = 1, Point{center.Plus(p.normal, -radius), p.gap}
	}
}

type nearestPoint struct {
	faceSq, edgeSq float32
	fromEdge       vec.V3
}

// touchHalfCell tries the centre p against the triangle (0,0,0), (1,0,side),
// (1,1,far). A cell's other triangle is the same with X and Y swapped.
func (g *Ground) touchHalfCell(s *Solid, p vec.V3, side, far float32, swapped bool, nearest *nearestPoint) {
	normal := slopeNormal(side, far-side)
	distance := normal.Dot(p)
	if distance*distance >= nearest.edgeSq && distance > s.Half.X+g.reach {
		return
	}
	foot := p.Plus(normal, -distance)
	if foot.Y >= 0 && foot.X <= 1 && foot.Y <= foot.X {
		if distance > 0 {
			normal = swapIf(normal, swapped)
			nearest.faceSq = min(nearest.faceSq, distance*distance)
			g.add(s.Center, normal, distance-s.Half.X)
		}
		return
	}
	try := func(from, along vec.V3) {
		away := p.Sub(from)
		away = away.Plus(along, -max(0, min(away.Dot(along)/along.LenSq(), 1)))
		if lengthSq := away.LenSq(); lengthSq < nearest.edgeSq {
			nearest.edgeSq, nearest.fromEdge = lengthSq, swapIf(away, swapped)
		}
	}
	if foot.Y < 0 {
		try(vec.V3{}, vec.V3{X: 1, Z: side})
	}
	if foot.X > 1 {
		try(vec.V3{X: 1, Z: side}, vec.V3{Y: 1, Z: far - side})
	}
	if foot.Y > foot.X {
		try(vec.V3{}, vec.V3{X: 1, Y: 1, Z: far})
	}
}

func swapIf(v vec.V3, swapped bool) vec.V3 {
	if swapped {
		v.X, v.Y = v.Y, v.X
	}
	return v
}
