package collision

import (
	"cmp"
	"slices"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// touch is a sighting of two things together.
type touch struct {
	a, b          ecs.Entity
	point, normal vec.V3
	speed         float32
	order         int32
	// Whether it is enough to open an entry in a ledger, and to keep one open.
	starts, keeps bool
}

// key puts the terrain before any linkset.
func (t *touch) key() uint64 {
	if t.b.IsZero() {
		return uint64(t.a.Index()) << 32
	}
	return uint64(t.a.Index())<<32 | uint64(t.b.Index()+1)
}

// ledger turns each tick's sightings into starts and ends.
type ledger struct {
	seen       []touch
	open, next []touch // by key
}

// settle emits the changes in order of key. A pair that was not seen ends, unless
// it lasts because nobody looked.
func (l *ledger) settle(lasts func(*touch) bool, emit func(t *touch, started bool)) {
	for i := range l.seen {
		l.seen[i].order = int32(i)
	}
	slices.SortFunc(l.seen, func(a, b touch) int {
		return cmp.Or(cmp.Compare(a.key(), b.key()), cmp.Compare(a.order, b.order))
	})
	open, next := l.open, l.next[:0]
	retire := func() {
		if lasts(&open[0]) {
			next = append(next, open[0])
		} else {
			emit(&open[0], false)
		}
		open = open[1:]
	}
	for seen := l.seen; len(seen) > 0; {
		first, key, keeps := &seen[0], seen[0].key(), false
		for ; len(seen) > 0 && seen[0].key() == key; seen = seen[1:] {
			if keeps = keeps || seen[0].keeps; seen[0].starts && !first.starts {
				first = &seen[0]
			}
		}
		for len(open) > 0 && open[0].key() <= key && (open[0].a != first.a || open[0].b != first.b) {
			retire()
		}
		switch known := len(open) > 0 && open[0].key() == key; {
		case known && keeps:
			next, open = append(next, *first), open[1:]
		case known:
			retire()
		case first.starts:
			next = append(next, *first)
			emit(first, true)
		}
	}
	for len(open) > 0 {
		retire()
	}
	l.seen, l.open, l.next = l.seen[:0], next, l.open
}
