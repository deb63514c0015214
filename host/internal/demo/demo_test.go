package demo_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/heartland-sim/heartland/host/internal/demo"
	"github.com/heartland-sim/heartland/host/internal/metrics"
	"github.com/heartland-sim/heartland/region"
)

func TestSteadyTickAllocatesNothing(t *testing.T) {
	for _, workers := range []int{1, 2, 8} {
		r, err := region.New(region.Config{Workers: workers, Seed: 1, Setup: func(s *region.Scene) error {
			s.OnBeat(metrics.New().Observer(s.Region()))
			return errors.Join(demo.Build(s), demo.AddBots(s, demo.Bots))
		}})
		if err != nil {
			t.Fatal(err)
		}
		for range 200 {
			r.Step()
		}
		runtime.GC()
		awake := 0
		// One run of many beats, since AllocsPerRun rounds its mean down.
		allocations := testing.AllocsPerRun(1, func() {
			for range 100 {
				awake = r.Step().AwakeBodies
			}
		})
		if allocations != 0 || awake < demo.Bots {
			t.Errorf("with %d workers: %v allocations in 100 beats, with %d bodies awake", workers, allocations, awake)
		}
		if err := r.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
