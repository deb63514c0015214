package ecs_test

import (
	"testing"

	"github.com/heartland-sim/heartland/ecs"
)

func TestSnapshotIsTakenInSlices(t *testing.T) {
	w := ecs.NewWorld()
	number := ecs.Register[int64](w, "number")
	last := w.CreateBatch(10240, number).Entities()[10239]
	before, snapshot := w.Hash(), w.Snapshot()
	mustPanic(t, "not complete", func() { snapshot.World() })
	slices := 1
	for ; !snapshot.Copy(16 << 10); slices++ {
		number.Set(last, int64(slices))
	}
	if slices != 10 {
		t.Errorf("160 KiB took %d slices of 16 KiB", slices)
	}
	if snapshot.World().Hash() != before || w.Hash() == before {
		t.Error("the snapshot must hold the first moment, and the world the last")
	}
}

func TestCopyHandsOutTheSameHandles(t *testing.T) {
	w := ecs.NewWorld()
	first, second := w.Create(), w.Create()
	w.Destroy(second)
	w.Destroy(first)
	snapshot := w.Snapshot()
	snapshot.Copy(1 << 20)
	twin := snapshot.World()
	for range 3 {
		if got, want := twin.Create(), w.Create(); got != want {
			t.Errorf("the copy made %v, the world %v", got, want)
		}
	}
}

func TestCancelledSnapshotStopsCopying(t *testing.T) {
	w := ecs.NewWorld()
	number := ecs.Register[int](w, "number")
	entities := w.CreateBatch(10000, number).Entities()
	snapshot := w.Snapshot()
	snapshot.Cancel()
	row := 0
	write := func() {
		number.Set(entities[row], 1)
		row += 1000
	}
	if testing.AllocsPerRun(5, write) != 0 || snapshot.Copy(1<<30) {
		t.Error("a cancelled snapshot still copies")
	}
}
