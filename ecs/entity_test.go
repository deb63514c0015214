package ecs

import (
	"math"
	"testing"
)

func TestInventedHandlesReachNothing(t *testing.T) {
	w := NewWorld()
	number := Register[int](w, "number")
	living, dead := w.Create(number), w.Create(number)
	reserved := NewBuffer(w).Create()
	w.Destroy(dead)
	for _, index := range []uint32{0, living.index, dead.index, reserved.index, 4, 1 << 20, math.MaxUint32} {
		for _, generation := range []uint32{0, 1, 2, math.MaxUint32} {
			e := Entity{index, generation}
			if e != living && (w.Alive(e) || number.Get(e) != nil || number.Has(e) || number.Set(e, 1) ||
				number.Add(e, 1) || number.Remove(e) || w.Destroy(e)) {
				t.Errorf("%v reached an entity", e)
			}
		}
	}
}

func TestSlotRetiresWhenGenerationsRunOut(t *testing.T) {
	w := NewWorld()
	w.Destroy(w.Create())
	w.tables[freeTable].Entities()[0].generation = math.MaxUint32
	last := w.Create()
	w.Destroy(last)
	if next := w.Create(); next.index == last.index {
		t.Errorf("%v reuses the slot of %v", next, last)
	}
}
