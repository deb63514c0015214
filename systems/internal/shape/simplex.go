package shape

import "github.com/heartland-sim/heartland/systems/internal/vec"

// wide is a vector in float64. A simplex may be hundreds of metres across and a
// few micrometres from the origin.
type wide struct{ x, y, z float64 }

func widen(v vec.V3) wide                  { return wide{float64(v.X), float64(v.Y), float64(v.Z)} }
func (a wide) narrow() vec.V3              { return vec.V3{X: float32(a.x), Y: float32(a.y), Z: float32(a.z)} }
func (a wide) sub(b wide) wide             { return wide{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a wide) dot(b wide) float64          { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a wide) plus(b wide, s float64) wide { return wide{a.x + b.x*s, a.y + b.y*s, a.z + b.z*s} }
func (a wide) cross(b wide) wide {
	return wide{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// simplex is up to four points of the difference of two solids.
type simplex struct {
	count  int
	points [4]wide
	onA    [4]vec.V3 // the first solid's share of each point
}

// blend is a point of a simplex, by the weights of its corners.
type blend struct {
	point      wide
	distanceSq float64
	weights    [4]float64
}

// nearest finds the point nearest the origin, given that it involves the newest
// corner. It reports false if the simplex holds the origin.
func (s *simplex) nearest(best *blend) bool {
	last := s.count - 1
	*best = blend{point: s.points[last], distanceSq: s.points[last].dot(s.points[last])}
	best.weights[last] = 1
	if s.count == 4 && s.holdsOrigin() {
		return false
	}
	for i := range last {
		s.tryEdge(last, i, best)
		for j := range i {
			s.tryFace(last, i, j, best)
		}
	}
	return true
}

func (s *simplex) holdsOrigin() bool {
	a, b, c, d := s.points[0], s.points[1], s.points[2], s.points[3]
	ab, cd := a.cross(b), c.cross(d)
	v0, v1, v2, v3 := b.dot(cd), -a.dot(cd), d.dot(ab), -c.dot(ab)
	return v0 > 0 && v1 > 0 && v2 > 0 && v3 > 0 || v0 < 0 && v1 < 0 && v2 < 0 && v3 < 0
}

func (s *simplex) tryEdge(i, j int, best *blend) {
	edge := s.points[j].sub(s.points[i])
	along, lengthSq := -s.points[i].dot(edge), edge.dot(edge)
	if along <= 0 || along >= lengthSq {
		return
	}
	share := along / lengthSq
	if p := s.points[i].plus(edge, share); p.dot(p) < best.distanceSq {
		*best = blend{point: p, distanceSq: p.dot(p)}
		best.weights[i], best.weights[j] = 1-share, share
	}
}

func (s *simplex) tryFace(i, j, k int, best *blend) {
	a := s.points[i]
	u, v := s.points[j].sub(a), s.points[k].sub(a)
	normal := u.cross(v)
	areaSq, towardJ, towardK := normal.dot(normal), normal.dot(v.cross(a)), normal.dot(a.cross(u))
	if towardJ <= 0 || towardK <= 0 || towardJ+towardK >= areaSq {
		return
	}
	if p := (wide{}).plus(normal, normal.dot(a)/areaSq); p.dot(p) < best.distanceSq {
		*best = blend{point: p, distanceSq: p.dot(p)}
		best.weights[i], best.weights[j], best.weights[k] = 1-(towardJ+towardK)/areaSq, towardJ/areaSq, towardK/areaSq
	}
}

// keep drops the corners that have no weight, and returns the blend's point on the first solid.
func (s *simplex) keep(b *blend) (onA vec.V3) {
	kept := 0
	for i := range s.count {
		if b.weights[i] > 0 {
			onA = onA.Plus(s.onA[i], float32(b.weights[i]))
			s.points[kept], s.onA[kept] = s.points[i], s.onA[i]
			kept++
		}
	}
	s.count = kept
	return onA
}
