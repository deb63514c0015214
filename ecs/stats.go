package ecs

// TableStats describes one table.
type TableStats struct {
	// Components is the table's archetype, in order of registration.
	Components []string
	Rows       int
	Capacity   int
	// Bytes is the memory of all columns at full capacity, without what they point to.
	Bytes int
}

// Stats describes every table, oldest first. A table stays when it is emptied.
func (w *World) Stats() []TableStats {
	stats := make([]TableStats, 0, len(w.tables)-firstLiveTable)
	for _, t := range w.tables[firstLiveTable:] {
		if t.retired {
			continue
		}
		table := TableStats{Rows: t.rows, Capacity: t.capacity}
		for _, k := range t.kinds {
			table.Components = append(table.Components, k.name)
		}
		for _, c := range t.columns {
			table.Bytes += t.capacity * int(c.size)
		}
		stats = append(stats, table)
	}
	return stats
}
