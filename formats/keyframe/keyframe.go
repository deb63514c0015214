// Package keyframe reads OpenSimulator's keyframed motion, the bytes in Linkset.Keyframes.
//
// # How frames compose
//
// A frame takes a linkset from one pose to the next:
//
//	position = position + Move // in region axes, however the linkset is turned
//	rotation = rotation ⊗ Turn // about the linkset's own axes
//
// On the way it moves in a straight line and turns along the shorter arc, both at a steady rate.
//
// # How modes play
//
// A pass plays every frame once. A backward pass plays them last to first, each with its move
// negated and its turn inverted, and so undoes a forward pass exactly. Each pass begins where the
// last one ended, so a loop whose frames do not add up to nothing drifts for ever.
package keyframe

import "github.com/go-gl/mathgl/mgl32"

// Mode says which passes a motion makes. The numbers are OpenSimulator's.
type Mode uint8

// The modes.
const (
	Forward  Mode = iota // one forward pass
	Reverse              // one backward pass, from where the linkset stood when it began
	Loop                 // forward passes without end
	PingPong             // forward and backward passes in turn, without end
)

// Frame is one stretch of a path.
type Frame struct {
	// Move is zero and Turn is the identity where a frame has none.
	Move mgl32.Vec3
	Turn mgl32.Quat
	// Seconds is at least 0.05, one step of OpenSimulator's keyframe timer.
	Seconds float32
}

// Motion is a path and how far along it a linkset was when saved. As [Parse] returns it, its
// numbers are finite and its rotations have unit length.
type Motion struct {
	Mode Mode
	// Translates and Rotates say what the script gave for each frame.
	Translates, Rotates bool
	// Running is false for a motion that is paused, stopped or finished.
	Running bool
	// Finished says that the one pass of Forward or Reverse is over. The base is then where it ended.
	Finished bool
	// Frames is in forward order, whatever the mode.
	Frames []Frame

	// BasePosition and BaseRotation are the pose at which the current pass began.
	BasePosition mgl32.Vec3
	BaseRotation mgl32.Quat
	// Backward says that the current pass is a backward one.
	Backward bool
	// Played counts the frames that the current pass has completed, and Elapsed is the seconds
	// spent in the next. Played is less than len(Frames), unless both are zero.
	Played  int
	Elapsed float32

	// SavedPosition is where the linkset stood. It may be a little off the path, and the rest of
	// the current frame leads straight from it to that frame's end. If the linkset is now
	// elsewhere the path goes with it: add the difference to SavedPosition and BasePosition.
	SavedPosition mgl32.Vec3
}

// played returns the nth frame of a pass, as it is played.
func (m *Motion) played(n int, backward bool) Frame {
	if !backward {
		return m.Frames[n]
	}
	f := m.Frames[len(m.Frames)-1-n]
	return Frame{f.Move.Mul(-1), f.Turn.Conjugate(), f.Seconds}
}
