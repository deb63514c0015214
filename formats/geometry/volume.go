package geometry

import (
	"math"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// sweptVolume integrates the volume of a normalised prim: each patch of the profile times how far
// it moves out of its own plane. Its circles are much finer than any mesh's. Space that a prim
// passes through twice counts twice.
func sweptVolume(s *linkset.Shape) float64 {
	const sides, steps, nudge = 120, 48, 1e-5
	type patch struct {
		centre point
		area   float64
	}
	spokes := newProfile(s, sides, 1).spokes
	patches, total := make([]patch, 0, 2*len(spokes)), 0.0
	for i, to := range spokes[1:] {
		from := spokes[i]
		for _, t := range [2][3]point{{from.inner, from.outer, to.outer}, {from.inner, to.outer, to.inner}} {
			if size := area(t[0], t[1], t[2]); size != 0 {
				patches = append(patches, patch{point{(t[0].x + t[1].x + t[2].x) / 3, (t[0].y + t[1].y + t[2].y) / 3}, size})
				total += size
			}
		}
	}
	route, volume := newPath(s), 0.0
	if !route.circular {
		// Simpson's rule is exact for a product of two ramps.
		scale := func(t float64) float64 { return route.scaleX.at(t) * route.scaleY.at(t) }
		mean := (scale(route.begin) + 4*scale((route.begin+route.end)/2) + scale(route.end)) / 6
		return total * mean * (route.end - route.begin)
	}
	for i := range steps {
		fraction := (float64(i) + 0.5) / steps
		here, next := route.section(fraction), route.section(fraction+nudge)
		rise, riseX, riseY := next.origin.Sub(here.origin).Dot(here.normal), next.x.Dot(here.normal), next.y.Dot(here.normal)
		swept := 0.0
		for _, p := range patches {
			swept += p.area * math.Abs(rise+riseX*p.centre.x+riseY*p.centre.y)
		}
		volume += swept * here.x.Cross(here.y).Len()
	}
	return volume / (steps * nudge)
}
