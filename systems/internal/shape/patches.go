package shape

import "github.com/heartland-sim/heartland/systems/internal/vec"

const (
	// MaxPatches is the most manifolds that one solid has with the ground or a Surface.
	MaxPatches = 8
	// Points whose normals are within 5 degrees share a manifold.
	samePatch = 0.996
	// A solid wider than wideBox may have many points. Those within bearingGap get
	// patches of their own, lest the far ones that do not yet touch crowd them out.
	bearingGap = 0.002
)

// Patches sorts the points where a solid meets many triangles into a few manifolds.
// It is scratch space, for one goroutine at a time.
type Patches struct {
	wide   bool
	margin float32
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

// add files a point under the patch with its normal, if it is near enough to matter.
func (p *Patches) add(position, normal vec.V3, gap float32) {
	if !(gap <= p.margin+max(-normal.Dot(p.motion), 0)) {
		return
	}
	nearest, likeness, bearing := 0, float32(-3), p.wide && gap <= bearingGap
	for k := range p.count {
		cos := p.patches[k].normal.Dot(normal)
		if p.patches[k].bearing != bearing {
			cos -= 2 * (1 - samePatch)
		}
		if cos > likeness {
			nearest, likeness = k, cos
		}
	}
	into := &p.patches[nearest]
	if likeness < samePatch && p.count < MaxPatches {
		into = &p.patches[p.count]
		into.normal, into.gap, into.bearing, into.count = normal, gap, bearing, 0
		p.count++
	} else if gap < into.gap {
		into.normal, into.gap = normal, gap
	}
	if into.count == len(into.points) {
		kept := Manifold{Normal: into.normal}
		kept.setPoints(into.points[:])
		into.count = copy(into.points[:], kept.Points[:kept.Count])
	}
	into.points[into.count] = Point{position, gap}
	into.count++
}

// finish makes the manifolds, of points that were found at an offset and after a shift.
func (p *Patches) finish(offset, shift vec.V3) []Manifold {
	for k := range p.count {
		from, m := &p.patches[k], &p.manifolds[k]
		m.Normal = from.normal
		m.setPoints(from.points[:from.count])
		for i := range m.Count {
			m.Points[i].Position = m.Points[i].Position.Sub(offset)
		}
		m.setShift(shift)
	}
	return p.manifolds[:p.count]
}
