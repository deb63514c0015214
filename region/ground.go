package region

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/formats/terrain"
	"github.com/heartland-sim/heartland/region/store"
	"github.com/heartland-sim/heartland/systems/component"
)

// levelGround is the height of OpenSimulator's flat terrain.
const levelGround = archive.FlatHeight

func usableHeight(h float32) bool { return h >= -component.Ceiling && h <= component.Ceiling }

// groundOf returns the heights to simulate. The terrain itself is kept as it came.
func groundOf(c Config, t *terrain.Heightmap) []float32 {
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

// Edits of the terrain are stored in squares, so that a small one saves little.
const (
	tileSpace = "terrain tile"
	tileSide  = 32
)

// tile is a square's south-west corner.
type tile struct{ x, y int }

func (t tile) key() string { return fmt.Sprintf("%d,%d", t.x, t.y) }

func (e *estate) restoreTile(v store.Value) error {
	var at tile
	heights := make([]float32, tileSide*tileSide)
	_, badKey := fmt.Sscanf(v.Key, "%d,%d", &at.x, &at.y)
	_, badData := binary.Decode([]byte(v.Data), binary.LittleEndian, heights)
	e.tiles[at] = heights
	return errors.Join(badKey, badData)
}

// heights is the ground to start from: the terrain as it came, and its edits.
func (e *estate) heights(r *Region) []float32 {
	heights := groundOf(r.config, e.land.Terrain)
	if len(e.tiles) > 0 {
		heights = slices.Clone(heights)
	}
	for at, edited := range e.tiles {
		for row := 0; row < tileSide && min(at.x, at.y) >= 0 && at.x+tileSide <= r.config.SizeX && at.y+row < r.config.SizeY; row++ {
			copy(heights[(at.y+row)*r.config.SizeX+at.x:], edited[row*tileSide:][:tileSide])
		}
		e.tiles[at] = nil
	}
	return heights
}

// Terrain returns the heights as they are now. It never changes, and must not be changed.
func (s *Scene) Terrain() *terrain.Heightmap {
	r := s.owner()
	if r.estate.land.Terrain != nil && len(r.estate.tiles) == 0 {
		return r.estate.land.Terrain
	}
	return &terrain.Heightmap{Width: r.config.SizeX, Height: r.config.SizeY, Samples: r.collision.Heights()}
}

// SetHeights replaces the terrain of a rectangle whose south-west corner is x, y with
// heights in rows of width, from the south. What lies on it wakes.
func (s *Scene) SetHeights(x, y, width int, heights []float32) error {
	if s.recorded() {
		defer s.note("SetHeights", x, y, width, heights)()
	}
	r := s.owner()
	sizeX, sizeY := r.Size()
	if width < 1 || len(heights) == 0 || len(heights)%width != 0 {
		return property.Errorf("heights", "must be whole rows of the given width")
	}
	depth := len(heights) / width
	if x < 0 || y < 0 || x > sizeX-width || y > sizeY-depth {
		return property.Errorf("", "the rectangle does not lie inside the region's %d by %d m", sizeX, sizeY)
	}
	if err := inRange("heights", -component.Ceiling, component.Ceiling, heights...); err != nil {
		return err
	}
	if err := r.collision.SetHeights(x, y, width, depth, heights); err != nil {
		return r.physicsFault(err)
	}
	r.views.groundChanged()
	for south := y / tileSide * tileSide; south < y+depth; south += tileSide {
		for west := x / tileSide * tileSide; west < x+width; west += tileSide {
			// Sample by sample: asking for all the heights would have the next edit copy them.
			data := make([]byte, 0, 4*tileSide*tileSide)
			for i := range tileSide * tileSide {
				height := r.collision.GroundHeight(float32(west+i%tileSide), float32(south+i/tileSide))
				data = binary.LittleEndian.AppendUint32(data, math.Float32bits(height))
			}
			r.estate.tiles[tile{west, south}] = nil
			r.saver.putValue(tileSpace, tile{west, south}.key(), string(data))
		}
	}
	return nil
}

// replaceGround lays a whole new terrain, which takes the place of all edits.
func (r *Region) replaceGround(heights []float32) {
	for at := range r.estate.tiles {
		r.saver.putValue(tileSpace, at.key(), "")
	}
	clear(r.estate.tiles)
	r.views.groundChanged()
	_ = r.collision.SetHeights(0, 0, r.config.SizeX, r.config.SizeY, heights) // groundOf has made them fit
}
