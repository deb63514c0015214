package region

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// Selection picks objects. Each field that is set narrows it, and the zero Selection picks all.
type Selection struct {
	IDs   []uuid.UUID `heartland:"ids"`
	Owner *uuid.UUID
	// Parcel is a parcel's global id, local id or name, and Box the two corners of a box.
	// Both go by the position of the root.
	Parcel string
	Box    *[2]mgl32.Vec3
}

// All reports whether nothing narrows the selection.
func (sel Selection) All() bool { return len(sel.IDs) == 0 && !sel.needsBody() }

func (sel Selection) needsBody() bool { return sel.Owner != nil || sel.Parcel != "" || sel.Box != nil }

func (sel Selection) matcher(parcels []*archive.Parcel, sizeX int) (func(*linkset.Linkset) bool, error) {
	var parcel *archive.Parcel
	if sel.Parcel != "" {
		var err error
		if parcel, err = findParcel(parcels, sel.Parcel); err != nil {
			return nil, err
		}
	}
	ids := map[uuid.UUID]bool{}
	for _, id := range sel.IDs {
		ids[id] = true
	}
	return func(l *linkset.Linkset) bool {
		if len(ids) > 0 && !ids[l.ID] || len(l.Parts) == 0 && sel.needsBody() {
			return false
		}
		at := l.Position
		if parcel != nil && !(at[0] >= 0 && at[1] >= 0 && at[0] < MaxSize && at[1] < MaxSize && parcel.Contains(int(at[0]), int(at[1]), sizeX)) {
			return false
		}
		for axis := 0; sel.Box != nil && axis < len(at); axis++ {
			if a, b := sel.Box[0][axis], sel.Box[1][axis]; !(at[axis] >= min(a, b) && at[axis] <= max(a, b)) {
				return false
			}
		}
		if sel.Owner == nil {
			return true
		}
		details, err := l.Parts[0].Details()
		return err == nil && details.OwnerID == *sel.Owner
	}, nil
}

// Matcher returns a test for a selection. Only its id can pick an object that is unloaded.
func (s *Scene) Matcher(sel Selection) (func(Object) bool, error) {
	matches, err := sel.matcher(s.Parcels(), s.region.config.SizeX)
	var l linkset.Linkset
	return func(o Object) bool {
		if l = (linkset.Linkset{ID: o.id}); o.HasBody() {
			l = **o.region.content.Get(o.entity)
			l.Position = o.Position()
		}
		return matches(&l)
	}, err
}
