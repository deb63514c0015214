package region_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/systems"
)

// The slow region has more workers than there are processors, and one beat that keeps them all
// busy for as long as the test lasts.
func TestASlowRegionDoesNotStarveAnother(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	catalog := region.NewCatalog()
	slow := newRegion(t, region.Config{Workers: 8, Catalog: catalog})
	quick := newRegion(t, region.Config{Workers: 2, Hz: 100, Catalog: catalog})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()

	// jobs counts the slow region's jobs, and helped is the last of them that a helper joined.
	var jobs, helped atomic.Int64
	edit(t, slow, func(s *region.Scene) {
		check(t, s.AddSystemAfter(region.PhaseDirty, "hog", tickFunc(func(tick *systems.Tick) {
			for ctx.Err() == nil {
				job := jobs.Add(1)
				tick.Workers.Each(32, func(_, worker int) {
					if runtime.Gosched(); worker > 0 {
						helped.Store(job)
					}
				})
			}
		})))
	})
	running.Go(func() { slow.Step() })
	awaitHelpers := func() {
		for since := jobs.Load(); helped.Load() <= since; {
			runtime.Gosched()
		}
	}
	awaitHelpers()

	const unhelped, patience = 500, 20_000
	yielded := false
	edit(t, quick, func(s *region.Scene) {
		s.OnHeartbeat(func(s *region.Scene) {
			for from := jobs.Load(); s.Tick() == 10 && !yielded && jobs.Load() < from+patience; runtime.Gosched() {
				yielded = jobs.Load()-helped.Load() > unhelped
			}
		})
	})
	quick.Run(ctx, region.RunOptions{Ticks: 20})
	if !yielded {
		t.Error("the slow region's helpers kept the processors during its neighbour's beat")
	}
	if slow, quick := slow.Profile().Totals().Ticks.Count, quick.Profile().Totals().Ticks.Count; slow != 0 || quick != 20 {
		t.Errorf("the slow region has ended %d beats and the other %d", slow, quick)
	}
	awaitHelpers() // which are the slow region's again
}
