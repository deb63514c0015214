package ecs

import "reflect"

// Observe tells a function of each declared write before it is made, until it is called with nil.
// For a structural change the component is "". The function must not use the world.
func (w *World) Observe(observer func(e Entity, component string)) {
	w.observer = observer
	w.guard()
}

// guard notes whether anything needs to hear of writes.
func (w *World) guard() { w.guarded = w.hashing || w.snapshots > 0 || w.observer != nil }

// Mut is [Component.Mut] by name. It returns a *T, or nil.
func (w *World) Mut(e Entity, component string) any {
	if s, k := w.locate(e), w.kindByName[component]; s != nil && k != nil {
		if column := k.columnIn(s.table); column != nil {
			return reflect.NewAt(k.typ, column.edit(e, int(s.row))).Interface()
		}
	}
	return nil
}
