package convex

import (
	"math"

	"github.com/heartland-sim/heartland/formats/geometry/internal/vec"
)

// MaxVertices is the most vertices in a hull.
const MaxVertices = 64

const maxTriangles = 2*MaxVertices - 4

// Builder builds hulls one after another and reuses its memory. The zero value is ready.
type Builder struct {
	step   float64
	origin cell
	points []candidate

	vertices  []cell
	triangles []triangle
	// leftOf[a][b] is the triangle that runs from vertex a to vertex b.
	leftOf [MaxVertices][MaxVertices]uint8

	result Polyhedron
	loops  [3 * maxTriangles]uint8
}

type triangle struct {
	normal  cell
	offset  int64
	inverse float64 // of the normal's length
	corners [3]uint8
}

func (t *triangle) side(p cell) int64 { return t.normal.dot(p) - t.offset }

// Polyhedron is a convex solid.
type Polyhedron struct {
	Vertices []vec.V
	Faces    []Face
}

// Face is a convex polygon in the plane Normal·p = Offset, anticlockwise from outside.
type Face struct {
	Normal vec.V
	Offset float64
	Loop   []uint8
}

// Build returns the hull of the points, which is valid until the next call. It takes the farthest
// points first, and stops at MaxVertices.
func (b *Builder) Build(points []vec.V) *Polyhedron {
	b.snap(points)
	b.start(b.tetrahedron())
	for len(b.vertices) < MaxVertices {
		next := b.highest()
		if next < 0 {
			// A point barely above its own triangle may still be far above another.
			b.assignAll()
			if next = b.highest(); next < 0 {
				break
			}
		}
		b.add(b.points[next].at)
	}
	if !b.merge(tolerance) {
		// Exactly coplanar triangles always merge into sound faces.
		b.merge(0)
	}
	return &b.result
}

func (b *Builder) start(c [4]cell) {
	if c[1].sub(c[0]).cross(c[2].sub(c[0])).dot(c[3].sub(c[0])) > 0 {
		c[1], c[2] = c[2], c[1]
	}
	b.vertices = append(b.vertices[:0], c[:]...)
	b.triangles = append(b.triangles[:0], make([]triangle, 4)...)
	for slot, corners := range [4][3]uint8{{0, 1, 2}, {1, 0, 3}, {2, 1, 3}, {0, 2, 3}} {
		b.place(uint8(slot), corners)
	}
	b.assignAll()
}

func (b *Builder) place(slot uint8, c [3]uint8) {
	first := b.vertices[c[0]]
	normal := b.vertices[c[1]].sub(first).cross(b.vertices[c[2]].sub(first))
	b.triangles[slot] = triangle{normal, normal.dot(first), 1 / normal.vec().Len(), c}
	b.leftOf[c[0]][c[1]], b.leftOf[c[1]][c[2]], b.leftOf[c[2]][c[0]] = slot, slot, slot
}

// highest returns the candidate farthest outside, or -1 if none is beyond the tolerance.
func (b *Builder) highest() int {
	best, height := -1, float64(tolerance)
	for i := range b.points {
		if b.points[i].height > height {
			best, height = i, b.points[i].height
		}
	}
	return best
}

// add makes p a vertex: a cone from p replaces the triangles that p sees.
func (b *Builder) add(p cell) {
	var (
		seen     [maxTriangles]bool
		slotList [maxTriangles + 2]uint8
		rimList  [MaxVertices][2]uint8
	)
	slots, rim := slotList[:0], rimList[:0]
	for i := range b.triangles {
		if b.triangles[i].side(p) > 0 {
			seen[i], slots = true, append(slots, uint8(i))
		}
	}
	for _, slot := range slots {
		c := b.triangles[slot].corners
		for _, edge := range [3][2]uint8{{c[0], c[1]}, {c[1], c[2]}, {c[2], c[0]}} {
			if !seen[b.leftOf[edge[1]][edge[0]]] {
				rim = append(rim, edge)
			}
		}
	}
	for len(slots) < len(rim) {
		slots = append(slots, uint8(len(b.triangles)))
		b.triangles = append(b.triangles, triangle{})
	}
	apex := uint8(len(b.vertices))
	b.vertices = append(b.vertices, p)
	for i, edge := range rim {
		b.place(slots[i], [3]uint8{edge[0], edge[1], apex})
	}
	if len(slots) > len(rim) {
		b.closeGaps(slots[len(rim):])
		b.assignAll()
		return
	}
	b.assign(&seen, slots)
}

// closeGaps removes slots, given in rising order, that fell vacant when the cone buried a vertex.
func (b *Builder) closeGaps(vacant []uint8) {
	for i := len(vacant) - 1; i >= 0; i-- {
		last := len(b.triangles) - 1
		if int(vacant[i]) != last {
			b.place(vacant[i], b.triangles[last].corners)
		}
		b.triangles = b.triangles[:last]
	}
}

func (b *Builder) assignAll() {
	var slots [maxTriangles]uint8
	for i := range b.triangles {
		slots[i] = uint8(i)
	}
	b.assign(nil, slots[:len(b.triangles)])
}

// assign moves the candidates of the gone triangles (nil for all) to the one among slots that they
// are highest above, and drops those that are now inside.
func (b *Builder) assign(gone *[maxTriangles]bool, slots []uint8) {
	kept := b.points[:0]
	for _, p := range b.points {
		if gone == nil || gone[p.over] {
			p.height = math.Inf(-1)
			for _, slot := range slots {
				t := &b.triangles[slot]
				if height := float64(t.side(p.at)) * t.inverse; height > p.height {
					p.height, p.over = height, int(slot)
				}
			}
		}
		if p.height > 0 {
			kept = append(kept, p)
		}
	}
	b.points = kept
}
