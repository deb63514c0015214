package shape

import (
	"math"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// The ground must bend by this slope to count as a ridge or a peak.
	minBend = 1e-4
	// A box may lean this slope past a ridge or a peak and still rest on it.
	maxLean = 0.05
	// The sides of a shallower valley would share a patch.
	valleyBend = 0.08
	wideBox    = 1.5 // metres
)

// touchBox tries the three places where a box can be lowest over the ground: at
// its corners, where its edges cross ridges, and where peaks rise under its faces.
// Flat and hollow edges of the ground give no contact, so they never snag.
func (g *Ground) touchBox(s *Solid) {
	x, y, z := s.Axes.X.Scale(s.Half.X), s.Axes.Y.Scale(s.Half.Y), s.Axes.Z.Scale(s.Half.Z)
	bounds := vec.Around(s.Center, x.Abs().Add(y.Abs()).Add(z.Abs()))
	g.wide = max(bounds.Max.X-bounds.Min.X, bounds.Max.Y-bounds.Min.Y) > wideBox
	highest, bend := g.survey(bounds.Grow(g.valleyReach()))
	ceiling := highest + g.reach
	if bounds.Min.Z > ceiling {
		return
	}

	// Bit k of a corner's number is its side on axis k.
	var corners [8]vec.V3
	for k, middle := range [...]vec.V3{s.Center.Sub(y).Sub(z), s.Center.Add(y).Sub(z), s.Center.Sub(y).Add(z), s.Center.Add(y).Add(z)} {
		corners[2*k], corners[2*k+1] = middle.Sub(x), middle.Add(x)
	}
	for k, corner := range &corners {
		if corner.Z > ceiling {
			continue
		}
		clearance, slopeX, slopeY := g.under(corner)
		normal := slopeNormal(slopeX, slopeY)
		// The far corners of a thin box would crowd out those that it rests on.
		facing := s.Axes.Unapply(normal)
		if face := largest(facing.Abs()); (k>>face&1 == 0) == (facing.Axis(face) > 0) {
			g.add(corner, normal, clearance*normal.Z)
			if bend > valleyBend {
				g.touchValleys(corner, normal, clearance)
			}
		}
	}
	if bend >= minBend {
		g.touchRidgesAndPeaks(s, &corners, &bounds, ceiling)
	}
}

// survey returns the highest sample of the cells under a box, and how much their slopes differ.
func (g *Ground) survey(box vec.Box) (highest, bend float32) {
	highest = -math.MaxFloat32
	lowX, highX, lowY, highY := -highest, highest, -highest, highest
	west, east := g.i+floor(box.Min.X), g.i+floor(box.Max.X)
	for j, north := g.j+floor(box.Min.Y), g.j+floor(box.Max.Y); j <= north; j++ {
		for i := west; i <= east; i++ {
			c := g.field.cell(i, j)
			highest = max(highest, max(c.sw, c.se), max(c.nw, c.ne))
			lowX, highX = min(lowX, c.se-c.sw, c.ne-c.nw), max(highX, c.se-c.sw, c.ne-c.nw)
			lowY, highY = min(lowY, c.nw-c.sw, c.ne-c.se), max(highY, c.nw-c.sw, c.ne-c.se)
		}
	}
	return highest - g.base, highX - lowX + highY - lowY
}

func (g *Ground) touchRidgesAndPeaks(s *Solid, corners *[8]vec.V3, bounds *vec.Box, ceiling float32) {
	var strips [8]strips
	for k, corner := range corners {
		strips[k].set(corner)
	}
	for _, edge := range &boxEdges {
		from, to := edge[0], edge[1]
		if strips[from] != strips[to] && min(corners[from].Z, corners[to].Z) <= ceiling {
			g.touchRidges(corners[from], corners[to], &strips[from], &strips[to], ceiling)
		}
	}
	for j, north := floor(bounds.Min.Y)+1, floor(bounds.Max.Y); j <= north; j++ {
		for i, east := floor(bounds.Min.X)+1, floor(bounds.Max.X); i <= east; i++ {
			g.touchPeak(s, i, j)
		}
	}
}

// touchValleys adds the far side of each hollow edge that a corner is near. With
// only the side that it is over, a wedged corner would rattle between the two.
func (g *Ground) touchValleys(corner, normal vec.V3, clearance float32) {
	reach := g.valleyReach()
	try := func(toLine float32, dx, dy float32) {
		if vec.Abs(toLine) > reach {
			return
		}
		across := toLine + signed(1e-3, toLine)
		dx, dy = dx*across, dy*across
		beyond, slopeX, slopeY := g.under(corner.Add(vec.V3{X: dx, Y: dy}))
		// The height over the far side's plane, which in a hollow runs on underground.
		if beyond += slopeX*dx + slopeY*dy; beyond >= clearance {
			if other := slopeNormal(slopeX, slopeY); other.Dot(normal) < samePatch {
				g.add(corner, other, beyond*other.Z)
			}
		}
	}
	try(toNearestWhole(corner.X), 1, 0)
	try(toNearestWhole(corner.Y), 0, 1)
	try(toNearestWhole(corner.X-corner.Y), 0.5, -0.5)
}

