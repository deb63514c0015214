package geometry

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
	// Mesh is the surface, for use on static bodies. It is nil if Pieces serve as well.
	Mesh *Mesh
	// Volume is that of the shape itself and not of the pieces: multiply it by the three scales.
	// It is positive whenever there are pieces.
	Volume float32
}
