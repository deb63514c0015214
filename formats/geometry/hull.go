package geometry

import "github.com/go-gl/mathgl/mgl32"

// MaxHullVertices is the most vertices in a Hull.
const MaxHullVertices = 64

// Hull is a convex polyhedron. It has at least four vertices and a positive volume, and each edge
// belongs to exactly two faces.
type Hull struct {
	Vertices []mgl32.Vec3
	Faces    []HullFace
	// Centroid is the centre of mass.
	Centroid mgl32.Vec3
	Volume   float32
}

// HullFace is a convex polygon on a Hull. No two faces of a hull lie in one plane.
type HullFace struct {
	// Normal has unit length and points out. The hull lies where Normal·p <= Offset.
	Normal mgl32.Vec3
	Offset float32
	// Loop indexes Hull.Vertices, anticlockwise seen from outside.
	Loop []uint8
}
