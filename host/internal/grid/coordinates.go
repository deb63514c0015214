package grid

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/region"
)

// ShiftTo is what to add to a point of the region to have it in another's coordinates.
func (r Region) ShiftTo(other Region) (shift mgl32.Vec3) {
	for axis := range r.Cell {
		shift[axis] = float32((r.Cell[axis] - other.Cell[axis]) * region.CellSize)
	}
	return shift
}

// DistanceTo is how far outside the region a point in its coordinates lies, along the ground.
func (r Region) DistanceTo(at mgl32.Vec3) float32 {
	var outside mgl32.Vec2
	for axis := range outside {
		outside[axis] = max(-at[axis], at[axis]-float32(r.Size[axis]), 0)
	}
	return outside.Len()
}
