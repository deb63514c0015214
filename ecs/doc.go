// Package ecs is an archetype store: entities with the same set of components
// share a [Table], which keeps one contiguous column for each component.
//
// # Reading and writing
//
// [Register] returns a typed handle through which a component is read and written,
// one entity at a time or a whole column at once. A [Filter] or a typed query such
// as [Query2] finds the tables. Every write is declared, by Set, Mut or Write, which
// is how [Tracker], [World.Hash] and [Snapshot] cost only what changed. Never write
// through the result of Get or Read.
//
// Pointers and slices into the store are valid until the next structural change.
// Those for writing also end at the next Hash, Snapshot or Drain.
//
// A component may hold pointers, strings, slices and maps, but what they point to
// must never change: snapshots share it and the hash is cached. Store a new value.
//
// # Structural changes
//
// Creating and destroying entities, and adding and removing components, move rows.
// They panic during iteration: queue them in a [Buffer] instead.
//
// # Goroutines
//
// One goroutine owns a world. While it changes nothing, others may call Get, Has,
// Read, Alive and a relation's readers, and may write disjoint parts of a slice
// that the owner got from Write.
package ecs
