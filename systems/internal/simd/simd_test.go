package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

func bitsOf[T any](column []T) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(column))), len(column)*int(unsafe.Sizeof(column[0]))/4)
}

// awkward mixes ordinary numbers with zeros of both signs, denormals and large values.
func awkward[T any](random *rand.Rand, rows int) []T {
	column := make([]T, rows)
	special := []float32{0, float32(math.Copysign(0, -1)), 1, -1, 1e-42, 3e5}
	for bits, i := bitsOf(column), 0; i < len(bits); i++ {
		bits[i] = math.Float32bits(float32(random.NormFloat64()))
		if random.IntN(3) == 0 {
			bits[i] = math.Float32bits(special[random.IntN(len(special))])
		}
	}
	return column
}

func TestKernelsGiveTheBitsOfTheirTwins(t *testing.T) {
	if !hasWide {
		t.Skip("this build or processor has no AVX2")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for rows := range 300 {
		// The rows before and after show that a kernel stays in bounds, at any alignment.
		points, rates := awkward[vec.V3](random, rows+2), awkward[vec.V3](random, rows)
		wantPoints := slices.Clone(points)
		AddScaled(points[1:rows+1], rates, 1.0/11)
		addScaledPortable(floats(wantPoints[1:rows+1]), floats(rates), 1.0/11)

		rotations, steps := awkward[vec.Quat](random, rows+2), awkward[vec.Quat](random, rows)
		wantRotations := slices.Clone(rotations)
		Turn(rotations[1:rows+1], steps)
		turnPortable(wantRotations[1:rows+1], steps)

		if !slices.Equal(bitsOf(points), bitsOf(wantPoints)) || !slices.Equal(bitsOf(rotations), bitsOf(wantRotations)) {
			t.Fatalf("the kernels differ from their twins on %d rows", rows)
		}
	}
}
