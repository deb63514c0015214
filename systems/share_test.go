package systems

import (
	"runtime"
	"testing"
)

func TestOverlappingBeatsShareTheProcessors(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	begin := func(count int) *Workers {
		w := NewWorkers(count)
		w.Begin()
		t.Cleanup(func() { w.End(); w.Close() })
		return w
	}
	slow := begin(8)
	expect := func(helpers int) {
		t.Helper()
		for slow.parked.Load() < 7 {
			runtime.Gosched()
		}
		if got := slow.vacancies(); got != helpers {
			t.Errorf("%d helpers may wake, want %d", got, helpers)
		}
	}
	expect(7)
	begin(1)
	expect(6)
	begin(8)
	expect(2)
	for range 6 {
		begin(1)
	}
	expect(0)
	slow.Each(1000, func(_, worker int) {
		if runtime.Gosched(); worker != 0 {
			t.Errorf("worker %d took a processor from another region", worker)
		}
	})
}
