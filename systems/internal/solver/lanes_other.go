//go:build !amd64 || purego

package solver

const hasLanes = false

func relaxLanes(*[lanes]constraint, *row, int, *bundle, float32) { panic("solver: no vector kernel") }

func pushLanes(*[lanes]constraint, *row, int, *bundle) { panic("solver: no vector kernel") }
