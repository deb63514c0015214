package region

import (
	"slices"
)

// Delete asks for the object and its descendants to be deleted, and reports whether they
// were. If a behaviour's ShouldDelete delays it, it is asked again in each beat, also after
// a restart. An unloaded object has no hooks to ask or tell: load it first for that.
func (o Object) Delete() (deleted bool, err error) {
	if o.recorded() {
		defer o.note("Delete")()
	}
	if err := o.settled(); err != nil {
		return false, err
	}
	if o.live() && !o.fire(hookShouldDelete, argument{}) {
		if h := o.header(); h != nil && !h.doomed {
			o.editHeader().doomed = true
			o.region.doomed = append(o.region.doomed, o)
		}
		return !o.Exists(), nil
	}
	o.destroy()
	return true, nil
}

// ForceDelete deletes the object and its descendants at once.
func (o Object) ForceDelete() error {
	if o.recorded() {
		defer o.note("ForceDelete")()
	}
	err := o.settled()
	if err == nil {
		o.destroy()
	}
	return err
}

func (r *Region) retryDeletions() int {
	count := len(r.doomed)
	for i := range count {
		if o := r.doomed[i]; o.Loaded() {
			_, _ = o.Delete() // one in transit is asked again where it ends up
		}
	}
	r.doomed = slices.DeleteFunc(r.doomed, func(o Object) bool { return !o.Loaded() })
	return count
}

// destroy tells children before their parent, each while it is still whole.
func (o Object) destroy() {
	h := o.header()
	if h == nil || h.stage == stageDeleting {
		return
	}
	if h.stage == stageKept {
		o.editHeader().condemned = true
		return
	}
	r, live := o.region, h.stage == stageLive
	o.editHeader().stage = stageDeleting
	o.destroyChildren()
	if live {
		o.fire(hookDestroy, argument{})
		o.setSpawned(false)
		r.emit(Event{Kind: Deleted, Object: o})
	}
	o.endRelationships(true, func(Relationship) bool { return true })
	o.leaveNamespaces(true)
	o.destroyChildren() // that the hooks gave it
	r.saver.erase(o)
	o.remove()
}

func (o Object) destroyChildren() {
	for _, child := range o.Children() {
		if child.Parent() == o {
			child.destroy()
		}
	}
}

func (o Object) leaveNamespaces(deleted bool) {
	for _, b := range slices.Backward(o.region.namespaces) {
		if b.has(o) {
			b.leave(o, deleted)
		}
	}
}

// remove takes an object out of memory, with no hooks and no change to the store.
func (o Object) remove() {
	r := o.region
	// Whatever is left is itself being deleted, further up the stack, or was tied by a last hook.
	for _, child := range o.Children() {
		child.attachTo(Object{})
	}
	for _, tie := range o.Relationships() {
		if other := r.lookUp(tie.Other.ID()); !other.IsZero() {
			other.record(RelationshipChange{Relationship: Relationship{tie.Kind, o.Ref()}})
		}
	}
	o.unseatAll()
	o.dropPassport()
	o.removeParts()
	delete(r.parked, o.Number())
	r.directory.remove(o, o.header())
	r.tables.World.Destroy(o.entity)
}
