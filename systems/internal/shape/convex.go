package shape

import (
	"cmp"
	"math"
	"slices"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	maxSearches    = 32
	maxRefinements = 8
	// Distances are found to within this many metres.
	precision = 1e-5
	// Overlapping solids are drawn this far apart to find their nearest points.
	standOff = 0.001
	// A face's own normal is used if it separates this nearly as well as the best.
	faceFavour = 1e-4
)

var anyGap = interest{margin: math.MaxFloat32}

// nearestCores is the distance algorithm of Gilbert, Johnson and Keerthi (1988), with
// a's centre at apart from b's. It may stop at any direction whose gap is of no interest.
// The point is on a's core, relative to its centre.
func nearestCores(a, b *Solid, apart, guess vec.V3, limit interest) (normal, point vec.V3, disjoint bool) {
	var s simplex
	var next blend
	offset, toward, distance := widen(apart), widen(guess), math.MaxFloat64
	for range maxSearches {
		direction := toward.narrow()
		onA := a.support(direction.Neg())
		p := offset.plus(widen(onA), 1).sub(widen(b.support(direction)))
		atLeast := p.dot(toward)
		if s.count == 0 {
			point = onA
		}
		if atLeast > float64(limit.along(direction)) || distance-atLeast < precision {
			break
		}
		s.points[s.count], s.onA[s.count] = p, onA
		s.count++
		if !s.nearest(&next) || next.distanceSq < precision*precision {
			return direction, point, false
		}
		if next.distanceSq >= distance*distance {
			break
		}
		point, distance = s.keep(&next), math.Sqrt(next.distanceSq)
		toward = wide{}.plus(next.point, 1/distance)
	}
	return toward.narrow(), point, true
}

func gapAlong(a, b *Solid, normal vec.V3) float32 {
	return normal.Dot(a.Center.Sub(b.Center)) - a.Reach(normal.Neg()) - b.Reach(normal)
}

// separateConvex serves any two convex solids, and also sets best.point.
func separateConvex(a, b *Solid, limit interest, best *axis) {
	if a.Kind == Capsule && separateCapsule(a, b, limit, best) {
		return
	}
	apart, rounding := a.Center.Sub(b.Center), a.rounding()+b.rounding()
	guess := apart.Unit()
	if guess == (vec.V3{}) {
		guess = up
	}
	normal, point, disjoint := nearestCores(a, b, apart, guess, interest{limit.margin + rounding, limit.motion})
	best.normal, best.gap, best.point = normal, gapAlong(a, b, normal), point
	if !disjoint {
		leastOverlap(a, b, best)
	}
	best.point = a.Center.Add(best.point).Plus(best.normal, -a.rounding())
	if best.gap > limit.along(best.normal) {
		return
	}
	// Against a curved solid the search only comes near a face's normal.
	snap := func(s *Solid, side float32) bool {
		face := s.facing(best.normal.Scale(side))
		if face == none {
			return false
		}
		normal, _ := s.face(face)
		if normal = normal.Scale(side); normal.Dot(best.normal) > 0.99 {
			if gap := gapAlong(a, b, normal); gap > best.gap-faceFavour {
				best.normal, best.gap = normal, gap
				return true
			}
		}
		return false
	}
	_ = snap(b, 1) || snap(a, -1)
}

// leastOverlap starts from the best face of either solid. That may lead to a way out
// that is only the best nearby, so a deep overlap tries other starts too.
func leastOverlap(a, b *Solid, best *axis) {
	first := best.normal
	tryFaces(b, a, 1, best)
	tryFaces(a, b, -1, best)
	refine(a, b, best)
	across := best.normal
	for _, start := range [...]vec.V3{first, a.Center.Sub(b.Center).Unit(), first.Add(across).Unit()} {
		if best.gap < -2*touching && start != (vec.V3{}) {
			other := axis{normal: start, gap: gapAlong(a, b, start)}
			if refine(a, b, &other); other.gap > best.gap+precision {
				*best = other
			}
		}
	}
}

// refine draws the solids apart along the normal and takes the line between their
// nearest points as the next normal, which never overlaps more than the last.
func refine(a, b *Solid, best *axis) {
	apart, rounding := a.Center.Sub(b.Center), a.rounding()+b.rounding()
	for range maxRefinements {
		var normal vec.V3
		normal, best.point, _ = nearestCores(a, b, apart.Plus(best.normal, standOff-best.gap-rounding), best.normal, anyGap)
		gap := gapAlong(a, b, normal)
		if gap < best.gap+precision {
			break
		}
		best.normal, best.gap = normal, gap
	}
}

