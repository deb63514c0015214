package shape

import (
	"math"

	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// filling is convex pieces that stand in for a mesh where they are near enough to
// it. They are far fewer than its triangles.
type filling struct {
	pieces []*Hull
	tree   bvh.Tree
	// deviation is how far the mesh strays from their surface, before scaling.
	deviation float32
}

// Fill gives a new mesh the pieces that are meant to have its shape.
func (m *Mesh) Fill(pieces []*Hull) {
	f := &m.filling
	f.pieces = pieces
	for i, h := range pieces {
		box := vec.Box{Min: h.vertices[0], Max: h.vertices[0]}
		for _, v := range h.vertices {
			box = box.Union(vec.Box{Min: v, Max: v})
		}
		f.tree.Items = append(f.tree.Items, bvh.Item{Box: box.From(h.Centroid.Neg()), ID: int32(i)})
	}
	new(bvh.Builder).Build(&f.tree)
	for _, t := range m.triangles {
		a, b, c := m.vertices[t.corners[0]], m.vertices[t.corners[1]], m.vertices[t.corners[2]]
		f.deviation = max(f.deviation, vec.Abs(f.height(a)), vec.Abs(f.height(a.Add(b).Add(c).Scale(1.0/3))))
	}
}

// height is about how far a point is outside the pieces.
func (f *filling) height(p vec.V3) float32 {
	const farthest = 0.25
	least, near := float32(farthest), vec.Around(p, vec.Splat(farthest))
	f.tree.Search(&near, func(item *bvh.Item) bool {
		h, height := f.pieces[item.ID], float32(-math.MaxFloat32)
		for i := range h.faces {
			height = max(height, h.faces[i].normal.Dot(p.Sub(h.Centroid))-h.faces[i].offset)
		}
		least = min(least, height)
		return true
	})
	if least == farthest {
		return math.MaxFloat32
	}
	return least
}

// EachPiece sets piece to each convex solid of a Surface that may overlap a box, and
// calls visit. Together they are within tolerance metres of the surface.
func (s *Solid) EachPiece(box vec.Box, tolerance float32, piece *Solid, visit func()) {
	f := &s.Mesh.filling
	if len(f.pieces) == 0 || f.deviation > tolerance/max(s.Half.X, s.Half.Y, s.Half.Z) {
		s.eachTriangle(box, piece, func(int32) { visit() })
		return
	}
	box = s.unscaled(box)
	f.tree.Search(&box, func(item *bvh.Item) bool {
		*piece = s.Piece(f.pieces[item.ID])
		visit()
		return true
	})
}

// Piece is a hull in the frame and at the scale of a solid.
func (s *Solid) Piece(h *Hull) Solid {
	return Solid{Center: s.Center.Add(s.Axes.Apply(h.Centroid.Mul(s.Half))), Axes: s.Axes, Half: s.Half, Kind: Convex, Hull: h}
}
