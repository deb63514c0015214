package shape

import "github.com/heartland-sim/heartland/systems/internal/vec"

const (
	// A fast solid is tried at points this far apart along its path.
	stride = 0.5
	// This bounds the cells searched for a part that whirls on a long arm.
	maxMargin = 2
)

// Ground finds the contacts of solids with a heightfield. It is scratch space,
// for one goroutine at a time.
type Ground struct {
	field *Heightfield
	// Cell (i, j) and the height base are the origin of the working frame, which
	// keeps numbers small wherever the solid is.
	i, j  int
	base  float32
	reach float32 // no point farther from the ground matters
	Patches
}

// Collide returns where a solid, moving by motion, comes within margin of the
// ground. The solid and the result are relative to origin. The result is valid
// until the next call.
func (g *Ground) Collide(field *Heightfield, s *Solid, origin, motion vec.V3, margin float32) []Manifold {
	offset := g.moveTo(field, origin)
	g.margin = min(margin, maxMargin)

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
		switch s.Kind {
		case Sphere:
			g.touchSphere(s)
		case Box:
			g.touchBox(s)
		default:
			g.touchConvex(s)
		}
		if strides == 1 || g.struck() {
			break
		}
	}
	s.Center = start
	return g.finish(offset, shift)
}

// moveTo puts the working frame near a point, and returns the point in it.
func (g *Ground) moveTo(field *Heightfield, origin vec.V3) vec.V3 {
	origin.X, origin.Y = clamp(origin.X, farthest), clamp(origin.Y, farthest)
	g.field, g.i, g.j, g.base = field, floor(origin.X), floor(origin.Y), origin.Z
	return vec.V3{X: origin.X - float32(g.i), Y: origin.Y - float32(g.j)}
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
