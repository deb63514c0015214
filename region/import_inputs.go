package region

import (
	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/region/internal/imprint"
	"github.com/heartland-sim/heartland/region/store"
)

// These are the steps by which an import changes the world, each as an entry of the journal.

// ReserveKeys sets aside the numbers up to one.
func (in inputs) ReserveKeys(last int64) {
	if in.recorded() {
		defer in.note("ReserveKeys", last)()
	}
	in.region.directory.lastKey = last
}

// ReplaceGround lays a whole new terrain.
func (in inputs) ReplaceGround(heights imprint.Shared[[]float32]) {
	if in.recorded() {
		defer in.note("ReplaceGround", heights)()
	}
	in.region.replaceGround(*heights.Value)
}

// SetLand changes the land in memory.
func (in inputs) SetLand(land imprint.Shared[archive.Land]) {
	if in.recorded() {
		defer in.note("SetLand", land)()
	}
	in.region.estate.land = land.Value
}

// RemoveReplaced deletes a replaced object, which has left the store already, and returns the work in parts.
func (in inputs) RemoveReplaced(o Object, replaced map[int64]bool) (parts int) {
	if o.IsZero() {
		return 1
	}
	if in.recorded() {
		own := map[int64]bool{}
		for _, member := range o.Family() {
			own[member.Number()] = replaced[member.Number()]
		}
		defer in.note("RemoveReplaced", o, own)()
	}
	for family := []Object{o}; len(family) > 0; family = family[1:] {
		parts += 4 + in.region.tables.PartOf.Count(family[0].entity)
		setTag(in.region.persistent, family[0].entity, false)
		for _, child := range family[0].Children() {
			if replaced[child.Number()] {
				family = append(family, child)
			} else {
				child.setHeld(false, false)
				child.attachTo(Object{})
			}
		}
	}
	o.destroy()
	return parts
}

// BeginImport makes room for some objects. A replay is not given them decoded.
func (in inputs) BeginImport(objects imprint.Shared[[]store.Object], options adoptionOptions, decoded *adoption) {
	if in.recorded() {
		defer in.note("BeginImport", objects, options, nil)()
	}
	if decoded == nil {
		decoded, _ = newAdoption(in.region, *objects.Value, options) // it has worked before
	}
	in.region.importing = decoded
	decoded.reserve()
}

// AdvanceImport does the work of about that many parts, and reports whether all is done.
func (in inputs) AdvanceImport(parts int) (done bool) {
	if in.recorded() {
		defer in.note("AdvanceImport", parts)()
	}
	if done = in.region.importing.advance(parts); done {
		in.region.importing = nil
	}
	return done
}
