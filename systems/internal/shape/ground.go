package shape

import "github.com/heartland-sim/heartland/systems/internal/vec"

const (
	// MaxPatches is the most manifolds that one solid has with the ground.
	MaxPatches = 8
	// Points whose normals are within 5 degrees share a manifold.
	samePatch = 0.996
	// A fast solid is tried at points this far apart along its path.
	stride = 0.5
	// This bounds the cells searched for a part that whirls on a long arm.
	maxMargin = 2
	// A box wider than wideBox may have many points. Those within bearingGap get
	// patches of their own, lest the far ones that do not yet touch crowd them out.
	bearingGap = 0.002
)

// Ground finds the contacts of solids with a heightfield. It is scratch space,
// for one goroutine at a time.
type Ground struct {
	field *Heightfield
	// Cell (i, j) and the height base are the origin of the working frame, which
	// keeps numbers small wherever the solid is.
	i, j   int
	base   float32
	wide   bool
	margin float32
	reach  float32 // no point farther from the ground matters
	motion vec.V3

	count     int
	patches   [MaxPatches]patch
	manifolds [MaxPatches]Manifold
}

type patch struct {
	normal  vec.V3 // that of the deepest point
	gap     float32
	bearing bool
	count   int
	points  [4 * MaxPoints]Point
}

// Collide returns where a solid, moving by motion, comes within margin of the
// ground. The solid and the result are relative to origin. The result is valid
// until the next call.
func (g *Ground) Collide(field *Heightfield, s *Solid, origin, motion vec.V3, margin float32) []Manifold {
	origin.X, origin.Y = clamp(origin.X, farthest), clamp(origin.Y, farthest)
	g.field, g.i, g.j, g.base, g.margin = field, floor(origin.X), floor(origin.Y), origin.Z, min(margin, maxMargin)
	offset := vec.V3{X: origin.X - float32(g.i), Y: origin.Y - float32(g.j)}

	strides := 1
	if lengthSq := motion.LenSq(); lengthSq > stride*stride {
		strides += int(vec.Sqrt(lengthSq) / max(stride, s.InnerRadius(), s.OuterRadius()/8))
		motion = motion.Scale(1 / float32(strides))
	}
	g.motion, g.wide = motion, false
	g.reach = g.margin + motion.Len()
	start := s.Center
	var shift vec.V3
	for n := range strides {
		shift = motion.Scale(float32(n))
		s.Center, g.count = start.Add(offset).Add(shift), 0
		if s.Kind == Sphere {
			g.touchSphere(s)
		} else {
			g.touchBox(s)
		}
		if strides == 1 || g.struck() {
			break
		}
	}
	s.Center = start

	for k := range g.count {
		p, m := &g.patches[k], &g.manifolds[k]
		m.Normal = p.normal
		m.setPoints(p.points[:p.count])
		for i := range m.Count {
			m.Points[i].Position = m.Points[i].Position.Sub(offset)
		}
		m.setShift(shift)
	}
	return g.manifolds[:g.count]
}

func (g *Ground) struck() bool {
	for k := range g.count {
		if p := &g.patches[k]; p.gap+p.normal.Dot(g.motion) < seamHeight {
			return true
		}
	}
	return false
}

func (g *Ground) sample(i, j int) float32 { return g.field.sample(g.i+i, g.j+j) - g.base }

func (g *Ground) cell(i, j int) cell {
	c := g.field.cell(g.i+i, g.j+j)
	return cell{c.sw - g.base, c.se - g.base, c.nw - g.base, c.ne - g.base}
}

// under is the height of a point above the ground, and the slopes below it.
func (g *Ground) under(p vec.V3) (clearance, slopeX, slopeY float32) {
	i, j := floor(p.X), floor(p.Y)
	height, slopeX, slopeY := g.field.cell(g.i+i, g.j+j).surface(p.X-float32(i), p.Y-float32(j))
	return p.Z - (height - g.base), slopeX, slopeY
}

// add files a point under the patch with its normal, if it is near enough to matter.
func (g *Ground) add(position, normal vec.V3, gap float32) {
	if !(gap <= g.margin+max(-normal.Dot(g.motion), 0)) {
		return
	}
	nearest, likeness, bearing := 0, float32(-3), g.wide && gap <= bearingGap
	for k := range g.count {
		cos := g.patches[k].normal.Dot(normal)
		if g.patches[k].bearing != bearing {
			cos -= 2 * (1 - samePatch)
		}
		if cos > likeness {
			nearest, likeness = k, cos
		}
	}
	p := &g.patches[nearest]
	if likeness < samePatch && g.count < MaxPatches {
		p = &g.patches[g.count]
		p.normal, p.gap, p.bearing, p.count = normal, gap, bearing, 0
		g.count++
	} else if gap < p.gap {
		p.normal, p.gap = normal, gap
	}
	if p.count == len(p.points) {
		kept := Manifold{Normal: p.normal}
		kept.setPoints(p.points[:])
		p.count = copy(p.points[:], kept.Points[:kept.Count])
	}
	p.points[p.count] = Point{position, gap}
	p.count++
}
