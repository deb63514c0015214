package region_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/profile"
	"github.com/heartland-sim/heartland/region/store"
	"github.com/heartland-sim/heartland/systems"
)

func plantBody(t *testing.T, s *region.Scene, owner uuid.UUID, at mgl32.Vec3) {
	details, part := linkset.DefaultDetails(), linkset.Box(mgl32.Vec3{0.5, 0.5, 0.5})
	details.OwnerID = owner
	part.Cold = details.Record()
	body := linkset.New(s.NewID(), at, part)
	body.Flags |= linkset.FlagPhysical
	_, err := s.Add(body, false)
	check(t, err)
}

func TestAPileIsNamedFirst(t *testing.T) {
	r, piler, other := newRegion(t, region.Config{Workers: 2}), uuid.UUID{1}, uuid.UUID{2}
	r.Profile().Keep(profile.Capacity{Recent: 64, Samples: 96})
	yard := oar.NewParcel(uuid.UUID{3}, piler, 256, 256)
	yard.Name = "Yard"
	clear(yard.Bitmap[:len(yard.Bitmap)/2]) // leaves the north
	edit(t, r, func(s *region.Scene) {
		check(t, s.SetParcel(*yard))
		for i := range 500 {
			plantBody(t, s, piler, mgl32.Vec3{38 + 0.51*float32(i%7), 198 + 0.51*float32(i/7%7), 21.3 + 0.52*float32(i/49)})
		}
		// More bodies than the pile has, but each falling alone.
		for i := range 600 {
			plantBody(t, s, other, mgl32.Vec3{10 + 8*float32(i%30), 10 + 5*float32(i/30), 4000})
		}
	})
	// A loaded machine may stall a tick anywhere, so this takes the first ten in which collision leads.
	var last profile.Filter
	for leading := 0; leading < 10 && last.After < 100; leading++ {
		if beat := r.Step(); beat.Systems[3].Duration < beat.Duration/2 {
			last.After, leading = beat.Tick, -1
		}
	}
	report := r.Profile().Report(last, 3)
	b := report.Blame
	if b.Owners[0].ID != piler.String() || b.Cells[0].ID != "32,192" || b.Parcels[0].Name != "Yard" {
		t.Errorf("owners %+v\ncells %+v\nparcels %+v", b.Owners, b.Cells, b.Parcels)
	}
	if first := b.Cells[0]; first.System != "collision" || first.Timed != 0 || first.Estimated == 0 || mgl32.Vec3(*first.Position).Sub(mgl32.Vec3{39.5, 199.5, 23.5}).Len() > 4 {
		t.Errorf("the pile: %+v at %v", first, first.Position)
	}
	if heat := r.Profile().Heat(last); heat.Cells[0].X != 32 || heat.Cells[0].Y != 192 || heat.Cells[0].Cost != b.Cells[0].Cost {
		t.Errorf("the hottest cell is %+v", heat.Cells[0])
	}
	var stages []string
	for _, stage := range report.Systems[3].Stages {
		stages = append(stages, stage.Name)
	}
	if got := strings.Join(stages, " "); got != "index broad narrow solver integrate" || report.Last.Contacts < 400 || report.Last.Pairs < 400 {
		t.Errorf("stages %s, last tick %+v", got, report.Last)
	}
}

func tickingBehaviour(name string, tick func(region.Self)) *rigBehaviour {
	return &rigBehaviour{
		Name: name, Create: func(self region.Self, _ *rigState) { self.SubscribeTick() },
		Tick: func(self region.Self, _ *rigState) { tick(self) },
	}
}

func TestASlowBehaviourIsNamedFirstAndNotItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var slow region.Object
		g := newMemoryRig(t,
			&rigBehaviour{Name: "slow", Message: func(region.Self, *rigState, region.Message) { time.Sleep(30 * time.Millisecond) }},
			tickingBehaviour("caller", func(region.Self) { time.Sleep(5 * time.Millisecond); rigMust(slow.Send(region.Message{})) }),
			tickingBehaviour("idle", func(region.Self) {}))
		g.do(func(s *region.Scene) {
			for i := range 20 {
				g.box(s, fmt.Sprint("idle ", i), rigAttach("idle"))
			}
			g.box(s, "caller", rigAttach("caller"))
			slow = g.box(s, "culprit", rigAttach("slow"))
		})
		for range 5 {
			g.Step()
		}
		b := g.Profile().Blame(profile.Filter{}, 5)
		g.same(len(b.Behaviours), 2)
		g.same([]any{b.Behaviours[0].ID, b.Behaviours[0].Timed, b.Behaviours[0].Estimated, b.Behaviours[1].ID, b.Behaviours[1].Timed}, "[slow 30.000 0.000 caller 5.000]")
		g.same([]any{b.Linksets[0].ID, b.Linksets[0].Name, b.Linksets[0].System}, []any{slow.ID(), "culprit", "behaviours"})
		g.same([]any{b.Templates[0].ID, b.Templates[0].Cost, b.Charged, b.Mean}, []any{region.BoxTemplate, "35.000", "35.000", "35.000"})
	})
}

func TestSampledHooksAddUpAndASlowOneIsThenAlwaysTimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newMemoryRig(t, tickingBehaviour("cheap", func(region.Self) { time.Sleep(10 * time.Microsecond) }),
			tickingBehaviour("slow", func(region.Self) { time.Sleep(40 * time.Millisecond) }))
		g.Profile().Keep(profile.Capacity{Samples: 96})
		g.do(func(s *region.Scene) {
			for i := range 2500 {
				g.box(s, fmt.Sprint("cheap ", i), rigAttach("cheap"))
			}
			g.box(s, "slow", rigAttach("slow"))
		})
		for n := 0; n < 500 && len(g.Profile().Blame(profile.Filter{}, 5).Behaviours) < 2; n++ {
			g.Step() // until the slow one is sampled
		}
		for range 17 {
			g.Step()
		}
		b := g.Profile().Blame(profile.Filter{}, 5).Behaviours
		if b[0].ID != "slow" || b[0].Timed.Milliseconds() != 40 || math.Abs(b[1].Timed.Milliseconds()-25) > 4 {
			t.Errorf("%+v", b)
		}
	})
}

