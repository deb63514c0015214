package benchmarks

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/profile"
)

// recorder steps two equal regions in turn, one without its flight recorder. They do the same
// work in each tick, so the median of the ticks' differences can be smaller than the noise in either.
func recorder(s *suite) (results []result, err error) {
	const warmUp, ticks = 10, 301
	var regions [2]*region.Region
	for i := range regions {
		if regions[i], err = newBusyRegion(s, i == 1); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, regions[i].Close()) }()
	}
	regions[0].Profile().Keep(profile.Capacity{Recent: 512, Worst: 32, Samples: 96}) // as a host does
	var baselines, whole, direct []float64
	for n := -warmUp; n < ticks; n++ {
		if err := s.ctx.Err(); err != nil {
			return nil, err
		}
		// own is where the recorder does nearly all its work: among the hooks, and after the systems.
		var took, own [2]time.Duration
		for _, i := range [2]int{n & 1, 1 - n&1} {
			var beat *region.Beat
			took[i] = timed(1, func() { beat = regions[i].Step() })()
			own[i] = beat.Systems[1].Duration + took[i] - beat.Duration
		}
		if base := float64(max(took[1], 1)); n >= 0 {
			baselines, whole, direct = append(baselines, base/1e6), append(whole, float64(took[0]-took[1])/base), append(direct, float64(own[0]-own[1])/base)
		}
	}
	slices.Sort(baselines)
	row := func(name string, costs []float64) result {
		const middle, spread = ticks / 2, 17 // the 95% confidence interval of a median of so many
		slices.Sort(costs)
		return result{
			Case: name, Value: baselines[middle] * (1 + costs[middle]), Baseline: baselines[middle], Unit: "ms",
			Note: fmt.Sprintf("%+.2f%% (%+.2f%% to %+.2f%%)", 100*costs[middle], 100*costs[middle-spread], 100*costs[middle+spread]),
		}
	}
	return []result{row("busy tick, recorded", whole), row("counting only hooks and filing", direct)}, checkRecorded(regions, warmUp+ticks)
}

// newBusyRegion has bodies that a behaviour keeps hopping, movers and walking bots.
func newBusyRegion(s *suite, unrecorded bool) (*region.Region, error) {
	catalog := region.NewCatalog()
	err := catalog.Add(&region.Behaviour[struct{}]{
		Name:   "hop",
		Create: func(self region.Self, _ *struct{}) { self.SubscribeTick() },
		Tick: func(self region.Self, _ *struct{}) {
			if (self.Scene().Tick()+uint64(self.Number()))%8 == 0 {
				_ = self.SetVelocity(mgl32.Vec3{0, 0, 1.5}) // it has a body
			}
		},
	})
	if err != nil {
		return nil, err
	}
	r, err := region.New(region.Config{Workers: s.workers, Catalog: catalog, NoProfile: unrecorded})
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(3, 3))
	somewhere := func() mgl32.Vec3 { return mgl32.Vec3{between(random, 16, 240), between(random, 16, 240), 22.5} }
	err = r.Edit(func(scene *region.Scene) error {
		_, err := addMovers(scene, s.scaled(10_000), linkset.FlagPhantom, 256, 2)
		for n := 0; n < s.scaled(5000) && err == nil; n++ {
			body := linkset.New(scene.NewID(), somewhere(), linkset.Box(mgl32.Vec3{0.5, 0.5, 0.5}))
			body.Flags |= linkset.FlagPhysical
			var o region.Object
			if o, err = scene.Add(body, false); err == nil {
				_, err = o.Set(region.Values{"behaviours": property.Map{"hop": true}})
			}
		}
		for n := 0; n < s.scaled(200) && err == nil; n++ {
			_, err = scene.Generate(region.Spec{Template: region.BotTemplate, Overrides: region.Values{"world": {"position": somewhere()}}, Spawn: true})
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func checkRecorded(regions [2]*region.Region, ticks int) error {
	var hashes [2]uint64
	for i, r := range regions {
		_ = r.Edit(func(s *region.Scene) error { hashes[i] = s.StateHash(); return nil })
	}
	with, without := regions[0].Profile().Report(profile.Filter{}, 1), regions[1].Profile().Report(profile.Filter{}, 1)
	switch {
	case hashes[0] != hashes[1]:
		return errors.New("recording changed the world")
	case with.Ticks != ticks || without.Ticks != 0:
		return fmt.Errorf("%d and %d ticks were recorded, not %d and none", with.Ticks, without.Ticks, ticks)
	}
	return nil
}
