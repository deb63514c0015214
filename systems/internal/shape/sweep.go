package shape

import (
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	maxSweepAdvances = 32
	// A sweep ends this near its goal, in metres.
	sweepPrecision = 1e-4
)

// Meeting is where a moving solid or a ray first meets a solid.
type Meeting struct {
	// Share is the part of the move that was made.
	Share float32
	// Normal points out of the solid that was met.
	Normal, Point vec.V3
}

// Separation returns the gap between two convex solids, negative for an overlap, and
// the direction from b to a. A gap over limit may be understated.
func Separation(a, b *Solid, limit float32) (gap float32, normal vec.V3) {
	var best axis
	separate(a, b, interest{margin: limit}, &best)
	return best.gap, best.normal
}

// Sweep moves convex a towards convex b until it is skin away. A move that would
// stay half of that away, or that leads out of an overlap, meets nothing. It finds no Point.
func Sweep(a, b *Solid, move vec.V3, skin float32) (m Meeting, met bool) {
	start, length := a.Center, move.Len()
	var best axis
	for range maxSweepAdvances {
		a.Center = start.Plus(move, m.Share)
		separate(a, b, interest{skin, move}, &best)
		closing := -best.normal.Dot(move)
		if met = closing > 1e-4*length && best.gap-closing*(1-m.Share) <= skin/2; !met || best.gap < skin+sweepPrecision {
			break
		}
		m.Share += (best.gap - skin) / closing
	}
	a.Center, m.Normal = start, best.normal
	return m, met
}

// Meet is Sweep with no skin and with a Point, in which an overlap is met at once.
// The second solid may be a Surface.
func Meet(a, b *Solid, move vec.V3) (m Meeting, met bool) {
	if b.Kind == Surface {
		return meetSurface(a, b, move)
	}
	if gap, normal := Separation(a, b, 0); gap <= 0 {
		m.Normal = normal
	} else if m, met = Sweep(a, b, move, 0); !met {
		return m, false
	}
	start := a.Center
	a.Center = start.Plus(move, m.Share)
	var best axis
	separateConvex(a, b, anyGap, &best)
	a.Center, m.Point = start, best.point
	return m, true
}

func meetSurface(a, surface *Solid, move vec.V3) (first Meeting, met bool) {
	path := bvh.NewPath(surface.unscaled(a.Bounds()), surface.Axes.Unapply(move).Div(surface.Half))
	var triangle Solid
	surface.Mesh.tree.Cast(&path, func(item *bvh.Item) {
		if met && first.Share == 0 || !surface.placeTriangle(item.ID, &triangle) {
			return
		}
		if m, ok := Meet(a, &triangle, move); ok && (!met || m.Share < first.Share) {
			first, met, path.Limit = m, true, m.Share
		}
	})
	if (!met || first.Share > 0) && surface.encloses(a.Center) {
		return Meeting{Normal: up, Point: a.Center}, true
	}
	return first, met
}
