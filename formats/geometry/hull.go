package geometry

import (
	"sync"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/geometry/internal/convex"
	"github.com/heartland-sim/heartland/formats/geometry/internal/vec"
)

// MaxHullVertices is the most vertices in a Hull.
const MaxHullVertices = convex.MaxVertices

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

// NewHull returns the convex hull of points, exact to about a hundred-thousandth of their extent.
// If that would need more than MaxHullVertices, it keeps the points that stand out most, and so
// lies a little inside the true hull.
//
// Any input gives a valid hull. A flat cloud, a line or a point is thickened by about a thousandth
// of its extent. Points that are not finite or lie beyond 1e9 are ignored, and no points at all
// count as the origin.
func NewHull(points []mgl32.Vec3) Hull { return hullOf(widen(points)) }

func widen(points []mgl32.Vec3) []vec.V {
	wide := make([]vec.V, len(points))
	for i, p := range points {
		wide[i] = vec.From(p)
	}
	return wide
}

var builders = sync.Pool{New: func() any { return new(convex.Builder) }}

func hullOf(points []vec.V) Hull {
	builder := builders.Get().(*convex.Builder)
	defer builders.Put(builder)
	solid := builder.Build(points)

	h := Hull{Vertices: make([]mgl32.Vec3, len(solid.Vertices)), Faces: make([]HullFace, len(solid.Faces))}
	for i, v := range solid.Vertices {
		h.Vertices[i] = v.Public()
	}
	edges := len(solid.Vertices) + len(solid.Faces) - 2
	loops := make([]uint8, 0, 2*edges)
	for i, face := range solid.Faces {
		start := len(loops)
		loops = append(loops, face.Loop...)
		h.Faces[i] = HullFace{face.Normal.Public(), float32(face.Offset), loops[start:len(loops):len(loops)]}
	}
	h.Centroid, h.Volume = centroidAndVolume(solid)
	return h
}

func centroidAndVolume(solid *convex.Polyhedron) (mgl32.Vec3, float32) {
	var (
		apex     = solid.Vertices[0]
		moment   vec.V
		sixTimes float64
	)
	for _, face := range solid.Faces {
		a, b := solid.Vertices[face.Loop[0]].Sub(apex), solid.Vertices[face.Loop[1]].Sub(apex)
		for _, index := range face.Loop[2:] {
			c := solid.Vertices[index].Sub(apex)
			part := a.Dot(b.Cross(c))
			moment, sixTimes, b = moment.Add(a.Add(b).Add(c).Scale(part/4)), sixTimes+part, c
		}
	}
	return apex.Add(moment.Scale(1 / sixTimes)).Public(), float32(sixTimes / 6)
}
