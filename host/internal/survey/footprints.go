package survey

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// Outline is where a region's objects stand.
type Outline struct {
	Objects int `json:"objects"`
	// Footprints is the largest, largest first.
	Footprints []Footprint `json:"footprints"`
}

// Footprint is an object seen from above.
type Footprint struct {
	// At is its root, by which a placement keeps or drops it.
	At mgl32.Vec3 `json:"at"`
	// Box is its west, south, east and north.
	Box [4]float32 `json:"box"`
}

func (f Footprint) area() float32 { return (f.Box[2] - f.Box[0]) * (f.Box[3] - f.Box[1]) }

// Footprints outlines at most so many objects of the region of an index.
func Footprints(read Reader, path string, index, most int) (*Outline, error) {
	outline := &Outline{Footprints: []Footprint{}}
	trim := func() {
		slices.SortStableFunc(outline.Footprints, func(a, b Footprint) int { return cmp.Compare(b.area(), a.area()) })
		outline.Footprints = outline.Footprints[:min(most, len(outline.Footprints))]
	}
	_, err := read(path, archive.Handler{Linkset: func(r *archive.Region, l *linkset.Linkset) error {
		if r == nil || r.Index != index || l.Despawned || len(l.Parts) == 0 {
			return nil
		}
		outline.Objects++
		if f := footprintOf(l); allFinite(f.At[:]...) && allFinite(f.Box[:]...) {
			outline.Footprints = append(outline.Footprints, f)
		}
		if len(outline.Footprints) > 2*most {
			trim()
		}
		return nil
	}})
	trim()
	return outline, err
}

func footprintOf(l *linkset.Linkset) Footprint {
	f := Footprint{l.Position, [4]float32{l.Position[0], l.Position[1], l.Position[0], l.Position[1]}}
	for i := range l.Parts {
		centre, rotation := l.WorldTransform(i)
		reach := rotation.Mat4().Mat3().Abs().Mul3x1(l.Parts[i].Scale.Mul(0.5))
		for axis := range 2 {
			f.Box[axis], f.Box[axis+2] = min(f.Box[axis], centre[axis]-reach[axis]), max(f.Box[axis+2], centre[axis]+reach[axis])
		}
	}
	return f
}
