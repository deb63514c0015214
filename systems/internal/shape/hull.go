package shape

import (
	"math"
	"slices"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// unitScale takes unit space, which spans -0.5 to 0.5, to the space that Solid.Half scales.
const unitScale = 2

// Hull is a convex polyhedron about its own centroid. It never changes.
type Hull struct {
	// Centroid is its place in the part, before scaling by Solid.Half.
	Centroid    vec.V3
	vertices    []vec.V3
	faces       []hullFace
	extent      vec.V3
	innerRadius float32
}

type hullFace struct {
	normal vec.V3
	offset float32
	loop   []uint8
}

// NewHull copies a hull.
func NewHull(source *geometry.Hull) *Hull {
	h := &Hull{Centroid: vec.From(source.Centroid).Scale(unitScale), innerRadius: math.MaxFloat32}
	for _, v := range source.Vertices {
		vertex := vec.From(v).Scale(unitScale).Sub(h.Centroid)
		h.vertices, h.extent = append(h.vertices, vertex), h.extent.Max(vertex.Abs())
	}
	for _, f := range source.Faces {
		normal := vec.From(f.Normal)
		offset := f.Offset*unitScale - normal.Dot(h.Centroid)
		h.faces = append(h.faces, hullFace{normal, offset, slices.Clone(f.Loop)})
		h.innerRadius = max(min(h.innerRadius, offset), 1e-4)
	}
	return h
}

func (h *Hull) support(direction vec.V3) vec.V3 {
	best, farthest := 0, float32(-math.MaxFloat32)
	for i, v := range h.vertices {
		if along := v.Dot(direction); along > farthest {
			best, farthest = i, along
		}
	}
	return h.vertices[best]
}

// facing is the face whose normal, once the hull is scaled, is nearest to a direction.
func (h *Hull) facing(direction, scale vec.V3) (best int) {
	inverse, nearest := vec.Splat(1).Div(scale), float32(-math.MaxFloat32)
	for i := range h.faces {
		normal := h.faces[i].normal.Mul(inverse)
		if along := normal.Dot(direction); along*vec.Abs(along) > nearest*normal.LenSq() {
			best, nearest = i, along*vec.Abs(along)/normal.LenSq()
		}
	}
	return best
}
