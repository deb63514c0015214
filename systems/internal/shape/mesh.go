package shape

import (
	"slices"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// A vertex remembers at most this many of its neighbours.
const maxRing = 64

// Mesh is a surface of triangles that are solid from both sides. It never changes once shared.
type Mesh struct {
	vertices  []vec.V3
	triangles []meshTriangle
	// The neighbours of vertex v are rings[ringStarts[v]:ringStarts[v+1]].
	rings, ringStarts []int32
	tree              bvh.Tree
	extent            vec.V3
	filling           filling
	closed            bool
}

type meshTriangle struct {
	corners [3]int32
	// across is the far vertex of the neighbour over the edge that faces each corner, or none.
	across [3]int32
}

// NewMesh copies a mesh, and joins the vertices that are in one place.
func NewMesh(source *geometry.Mesh) *Mesh {
	m := &Mesh{}
	numbers, joined := make([]int32, len(source.Vertices)), map[vec.V3]int32{}
	for i, v := range source.Vertices {
		vertex := vec.From(v).Scale(unitScale)
		number, known := joined[vertex]
		if !known {
			number = int32(len(m.vertices))
			joined[vertex], m.vertices, m.extent = number, append(m.vertices, vertex), m.extent.Max(vertex.Abs())
		}
		numbers[i] = number
	}
	// In a closed mesh each edge is run as often one way as the other, so these cancel.
	var edges uint64
	for _, t := range source.Triangles {
		i, j, k := numbers[t[0]], numbers[t[1]], numbers[t[2]]
		edges += edgeMark(i, j) + edgeMark(j, k) + edgeMark(k, i)
		if a, b, c := m.vertices[i], m.vertices[j], m.vertices[k]; b.Sub(a).Cross(c.Sub(a)) != (vec.V3{}) {
			box := vec.Box{Min: a.Min(b).Min(c), Max: a.Max(b).Max(c)}
			m.tree.Items = append(m.tree.Items, bvh.Item{Box: box.Grow(1e-5), ID: int32(len(m.triangles))})
			m.triangles = append(m.triangles, meshTriangle{[3]int32{i, j, k}, [3]int32{none, none, none}})
		}
	}
	new(bvh.Builder).Build(&m.tree)
	m.closed = edges == 0
	m.link()
	return m
}

// edgeMark is a scrambled number for an edge, and its negative for the edge reversed.
func edgeMark(from, to int32) uint64 {
	scramble := func(a, b int32) uint64 {
		v := (uint64(a)<<32 | uint64(b)) * 0x9e3779b97f4a7c15
		v = (v ^ v>>32) * 0xbf58476d1ce4e5b9
		return v ^ v>>29
	}
	return scramble(from, to) - scramble(to, from)
}

func (m *Mesh) link() {
	type side struct{ triangle, corner int }
	first, rings := map[[2]int32]side{}, make([][]int32, len(m.vertices))
	for t := range m.triangles {
		triangle := &m.triangles[t]
		for k, far := range triangle.corners {
			from, to := triangle.corners[(k+1)%3], triangle.corners[(k+2)%3]
			edge := [2]int32{min(from, to), max(from, to)}
			other, known := first[edge]
			if !known {
				first[edge], rings[from], rings[to] = side{t, k}, append(rings[from], to), append(rings[to], from)
				continue
			}
			// The back of a two-sided face is no neighbour.
			if neighbour := &m.triangles[other.triangle]; neighbour.corners[other.corner] != far {
				triangle.across[k], neighbour.across[other.corner] = neighbour.corners[other.corner], far
			}
		}
	}
	m.ringStarts = make([]int32, 1, len(rings)+1)
	for _, ring := range rings {
		for k, count := 0, min(len(ring), maxRing); k < count; k++ {
			m.rings = append(m.rings, ring[k*len(ring)/count])
		}
		m.ringStarts = append(m.ringStarts, int32(len(m.rings)))
	}
}

func (s *Solid) placeTriangle(number int32, out *Solid) bool {
	corners := &s.Mesh.triangles[number].corners
	at := func(k int) vec.V3 { return s.Center.Add(s.Axes.Apply(s.Mesh.vertices[corners[k]].Mul(s.Half))) }
	return out.setTriangle(at(0), at(1), at(2))
}

// unscaled is the box in a Surface's own space that holds a box.
func (s *Solid) unscaled(box vec.Box) vec.Box {
	box = s.Axes.Unturned(box.From(s.Center))
	return vec.Box{Min: box.Min.Div(s.Half), Max: box.Max.Div(s.Half)}
}

// eachTriangle sets triangle to each one of a Surface that may overlap a box, and calls visit.
func (s *Solid) eachTriangle(box vec.Box, triangle *Solid, visit func(number int32)) {
	box = s.unscaled(box)
	s.Mesh.tree.Search(&box, func(item *bvh.Item) bool {
		if s.placeTriangle(item.ID, triangle) {
			visit(item.ID)
		}
		return true
	})
}

// CollideSurface returns where a convex solid, moving by motion, comes within margin
// of a Surface. The result is valid until the next call.
func (p *Patches) CollideSurface(s, surface *Solid, motion vec.V3, margin float32) []Manifold {
	p.margin, p.motion, p.count, p.wide = margin, motion, 0, 2*s.OuterRadius() > wideBox
	var triangle Solid
	surface.eachTriangle(s.Bounds().Grow(margin).Swept(motion), &triangle, func(number int32) {
		p.touchTriangle(s, &triangle, motion, margin, func(corner, other int, normal vec.V3) bool {
			return surface.Mesh.hides(number, corner, other, surface.Axes.Unapply(normal), surface.Half)
		})
	})
	return p.finish(vec.V3{}, vec.V3{})
}

func (m *Mesh) hides(number int32, corner, other int, normal, scale vec.V3) bool {
	t := &m.triangles[number]
	vertex := t.corners[corner]
	step := func(to int32) vec.V3 { return m.vertices[to].Sub(m.vertices[vertex]).Mul(scale) }
	if other != none {
		far := t.across[3-corner-other]
		return far != none && rises(normal, step(far), step(t.corners[other]))
	}
	return slices.ContainsFunc(m.rings[m.ringStarts[vertex]:m.ringStarts[vertex+1]], func(neighbour int32) bool {
		return rises(normal, step(neighbour), vec.V3{})
	})
}
