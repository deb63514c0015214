package ecs

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Two tables hold handles that are not alive. As tables, they are snapshotted and
// hashed like any other, so a copy of a world hands out the same handles next.
const (
	freeTable     = iota // the handles that freed slots will get
	reservedTable        // handles that a Buffer has promised
	firstLiveTable
)

// World holds entities and their components.
type World struct {
	slots  []slot
	tables []*Table
	// guarded is set once a hash, a snapshot or an observer needs to hear of writes.
	guarded   bool
	iterating int

	entityKind  *kind
	kinds       []*kind
	kindByName  map[string]*kind
	tableByKey  map[string]*Table
	relations   []*Relation
	trackers    []*Tracker
	hash        uint64
	hashing     bool
	staleTables []*Table
	snapshots   int
	observer    func(Entity, string)
	// hashedTo is how far PrepareHash has come.
	hashedTo struct{ table, column, chunk int }

	kindScratch []*kind
	keyScratch  []byte
}

// NewWorld returns an empty world.
func NewWorld() *World {
	w := &World{
		slots:      make([]slot, 1), // index 0 is the zero Entity's
		kindByName: map[string]*kind{},
		tableByKey: map[string]*Table{},
	}
	w.entityKind = &kind{world: w, layout: layoutOf[Entity]()}
	w.addTable(nil).key = hashString(0, "free")
	w.addTable(nil).key = hashString(0, "reserved")
	return w
}

// Len is the number of living entities.
func (w *World) Len() int {
	total := 0
	for _, t := range w.tables[firstLiveTable:] {
		total += t.rows
	}
	return total
}

// Create makes an entity whose components have their zero values.
func (w *World) Create(components ...Kind) Entity {
	return w.CreateBatch(1, components...).Entities()[0]
}

// Destroy removes an entity, with its descendants in every relation.
// It reports whether the entity was alive.
func (w *World) Destroy(e Entity) bool {
	w.mustBeIdle("Destroy")
	if !w.Alive(e) {
		return false
	}
	var room [16]Entity
	for doomed := append(room[:0], e); len(doomed) > 0; {
		e, doomed = doomed[len(doomed)-1], doomed[:len(doomed)-1]
		s := w.locate(e)
		if s == nil {
			continue // reached before, through another relation
		}
		for _, relation := range w.relations {
			relation.unlink(e)
			doomed = relation.orphanChildren(e, doomed)
		}
		t := w.tables[s.table]
		for _, tracker := range t.trackers {
			tracker.mark(e)
		}
		t.removeRow(int(s.row))
		w.release(e)
	}
	return true
}

// Strip takes from e every component but those named and its places in relations.
func (w *World) Strip(e Entity, kept ...Kind) {
	s := w.locate(e)
	if s == nil {
		return
	}
	// By name, so that the tables it passes through do not depend on the order of registration.
	for _, name := range w.tables[s.table].Components() {
		k := w.kindByName[name]
		named := func(component Kind) bool { return component.info() == k }
		links := func(r *Relation) bool { return r.child.kind == k || r.parent.kind == k }
		if !slices.ContainsFunc(kept, named) && !slices.ContainsFunc(w.relations, links) {
			k.remove(e)
		}
	}
}

func (w *World) mustBeIdle(action string) {
	if w.iterating > 0 {
		panicIterating(action)
	}
}

func panicIterating(action string) {
	panic("ecs: " + action + " during iteration would move rows under the loop: " +
		"queue changes in an ecs.Buffer, and call its Apply after the loop")
}

func (w *World) own(component Kind) *kind {
	k := component.info()
	if k.world != w {
		panic(fmt.Sprintf("ecs: component %q belongs to another world: register it in this one", k.name))
	}
	return k
}

func (w *World) tableFor(components []Kind, extra ...*kind) *Table {
	kinds := append(w.kindScratch[:0], extra...)
	for _, component := range components {
		kinds = append(kinds, w.own(component))
	}
	w.kindScratch = kinds
	return w.tableOf(kinds)
}

// tableOf finds or makes the table of a set of components. It reorders kinds.
func (w *World) tableOf(kinds []*kind) *Table {
	slices.SortFunc(kinds, func(a, b *kind) int { return a.id - b.id })
	kinds = slices.Compact(kinds)
	key := w.keyScratch[:0]
	for _, k := range kinds {
		key = binary.AppendUvarint(key, uint64(k.id))
	}
	w.keyScratch = key
	t := w.tableByKey[string(key)]
	if t == nil {
		t = w.addTable(slices.Clone(kinds))
		w.tableByKey[string(key)] = t
		for _, tracker := range w.trackers {
			tracker.attach(t)
		}
	}
	return t
}
