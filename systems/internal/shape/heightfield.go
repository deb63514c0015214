package shape

import (
	"math"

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
	tilesAcross  int
	peaks        []float32 // the highest sample of each square tile
}

// NewHeightfield keeps heights, which runs in rows from the south-west.
func NewHeightfield(width, depth int, heights []float32) *Heightfield {
	h := &Heightfield{width: width, depth: depth, heights: heights, tilesAcross: (width-1)>>tileBits + 1}
	h.peaks = make([]float32, h.tilesAcross*((depth-1)>>tileBits+1))
	for i := range h.peaks {
		h.peaks[i] = -math.MaxFloat32
	}
	for y := range depth {
		peaks := h.peaks[y>>tileBits*h.tilesAcross:]
		for x, height := range heights[y*width : (y+1)*width] {
			if height > peaks[x>>tileBits] {
				peaks[x>>tileBits] = height
			}
		}
	}
	return h
}

// Height is that of the surface at a point.
func (h *Heightfield) Height(x, y float32) float32 {
	x, y = clamp(x, farthest), clamp(y, farthest)
	i, j := floor(x), floor(y)
	height, _, _ := h.cell(i, j).surface(x-float32(i), y-float32(j))
	return height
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
