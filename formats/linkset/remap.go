package linkset

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
)

// RemapIDs replaces each id that is a key of ids: the linkset's, its parts', and every
// [property.Ref] in its namespaces. It changes Parts and Namespaces in place, so clone a shared
// linkset first. A namespace that cannot be decoded is left as it is, and is the error.
func (l *Linkset) RemapIDs(ids map[uuid.UUID]uuid.UUID) (err error) {
	remap := func(id uuid.UUID) uuid.UUID {
		if replacement, ok := ids[id]; ok {
			return replacement
		}
		return id
	}
	l.ID = remap(l.ID)
	for i := range l.Parts {
		l.Parts[i].ID = remap(l.Parts[i].ID)
	}
	for i := range l.Namespaces {
		namespace := &l.Namespaces[i]
		values, decodeErr := property.Decode(namespace.Data)
		if decodeErr != nil {
			err = fmt.Errorf("namespace %q: %w", namespace.Name, decodeErr)
			continue
		}
		changed := false
		values, _ = property.MapRefs(values, func(ref property.Ref) property.Ref {
			id := remap(ref.ID())
			changed = changed || id != ref.ID()
			return property.Ref(id)
		}).(property.Map)
		if changed {
			namespace.Data = property.Encode(values)
		}
	}
	return err
}
