package geometry

import (
	"math"
	"slices"

	"github.com/heartland-sim/heartland/formats/linkset"
)

type point struct{ x, y float64 }

func (a point) cross(b point) float64 { return a.x*b.y - a.y*b.x }

// area is positive for an anticlockwise triangle.
func area(a, b, c point) float64 { return (a.cross(b) + b.cross(c) + c.cross(a)) / 2 }

// polygon is regular, about the origin. A place on it is a fraction of a turn from its first corner.
type polygon struct {
	sides         int
	radius, start float64
}

func (g polygon) corner(i float64) point {
	sin, cos := math.Sincos(2 * math.Pi * (g.start + i/float64(g.sides)))
	return point{g.radius * cos, g.radius * sin}
}

// at moves evenly along each side and not by angle, as a cut does.
func (g polygon) at(place float64) point {
	if g.radius == 0 {
		return point{}
	}
	side, along := math.Modf(place*float64(g.sides) + nearly)
	a := g.corner(side)
	if along -= nearly; along < nearly {
		return a
	}
	b := g.corner(side + 1)
	return point{lerp(a.x, b.x, along), lerp(a.y, b.y, along)}
}

func (g polygon) sideAfter(place float64) int { return int(place*float64(g.sides) + nearly) }

// nearly is far above rounding error, and far below the step of any stored parameter.
const nearly = 1e-9

func lerp(a, b, t float64) float64 { return a + (b-a)*t }

// spoke crosses a profile from its hole, or its centre, to its outside.
type spoke struct {
	inner, outer point
	// outerSide and innerSide count the polygons' sides that lead on from this spoke.
	outerSide, innerSide int
}

// profile is the cross-section that a path sweeps, as spokes in anticlockwise order. The area
// between two neighbours is convex, but for a slight dent beside a corner of the widest triangular
// hole. If the profile is whole, the last spoke repeats the first.
type profile struct {
	spokes []spoke
	hollow bool
	whole  bool
	// flatSides says that each outer side is a face of its own.
	flatSides bool
}

// newProfile divides each side of a square or a triangle into splits parts.
func newProfile(s *linkset.Shape, circleSides, splits int) profile {
	outer := outerPolygon(s, circleSides)
	hole := holePolygon(s, outer, circleSides)
	begin, end := cutRange(s.ProfileBegin, s.ProfileEnd)
	if s.ProfileCurve&0x0f == profileHalfCircle {
		begin, end = begin/2, end/2
	}
	places := append(make([]float64, 0, circleSides+16), begin, end)
	for _, count := range [2]int{outer.sides, hole.sides} {
		if count <= 4 {
			count *= splits
		}
		for i := range count {
			if place := float64(i) / float64(count); place > begin+nearly && place < end-nearly {
				places = append(places, place)
			}
		}
	}
	slices.Sort(places)
	places = slices.CompactFunc(places, func(a, b float64) bool { return math.Abs(a-b) < nearly })

	p := profile{make([]spoke, len(places)), hole.radius > 0, end-begin == 1, outer.sides <= 4}
	for i, place := range places {
		p.spokes[i] = spoke{hole.at(place), outer.at(place), outer.sideAfter(place), hole.sideAfter(place)}
	}
	if p.whole {
		last := &p.spokes[len(places)-1]
		last.inner, last.outer = p.spokes[0].inner, p.spokes[0].outer
	}
	return p
}

func cutRange(begin, end uint16) (float64, float64) {
	return float64(begin) / whole, 1 - float64(end)/whole
}

func outerPolygon(s *linkset.Shape, circleSides int) polygon {
	g := polygon{sides: circleSides, radius: 0.5}
	switch s.ProfileCurve & 0x0f {
	case profileSquare:
		g = polygon{sides: 4, radius: math.Sqrt2 / 2, start: 5.0 / 8}
	case profileTriangle:
		g.sides = 3
	case profileHalfCircle:
		g.start = 0.5
	}
	if s.PathCurve == pathCircle {
		g.start += 0.5
	}
	return g
}

func holePolygon(s *linkset.Shape, outer polygon, circleSides int) polygon {
	g, hollow := outer, float64(s.ProfileHollow)/whole
	switch s.ProfileCurve & 0xf0 {
	case holeCircle:
		g.sides, g.radius = circleSides, 0.5
	case holeSquare:
		// Its corners would break through the outside.
		g.sides, g.radius, hollow = 4, math.Sqrt2/2, min(hollow, 0.7)
	case holeTriangle:
		g.sides, g.radius = 3, 0.5
		if s.ProfileCurve&0x0f == profileHalfCircle {
			g.sides = 6
		}
	}
	g.radius *= hollow
	if outer.sides == 3 {
		g.radius /= 2
	}
	if outer.sides%g.sides != 0 {
		// The hole's corners face flat stretches of the outside.
		g.radius = min(g.radius, 0.995*outer.radius*math.Cos(math.Pi/float64(outer.sides)))
	}
	return g
}

// convexParts divides the profile into as few convex areas as its spokes allow, each given as a
// cloud of points.
func (p *profile) convexParts() [][]point {
	var parts [][]point
	for first, last := 0, 0; first < len(p.spokes)-1; first = last {
		for last = first + 1; last < len(p.spokes)-1 && p.staysConvex(first, last); {
			last++
		}
		part := make([]point, 0, last-first+3)
		for _, s := range p.spokes[first : last+1] {
			part = append(part, s.outer)
		}
		if p.hollow || !p.whole {
			part = append(part, p.spokes[first].inner, p.spokes[last].inner)
		}
		parts = append(parts, part)
	}
	return parts
}

// staysConvex reports whether the area from spoke first to spoke last may take in one more.
func (p *profile) staysConvex(first, last int) bool {
	if p.hollow {
		return p.spokes[last].innerSide == p.spokes[first].innerSide
	}
	return p.whole || p.spokes[first].outer.cross(p.spokes[last+1].outer) > -nearly
}
