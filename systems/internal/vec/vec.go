// Package vec is the vector arithmetic of hot loops. The compiler keeps small
// structs in registers but not arrays, which makes these many times faster than
// the mgl32 types that components and formats show.
package vec

import (
	"math"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
)

// V3 is a vector with the layout of mgl32.Vec3.
type V3 struct{ X, Y, Z float32 }

// From converts a public vector.
func From(v mgl32.Vec3) V3 { return V3{v[0], v[1], v[2]} }

// View reads and writes a column of public vectors in place.
func View(column []mgl32.Vec3) []V3 {
	return unsafe.Slice((*V3)(unsafe.Pointer(unsafe.SliceData(column))), len(column))
}

// Splat has s on every axis.
func Splat(s float32) V3 { return V3{s, s, s} }

// Public converts to the public vector type.
func (a V3) Public() mgl32.Vec3 { return mgl32.Vec3{a.X, a.Y, a.Z} }

// Add is a + b.
func (a V3) Add(b V3) V3 { return V3{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub is a - b.
func (a V3) Sub(b V3) V3 { return V3{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Scale is a times s.
func (a V3) Scale(s float32) V3 { return V3{a.X * s, a.Y * s, a.Z * s} }

// Dot is the inner product.
func (a V3) Dot(b V3) float32 { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }

// Cross is the right-handed vector product.
func (a V3) Cross(b V3) V3 {
	return V3{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X}
}

// LenSq is the squared length.
func (a V3) LenSq() float32 { return a.Dot(a) }

// Len is the length.
func (a V3) Len() float32 { return Sqrt(a.Dot(a)) }

// Abs is the absolute value on each axis.
func (a V3) Abs() V3 { return V3{Abs(a.X), Abs(a.Y), Abs(a.Z)} }

// Min is the smaller value on each axis.
func (a V3) Min(b V3) V3 { return V3{min(a.X, b.X), min(a.Y, b.Y), min(a.Z, b.Z)} }

// Max is the larger value on each axis.
func (a V3) Max(b V3) V3 { return V3{max(a.X, b.X), max(a.Y, b.Y), max(a.Z, b.Z)} }

// Abs is the absolute value of s.
func Abs(s float32) float32 { return math.Float32frombits(math.Float32bits(s) &^ (1 << 31)) }

// Sqrt is the square root of s.
func Sqrt(s float32) float32 { return float32(math.Sqrt(float64(s))) }
