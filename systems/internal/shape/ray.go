package shape

import (
	"math"

	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Cast returns where a point that moves from outside a solid enters it, or first
// crosses a Surface.
func (s *Solid) Cast(from, move vec.V3) (m Meeting, hit bool) {
	start, along := from.Sub(s.Center), move
	axes := &s.Axes
	if s.Kind == Sphere {
		axes = &Upright
	}
	// A scale changes no share of a line, so each form is met at unit size.
	scale := s.Half
	if s.Kind == Capsule {
		scale = vec.Splat(s.Half.X)
	}
	start, along = axes.Unapply(start).Div(scale), axes.Unapply(along).Div(scale)
	var c crossing
	switch s.Kind {
	case Sphere, Ellipsoid:
		c = crossBall(start, along)
	case Cylinder:
		c = crossTube(start, along, 1)
	case Capsule:
		c = crossCapsule(start, along, s.Half.Z/s.Half.X-1)
	case Convex:
		c = whole
		for i := range s.Hull.faces {
			c.behind(start, along, s.Hull.faces[i].normal, s.Hull.faces[i].offset)
		}
	case Surface:
		c = s.Mesh.cross(start, along)
	default:
		var face int
		c.enter, c.leave, face = crossSlabs(start, along, vec.Splat(1))
		c.normal = Upright.Column(face).Scale(-along.Axis(face))
	}
	if !(c.enter <= c.leave && c.enter >= 0 && c.enter <= 1) {
		return Meeting{}, false
	}
	return Meeting{c.enter, axes.Apply(c.normal.Div(scale)).Unit(), from.Plus(move, c.enter)}, true
}

// crossing is the stretch of a line that is inside a form, and the normal where it enters.
type crossing struct {
	enter, leave float32
	normal       vec.V3
}

var (
	whole  = crossing{enter: -math.MaxFloat32, leave: math.MaxFloat32}
	missed = crossing{enter: math.MaxFloat32, leave: -math.MaxFloat32}
)

// behind keeps what is behind a plane.
func (c *crossing) behind(from, along, normal vec.V3, offset float32) {
	height, rate := normal.Dot(from)-offset, normal.Dot(along)
	switch {
	case rate > 0:
		c.leave = min(c.leave, -height/rate)
	case rate < 0 && -height/rate > c.enter:
		c.enter, c.normal = -height/rate, normal
	case rate == 0 && height > 0:
		*c = missed
	}
}

func crossBall(from, along vec.V3) crossing {
	lengthSq := along.LenSq()
	if lengthSq < 1e-20 {
		if from.LenSq() <= 1 {
			return whole
		}
		return missed
	}
	nearest := -from.Dot(along) / lengthSq
	depthSq := 1 - from.Plus(along, nearest).LenSq()
	if depthSq < 0 {
		return missed
	}
	half := vec.Sqrt(depthSq / lengthSq)
	return crossing{nearest - half, nearest + half, from.Plus(along, nearest-half)}
}

func crossTube(from, along vec.V3, height float32) crossing {
	c := crossBall(vec.V3{X: from.X, Y: from.Y}, vec.V3{X: along.X, Y: along.Y})
	c.behind(from, along, up, height)
	c.behind(from, along, up.Neg(), height)
	return c
}

func crossCapsule(from, along vec.V3, shaft float32) crossing {
	first := missed
	for _, c := range [...]crossing{crossBall(from.Plus(up, shaft), along), crossBall(from.Plus(up, -shaft), along), crossTube(from, along, shaft)} {
		if c.enter <= c.leave && c.enter < first.enter {
			first = c
		}
	}
	return first
}

func (m *Mesh) cross(from, along vec.V3) crossing {
	// Triangles overlap by this share, so that no ray slips between two.
	const lap = 1e-6
	first, path := missed, bvh.NewPath(vec.Box{Min: from, Max: from}.Grow(1e-6*from.Len()), along)
	m.tree.Cast(&path, func(item *bvh.Item) {
		if share, normal, hit := m.pierce(item.ID, from, along, lap); hit && share <= path.Limit {
			first, path.Limit = crossing{share, share, normal.Scale(signed(1, -normal.Dot(along)))}, share
		}
	})
	return first
}

// pierce returns where a ray crosses a triangle made larger by a share, and the normal of its front.
func (m *Mesh) pierce(triangle int32, from, along vec.V3, lap float64) (share float32, front vec.V3, hit bool) {
	corners := &m.triangles[triangle].corners
	a, line := widen(m.vertices[corners[0]]), widen(along)
	u, v, start := widen(m.vertices[corners[1]]).sub(a), widen(m.vertices[corners[2]]).sub(a), widen(from).sub(a)
	normal, swing := u.cross(v), start.cross(line)
	rate := -normal.dot(line)
	share, x, y := float32(normal.dot(start)/rate), v.dot(swing)/rate, -u.dot(swing)/rate
	if share >= 0 && x >= -lap && y >= -lap && x+y <= 1+lap {
		return share, normal.narrow().Unit(), true
	}
	return 0, vec.V3{}, false
}

// encloses reports whether a Surface is closed and a ray from a point leaves it more often
// than it enters. One that faces inward is a room, and encloses nothing.
func (s *Solid) encloses(point vec.V3) bool {
	m, from := s.Mesh, s.Axes.Unapply(point.Sub(s.Center)).Div(s.Half)
	if !m.closed || from.Abs().Max(m.extent) != m.extent {
		return false
	}
	// Askew, so that it runs along no edge of a regular shape.
	along := vec.V3{X: 0.3711, Y: 0.5437, Z: 0.7529}.Scale(3 * m.extent.Len())
	path, exits := bvh.NewPath(vec.Box{Min: from, Max: from}, along), float32(0)
	m.tree.Cast(&path, func(item *bvh.Item) {
		if _, front, hit := m.pierce(item.ID, from, along, 0); hit {
			exits += signed(1, front.Dot(along))
		}
	})
	return exits > 0
}

// Cast returns where a point that moves from above the ground goes into it. The
// height over the ground is linear between the lines of the grid and its diagonals.
func (h *Heightfield) Cast(from, move vec.V3) (m Meeting, hit bool) {
	var next, period [3]float64
	start, along := widen(from), widen(move)
	for k, line := range [...][2]float64{{start.x, along.x}, {start.y, along.y}, {start.x - start.y, along.x - along.y}} {
		next[k], period[k] = math.MaxFloat64, 1/math.Abs(line[1])
		if line[1] > 0 {
			next[k] = (math.Floor(line[0]) + 1 - line[0]) * period[k]
		} else if line[1] < 0 {
			next[k] = (line[0] + 1 - math.Ceil(line[0])) * period[k]
		}
	}
	over := func(share float64) (clearance float64, slopeX, slopeY float32) {
		p := start.plus(along, share)
		i, j := math.Floor(p.x), math.Floor(p.y)
		height, slopeX, slopeY := h.cell(int(i), int(j)).surface(float32(p.x-i), float32(p.y-j))
		return p.z - float64(height), slopeX, slopeY
	}
	before, _, _ := over(0)
	for share := 0.0; share < 1; {
		end := min(next[0], next[1], next[2], 1)
		after, _, _ := over(end)
		if before >= 0 && after <= 0 && before > after {
			_, slopeX, slopeY := over((share + end) / 2)
			share += (end - share) * before / (before - after)
			return Meeting{float32(share), slopeNormal(slopeX, slopeY), start.plus(along, share).narrow()}, true
		}
		for k := range next {
			if next[k] == end {
				next[k] += period[k]
			}
		}
		share, before = end, after
	}
	return Meeting{}, false
}

// crossSlabs is where a line enters and leaves a box at the origin, and the axis
// of the face it enters by. It misses if enter is over leave.
func crossSlabs(from, along, half vec.V3) (enter, leave float32, face int) {
	enter, leave = -math.MaxFloat32, math.MaxFloat32
	for k := range 3 {
		start, speed, size := from.Axis(k), along.Axis(k), half.Axis(k)
		if vec.Abs(speed) < 1e-9 {
			if vec.Abs(start) > size {
				return 1, 0, 0
			}
			continue
		}
		middle, width := -start/speed, size/vec.Abs(speed)
		if middle-width > enter {
			enter, face = middle-width, k
		}
		leave = min(leave, middle+width)
	}
	return enter, leave, face
}
