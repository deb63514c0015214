// Package geometry turns a part's shape into triangles and convex hulls: the one source for
// collision, display and export.
//
// Everything is in unit space. Multiply by Part.Scale, axis by axis, to get metres along the
// part's own axes. A plain box spans -0.5 to 0.5; a twisted or sheared prim may reach beyond that.
// Parts with equal [Key] values share one result, so build once for each key:
//
//	key := geometry.KeyOf(part)
//	mesh, err := geometry.Tessellate(key, geometry.High, open)
//	collider, err := geometry.NewCollider(key, part.PhysicsShape, open)
//
// Both always return a usable result. An error means that the result is a stand-in, and says why.
// Functions keep no state, may be called from any goroutine, and give the same result for the same
// input on the same build.
package geometry

import (
	"io"

	"github.com/google/uuid"
)

// Opener opens a mesh or sculpt asset. A nil Opener has no assets.
type Opener func(id uuid.UUID) (io.ReadCloser, error)

// Detail is a level of detail. A value beyond Lowest counts as Lowest.
type Detail uint8

// The levels of detail. A prim's circles have 24, 16, 12 and 8 sides.
const (
	High Detail = iota
	Medium
	Low
	Lowest
)

func (d Detail) circleSides() int { return [...]int{24, 16, 12, 8}[min(d, Lowest)] }
