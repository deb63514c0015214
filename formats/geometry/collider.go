package geometry

import (
	"math"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// MaxPieces is the most convex pieces in a Collider.
const MaxPieces = 256

// Collider is what a part collides as, in unit space. It is not to be changed once shared.
type Collider struct {
	// Primitive is set if the shape has an exact form. Pieces then holds a hull inscribed in it,
	// for scales that the exact form cannot take.
	Primitive Primitive
	// Pieces are convex and together make up the shape, for use on moving bodies. They may
	// overlap. A convex shape has one, and a part that does not collide has none.
	Pieces []Hull
	// Mesh is the surface, for use on static bodies. It is nil if Pieces serve as well. A prim's is
	// closed; an asset's may not be.
	Mesh *Mesh
	// Volume is that of the shape itself and not of the pieces: multiply it by the three scales.
	// It is positive whenever there are pieces. For a mesh asset it is that of Mesh if there is
	// one and it is closed, and otherwise the sum of the pieces.
	Volume float32
}

// leastVolume keeps a sliver's mass above zero.
const leastVolume = 1e-9

// NewCollider builds what a part of the given physics shape type collides as. PhysicsConvex gives
// one piece and no mesh. PhysicsNone, trees and grass give an empty Collider. A key does not say
// whether a prim is flexible, so ask [linkset.Part.Collides] first.
//
// The collider is never nil. With an error it is a stand-in, as for [Tessellate].
func NewCollider(key Key, physics linkset.PhysicsShape, open Opener) (*Collider, error) {
	kind := key.Shape().Kind()
	if physics == linkset.PhysicsNone || kind == linkset.KindTree || kind == linkset.KindGrass {
		return &Collider{}, nil
	}
	var replaced error
	switch kind {
	case linkset.KindSculpt:
		key, replaced = standIn(key, ErrSculpt)
	case linkset.KindMesh:
		collider, err := assetCollider(key, physics, open)
		if err == nil {
			return collider, nil
		}
		key, replaced = standIn(key, err)
	}
	return primCollider(key, physics), replaced
}

func primCollider(key Key, physics linkset.PhysicsShape) *Collider {
	shape := key.Shape()
	c := &Collider{Primitive: key.Primitive()}
	if c.Primitive != NotPrimitive {
		c.Volume = [...]float32{Box: 1, Sphere: math.Pi / 6, Cylinder: math.Pi / 4}[c.Primitive]
		c.Pieces = convexPieces(&shape)
		return c
	}
	c.Volume = float32(max(sweptVolume(&shape), leastVolume))
	if physics == linkset.PhysicsConvex {
		if shape.ProfileBegin == 0 && shape.ProfileEnd == 0 {
			// The hole touches no part of the hull, and without it the shape may have an exact form.
			shape.ProfileHollow = 0
			key = NewKey(shape, uuid.Nil)
			shape, c.Primitive = key.Shape(), key.Primitive()
		}
		c.Pieces = []Hull{NewHull(sweep(&shape, High).Vertices)}
		return c
	}
	c.Pieces, c.Mesh = convexPieces(&shape), sweep(&shape, High)
	if len(c.Pieces) == 1 && math.Abs(c.Mesh.signedVolume()/float64(c.Pieces[0].Volume)-1) < 1e-3 {
		c.Mesh = nil
	}
	return c
}

func assetCollider(key Key, physics linkset.PhysicsShape, open Opener) (*Collider, error) {
	asset, err := openMeshAsset(key, open)
	if err != nil {
		return nil, err
	}
	bounding, list, err := asset.hullPoints()
	if err != nil {
		return nil, err
	}
	c := &Collider{}
	if physics != linkset.PhysicsConvex || len(bounding) == 0 {
		if c.Mesh, err = asset.physicsMesh(); err != nil {
			return nil, err
		}
	}
	if len(bounding) == 0 {
		// With no physics of its own, an asset collides as it looks.
		if c.Mesh == nil && len(list) == 0 {
			if c.Mesh, err = asset.visible(High); err != nil {
				return nil, err
			}
		}
		for _, points := range list {
			bounding = append(bounding, points...)
		}
		if c.Mesh != nil {
			bounding = append(bounding, widen(c.Mesh.Vertices)...)
		}
	}
	if physics == linkset.PhysicsConvex {
		c.Mesh, list = nil, nil
	}
	if len(list) == 0 {
		list = append(list, bounding)
	}
	for _, points := range list {
		hull := hullOf(points)
		c.Pieces, c.Volume = append(c.Pieces, hull), c.Volume+hull.Volume
	}
	if c.Mesh != nil && c.Mesh.closed() {
		if volume := math.Abs(c.Mesh.signedVolume()); volume > leastVolume {
			c.Volume = float32(volume)
		}
	}
	return c, nil
}
