// Package simd holds the column kernels. Each has an AVX2 form and a portable twin
// that gives the same bits, so a state hash does not depend on the processor.
package simd

import (
	"unsafe"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// AddScaled adds scale times each of from to the same row of to.
func AddScaled(to, from []vec.V3, scale float32) {
	sums, terms := floats(to), floats(from[:len(to)])
	done := addScaledWide(sums, terms, scale)
	addScaledPortable(sums[done:], terms[done:], scale)
}

// Turn applies each of steps to the same row of rotations, and keeps them of unit length.
func Turn(rotations, steps []vec.Quat) {
	done := turnWide(rotations, steps[:len(rotations)])
	turnPortable(rotations[done:], steps[done:])
}

func floats(column []vec.V3) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(column))), 3*len(column))
}

// The float32 conversions below forbid fused multiply-add, which rounds differently.

func addScaledPortable(sums, terms []float32, scale float32) {
	for i, term := range terms[:len(sums)] {
		sums[i] += float32(term * scale)
	}
}

func turnPortable(rotations, steps []vec.Quat) {
	for i, s := range steps[:len(rotations)] {
		q := rotations[i]
		w := (float32(s.W*q.W) - float32(s.X*q.X)) + (float32(s.Y*-q.Y) - float32(s.Z*q.Z))
		x := (float32(s.W*q.X) + float32(s.X*q.W)) + (float32(s.Y*q.Z) - float32(s.Z*q.Y))
		y := (float32(s.W*q.Y) - float32(s.X*q.Z)) + (float32(s.Y*q.W) + float32(s.Z*q.X))
		z := (float32(s.W*q.Z) + float32(s.X*q.Y)) + (float32(s.Y*-q.X) + float32(s.Z*q.W))
		// One Newton step towards 1/√n is exact enough, as n is within rounding of 1.
		n := (float32(w*w) + float32(x*x)) + (float32(y*y) + float32(z*z))
		scale := 1.5 - float32(0.5*n)
		rotations[i] = vec.Quat{W: w * scale, X: x * scale, Y: y * scale, Z: z * scale}
	}
}
