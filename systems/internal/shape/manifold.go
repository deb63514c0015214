package shape

import "github.com/heartland-sim/heartland/systems/internal/vec"

// MaxPoints is enough to hold a face steady.
const MaxPoints = 4

// Point is a place where two solids touch or soon may.
type Point struct {
	Position vec.V3
	// Gap is the distance along the normal, negative for an overlap.
	Gap float32
}

// Manifold is a patch of contact with one normal.
type Manifold struct {
	// Normal points from the second solid to the first.
	Normal vec.V3
	// Shift is how far the first solid was moved to find the points. Their gaps
	// are those before the move.
	Shift  vec.V3
	Count  int
	Points [MaxPoints]Point
}

func (m *Manifold) setPoint(position vec.V3, gap float32) {
	m.Count, m.Points[0] = 1, Point{position, gap}
}

// KeepDeepest drops the other points, which only serve to stop a solid from turning.
func (m *Manifold) KeepDeepest() {
	for _, p := range m.Points[1:m.Count] {
		if p.Gap < m.Points[0].Gap {
			m.Points[0] = p
		}
	}
	m.Count = 1
}

func (m *Manifold) setShift(shift vec.V3) {
	m.Shift = shift
	travelled := m.Normal.Dot(shift)
	for i := range m.Count {
		m.Points[i].Gap -= travelled
	}
}

// setPoints keeps the deepest point and those that span the most area with it.
func (m *Manifold) setPoints(points []Point) {
	if len(points) <= MaxPoints {
		m.Count = copy(m.Points[:], points)
		return
	}
	// The tilt picks the same point each step when all are about as deep.
	tilt := vec.V3{X: 0.002, Y: 0.0013, Z: 0.0007}
	deepest, farthest, left, right := 0, 0, -1, -1
	var depth, distance, leftArea, rightArea float32
	for i := range points {
		if d := points[i].Gap - points[0].Gap + tilt.Dot(points[i].Position.Sub(points[0].Position)); d < depth {
			deepest, depth = i, d
		}
	}
	origin := points[deepest].Position
	for i := range points {
		if d := points[i].Position.Sub(origin).LenSq(); d > distance {
			farthest, distance = i, d
		}
	}
	across := m.Normal.Cross(points[farthest].Position.Sub(origin))
	for i := range points {
		switch area := across.Dot(points[i].Position.Sub(origin)); {
		case i == farthest:
		case area > leftArea:
			left, leftArea = i, area
		case area < rightArea:
			right, rightArea = i, area
		}
	}
	m.Count = 0
	for _, i := range [...]int{deepest, farthest, left, right} {
		if i >= 0 {
			m.Points[m.Count] = points[i]
			m.Count++
		}
	}
}
