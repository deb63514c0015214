package region

import (
	"slices"

	"github.com/heartland-sim/heartland/systems/component"
)

// levelGround is the height of OpenSimulator's flat terrain.
const levelGround = 21

func usableHeight(h float32) bool { return h >= -component.Ceiling && h <= component.Ceiling }

// groundOf returns the heights to simulate. The terrain itself is kept as it came.
func groundOf(c Config) []float32 {
	t := c.Terrain
	unusable := func(h float32) bool { return !usableHeight(h) }
	if t != nil && t.Width == c.SizeX && t.Height == c.SizeY && !slices.ContainsFunc(t.Samples, unusable) {
		return t.Samples
	}
	heights := slices.Repeat([]float32{levelGround}, c.SizeX*c.SizeY)
	if t == nil {
		return heights
	}
	level := len(heights)
	for y := range min(t.Height, c.SizeY) {
		for x := range min(t.Width, c.SizeX) {
			if h := t.At(x, y); usableHeight(h) {
				heights[y*c.SizeX+x] = h
				level--
			}
		}
	}
	c.Logger.Warn("the terrain does not fit the region, or has unusable heights",
		"terrain_x", t.Width, "terrain_y", t.Height, "size_x", c.SizeX, "size_y", c.SizeY, "levelled_samples", level)
	return heights
}
