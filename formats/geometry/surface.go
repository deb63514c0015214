package geometry

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/geometry/internal/vec"
)

// Surface is one face of a Mesh, ready to draw in one colour.
type Surface struct {
	Face uint8
	// Normals has a vector of unit length for each position.
	Positions, Normals []mgl32.Vec3
	Triangles          [][3]uint32
}

const (
	// creaseCosine keeps the eight sides of the coarsest circle smooth, and a hexagon's sharp.
	creaseCosine = 0.55
	// maxSmoothed is the most triangles at a vertex that are compared, each with each.
	maxSmoothed = 256
)

// Surfaces splits the mesh by face, in rising order, and adds normals that are smooth except across
// creases. Triangles without area are left out, and so is a face that has no others.
func (m *Mesh) Surfaces() []Surface {
	var byFace [256][]shadedTriangle
	for i, t := range m.Triangles {
		a := vec.From(m.Vertices[t[0]])
		if normal := vec.From(m.Vertices[t[1]]).Sub(a).Cross(vec.From(m.Vertices[t[2]]).Sub(a)); normal.Len() > 1e-14 {
			byFace[m.Faces[i]] = append(byFace[m.Faces[i]], shadedTriangle{t, normal.Unit()})
		}
	}
	var surfaces []Surface
	for face, triangles := range byFace {
		if len(triangles) > 0 {
			surfaces = append(surfaces, m.shade(uint8(face), triangles))
		}
	}
	return surfaces
}

type shadedTriangle struct {
	corners [3]uint32
	normal  vec.V
}

func (m *Mesh) shade(face uint8, triangles []shadedTriangle) Surface {
	// Sorting brings together the corners that share a vertex.
	corners := make([]uint64, 0, 3*len(triangles))
	for i, t := range triangles {
		for k, vertex := range t.corners {
			corners = append(corners, uint64(vertex)<<32|uint64(3*i+k))
		}
	}
	slices.Sort(corners)

	s := Surface{Face: face, Triangles: make([][3]uint32, len(triangles))}
	var fan []weightedNormal
	for len(corners) > 0 {
		vertex, first := corners[0]>>32, len(s.Normals)
		fan = fan[:0]
		for _, entry := range corners[:min(len(corners), maxSmoothed)] {
			if entry>>32 != vertex {
				break
			}
			fan = append(fan, m.weigh(&triangles[uint32(entry)/3], uint32(entry)%3))
		}
		for i, own := range fan {
			normal := smooth(own.normal, fan)
			index := slices.Index(s.Normals[first:], normal)
			if index < 0 {
				index = len(s.Normals) - first
				s.Positions, s.Normals = append(s.Positions, m.Vertices[vertex]), append(s.Normals, normal)
			}
			corner := uint32(corners[i])
			s.Triangles[corner/3][corner%3] = uint32(first + index)
		}
		corners = corners[len(fan):]
	}
	return s
}

type weightedNormal struct {
	normal vec.V
	weight float64
}

// weigh grows with the corner's angle, so that it matters little how a quad was divided.
func (m *Mesh) weigh(t *shadedTriangle, corner uint32) weightedNormal {
	at := vec.From(m.Vertices[t.corners[corner]])
	a := vec.From(m.Vertices[t.corners[(corner+1)%3]]).Sub(at).Unit()
	b := vec.From(m.Vertices[t.corners[(corner+2)%3]]).Sub(at).Unit()
	return weightedNormal{t.normal, a.Sub(b).Len() + nearly}
}

func smooth(own vec.V, fan []weightedNormal) mgl32.Vec3 {
	var sum vec.V
	for _, other := range fan {
		if other.normal.Dot(own) > creaseCosine {
			sum = sum.Add(other.normal.Scale(other.weight))
		}
	}
	return sum.Unit().Public()
}
