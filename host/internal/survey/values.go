package survey

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/property"
)

func allFinite(values ...float32) bool {
	return !slices.ContainsFunc(values, func(v float32) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) })
}

// badValues yields the id of a part, and what is wrong with it.
func badValues(l *linkset.Linkset) iter.Seq2[uuid.UUID, string] {
	return func(yield func(uuid.UUID, string) bool) {
		more := true
		report := func(id uuid.UUID, faults []string) {
			for _, fault := range faults {
				more = more && yield(id, fault)
			}
		}
		report(l.ID, badWhole(l))
		links := map[int32]bool{}
		for i := range l.Parts {
			part := &l.Parts[i]
			if report(part.ID, badPart(part)); links[part.LinkNum] {
				report(part.ID, []string{fmt.Sprintf("link number %d is used twice", part.LinkNum)})
			}
			links[part.LinkNum] = true
		}
	}
}

func badWhole(l *linkset.Linkset) (faults []string) {
	for name, v := range map[string]mgl32.Vec3{
		"position": l.Position, "velocity": l.Velocity, "angular velocity": l.AngularVelocity, "acceleration": l.Acceleration,
	} {
		if !allFinite(v[:]...) {
			faults = append(faults, fmt.Sprintf("its %s is %v", name, v))
		}
	}
	for _, namespace := range l.Namespaces {
		if _, err := property.Decode(namespace.Data); err != nil {
			faults = append(faults, fmt.Sprintf("namespace %q: %v", namespace.Name, err))
		}
	}
	return faults
}

func badPart(part *linkset.Part) (faults []string) {
	if part.ID == uuid.Nil {
		faults = append(faults, "a part has no id")
	}
	if !allFinite(part.Offset[:]...) {
		faults = append(faults, fmt.Sprintf("its offset is %v", part.Offset))
	}
	if !allFinite(part.Scale[:]...) || slices.Min(part.Scale[:]) <= 0 {
		faults = append(faults, fmt.Sprintf("its size is %v", part.Scale))
	}
	details, err := part.Details()
	if err != nil {
		return append(faults, err.Error())
	}
	for _, original := range details.Extra.Originals {
		if slices.Contains([]string{"Density", "Friction", "Bounce", "GravityModifier"}, original.Element) && original.XML != "" {
			faults = append(faults, fmt.Sprintf("%.80s is out of range or repeated", original.XML))
		}
	}
	items := map[uuid.UUID]bool{}
	for _, item := range details.Inventory {
		if items[item.ItemID] {
			faults = append(faults, fmt.Sprintf("two of its items have the id %s, so OpenSimulator refuses it", item.ItemID))
		}
		items[item.ItemID] = true
	}
	return faults
}

func badLand(r *archive.Region, land *archive.Land) (faults []string) {
	if ground := land.Terrain; ground != nil {
		if ground.Width != r.SizeX || ground.Height != r.SizeY {
			faults = append(faults, fmt.Sprintf("the terrain is %d by %d m, and the region %d by %d", ground.Width, ground.Height, r.SizeX, r.SizeY))
		}
		if !allFinite(ground.Samples...) {
			faults = append(faults, "some heights of the terrain are not finite")
		}
	}
	all, claimed := archive.Parcel{Bitmap: make([]byte, r.SizeX/oar.ParcelCell*(r.SizeY/oar.ParcelCell)/8)}, 0
	for _, p := range land.Parcels {
		if claimed += p.BitmapArea(); len(p.Bitmap) != len(all.Bitmap) {
			return append(faults, fmt.Sprintf("parcel %q is for a region of another size", p.Name))
		}
		for i, cells := range p.Bitmap {
			all.Bitmap[i] |= cells
		}
	}
	if bare := r.SizeX*r.SizeY - all.BitmapArea(); bare > 0 && len(land.Parcels) > 0 {
		faults = append(faults, fmt.Sprintf("%d square metres are in no parcel", bare))
	}
	if twice := claimed - all.BitmapArea(); twice > 0 {
		faults = append(faults, fmt.Sprintf("parcels overlap by %d square metres", twice))
	}
	return faults
}
