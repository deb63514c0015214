package keyframe

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// Pose returns where the linkset is after playing for a further finite number of seconds, running
// or not, and whether the motion has then ended. It takes time in proportion to len(Frames).
func (m *Motion) Pose(seconds float64) (position mgl32.Vec3, rotation mgl32.Quat, ended bool) {
	if m.Finished || len(m.Frames) == 0 {
		return m.SavedPosition, m.BaseRotation, true
	}
	seconds = max(seconds, 0)
	position, rotation = m.BasePosition, m.BaseRotation
	for n := range m.Played {
		position, rotation = m.played(n, m.Backward).apply(position, rotation, 1)
	}
	current := m.played(m.Played, m.Backward)
	if left := float64(current.Seconds - m.Elapsed); seconds < left {
		rest := position.Add(current.Move).Sub(m.SavedPosition)
		_, rotation = current.apply(position, rotation, (float64(m.Elapsed)+seconds)/float64(current.Seconds))
		return m.SavedPosition.Add(rest.Mul(float32(seconds / left))), rotation, false
	}

	seconds += float64(m.Elapsed)
	for first, backward := m.Played, m.Backward; ; first = 0 {
		for n := first; n < len(m.Frames); n++ {
			f := m.played(n, backward)
			position, rotation = f.apply(position, rotation, min(seconds/float64(f.Seconds), 1))
			if seconds -= float64(f.Seconds); seconds < 0 || math.IsNaN(seconds) {
				return position, rotation, false
			}
		}
		whole, period := m.pass(backward)
		switch m.Mode {
		case Loop:
			position, rotation = whole.apply(position, rotation, math.Floor(seconds/period))
			seconds = math.Mod(seconds, period)
		case PingPong:
			backward, seconds = !backward, math.Mod(seconds, 2*period)
		default:
			return position, rotation, true
		}
	}
}

// pass returns the move and turn of a whole pass, and its seconds.
func (m *Motion) pass(backward bool) (whole Frame, seconds float64) {
	whole.Turn = mgl32.QuatIdent()
	for n := range m.Frames {
		f := m.played(n, backward)
		whole.Move, whole.Turn = f.apply(whole.Move, whole.Turn, 1)
		seconds += float64(f.Seconds)
	}
	return whole, seconds
}

// apply plays the frame any number of times, or a fraction of it.
func (f Frame) apply(position mgl32.Vec3, rotation mgl32.Quat, times float64) (mgl32.Vec3, mgl32.Quat) {
	turn := f.Turn
	if turn.W < 0 {
		turn = turn.Scale(-1)
	}
	if length := float64(turn.V.Len()); length > 0 {
		sin, cos := math.Sincos(times * math.Atan2(length, float64(turn.W)))
		rotation = rotation.Mul(mgl32.Quat{W: float32(cos), V: turn.V.Mul(float32(sin / length))}).Normalize()
	}
	return position.Add(f.Move.Mul(float32(times))), rotation
}