// valleyReach is how far away a corner feels the far side of a valley.
func (g *Ground) valleyReach() float32 {
	return 0.03 + min(vec.Abs(g.motion.X)+vec.Abs(g.motion.Y), stride)
}

func toNearestWhole(v float32) float32 { return float32(math.Floor(float64(v)+0.5)) - v }

var boxEdges = [12][2]uint8{{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3}, {4, 6}, {5, 7}, {0, 4}, {1, 5}, {2, 6}, {3, 7}}

// gridLine is one of the three families of the ground's edges: the step along
// such an edge, and the steps from its start to the far corners of the triangles
// on either side.
type gridLine struct{ along, ahead, behind [2]int }

var (
	northward = gridLine{along: [2]int{0, 1}, ahead: [2]int{1, 1}, behind: [2]int{-1, 0}}
	eastward  = gridLine{along: [2]int{1, 0}, ahead: [2]int{1, 1}, behind: [2]int{0, -1}}
	diagonal  = gridLine{along: [2]int{1, 1}, ahead: [2]int{1, 0}, behind: [2]int{0, 1}}
)

// strips numbers the space between two grid lines that a point is in, for each family.
type strips struct{ x, y, diagonal int32 }

func (s *strips) set(p vec.V3) {
	s.x, s.y, s.diagonal = int32(floor(p.X)), int32(floor(p.Y)), int32(floor(p.X-p.Y))
}

func (g *Ground) touchRidges(from, to vec.V3, first, last *strips, ceiling float32) {
	edge := to.Sub(from)
	cross := func(line *gridLine, start, end float32, low, high int32) {
		for k := int(low) + 1; k <= int(high); k++ {
			p := from.Plus(edge, (float32(k)-start)/(end-start))
			switch {
			case p.Z > ceiling:
			case line == &northward:
				g.touchRidge(line, k, floor(p.Y), p, edge)
			case line == &eastward:
				g.touchRidge(line, floor(p.X), k, p, edge)
			default:
				g.touchRidge(line, floor(p.X), floor(p.X)-k, p, edge)
			}
		}
	}
	cross(&northward, from.X, to.X, min(first.x, last.x), max(first.x, last.x))
	cross(&eastward, from.Y, to.Y, min(first.y, last.y), max(first.y, last.y))
	cross(&diagonal, from.X-from.Y, to.X-to.Y, min(first.diagonal, last.diagonal), max(first.diagonal, last.diagonal))
}

// touchRidge tries a box's edge where it passes, at p, over the ground's edge from sample (i, j).
func (g *Ground) touchRidge(line *gridLine, i, j int, p, edge vec.V3) {
	start := g.sample(i, j)
	along, ahead, behind := g.step(i, j, line.along, start), g.step(i, j, line.ahead, start), g.step(i, j, line.behind, start)
	if along.Z-ahead.Z-behind.Z < minBend {
		return
	}
	normal := along.Cross(edge)
	normal = normal.Scale(signed(1/normal.Len(), normal.Z))
	if normal.Dot(ahead) <= maxLean && normal.Dot(behind) <= maxLean {
		g.add(p, normal, normal.Dot(p.Sub(vec.V3{X: float32(i), Y: float32(j), Z: start})))
	}
}

func (g *Ground) step(i, j int, by [2]int, height float32) vec.V3 {
	return vec.V3{X: float32(by[0]), Y: float32(by[1]), Z: g.sample(i+by[0], j+by[1]) - height}
}

// touchPeak tries the face of the box that is straight above a sample.
func (g *Ground) touchPeak(s *Solid, i, j int) {
	peak := vec.V3{X: float32(i), Y: float32(j), Z: g.sample(i, j)}
	rising := vec.V3{X: s.Axes.X.Z, Y: s.Axes.Y.Z, Z: s.Axes.Z.Z}
	enter, leave, face := crossSlabs(s.Axes.Unapply(peak.Sub(s.Center)), rising, s.Half)
	if enter > leave {
		return
	}
	normal := s.Axes.Column(face).Scale(signed(1, rising.Axis(face)))
	if enter*normal.Z > g.reach {
		return
	}
	var bend float32
	for _, line := range [...]*gridLine{&northward, &eastward, &diagonal} {
		forth := g.step(i, j, line.along, peak.Z)
		back := g.step(i, j, [2]int{-line.along[0], -line.along[1]}, peak.Z)
		if normal.Dot(forth) > maxLean || normal.Dot(back) > maxLean {
			return
		}
		bend = max(bend, -forth.Z-back.Z)
	}
	if bend >= minBend {
		g.add(peak, normal, enter*normal.Z)
	}
}
