package perception

import (
	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/internal/cow"
)

// roster gives spawned objects dense ids, since most entity indexes belong to parts.
type roster struct {
	idByIndex []int32
	entities  []ecs.Entity
	free      []int32
	guard     cow.Guard `imprint:"-"`
}

func (r *roster) lend() cow.Loan { return cow.Loan{Guard: &r.guard, Pointer: r} }

func (r *roster) find(e ecs.Entity) (id int32, listed bool) {
	if int(e.Index()) >= len(r.idByIndex) || e.IsZero() {
		return 0, false
	}
	id = r.idByIndex[e.Index()]
	return id, r.entities[id] == e
}

func (r *roster) add(e ecs.Entity) {
	if missing := int(e.Index()) + 1 - len(r.idByIndex); missing > 0 {
		r.idByIndex = append(r.idByIndex, make([]int32, missing)...)
	}
	id := int32(len(r.entities))
	if last := len(r.free) - 1; last >= 0 {
		cow.Touch(&r.guard, &r.free[last])
		id, r.free = r.free[last], r.free[:last]
	} else {
		r.entities = append(r.entities, e)
	}
	cow.Touch(&r.guard, &r.idByIndex[e.Index()])
	cow.Touch(&r.guard, &r.entities[id])
	r.idByIndex[e.Index()], r.entities[id] = id, e
}

// unlist forgets an entity. Its id stays taken until release, as its leaves still need it.
func (r *roster) unlist(e ecs.Entity) {
	listed := &r.entities[r.idByIndex[e.Index()]]
	cow.Touch(&r.guard, listed)
	*listed = ecs.Entity{}
}

func (r *roster) release(id int32) { r.free = append(r.free, id) }
