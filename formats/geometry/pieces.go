package geometry

import (
	"github.com/heartland-sim/heartland/formats/geometry/internal/vec"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// pieceBudget is the count above which a prim is divided more coarsely, as far as Lowest. There,
// eight parts of a profile over four revolutions of eight stretches make MaxPieces.
const pieceBudget = 48

// convexPieces divides a normalised prim: each convex part of the profile, over each stretch of the path.
func convexPieces(s *linkset.Shape) []Hull {
	route := newPath(s)
	if ballSector(s, &route) {
		return ballPieces(s, &route)
	}
	detail := High
	if route.circular || !route.twist.level() {
		detail = Medium
	}
	for ; ; detail++ {
		section := newProfile(s, detail.circleSides(), 1)
		parts, steps := section.convexParts(), route.steps(detail.circleSides())
		if warped(s) && len(parts) > 1 {
			steps = max(steps, 2)
		}
		if len(parts)*steps <= pieceBudget || detail == Lowest {
			return hullsAlong(parts, route.sections(steps), 1)
		}
	}
}

// hullsAlong wraps each part over every run of span stretches.
func hullsAlong(parts [][]point, sections []section, span int) []Hull {
	var (
		hulls = make([]Hull, 0, len(parts)*(len(sections)-1)/span)
		cloud []vec.V
	)
	for first := 0; first+span < len(sections); first += span {
		for _, part := range parts {
			cloud = cloud[:0]
			for i := first; i <= first+span; i++ {
				for _, p := range part {
					cloud = append(cloud, sections[i].place(p))
				}
			}
			hulls = append(hulls, hullOf(cloud))
		}
	}
	return hulls
}

// ballSector reports whether the prim is a solid sphere, or at most the half of one around a pole,
// so that any stretch of up to half a turn is convex.
func ballSector(s *linkset.Shape, route *path) bool {
	begin, end := s.ProfileBegin, s.ProfileEnd
	return s.ProfileCurve == profileHalfCircle && s.ProfileHollow == 0 &&
		route.even() && route.radius.from == 0 && route.twist.from == 0 &&
		min(begin, end) == 0 && (max(begin, end) == 0 || max(begin, end) >= whole/2)
}

func ballPieces(s *linkset.Shape, route *path) []Hull {
	section := newProfile(s, High.circleSides(), 1)
	steps := route.steps(High.circleSides())
	if route.closed() || route.end-route.begin <= 0.5+nearly {
		return hullsAlong(section.convexParts(), route.sections(steps), steps)
	}
	half := (steps + 1) / 2
	return hullsAlong(section.convexParts(), route.sections(2*half), half)
}
