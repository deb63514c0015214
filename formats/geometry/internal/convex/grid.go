// Package convex builds convex hulls.
//
// Points are snapped to an integer grid, on which "is this point above that triangle" has an exact
// answer. Rounding therefore cannot tear the surface, whatever the input.
package convex

import (
	"math"

	"github.com/heartland-sim/heartland/formats/geometry/internal/vec"
)

const (
	// gridBits keeps a 3×3 determinant of coordinates within an int64.
	gridBits = 20
	// tolerance is how far, in cells, a point may be from a plane and count as in it.
	tolerance = 12
	// flatness is the height, in cells, under which a cloud counts as having no thickness.
	flatness = 100
	// padding is the thickness, in cells, that such a cloud is given.
	padding = 800

	leastExtent   = 1.0 / 1024
	maxCoordinate = 1e9
)

type cell struct{ x, y, z int64 }

func (a cell) sub(b cell) cell  { return cell{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a cell) dot(b cell) int64 { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a cell) vec() vec.V       { return vec.V{X: float64(a.x), Y: float64(a.y), Z: float64(a.z)} }

func (a cell) cross(b cell) cell {
	return cell{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

func nearestCell(p vec.V) cell {
	return cell{int64(math.RoundToEven(p.X)), int64(math.RoundToEven(p.Y)), int64(math.RoundToEven(p.Z))}
}

func usable(p vec.V) bool {
	return math.Abs(p.X) <= maxCoordinate && math.Abs(p.Y) <= maxCoordinate && math.Abs(p.Z) <= maxCoordinate
}

// candidate is a point that may yet become a vertex.
type candidate struct {
	at     cell
	height float64 // above its triangle
	over   int     // the triangle
}

// snap fills b.points. The step is a power of two, so that round numbers stay as they are.
func (b *Builder) snap(points []vec.V) {
	low := vec.V{X: maxCoordinate, Y: maxCoordinate, Z: maxCoordinate}
	high := low.Scale(-1)
	for _, p := range points {
		if usable(p) {
			low = vec.V{X: min(low.X, p.X), Y: min(low.Y, p.Y), Z: min(low.Z, p.Z)}
			high = vec.V{X: max(high.X, p.X), Y: max(high.Y, p.Y), Z: max(high.Z, p.Z)}
		}
	}
	b.points = b.points[:0]
	if low.X > high.X {
		low, high = vec.V{}, vec.V{}
		b.points = append(b.points, candidate{})
	}
	// A float32 must be able to hold each cell, however far from the origin the cloud lies.
	reach := max(-low.X, -low.Y, -low.Z, high.X, high.Y, high.Z)
	_, exponent := math.Frexp(max(high.X-low.X, high.Y-low.Y, high.Z-low.Z, reach/8, leastExtent))
	b.step = math.Ldexp(1, exponent-gridBits)
	cells := 1 / b.step
	b.origin = nearestCell(low.Scale(cells))
	for _, p := range points {
		if usable(p) {
			b.points = append(b.points, candidate{at: nearestCell(p.Scale(cells)).sub(b.origin)})
		}
	}
}

// tetrahedron returns four points that are far from coplanar, padding the cloud until it has them.
func (b *Builder) tetrahedron() [4]cell {
	for {
		first, _ := b.farthest(b.points[0].at, nil)
		corners := [4]cell{first}
		var basis [3]vec.V
		rank := 0
		for ; rank < 3; rank++ {
			corner, away := b.farthest(first, basis[:rank])
			if away.Len() < flatness {
				break
			}
			corners[rank+1], basis[rank] = corner, away.Unit()
		}
		if rank == 3 {
			return corners
		}
		b.pad(perpendicular(basis[:rank]))
	}
}

// farthest finds the point farthest from the span of an orthonormal basis at from.
func (b *Builder) farthest(from cell, basis []vec.V) (best cell, away vec.V) {
	best, most := from, 0.0
	for i := range b.points {
		at := b.points[i].at
		if d := reject(at.sub(from).vec(), basis); d.Dot(d) > most {
			best, away, most = at, d, d.Dot(d)
		}
	}
	return best, away
}

func reject(v vec.V, basis []vec.V) vec.V {
	for _, axis := range basis {
		v = v.Sub(axis.Scale(v.Dot(axis)))
	}
	return v
}

func perpendicular(basis []vec.V) vec.V {
	var best vec.V
	for _, axis := range [...]vec.V{{X: 1}, {Y: 1}, {Z: 1}} {
		if v := reject(axis, basis); v.Dot(v) > best.Dot(best) {
			best = v
		}
	}
	return best.Unit()
}

func (b *Builder) pad(direction vec.V) {
	down := nearestCell(direction.Scale(padding / 2))
	up := cell{}.sub(down)
	for i := range len(b.points) {
		at := b.points[i].at
		b.points[i].at = at.sub(down)
		b.points = append(b.points, candidate{at: at.sub(up)})
	}
}
