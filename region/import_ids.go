package region

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
)

// resolveClashes gives new ids to each object and part whose own is in use, and has references follow.
func (p *Import) resolveClashes(taken func(uuid.UUID) bool) error {
	given, moved := map[uuid.UUID]bool{}, map[uuid.UUID]uuid.UUID{}
	// New ids are derived, so that a run repeats.
	fresh := func(old uuid.UUID, salt int) uuid.UUID {
		for id := uuid.NewSHA1(old, fmt.Append(p.region.config.ID[:], salt)); ; id = uuid.NewSHA1(id, nil) {
			if !taken(id) && !given[id] {
				given[id] = true
				return id
			}
		}
	}
	for i, l := range p.objects {
		// A twin in the archive itself is not what references mean.
		twin := l.ID == uuid.Nil || given[l.ID]
		given[l.ID] = true
		renew := func(id *uuid.UUID, salt int) {
			old := *id
			if *id = fresh(old, salt); !twin && old != uuid.Nil {
				moved[old] = *id
			}
		}
		whole := twin || p.options.Source == nil || taken(l.ID)
		renewed := whole
		if whole {
			if renew(&l.ID, i); len(l.Parts) > 0 {
				l.Parts[0].ID = l.ID
			}
		}
		for at := 1; at < len(l.Parts); at++ {
			// A child's id is in use if it has been unlinked since the export.
			if whole || taken(l.Parts[at].ID) {
				renew(&l.Parts[at].ID, i<<16+at)
				renewed = true
			}
		}
		if renewed {
			p.Report.NewIDs++
		}
	}
	return p.followMoves(moved)
}

func (p *Import) followMoves(moved map[uuid.UUID]uuid.UUID) error {
	if len(moved) == 0 {
		return nil
	}
	for _, l := range p.objects {
		if err := l.RemapIDs(moved); err != nil {
			return property.At("", err)
		}
	}
	if slices.Contains(p.Report.LandTaken, "settings") && moved[p.land.Settings.TelehubObject] != uuid.Nil {
		p.land.Settings.TelehubObject = moved[p.land.Settings.TelehubObject]
	}
	for _, values := range p.cargo.data[p.options.Source] {
		for key, value := range values {
			values[key] = property.MapRefs(value, func(ref property.Ref) property.Ref { return property.Ref(cmp.Or(moved[ref.ID()], ref.ID())) })
		}
	}
	return nil
}
