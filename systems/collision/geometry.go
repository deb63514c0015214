package collision

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Geometry is a unit-size shape made ready to collide. It never changes, and may be
// shared between regions.
type Geometry struct {
	// kind is ShapeGeometry unless the shape is empty or has an exact form.
	kind    component.ShapeKind
	pieces  []*shape.Hull
	surface *shape.Mesh
	bulk    bulk
}

// Prepare readies a collider, which it does not keep. Any goroutine may call it.
func Prepare(c *geometry.Collider) *Geometry {
	if c == nil || len(c.Pieces) == 0 {
		return &Geometry{kind: component.ShapeNone}
	}
	g := &Geometry{kind: component.ShapeGeometry}
	switch c.Primitive {
	case geometry.Box:
		g.kind = component.ShapeBox
	case geometry.Sphere:
		g.kind = component.ShapeEllipsoid
	case geometry.Cylinder:
		g.kind = component.ShapeCylinder
	}
	var sum tetrahedra
	for i := range c.Pieces {
		hull := &c.Pieces[i]
		g.pieces = append(g.pieces, shape.NewHull(hull))
		for _, face := range hull.Faces {
			for k := 2; k < len(face.Loop); k++ {
				sum.add(hull.Vertices[face.Loop[0]], hull.Vertices[face.Loop[k-1]], hull.Vertices[face.Loop[k]])
			}
		}
	}
	if c.Mesh != nil {
		g.surface = shape.NewMesh(c.Mesh)
		g.surface.Fill(g.pieces)
		var enclosed tetrahedra
		for _, t := range c.Mesh.Triangles {
			enclosed.add(c.Mesh.Vertices[t[0]], c.Mesh.Vertices[t[1]], c.Mesh.Vertices[t[2]])
		}
		// Pieces may overlap or fill a hole, so a surface that holds the right volume is truer.
		if math.Abs(math.Abs(enclosed.volume)/float64(c.Volume)-1) < 0.05 {
			sum = enclosed
		}
	}
	g.bulk = sum.bulk()
	g.bulk.volume = max(float64(c.Volume), 1e-9)
	return g
}

// tetrahedra sums the moments of the cones from the origin to a surface's triangles.
type tetrahedra struct {
	volume float64
	first  mgl64.Vec3
	second mgl64.Mat3
}

func (t *tetrahedra) add(p, q, r mgl32.Vec3) {
	a, b, c := widen(vec.From(p)), widen(vec.From(q)), widen(vec.From(r))
	volume, sum := a.Dot(b.Cross(c))/6, a.Add(b).Add(c)
	squares := a.OuterProd3(a).Add(b.OuterProd3(b)).Add(c.OuterProd3(c)).Add(sum.OuterProd3(sum))
	t.volume, t.first, t.second = t.volume+volume, t.first.Add(sum.Mul(volume/4)), t.second.Add(squares.Mul(volume/20))
}

func (t *tetrahedra) bulk() bulk {
	if t.volume == 0 {
		return bulk{spread: mgl64.Ident3().Mul(1.0 / 12)}
	}
	center := t.first.Mul(1 / t.volume)
	return bulk{center: center, spread: t.second.Mul(1 / t.volume).Sub(center.OuterProd3(center))}
}

// Overhang is the value of [component.Shape.Overhang] for a key. It builds nothing.
func Overhang(key geometry.Key) uint16 {
	form := key.Shape()
	if form.Sculpted {
		return 0
	}
	size := func(v int8) uint16 { return uint16(max(int(v), -int(v))) }
	overhang := max(size(form.PathShearX), size(form.PathShearY))
	twisted := form.PathTwist != 0 || form.PathTwistBegin != 0
	switch kind := form.Kind(); {
	case kind == linkset.KindBox || kind == linkset.KindCylinder || kind == linkset.KindPrism:
		if twisted {
			overhang += 21 // the corner of a square
		}
	case twisted || form.PathSkew != 0 || form.PathRadiusOffset != 0 || kind == linkset.KindSphere && !form.Plain():
		overhang += 75 // a whole profile, turned, on the rim of the path
	}
	return overhang
}
