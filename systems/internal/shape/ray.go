package shape

import (
	"math"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Cast returns the share of a move at which a point from outside enters the solid.
func (s *Solid) Cast(from, move vec.V3) (share float32, hit bool) {
	from = from.Sub(s.Center)
	if s.Kind == Sphere {
		lengthSq := move.LenSq()
		nearest := -from.Dot(move) / lengthSq
		depthSq := s.Half.X*s.Half.X - from.Plus(move, nearest).LenSq()
		share = nearest - vec.Sqrt(depthSq/lengthSq)
		return share, share >= 0 && share <= 1
	}
	enter, leave, _ := crossSlabs(s.Axes.Unapply(from), s.Axes.Unapply(move), s.Half)
	return enter, enter <= leave && enter >= 0 && enter <= 1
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