func TestSheddingComesBeforeDilationAndEndsSlowly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPulse(t, func(tick uint64) time.Duration {
			if tick == 5 {
				return 20 * period
			}
			return []time.Duration{10, 85, 98, 200, 10, 10, 10, 10}[(tick-1)/40] * time.Millisecond
		})
		p.Run(t.Context(), region.RunOptions{Ticks: 320})
		var got []string
		for tick := 40; tick <= 320; tick += 40 {
			kept := p.beats[tick-1]
			got = append(got, fmt.Sprint(kept.Shedding, "@", kept.Dilation))
		}
		if want := "[0@1 1@1 2@1 2@0.5 2@1 1@1 0@1 0@1]"; fmt.Sprint(got) != want {
			t.Errorf("shedding@dilation = %v, want %s", got, want)
		}
		if slices.ContainsFunc(p.beats[:40], func(b region.Beat) bool { return b.Shedding > 0 }) {
			t.Error("one spike started shedding")
		}
	})
}

type tickFunc func(*systems.Tick)

func (f tickFunc) Run(tick *systems.Tick) int { f(tick); return 0 }

func TestATickHasItsStagesWorkersCommandsAndMarks(t *testing.T) {
	r := newRegion(t, region.Config{Workers: 2})
	var garbage [][]byte
	edit(t, r, func(s *region.Scene) {
		check(t, s.AddSystemAfter(region.PhaseDirty, "wind", tickFunc(func(tick *systems.Tick) {
			met := make(chan struct{})
			tick.Workers.Each(2, func(_, worker int) { // so each worker has one task
				if worker == 0 {
					<-met
				} else {
					met <- struct{}{}
				}
			})
			tick.Lap("gusts")
			garbage = append(garbage, make([]byte, 1<<20))
			runtime.GC()
			time.Sleep(time.Millisecond)
		})))
	})
	check(t, r.Submit(func(*region.Scene) {}))
	r.Mark("storm" + strings.Repeat("é", 500))
	r.Step()
	tick, _ := r.Profile().Tick(1)
	helped := slices.ContainsFunc(tick.Spans, func(s profile.Span) bool { return s.Worker == 1 && s.System == "wind" && s.Stage == "gusts" })
	if !helped || tick.Systems[6].Stages[0].Name != "gusts" || tick.Commands != 1 || tick.QueueWait <= 0 || tick.AllocatedBytes < 1<<20 || tick.GCPause <= 0 {
		t.Errorf("%+v", tick)
	}
	if len(tick.Marks) != 1 || tick.Marks[0].Text != "storm"+strings.Repeat("é", 97) {
		t.Errorf("marks: %v", tick.Marks)
	}
}

func TestSaveLagGrowsWhileTheDiskIsHeldUp(t *testing.T) {
	g := newRig(t, t.TempDir())
	holder, err := g.sql().Conn(t.Context())
	g.ok(err)
	run := func(statement string) { _, err := holder.ExecContext(t.Context(), statement); g.ok(err) }
	run("BEGIN IMMEDIATE")
	g.do(func(s *region.Scene) { g.box(s, "crate", nil) })
	lag := func() profile.Time { g.Step(); return g.Profile().Totals().Last.SaveLag }
	for range 20 {
		lag()
	}
	if before, after := lag(), lag(); before <= 0 || after < before {
		t.Errorf("lag went from %v to %v", before, after)
	}
	run("ROLLBACK")
	g.ok(holder.Close())
	g.ok(<-g.db.Save(store.Batch{}))
	for lag() != 0 {
		runtime.Gosched()
	}
}

func TestMemoryIsFlatOverAMillionTicks(t *testing.T) {
	ticks := 1_000_000
	if testing.Short() {
		ticks /= 50
	}
	r := newRegion(t, region.Config{Workers: 1})
	r.Profile().SetBudgets(map[string]time.Duration{"dirty": 1})
	edit(t, r, func(s *region.Scene) {
		spinner := linkset.New(s.NewID(), mgl32.Vec3{9, 9, 50}, linkset.Box(mgl32.Vec3{1, 1, 1}))
		spinner.AngularVelocity, spinner.Flags = mgl32.Vec3{0, 0, 1}, linkset.FlagPhantom
		rigMust(s.Add(spinner, false))
	})
	heapAfter := func(ticks int) int64 {
		for n := range ticks {
			if r.Step(); n%10 == 0 {
				r.Mark("again")
			}
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.GC() // for what pools and finalizers of earlier tests hold
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	before := heapAfter(2000)
	if grown := heapAfter(ticks) - before; grown > 64<<10 || r.Profile().Totals().Ticks.Count != uint64(ticks+2000) {
		t.Errorf("the heap grew by %d bytes in %d ticks", grown, r.Profile().Totals().Ticks.Count)
	}
}

func BenchmarkIdleBeat(b *testing.B) {
	for _, off := range []bool{false, true} {
		b.Run(fmt.Sprint("recorded=", !off), func(b *testing.B) {
			r := rigMust(region.New(region.Config{Workers: 1, NoProfile: off}))
			defer func() { _ = r.Close() }()
			for b.Loop() {
				r.Step()
			}
		})
	}
}