func tryFaces(s, other *Solid, side float32, best *axis) {
	apart, inner := other.Center.Sub(s.Center), other.InnerRadius()
	for i := range s.faceCount() {
		normal, offset := s.face(i)
		if height := normal.Dot(apart) - offset; height-inner > best.gap {
			if gap := height - other.Reach(normal.Neg()); gap > best.gap {
				best.normal, best.gap = normal.Scale(side), gap
			}
		}
	}
}

func touchConvex(a, b *Solid, best *axis, margin float32, m *Manifold) {
	touchOutlines(a, b, best, margin, m)
	touchGirdle(a, b, best.normal, margin, m)
	touchGirdle(b, a, best.normal.Neg(), margin, m)
}

// touchOutlines cuts what each solid shows the other to their common outline.
func touchOutlines(a, b *Solid, best *axis, margin float32, m *Manifold) {
	if a.Kind == Ellipsoid || b.Kind == Ellipsoid {
		if m.setPoint(best.point, best.gap); a.Kind == Ellipsoid && b.faceCount() > 0 {
			m.Points[0].Position = a.Center.Add(a.support(best.normal.Neg()))
		}
		return
	}
	var ofA, ofB polygon
	a.show(best.normal.Neg(), &ofA)
	b.show(best.normal, &ofB)
	var found points
	if ofB.normal.Dot(best.normal) >= -ofA.normal.Dot(best.normal)-1e-4 {
		found.cut(&ofB, &ofA, best.normal, margin)
	} else {
		found.cut(&ofA, &ofB, best.normal.Neg(), margin)
	}
	deepest := float32(math.MaxFloat32)
	for i := range found.count {
		p := &found.list[i]
		p.Gap = max(p.Gap, best.gap)
		deepest = min(deepest, p.Gap)
	}
	if deepest > best.gap+touching {
		found.add(best.point, best.gap)
	}
	m.setPoints(found.list[:found.count])
}

// touchGirdle adds to the one or two points where a flattened solid lies on a face. The
// highest corners are those that the others leave free to swing down.
func touchGirdle(s, under *Solid, normal vec.V3, margin float32, m *Manifold) {
	if !s.hasGirdle() || m.Count > 2 || under.faceCount() == 0 {
		return
	}
	var face, girdle polygon
	if under.show(normal, &face); face.normal.Dot(normal) < 0.999 {
		return
	}
	var found points
	s.showGirdle(&girdle)
	found.cut(&face, &girdle, normal, margin-girdleAllowance)
	corners := found.list[:found.count]
	slices.SortFunc(corners, func(a, b Point) int { return cmp.Compare(b.Gap, a.Gap) })
	m.Count += copy(m.Points[m.Count:], corners)
}

// points has room for a cut polygon and one more.
type points struct {
	count int
	list  [2*maxCorners + 1]Point
}

func (p *points) add(position vec.V3, gap float32) {
	p.list[p.count] = Point{position, gap}
	p.count++
}

// cut adds the corners of the part of other that lies over ref, seen along outward. It spoils other.
func (p *points) cut(ref, other *polygon, outward vec.V3, margin float32) {
	var spare polygon
	in, out := other, &spare
	origin, normal := ref.corners[0], ref.normal
	if ref.count == 2 {
		edge := ref.corners[1].Sub(origin)
		if other.count != 2 || vec.Abs(edge.Unit().Dot(other.corners[1].Sub(other.corners[0]).Unit())) < 0.995 {
			return
		}
		in.trim(origin, edge.Neg(), out)
		out.trim(ref.corners[1], edge, in)
		normal = edge.Cross(outward).Cross(edge).Unit()
	} else if ref.count > 2 {
		inside := origin.Add(ref.corners[ref.count/3]).Add(ref.corners[2*ref.count/3]).Scale(1.0 / 3)
		from := ref.corners[ref.count-1]
		for _, to := range ref.corners[:ref.count] {
			side := to.Sub(from).Cross(outward)
			in.trim(from, side.Scale(signed(1, side.Dot(from.Sub(inside)))), out)
			in, out, from = out, in, to
		}
	}
	slant := normal.Dot(outward)
	if slant < 0.3 {
		return
	}
	for _, corner := range in.corners[:in.count] {
		if gap := normal.Dot(corner.Sub(origin)) / slant; gap <= margin {
			p.add(corner, gap)
		}
	}
}
