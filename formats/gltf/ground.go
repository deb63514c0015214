package gltf

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// maxTerrainCells is along one side. A whole 4096 m region would be 800 MB, which viewers do not load.
const maxTerrainCells = 2048

var (
	groundColor = color.NRGBA{R: 112, G: 140, B: 84, A: 255}
	waterColor  = color.NRGBA{R: 50, G: 110, B: 160, A: 170}
)

type ground struct {
	offset  mgl32.Vec3
	heights *terrain.Heightmap
}

type water struct{ corner, size mgl32.Vec3 }

var waterSurface = geometry.Surface{
	Positions: []mgl32.Vec3{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}},
	Normals:   []mgl32.Vec3{{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}},
	Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}},
}

// surface repeats the last samples a metre further on, so that the ground reaches the region's edge.
func (g ground) surface() *geometry.Surface {
	h := g.heights
	at := func(x, y int) float32 {
		return new(mender).number(h.At(max(0, min(x, h.Width-1)), max(0, min(y, h.Height-1))))
	}
	stride := (max(h.Width, h.Height) + maxTerrainCells - 1) / maxTerrainCells
	columns, rows := (h.Width+stride-1)/stride+1, (h.Height+stride-1)/stride+1
	s := &geometry.Surface{
		Positions: make([]mgl32.Vec3, 0, columns*rows),
		Normals:   make([]mgl32.Vec3, 0, columns*rows),
		Triangles: make([][3]uint32, 0, 2*columns*rows),
	}
	for row := range rows {
		for column := range columns {
			x, y := min(column*stride, h.Width), min(row*stride, h.Height)
			normal := mgl32.Vec3{at(x-stride, y) - at(x+stride, y), at(x, y-stride) - at(x, y+stride), float32(2 * stride)}
			s.Positions = append(s.Positions, mgl32.Vec3{float32(x), float32(y), at(x, y)})
			s.Normals = append(s.Normals, normal.Normalize())
			if row > 0 && column > 0 {
				ne := uint32(row*columns + column)
				se := ne - uint32(columns)
				s.Triangles = append(s.Triangles, [3]uint32{se - 1, se, ne}, [3]uint32{se - 1, ne, ne - 1})
			}
		}
	}
	return s
}
