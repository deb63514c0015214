package geometry

import "github.com/heartland-sim/heartland/formats/linkset"

// faceNumbers follows OpenSimulator's order: the end of the path (a box's top), the outer sides,
// the hole, the start of the path, then the profile cut's begin and end. A face that a shape lacks
// takes no number.
type faceNumbers struct{ top, outer, hole, bottom, cutBegin, cutEnd uint8 }

func numberFaces(s *linkset.Shape, section *profile, hasEnds bool) faceNumbers {
	var next uint8
	take := func(present bool) uint8 {
		if !present {
			return 0
		}
		next++
		return next - 1
	}
	f := faceNumbers{top: take(hasEnds), outer: take(true)}
	if section.flatSides {
		next += uint8(section.spokes[len(section.spokes)-2].outerSide - section.spokes[0].outerSide)
	}
	f.hole, f.bottom = take(section.hollow), take(hasEnds)
	// A solid half circle's straight edge belongs to its outside.
	f.cutBegin, f.cutEnd = f.outer, f.outer
	if s.ProfileBegin > 0 || s.ProfileEnd > 0 || section.hollow {
		f.cutBegin, f.cutEnd = next, next+1
	}
	return f
}

// warped reports whether an uneven taper bends the sides of a prim on a straight path.
func warped(s *linkset.Shape) bool {
	sidesAlongAxes := s.ProfileCurve == profileSquare && s.ProfileBegin == 0 && s.ProfileEnd == 0
	return s.PathCurve == pathStraight && s.PathScaleX != s.PathScaleY && !sidesAlongAxes
}

// ring holds the vertices of the profile's spokes at one section.
type ring struct{ outer, inner []uint32 }

// sweeper joins rings into a closed surface.
type sweeper struct {
	meshBuilder
	profile profile
	faces   faceNumbers
}

// sweep tessellates a normalised prim.
func sweep(s *linkset.Shape, detail Detail) *Mesh {
	route, sides := newPath(s), detail.circleSides()
	steps, splits := route.steps(sides), 1
	if !route.twist.level() {
		splits = sides / 6
	}
	if warped(s) {
		steps = max(steps, sides/6)
	}
	w := sweeper{profile: newProfile(s, sides, splits)}
	w.faces = numberFaces(s, &w.profile, !route.closed())
	perRing := len(w.profile.spokes)
	if w.profile.hollow {
		perRing *= 2
	}
	w.meshBuilder = newMeshBuilder(perRing * (steps + 1))

	sections := route.sections(steps)
	if route.closed() {
		sections[steps] = sections[0]
	}
	from, to := w.newRing(), w.newRing()
	for i := range sections {
		w.fill(to, &sections[i])
		if i > 0 {
			w.join(from, to, i)
		}
		if !route.closed() && (i == 0 || i == steps) {
			w.cap(to, i == steps)
		}
		from, to = to, from
	}
	// A profile that a twist carries across the axis is swept backwards.
	if w.mesh.signedVolume() < 0 {
		w.mesh.turnInsideOut()
	}
	return w.mesh
}

func (w *sweeper) newRing() ring {
	return ring{make([]uint32, len(w.profile.spokes)), make([]uint32, len(w.profile.spokes))}
}

func (w *sweeper) fill(r ring, at *section) {
	for i, s := range w.profile.spokes {
		r.outer[i] = w.vertex(at.place(s.outer))
		switch {
		case w.profile.hollow, i == 0 && !w.profile.whole:
			r.inner[i] = w.vertex(at.place(s.inner))
		case w.profile.whole:
			// The end faces fan out from a corner, which saves a vertex at the centre.
			r.inner[i] = r.outer[0]
		default:
			r.inner[i] = r.inner[0]
		}
	}
}

func (w *sweeper) join(from, to ring, step int) {
	spokes := w.profile.spokes
	last := len(spokes) - 1
	for i := range last {
		face := w.faces.outer
		if w.profile.flatSides {
			face += uint8(spokes[i].outerSide - spokes[0].outerSide)
		}
		// Alternating the diagonal keeps a twisted side from bulging or sagging as a whole.
		odd := (i+step)%2 == 1
		w.quad(face, from.outer[i], from.outer[i+1], to.outer[i+1], to.outer[i], odd)
		if w.profile.hollow {
			w.quad(w.faces.hole, from.inner[i+1], from.inner[i], to.inner[i], to.inner[i+1], !odd)
		}
	}
	if !w.profile.whole {
		w.quad(w.faces.cutBegin, from.inner[0], from.outer[0], to.outer[0], to.inner[0], step%2 == 1)
		w.quad(w.faces.cutEnd, from.outer[last], from.inner[last], to.inner[last], to.outer[last], step%2 == 0)
	}
}

func (w *sweeper) cap(r ring, top bool) {
	spokes := w.profile.spokes
	for i := range len(spokes) - 1 {
		dented := area(spokes[i].inner, spokes[i+1].outer, spokes[i+1].inner) < 0
		if top {
			w.quad(w.faces.top, r.inner[i], r.outer[i], r.outer[i+1], r.inner[i+1], dented)
		} else {
			w.quad(w.faces.bottom, r.inner[i], r.inner[i+1], r.outer[i+1], r.outer[i], dented)
		}
	}
}

func (w *sweeper) quad(face uint8, a, b, c, d uint32, otherDiagonal bool) {
	if otherDiagonal {
		a, b, c, d = b, c, d, a
	}
	w.triangle(face, a, b, c)
	w.triangle(face, a, c, d)
}
