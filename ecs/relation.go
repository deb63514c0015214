package ecs

import (
	"errors"
	"iter"
)

// Errors of [Relation.Attach] and [Relation.CreateChildren].
var (
	ErrNotAlive = errors.New("ecs: the entity is not alive")
	ErrCycle    = errors.New("ecs: an entity cannot be its own ancestor")
)

// Relation is a forest over entities: each has at most one parent and an ordered list
// of children, which are destroyed with it. The lists run through two ordinary
// components, so children of different parents share a table.
type Relation struct {
	world  *World
	child  *Component[childLink]
	parent *Component[parentLink]
}

// Links are slot indexes, with 0 for none: whatever they name is alive.
type (
	childLink  struct{ parent, previous, next uint32 }
	parentLink struct{ first, last, count uint32 }
)

// RegisterRelation adds a relation to a world, or returns the one that has that name.
func RegisterRelation(w *World, name string) *Relation {
	r := &Relation{w, Register[childLink](w, name+".child"), Register[parentLink](w, name+".parent")}
	for _, known := range w.relations {
		if known.child.kind == r.child.kind {
			return known
		}
	}
	w.relations = append(w.relations, r)
	return r
}

// AsChild is the component of entities that have a parent, for filters and Reserve.
func (r *Relation) AsChild() Kind { return r.child.kind }

// AsParent is the component of entities that have or had children. Creating an entity
// with it saves a move when the first child comes.
func (r *Relation) AsParent() Kind { return r.parent.kind }

// Attach makes child the last child of parent, taking it from any other parent.
func (r *Relation) Attach(child, parent Entity) error {
	r.world.mustBeIdle("Attach")
	if !r.world.Alive(child) || !r.world.Alive(parent) {
		return ErrNotAlive
	}
	if child == parent {
		return ErrCycle
	}
	if r.Count(child) > 0 {
		for ancestor := parent; !ancestor.IsZero(); ancestor = r.Parent(ancestor) {
			if ancestor == child {
				return ErrCycle
			}
		}
	}
	r.unlink(child)
	r.child.Add(child, childLink{})
	r.adopt(parent)
	r.link(child, parent)
	return nil
}

// CreateChildren is [World.CreateBatch] for the last children of parent.
func (r *Relation) CreateChildren(parent Entity, count int, components ...Kind) (Batch, error) {
	r.world.mustBeIdle("CreateChildren")
	if !r.world.Alive(parent) {
		return Batch{}, ErrNotAlive
	}
	r.adopt(parent)
	batch := r.world.tableFor(components, r.child.kind).create(count)
	for _, child := range batch.Entities() {
		r.link(child, parent)
	}
	return batch, nil
}

// Detach takes child from its parent, and reports whether it had one.
func (r *Relation) Detach(child Entity) bool {
	r.world.mustBeIdle("Detach")
	had := r.unlink(child)
	r.child.Remove(child)
	return had
}

// Parent returns e's parent, or the zero Entity.
func (r *Relation) Parent(e Entity) Entity {
	if link := r.child.Get(e); link != nil {
		return r.world.entityAt(link.parent)
	}
	return Entity{}
}

// Count is the number of e's children.
func (r *Relation) Count(e Entity) int {
	if link := r.parent.Get(e); link != nil {
		return int(link.count)
	}
	return 0
}

// Children yields e's children in order. The loop may detach or destroy the child in
// hand; taking away the one after it panics.
func (r *Relation) Children(e Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		for child := r.firstChild(e); !child.IsZero(); {
			next := r.nextSibling(e, child)
			if !yield(child) {
				return
			}
			child = next
		}
	}
}

func (r *Relation) firstChild(e Entity) Entity {
	if link := r.parent.Get(e); link != nil {
		return r.world.entityAt(link.first)
	}
	return Entity{}
}

func (r *Relation) nextSibling(parent, child Entity) Entity {
	link := r.child.Get(child)
	if link == nil || link.parent != parent.index {
		panic("ecs: a child was taken away ahead of a loop over Children: " +
			"queue changes in an ecs.Buffer, and call its Apply after the loop")
	}
	return r.world.entityAt(link.next)
}

func (r *Relation) adopt(parent Entity) {
	if !r.parent.Has(parent) {
		r.parent.Add(parent, parentLink{})
	}
}

func (r *Relation) link(child, parent Entity) {
	list := r.parent.Mut(parent)
	r.child.Set(child, childLink{parent: parent.index, previous: list.last})
	if list.last == 0 {
		list.first = child.index
	} else {
		r.child.Mut(r.world.entityAt(list.last)).next = child.index
	}
	list.last = child.index
	list.count++
}

func (r *Relation) unlink(child Entity) bool {
	link := r.child.Get(child)
	if link == nil || link.parent == 0 {
		return false
	}
	list := r.parent.Mut(r.world.entityAt(link.parent))
	list.count--
	if link.previous == 0 {
		list.first = link.next
	} else {
		r.child.Mut(r.world.entityAt(link.previous)).next = link.next
	}
	if link.next == 0 {
		list.last = link.previous
	} else {
		r.child.Mut(r.world.entityAt(link.next)).previous = link.previous
	}
	return r.child.Set(child, childLink{})
}

// orphanChildren cuts the links of a dying parent's children and appends them to orphans.
func (r *Relation) orphanChildren(parent Entity, orphans []Entity) []Entity {
	for child := range r.Children(parent) {
		r.child.Set(child, childLink{})
		orphans = append(orphans, child)
	}
	return orphans
}
