package geometry

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/geometry/internal/vec"
)

// Mesh is an indexed triangle mesh in unit space. Its numbers are finite and its indices in range.
//
// The mesh of a prim is closed: each edge is run as often one way as the other, by index. That of
// an asset is as closed as its maker left it. Some triangles may have no area, as where a prim
// tapers to an edge.
type Mesh struct {
	Vertices []mgl32.Vec3
	// Triangles wind anticlockwise seen from outside.
	Triangles [][3]uint32
	// Faces has each triangle's face number, as scripts and the texture entry count them.
	Faces []uint8
}

// signedVolume is negative if a closed mesh is inside out.
func (m *Mesh) signedVolume() float64 {
	sum := 0.0
	for _, t := range m.Triangles {
		sum += vec.From(m.Vertices[t[0]]).Dot(vec.From(m.Vertices[t[1]]).Cross(vec.From(m.Vertices[t[2]])))
	}
	return sum / 6
}

func (m *Mesh) turnInsideOut() {
	for i, t := range m.Triangles {
		m.Triangles[i] = [3]uint32{t[0], t[2], t[1]}
	}
}

func (m *Mesh) closed() bool {
	forward, backward := make([]uint64, 0, 3*len(m.Triangles)), make([]uint64, 0, 3*len(m.Triangles))
	for _, t := range m.Triangles {
		for i := range 3 {
			from, to := uint64(t[i]), uint64(t[(i+1)%3])
			forward, backward = append(forward, from<<32|to), append(backward, to<<32|from)
		}
	}
	slices.Sort(forward)
	slices.Sort(backward)
	return slices.Equal(forward, backward)
}

// meshBuilder makes a Mesh in which points that coincide are one vertex.
type meshBuilder struct {
	mesh  *Mesh
	index map[[3]int32]uint32
}

// weldGrid is the cells to a unit. It leaves an int32 room for maxAssetCoordinate.
const weldGrid = 1 << 20

func newMeshBuilder(vertices int) meshBuilder {
	return meshBuilder{
		mesh: &Mesh{
			Vertices:  make([]mgl32.Vec3, 0, vertices),
			Triangles: make([][3]uint32, 0, 2*vertices),
			Faces:     make([]uint8, 0, 2*vertices),
		},
		index: make(map[[3]int32]uint32, vertices),
	}
}

func (b meshBuilder) vertex(p vec.V) uint32 {
	cell := [3]int32{
		int32(math.RoundToEven(p.X * weldGrid)), int32(math.RoundToEven(p.Y * weldGrid)), int32(math.RoundToEven(p.Z * weldGrid)),
	}
	index, known := b.index[cell]
	if !known {
		index = uint32(len(b.mesh.Vertices))
		b.index[cell] = index
		b.mesh.Vertices = append(b.mesh.Vertices, p.Public())
	}
	return index
}

// triangle leaves out one that has collapsed, which keeps a closed mesh closed.
func (b meshBuilder) triangle(face uint8, p, q, r uint32) {
	if p != q && q != r && r != p {
		b.mesh.Triangles = append(b.mesh.Triangles, [3]uint32{p, q, r})
		b.mesh.Faces = append(b.mesh.Faces, face)
	}
}
