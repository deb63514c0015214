package geometry

import "github.com/go-gl/mathgl/mgl32"

// Mesh is an indexed triangle mesh in unit space. Its numbers are finite and its indices in range.
//
// The mesh of a prim is closed: each edge is run as often one way as the other, by index. That of
// an asset is as closed as its maker left it.
type Mesh struct {
	Vertices []mgl32.Vec3
	// Triangles wind anticlockwise seen from outside.
	Triangles [][3]uint32
	// Faces has each triangle's face number, as scripts and the texture entry count them.
	Faces []uint8
}
