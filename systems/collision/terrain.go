package collision

import (
	"slices"

	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// GroundHeight is the height of the ground at a point, inside the region or not.
func (s *System) GroundHeight(x, y float32) float32 {
	return s.ground.Height(bounded(x, -maxFinite, maxFinite), bounded(y, -maxFinite, maxFinite))
}

// Heights returns the samples of the ground as they are now, for reading on any
// goroutine. The slice never changes: the next SetHeights makes a copy.
func (s *System) Heights() []float32 { return s.ground.Share() }

// SetHeights replaces the samples of a rectangle whose south-west corner is (x, y), and
// wakes what lies on it. It returns ErrOutOfRange, and changes nothing, unless the
// rectangle is inside the region and heights fills it with numbers within 100 km of zero.
func (s *System) SetHeights(x, y, width, depth int, heights []float32) error {
	sizeX, sizeY := int(s.edges.width), int(s.edges.depth)
	if x < 0 || y < 0 || width < 1 || depth < 1 || width > sizeX-x || depth > sizeY-y || len(heights) != width*depth ||
		slices.ContainsFunc(heights, func(h float32) bool { return !(vec.Abs(h) <= maxCoordinate) }) {
		return ErrOutOfRange
	}
	// A sample shapes the cells on every side of it, and an edge sample all that lies beyond.
	span := func(from, count, size int) (low, high float32) {
		low, high = float32(from-1), float32(from+count)
		if from == 0 {
			low = -maxFinite
		}
		if from+count == size {
			high = maxFinite
		}
		return low, high
	}
	box := vec.Box{Min: vec.V3{Z: -maxFinite}, Max: vec.V3{Z: maxFinite}}
	box.Min.X, box.Max.X = span(x, width, sizeX)
	box.Min.Y, box.Max.Y = span(y, depth, sizeY)

	s.index.sleepers.Commit(&s.builder)
	wakeGrounded := func(item *bvh.Item) {
		if !s.ground.Clears(&item.Box) {
			s.wake(item.ID)
		}
	}
	s.index.sleepers.Search(&box, wakeGrounded)
	s.ground.Set(x, y, width, depth, heights)
	s.index.sleepers.Search(&box, wakeGrounded)
	for i := range s.bodies {
		if b := &s.bodies[i]; b.swept.Overlaps(&box) {
			b.strayed, b.rest = maxStray, 0
		}
	}
	return nil
}
