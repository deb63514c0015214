package ecs

import "reflect"

// Inspect returns a copy of each of e's components by name, for debugging, or nil if e is not alive.
func (w *World) Inspect(e Entity) map[string]any {
	s := w.locate(e)
	if s == nil {
		return nil
	}
	components := map[string]any{}
	for _, k := range w.tables[s.table].kinds {
		components[k.name] = reflect.NewAt(k.typ, k.columnIn(s.table).at(int(s.row))).Elem().Interface()
	}
	return components
}
