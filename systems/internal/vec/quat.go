package vec

import (
	"math"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
)

// Quat is a rotation with the layout of mgl32.Quat.
type Quat struct{ W, X, Y, Z float32 }

// FromQuat converts a public rotation.
func FromQuat(q mgl32.Quat) Quat { return Quat{q.W, q.V[0], q.V[1], q.V[2]} }

// ViewQuats reads and writes a column of public rotations in place.
func ViewQuats(column []mgl32.Quat) []Quat {
	return unsafe.Slice((*Quat)(unsafe.Pointer(unsafe.SliceData(column))), len(column))
}

// Turn is the rotation made by spinning at rate (an axis times radians a second) for some seconds.
func Turn(rate V3, seconds float32) Quat {
	speed := rate.Len()
	if speed == 0 {
		return Quat{W: 1}
	}
	sin, cos := math.Sincos(float64(speed) * float64(seconds) / 2)
	axis := rate.Scale(float32(sin / float64(speed)))
	return Quat{float32(cos), axis.X, axis.Y, axis.Z}
}

// Public converts to the public rotation type.
func (q Quat) Public() mgl32.Quat { return mgl32.Quat{W: q.W, V: mgl32.Vec3{q.X, q.Y, q.Z}} }

// Mul is the Hamilton product: r first, then q.
func (q Quat) Mul(r Quat) Quat {
	return Quat{
		q.W*r.W - q.X*r.X - q.Y*r.Y - q.Z*r.Z,
		q.W*r.X + q.X*r.W + q.Y*r.Z - q.Z*r.Y,
		q.W*r.Y - q.X*r.Z + q.Y*r.W + q.Z*r.X,
		q.W*r.Z + q.X*r.Y - q.Y*r.X + q.Z*r.W,
	}
}

// Dot is the cosine of half the angle between two unit rotations, up to sign.
func (q Quat) Dot(r Quat) float32 { return q.W*r.W + q.X*r.X + q.Y*r.Y + q.Z*r.Z }

// Rotate turns v by a unit rotation.
func (q Quat) Rotate(v V3) V3 {
	axis := V3{q.X, q.Y, q.Z}
	twice := axis.Cross(v).Scale(2)
	return v.Add(twice.Scale(q.W)).Add(axis.Cross(twice))
}

// Axes returns the unit X, Y and Z vectors turned by a unit rotation.
func (q Quat) Axes() (x, y, z V3) {
	x2, y2, z2 := q.X+q.X, q.Y+q.Y, q.Z+q.Z
	xx, yy, zz := q.X*x2, q.Y*y2, q.Z*z2
	xy, xz, yz := q.X*y2, q.X*z2, q.Y*z2
	wx, wy, wz := q.W*x2, q.W*y2, q.W*z2
	return V3{1 - yy - zz, xy + wz, xz - wy}, V3{xy - wz, 1 - xx - zz, yz + wx}, V3{xz + wy, yz - wx, 1 - xx - yy}
}

// Unit is q at length 1. It must not be zero.
func (q Quat) Unit() Quat {
	scale := 1 / Sqrt(q.Dot(q))
	return Quat{q.W * scale, q.X * scale, q.Y * scale, q.Z * scale}
}

// Inverse undoes a unit rotation.
func (q Quat) Inverse() Quat { return Quat{q.W, -q.X, -q.Y, -q.Z} }
