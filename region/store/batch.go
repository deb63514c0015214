package store

import (
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// Batch is changes that are stored all together or not at all. Nothing in it may change
// once it has been handed over.
type Batch struct {
	// Changes apply in order.
	Changes []Change
	Values  []Value
	// SwitchOn makes staged imports part of the region.
	SwitchOn []Span
}

// Change writes some rows of one object, and leaves its others alone.
type Change struct {
	Key int64
	// Erase first removes all that is stored of the object. Nothing is written if ID is zero.
	Erase    bool
	ID       uuid.UUID
	Unloaded bool
	// Pose is from [linkset.Linkset.AppendPose]. A new object needs one.
	Pose []byte
	// Body supplies the parts.
	Body *linkset.Linkset
	// Namespaces with no Data are removed.
	Namespaces []linkset.Namespace
}

// backlog is batches merged, so that a slow or failing disk holds each row only once.
type backlog struct {
	changes  map[int64]*Change
	values   map[[2]string]string
	switchOn []Span
}

func newBacklog() backlog {
	return backlog{changes: map[int64]*Change{}, values: map[[2]string]string{}}
}

func (b *backlog) empty() bool { return len(b.changes)+len(b.values)+len(b.switchOn) == 0 }

func (b *backlog) absorb(batch Batch) {
	for _, change := range batch.Changes {
		if earlier := b.changes[change.Key]; earlier == nil || change.Erase {
			b.changes[change.Key] = &change
		} else {
			earlier.absorb(&change)
		}
	}
	for _, v := range batch.Values {
		b.values[[2]string{v.Space, v.Key}] = v.Data
	}
	b.switchOn = append(b.switchOn, batch.SwitchOn...)
}

func (c *Change) absorb(later *Change) {
	c.ID, c.Unloaded = later.ID, later.Unloaded
	if later.Pose != nil {
		c.Pose = later.Pose
	}
	if later.Body != nil {
		c.Body = later.Body
	}
	for _, namespace := range later.Namespaces {
		superseded := func(n linkset.Namespace) bool { return n.Name == namespace.Name }
		c.Namespaces = append(slices.DeleteFunc(slices.Clone(c.Namespaces), superseded), namespace)
	}
}

func (b *backlog) writeTo(w *rowWriter) {
	// In order of key, which is the order of the pages.
	for _, key := range slices.Sorted(maps.Keys(b.changes)) {
		w.put(b.changes[key])
	}
	for key, data := range b.values {
		w.putValue(Value{key[0], key[1], data})
	}
	for _, span := range b.switchOn {
		w.exec(`DELETE FROM staged WHERE first = ?`, span.First)
	}
}
