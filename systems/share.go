package systems

import (
	"runtime"
	"sync/atomic"
)

// The beats under way in this process: those that have helpers, and those that have none.
var teams, soloists atomic.Int32

// Begin says that a beat starts, and End that it is over. While beats overlap they share the
// processors equally, and helpers past a beat's share sleep. Otherwise a slow region's helpers
// would spin on processors that other regions are waiting for.
func (w *Workers) Begin() {
	if w.count > 1 {
		w.processors.Store(int32(runtime.GOMAXPROCS(0)))
	}
	w.kind().Add(1)
}

// End follows Begin.
func (w *Workers) End() { w.kind().Add(-1) }

func (w *Workers) kind() *atomic.Int32 {
	if w.count > 1 {
		return &teams
	}
	return &soloists
}

// vacancies is how many more helpers may be awake. It is negative if too many are.
func (w *Workers) vacancies() int {
	parked, sharing, alone := int(w.parked.Load()), teams.Load(), soloists.Load()
	if sharing+alone <= 1 {
		return parked
	}
	share := max(int((w.processors.Load()-alone)/max(sharing, 1)), 1)
	return share - (w.count - parked)
}
