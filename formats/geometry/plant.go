package geometry

import "github.com/heartland-sim/heartland/formats/geometry/internal/vec"

// cone is a part of a plant.
type cone struct {
	base, size vec.V
	face       uint8
}

var (
	treeCones = []cone{
		{vec.V{Z: -0.25}, vec.V{X: 1, Y: 1, Z: 0.75}, 0},
		{vec.V{Z: -0.5}, vec.V{X: 0.14, Y: 0.14, Z: 0.9}, 1},
	}
	grassCones = []cone{
		{vec.V{X: -0.3, Y: -0.2, Z: -0.5}, vec.V{X: 0.3, Y: 0.3, Z: 0.7}, 0},
		{vec.V{X: 0.3, Y: -0.2, Z: -0.5}, vec.V{X: 0.3, Y: 0.3, Z: 0.8}, 0},
		{vec.V{Y: 0.3, Z: -0.5}, vec.V{X: 0.3, Y: 0.3, Z: 1}, 0},
	}
)

func plant(cones []cone, detail Detail) *Mesh {
	shape := cylinderShape
	shape.PathScaleX, shape.PathScaleY = 200, 200
	unit := sweep(&shape, max(detail, Low))
	b := newMeshBuilder(len(cones) * len(unit.Vertices))
	for _, c := range cones {
		place := func(index uint32) uint32 {
			p := vec.From(unit.Vertices[index])
			return b.vertex(c.base.Add(vec.V{X: p.X * c.size.X, Y: p.Y * c.size.Y, Z: (p.Z + 0.5) * c.size.Z}))
		}
		for _, t := range unit.Triangles {
			b.triangle(c.face, place(t[0]), place(t[1]), place(t[2]))
		}
	}
	return b.mesh
}
