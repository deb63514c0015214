package convex

import (
	"math"
	"slices"
)

const none = 0xff

// merge fills b.result, joining triangles within slack cells of one plane into polygons. It
// reports false if those do not fit together as convex faces.
func (b *Builder) merge(slack float64) bool {
	var (
		faceOf  [maxTriangles]uint8
		members [maxTriangles]uint8
		order   [maxTriangles]uint64
	)
	// Large triangles have the most trustworthy planes, so they go first and absorb the slivers.
	for i := range b.triangles {
		faceOf[i], order[i] = none, math.Float64bits(b.triangles[i].inverse)&^0xff|uint64(i)
	}
	slices.Sort(order[:len(b.triangles)])

	faces, loops := b.result.Faces[:0], b.loops[:0]
	for _, entry := range order[:len(b.triangles)] {
		seed := uint8(entry)
		if faceOf[seed] != none {
			continue
		}
		plane, start := &b.triangles[seed], len(loops)
		faceOf[seed] = uint8(len(faces))
		var sound bool
		if loops, sound = b.appendOutline(loops, b.flood(append(members[:0], seed), &faceOf, slack), &faceOf); !sound {
			return false
		}
		normal := plane.normal.vec().Scale(plane.inverse)
		offset := (float64(plane.offset)*plane.inverse + normal.Dot(b.origin.vec())) * b.step
		faces = append(faces, Face{normal, offset, loops[start:]})
	}
	b.result.Faces = faces
	return b.keepCorners(loops)
}

// flood grows a face from its one member over the neighbours that lie in that member's plane.
func (b *Builder) flood(members []uint8, faceOf *[maxTriangles]uint8, slack float64) []uint8 {
	plane, face := &b.triangles[members[0]], faceOf[members[0]]
	for i := 0; i < len(members); i++ {
		c := b.triangles[members[i]].corners
		for _, other := range [3]uint8{b.leftOf[c[1]][c[0]], b.leftOf[c[2]][c[1]], b.leftOf[c[0]][c[2]]} {
			if faceOf[other] != none {
				continue
			}
			o := b.triangles[other].corners
			depth := -min(plane.side(b.vertices[o[0]]), plane.side(b.vertices[o[1]]), plane.side(b.vertices[o[2]]))
			if float64(depth)*plane.inverse <= slack {
				faceOf[other], members = face, append(members, other)
			}
		}
	}
	return members
}

// appendOutline appends the boundary of a face, and reports whether it is one simple loop.
func (b *Builder) appendOutline(loops, members []uint8, faceOf *[maxTriangles]uint8) ([]uint8, bool) {
	if len(members) == 1 {
		return append(loops, b.triangles[members[0]].corners[:]...), true
	}
	var (
		next  [MaxVertices]uint8
		first uint8
		edges int
	)
	for _, member := range members {
		c := b.triangles[member].corners
		for _, edge := range [3][2]uint8{{c[0], c[1]}, {c[1], c[2]}, {c[2], c[0]}} {
			if faceOf[b.leftOf[edge[1]][edge[0]]] != faceOf[member] {
				next[edge[0]], first = edge[1], edge[0]
				edges++
			}
		}
	}
	for at := first; edges > 0; edges-- {
		loops = append(loops, at)
		if at = next[at]; at == first {
			return loops, edges == 1
		}
	}
	return loops, false
}

// keepCorners drops the vertices inside a face or an edge and renumbers the rest. It reports
// whether the faces are convex and each edge lies between two of them.
func (b *Builder) keepCorners(loops []uint8) bool {
	var (
		uses, number [MaxVertices]uint8
		edges        [MaxVertices]uint64
	)
	for _, v := range loops {
		uses[v]++
	}
	vertices := b.result.Vertices[:0]
	for v, at := range b.vertices {
		if uses[v] >= 3 {
			number[v] = uint8(len(vertices))
			vertices = append(vertices, at.vec().Add(b.origin.vec()).Scale(b.step))
		}
	}
	b.result.Vertices = vertices
	sound := true
	for i := range b.result.Faces {
		face := &b.result.Faces[i]
		loop := face.Loop[:0]
		for _, v := range face.Loop {
			if uses[v] >= 3 {
				loop = append(loop, number[v])
			}
		}
		if face.Loop = loop; len(loop) < 3 {
			return false
		}
		from, via := loop[len(loop)-2], loop[len(loop)-1]
		for _, to := range loop {
			turn := vertices[via].Sub(vertices[from]).Cross(vertices[to].Sub(vertices[via]))
			sound = sound && turn.Dot(face.Normal) > 0 && edges[via]&(1<<to) == 0
			edges[via] |= 1 << to
			from, via = via, to
		}
	}
	return sound
}
