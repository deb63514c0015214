package stream

import "github.com/go-gl/mathgl/mgl32"

// State is how an object takes part in the simulation. One that is not Awake, Asleep or Kinematic is static.
type State uint8

// The bits of a state.
const (
	Awake State = 1 << iota
	Asleep
	Kinematic
	Physical
	Avatar
	Flying
	// Riding is for a seated avatar or a worn item.
	Riding
	// Phantom objects collide with nothing.
	Phantom
)

// Motion is an object's pose and its rates at one beat, in the region's axes.
type Motion struct {
	Tick     uint32
	State    State
	Position mgl32.Vec3
	Rotation mgl32.Quat
	// Spin is an axis times radians a second.
	Velocity, Spin, Acceleration mgl32.Vec3
}

// MaxMotionSize is the most bytes that Append writes.
const MaxMotionSize = 70

// Append appends the body of a [KindMotion] record.
func (m *Motion) Append(out []byte) []byte {
	out = append(little.AppendUint32(out, m.Tick), byte(m.State), 0)
	present := len(out) - 1
	out = appendRotation(appendFloats(out, m.Position[:]...), m.Rotation)
	for i, rate := range [...]*mgl32.Vec3{&m.Velocity, &m.Spin, &m.Acceleration} {
		if *rate != (mgl32.Vec3{}) {
			out[present] |= 1 << i
			out = appendFloats(out, rate[:]...)
		}
	}
	return out
}

// Read is the reverse of Append.
func (m *Motion) Read(body []byte) error {
	r := reader{rest: body}
	*m = Motion{Tick: r.uint32(), State: State(r.byte())}
	present := r.byte()
	m.Position, m.Rotation = r.vector(), r.rotation()
	for i, rate := range [...]*mgl32.Vec3{&m.Velocity, &m.Spin, &m.Acceleration} {
		if present>>i&1 != 0 {
			*rate = r.vector()
		}
	}
	return r.err()
}

// PositionAfter predicts the position some seconds after the motion's beat.
func (m *Motion) PositionAfter(seconds float32) (at mgl32.Vec3) {
	for i := range at {
		at[i] = m.Position[i] + (m.Velocity[i]+m.Acceleration[i]*seconds/2)*seconds
	}
	return at
}

// RotationAfter predicts the rotation likewise.
func (m *Motion) RotationAfter(seconds float32) mgl32.Quat {
	rate := m.Spin.Len()
	if rate == 0 {
		return m.Rotation
	}
	return mgl32.QuatRotate(rate*seconds, m.Spin.Mul(1/rate)).Mul(m.Rotation)
}
