package collision

import (
	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// One bad number in a row must not reach a tree or an island, where it would spoil the rest.

const (
	maxSpeed        = 1024 // metres a second
	maxSpin         = 128  // radians a second
	maxGravityScale = 1000
	// maxFinite leaves room to add.
	maxFinite = 1e37
	// maxCoordinate bounds a part's place in its linkset, the ground, and queries.
	maxCoordinate = 1e5
)

// limited also turns what is not a number into zero.
func limited(m solver.Motion) solver.Motion {
	return solver.Motion{Linear: shortened(m.Linear, maxSpeed), Angular: shortened(m.Angular, maxSpin)}
}

func shortened(v vec.V3, limit float32) vec.V3 {
	lengthSq := v.LenSq()
	switch {
	case lengthSq <= limit*limit:
		return v
	case lengthSq > 0 && lengthSq < 1e38:
		return v.Scale(limit / vec.Sqrt(lengthSq))
	}
	return vec.V3{}
}

// bounded takes what is not a number for zero.
func bounded(v, low, high float32) float32 {
	switch {
	case v >= low && v <= high:
		return v
	case v > high:
		return high
	case v < low:
		return low
	}
	return max(low, min(0, high))
}

func boundedV3(v vec.V3, low, high float32) vec.V3 {
	return vec.V3{X: bounded(v.X, low, high), Y: bounded(v.Y, low, high), Z: bounded(v.Z, low, high)}
}

// unitRotation leaves one that is nearly of unit length as it is.
func unitRotation(q vec.Quat) vec.Quat {
	switch lengthSq := q.Dot(q); {
	case vec.Abs(lengthSq-1) < 1e-3:
		return q
	case lengthSq > 1e-20 && lengthSq < maxFinite:
		return q.Unit()
	}
	return vec.Quat{W: 1}
}

// follow takes a pose that was written from outside, and reports whether there was
// one. A position that is not finite is ignored.
func (c *collider) follow(position vec.V3, rotation vec.Quat) bool {
	if position == c.root && rotation == c.rotation {
		return false
	}
	if !position.Within(maxFinite) {
		position = c.root
	}
	c.setPose(position, unitRotation(rotation))
	c.rest, c.metEdge = 0, false
	return true
}
