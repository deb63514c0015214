package shape

import (
	"math"
	"slices"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	tileBits = 3
	// Coordinates are cut to this before they become cell numbers.
	farthest = 1 << 22
)

// Heightfield is the ground: solid below samples one metre apart. Each cell is
// two triangles that meet on its south-west to north-east diagonal. Beyond the
// samples the edge heights continue.
type Heightfield struct {
	width, depth int
	heights      []float32
	shared       bool // someone else holds heights, so an edit must copy it
	tilesAcross  int
	peaks        []float32 // the highest sample of each square tile
}

// NewHeightfield keeps heights, and never changes it. It runs in rows from the south-west.
func NewHeightfield(width, depth int, heights []float32) *Heightfield {
	h := &Heightfield{width: width, depth: depth, heights: heights, shared: true, tilesAcross: (width-1)>>tileBits + 1}
	h.peaks = make([]float32, h.tilesAcross*((depth-1)>>tileBits+1))
	h.findPeaks(0, 0, width, depth)
	return h
}

// findPeaks covers the tiles that hold a rectangle of samples.
func (h *Heightfield) findPeaks(west, south, width, depth int) {
	for j := south >> tileBits; j <= (south+depth-1)>>tileBits; j++ {
		for i := west >> tileBits; i <= (west+width-1)>>tileBits; i++ {
			peak := float32(-math.MaxFloat32)
			for y := j << tileBits; y < min((j+1)<<tileBits, h.depth); y++ {
				for _, height := range h.heights[y*h.width+i<<tileBits : y*h.width+min((i+1)<<tileBits, h.width)] {
					if height > peak {
						peak = height
					}
				}
			}
			h.peaks[j*h.tilesAcross+i] = peak
		}
	}
}

// Set replaces a rectangle of samples, which must be inside the field.
func (h *Heightfield) Set(west, south, width, depth int, heights []float32) {
	if h.shared {
		h.heights, h.shared = slices.Clone(h.heights), false
	}
	for y := range depth {
		copy(h.heights[(south+y)*h.width+west:], heights[y*width:(y+1)*width])
	}
	h.findPeaks(west, south, width, depth)
}

// Share returns the samples. Later edits leave the slice as it is.
func (h *Heightfield) Share() []float32 {
	h.shared = true
	return h.heights
}

// Height is that of the surface at a point.
func (h *Heightfield) Height(x, y float32) float32 {
	height, _, _ := h.surface(x, y)
	return height
}

// Surface is the height and the normal at a point.
func (h *Heightfield) Surface(x, y float32) (height float32, normal vec.V3) {
	height, slopeX, slopeY := h.surface(x, y)
	return height, slopeNormal(slopeX, slopeY)
}

func (h *Heightfield) surface(x, y float32) (height, slopeX, slopeY float32) {
	x, y = clamp(x, farthest), clamp(y, farthest)
	i, j := floor(x), floor(y)
	return h.cell(i, j).surface(x-float32(i), y-float32(j))
}

// Clears reports whether a box is certainly above the ground.
func (h *Heightfield) Clears(box *vec.Box) bool {
	west, east := h.column(floor(clamp(box.Min.X, farthest))), h.column(floor(clamp(box.Max.X, farthest))+1)
	south, north := h.row(floor(clamp(box.Min.Y, farthest))), h.row(floor(clamp(box.Max.Y, farthest))+1)
	for j := south >> tileBits; j <= north>>tileBits; j++ {
		for i := west >> tileBits; i <= east>>tileBits; i++ {
			if box.Min.Z <= h.peaks[j*h.tilesAcross+i] {
				return false
			}
		}
	}
	return true
}

func (h *Heightfield) column(i int) int { return max(0, min(i, h.width-1)) }
func (h *Heightfield) row(j int) int    { return max(0, min(j, h.depth-1)) }

func (h *Heightfield) sample(i, j int) float32 { return h.heights[h.row(j)*h.width+h.column(i)] }

// cell is the heights at the corners of a square.
type cell struct{ sw, se, nw, ne float32 }

func (h *Heightfield) cell(i, j int) cell {
	west, east, south, north := h.column(i), h.column(i+1), h.row(j)*h.width, h.row(j+1)*h.width
	return cell{h.heights[south+west], h.heights[south+east], h.heights[north+west], h.heights[north+east]}
}

// surface is the height and the slopes at a point of the unit square.
func (c cell) surface(x, y float32) (height, slopeX, slopeY float32) {
	slopeX, slopeY = c.se-c.sw, c.ne-c.se
	if y > x {
		slopeX, slopeY = c.ne-c.nw, c.nw-c.sw
	}
	return c.sw + slopeX*x + slopeY*y, slopeX, slopeY
}

func slopeNormal(slopeX, slopeY float32) vec.V3 {
	z := 1 / vec.Sqrt(1+slopeX*slopeX+slopeY*slopeY)
	return vec.V3{X: -slopeX * z, Y: -slopeY * z, Z: z}
}

func floor(v float32) int { return int(math.Floor(float64(v))) }
