//go:build !purego

package simd

import (
	"golang.org/x/sys/cpu"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

var hasWide = cpu.X86.HasAVX2

// The wide forms do as many whole vectors as they can and return how many rows that was.

func addScaledWide(sums, terms []float32, scale float32) int {
	count := len(sums) &^ 31
	if !hasWide || count == 0 {
		return 0
	}
	addScaledAVX2(&sums[0], &terms[0], count, scale)
	return count
}

func turnWide(rotations, steps []vec.Quat) int {
	count := len(rotations) &^ 1
	if !hasWide || count == 0 {
		return 0
	}
	turnAVX2(&rotations[0], &steps[0], count)
	return count
}

//go:noescape
func addScaledAVX2(sums, terms *float32, count int, scale float32)

//go:noescape
func turnAVX2(rotations, steps *vec.Quat, count int)
