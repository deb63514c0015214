package stream

import (
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
)

func hasAsset(kind linkset.Kind) bool { return kind == linkset.KindSculpt || kind == linkset.KindMesh }

// parameters fixes the order of a prim's numbers.
func parameters(s *linkset.Shape) ([5]*uint16, [5]*uint8, [8]*int8) {
	return [...]*uint16{&s.PathBegin, &s.PathEnd, &s.ProfileBegin, &s.ProfileEnd, &s.ProfileHollow},
		[...]*uint8{&s.ProfileCurve, &s.PathCurve, &s.PathScaleX, &s.PathScaleY, &s.PathRevolutions},
		[...]*int8{&s.PathShearX, &s.PathShearY, &s.PathSkew, &s.PathTaperX, &s.PathTaperY, &s.PathRadiusOffset, &s.PathTwist, &s.PathTwistBegin}
}

// AppendShape appends a shape key: 1 byte for a plain prim or a plant, 18 for a sculpt or a
// mesh, and 24 for any other prim. Equal keys give equal bytes.
func AppendShape(out []byte, key geometry.Key) []byte {
	shape, asset := key.Shape(), key.Asset()
	kind := shape.Kind()
	switch out = append(out, byte(kind)); {
	case hasAsset(kind):
		return append(append(out, shape.SculptType), asset[:]...)
	case shape == linkset.NewShape(kind):
		return out
	}
	wide, narrow, signed := parameters(&shape)
	for _, n := range wide {
		out = little.AppendUint16(out, *n)
	}
	for _, n := range narrow {
		out = append(out, *n)
	}
	for _, n := range signed {
		out = append(out, byte(*n))
	}
	return out
}

// ReadShape is the reverse of [AppendShape].
func ReadShape(data []byte) (geometry.Key, error) {
	r := reader{rest: data}
	kind := linkset.Kind(r.byte())
	shape, asset := linkset.NewShape(kind), uuid.Nil
	if hasAsset(kind) {
		shape.SculptType, asset = r.byte(), r.id()
	} else if len(r.rest) > 0 {
		wide, narrow, signed := parameters(&shape)
		for _, n := range wide {
			*n = r.uint16()
		}
		for _, n := range narrow {
			*n = r.byte()
		}
		for _, n := range signed {
			*n = int8(r.byte())
		}
	}
	r.damaged = r.damaged || kind > linkset.KindGrass || len(r.rest) > 0
	return geometry.NewKey(shape, asset), r.err()
}
