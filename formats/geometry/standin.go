package geometry

import (
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// ErrSculpt is the cause of every sculpt's stand-in.
var ErrSculpt = errors.New("sculpt maps are JPEG 2000, which Heartland does not decode")

// standIn returns the prim that takes the place of a sculpt or a mesh, and the error that says so.
func standIn(k Key, cause error) (Key, error) {
	kind := linkset.KindBox
	switch k.shape.SculptType & sculptKindBits {
	case sculptSphere:
		kind = linkset.KindSphere
	case sculptTorus:
		kind = linkset.KindTorus
	case sculptCylinder:
		kind = linkset.KindCylinder
	}
	return NewKey(linkset.NewShape(kind), uuid.Nil), fmt.Errorf("%s %s is replaced by a %s: %w", k.shape.Kind(), k.asset, kind, cause)
}
