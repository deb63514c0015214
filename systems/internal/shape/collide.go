package shape

import "github.com/heartland-sim/heartland/systems/internal/vec"

const (
	maxAdvances = 6
	// Solids this close are not moved closer to find their contact.
	touching = 0.001
	// A solid slides over a lip this low, such as the seam between two floor tiles.
	seamHeight = 0.01
)

// axis is the direction along which two solids are farthest apart, or overlap least.
type axis struct {
	normal vec.V3 // from the second solid to the first
	gap    float32
	// The axis of each box that the normal comes from, or none. Both are set
	// where two edges cross.
	ofA, ofB int8
	// point is the nearest of the first solid. Tests of boxes and spheres leave it out.
	point vec.V3
}

const none = -1

// interest is the gaps that matter: up to a margin, and what a motion can close.
type interest struct {
	margin float32
	motion vec.V3
}

func (i interest) along(normal vec.V3) float32 { return i.margin + max(-normal.Dot(i.motion), 0) }

// Collide finds where a, moving by motion relative to b, comes within margin of
// it. The contact is taken where they first meet, so that a fast solid neither
// passes through nor strikes what it would miss. It moves a and puts it back.
func Collide(a, b *Solid, motion vec.V3, margin float32, m *Manifold) bool {
	return collide(a, b, motion, margin, nil, m)
}

// collide needs isHidden if b is a triangle.
func collide(a, b *Solid, motion vec.V3, margin float32, isHidden hidden, m *Manifold) bool {
	var (
		best    axis
		shift   vec.V3
		closing float32
	)
	start := a.Center
	for advances := 0; ; advances++ {
		separate(a, b, interest{margin, motion}, &best)
		closing = max(-best.normal.Dot(motion), 0)
		if best.gap > margin+closing {
			a.Center = start
			return false
		}
		if advances == 0 && closing > max(best.gap, 0)+1e-5 && b.Kind != Triangle && grazes(a, b, &best, motion) {
			return false
		}
		if best.gap <= touching || closing <= best.gap || closing < seamHeight || advances == maxAdvances {
			break
		}
		move := motion.Scale(best.gap / closing)
		shift, motion = shift.Add(move), motion.Sub(move)
		a.Center = start.Add(shift)
	}
	m.Normal, m.Count = best.normal, 0
	if b.Kind == Triangle {
		touchTriangle(a, b, &best, margin+closing, isHidden, m)
	} else {
		touch(a, b, &best, margin+closing, m)
	}
	m.setShift(shift)
	a.Center = start
	return m.Count > 0
}

// separate may stop at any axis whose gap is of no interest.
func separate(a, b *Solid, limit interest, best *axis) {
	switch {
	case a.Kind > Sphere || b.Kind > Sphere:
		separateConvex(a, b, limit, best)
	case a.Kind == Box && b.Kind == Box:
		separateBoxes(a, b, limit, best)
	case b.Kind == Box:
		separateSphereBox(a, b, best)
	case a.Kind == Box:
		separateSphereBox(b, a, best)
		best.normal, best.ofA, best.ofB = best.normal.Scale(-1), best.ofB, none
	default:
		separateSpheres(a, b, best)
	}
}

func touch(a, b *Solid, best *axis, margin float32, m *Manifold) {
	switch {
	case a.Kind == Sphere:
		m.setPoint(a.Center.Plus(best.normal, -a.Half.X), best.gap)
	case b.Kind == Sphere:
		m.setPoint(b.Center.Plus(best.normal, b.Half.X), best.gap)
	case a.Kind == Box && b.Kind == Box:
		touchBoxes(a, b, best, margin, m)
	default:
		touchConvex(a, b, best, margin, m)
	}
}

// grazes reports whether a only skims a face of b, or b one of a, so that the
// edge it is about to meet is a seam and not an obstacle.
func grazes(a, b *Solid, best *axis, motion vec.V3) bool {
	if best.gap < -seamHeight {
		return false
	}
	apart, travel, size := a.Center.Sub(b.Center), motion.Len(), min(a.OuterRadius(), b.OuterRadius())
	lip, level := min(seamHeight, 0.1*size), 0.1*travel
	// Two faces can meet at a corner while nearly parallel; that is no seam.
	sameFace := float32(0.99999)
	if a.faceCount() > 0 && b.faceCount() > 0 {
		sameFace = 0.9
	}
	for k, s := range [...]*Solid{b, a} {
		faces, count := s.Axes, 3
		if s.Kind != Box {
			// Of other solids only the face that may be a floor, or rest on one, is tried.
			count = min(s.faceCount(), 1)
			if count > 0 {
				faces.X, _ = s.face(s.facing(up.Scale(signed(float32(1-2*k), apart.Z))))
			}
		}
		for i := range count {
			face := faces.Column(i)
			face = face.Scale(signed(1, face.Dot(apart)))
			if face.Dot(best.normal) >= sameFace {
				continue
			}
			gap, sink := gapAlong(a, b, face), max(-face.Dot(motion), 0)
			// A solid that is flush with a face and presses into it is taken to be held
			// by the prim beside, as long as being wrong would not sink it far.
			if sink < level && gap-sink > -lip || !b.Loose && vec.Abs(gap) < lip && travel < size && sink < (a.InnerRadius()+b.InnerRadius())/2 {
				return true
			}
		}
	}
	return false
}

func separateSpheres(a, b *Solid, best *axis) {
	apart := a.Center.Sub(b.Center)
	distance := apart.Len()
	best.normal, best.gap, best.ofA, best.ofB = up, distance-a.Half.X-b.Half.X, none, none
	if distance > 1e-9 {
		best.normal = apart.Scale(1 / distance)
	}
}

func separateSphereBox(sphere, box *Solid, best *axis) {
	p := box.Axes.Unapply(sphere.Center.Sub(box.Center))
	beyond := p.Abs().Sub(box.Half)
	out := beyond.Add(beyond.Abs()).Scale(0.5)
	best.ofA, best.ofB = none, none
	if distance := out.Len(); distance > 1e-9 {
		out = vec.V3{X: signed(out.X, p.X), Y: signed(out.Y, p.Y), Z: signed(out.Z, p.Z)}
		best.normal, best.gap = box.Axes.Apply(out.Scale(1/distance)), distance-sphere.Half.X
		return
	}
	face := largest(beyond)
	best.normal = box.Axes.Column(face).Scale(signed(1, p.Axis(face)))
	best.gap = beyond.Axis(face) - sphere.Half.X
}

// largest favours Z, so that of equal ways out a solid takes the one upward.
func largest(v vec.V3) int {
	switch {
	case v.Z >= v.X && v.Z >= v.Y:
		return 2
	case v.Y >= v.X:
		return 1
	}
	return 0
}
