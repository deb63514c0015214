//go:build !amd64 || purego

package simd

import "github.com/heartland-sim/heartland/systems/internal/vec"

const hasWide = false

func addScaledWide(_, _ []float32, _ float32) int { return 0 }

func turnWide(_, _ []vec.Quat) int { return 0 }
