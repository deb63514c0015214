//go:build !purego

package solver

import "golang.org/x/sys/cpu"

var hasLanes = cpu.X86.HasAVX2

//go:noescape
func relaxLanes(constraints *[lanes]constraint, rows *row, rowsEach int, bodies *bundle, momentum float32)

//go:noescape
func pushLanes(constraints *[lanes]constraint, rows *row, rowsEach int, bodies *bundle)
