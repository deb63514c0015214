package region

import (
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
)

// directory finds a region's objects, loaded or not.
type directory struct {
	// mutex lets other goroutines read byID. The owner takes it only to write.
	mutex  sync.RWMutex
	byID   map[uuid.UUID]ecs.Entity
	byKey  map[int64]ecs.Entity
	byName map[string]ecs.Entity
	// keys may be out of order, and may name objects that have gone.
	keys     []int64
	unsorted bool
	lastKey  int64
	// The ids of objects deleted since the last beat's perception, and before it, for their last events.
	departed, departedEarlier map[ecs.Entity]uuid.UUID
}

func (d *directory) init() {
	d.byID, d.byKey = map[uuid.UUID]ecs.Entity{}, map[int64]ecs.Entity{}
	d.byName = map[string]ecs.Entity{}
	d.departed, d.departedEarlier = map[ecs.Entity]uuid.UUID{}, map[ecs.Entity]uuid.UUID{}
}

func (d *directory) ageDeparted() {
	clear(d.departedEarlier)
	d.departed, d.departedEarlier = d.departedEarlier, d.departed
}

func (d *directory) add(o Object, key int64) {
	d.mutex.Lock()
	d.byID[o.id] = o.entity
	d.mutex.Unlock()
	d.byKey[key] = o.entity
	d.unsorted = d.unsorted || len(d.keys) > 0 && key < d.keys[len(d.keys)-1]
	d.keys, d.lastKey = append(d.keys, key), max(d.lastKey, key)
}

func (d *directory) remove(o Object, h *header) {
	d.mutex.Lock()
	delete(d.byID, o.id)
	d.mutex.Unlock()
	delete(d.byKey, h.key)
	if h.named {
		delete(d.byName, h.name)
	}
	d.departed[o.entity] = o.id
	if len(d.keys) > 2*len(d.byKey)+64 {
		// A new slice, since Objects may be ranging over the old one.
		d.keys = slices.DeleteFunc(slices.Clone(d.keys), func(key int64) bool { return d.byKey[key].IsZero() })
	}
}

func (r *Region) lookUp(id uuid.UUID) Object { return r.object(r.directory.byID[id]) }

// Has reports whether the region has an object, loaded or not. Any goroutine may call it.
func (r *Region) Has(id uuid.UUID) bool {
	r.directory.mutex.RLock()
	defer r.directory.mutex.RUnlock()
	return !r.directory.byID[id].IsZero()
}

// IDs returns the ids of all objects, in no order. Any goroutine may call it.
func (r *Region) IDs() []uuid.UUID {
	r.directory.mutex.RLock()
	defer r.directory.mutex.RUnlock()
	return slices.Collect(maps.Keys(r.directory.byID))
}

// Find returns the object with an id, loaded or not.
func (s *Scene) Find(id uuid.UUID) (Object, error) {
	if o := s.owner().lookUp(id); !o.IsZero() {
		return o, nil
	}
	return Object{}, failure(ErrNotFound, "there is no object %s", id)
}

// Resolve returns the object that a reference names, or the zero Object.
func (s *Scene) Resolve(ref property.Ref) Object { return s.owner().lookUp(ref.ID()) }

// ObjectAt returns the object in a row of the tables, or the zero Object.
func (s *Scene) ObjectAt(e ecs.Entity) Object { return s.owner().object(e) }

// Objects yields the objects, loaded or not, whose [Object.Number] is above after, in that
// order. The loop may delete objects; those that it creates are not yielded.
func (s *Scene) Objects(after int64) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		r := s.owner()
		d := &r.directory
		if d.unsorted {
			d.keys, d.unsorted = slices.Compact(slices.Sorted(slices.Values(d.keys))), false
		}
		start, _ := slices.BinarySearch(d.keys, after+1)
		for _, key := range d.keys[start:] {
			if o := r.object(d.byKey[key]); !o.IsZero() && !yield(o) {
				return
			}
		}
	}
}
