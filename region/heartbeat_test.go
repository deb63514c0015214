package region_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/systems"
)

// The tests in this file run on synctest's clock, which moves only when all goroutines wait.

const period = 100 * time.Millisecond

type pulse struct {
	*region.Region
	starts []time.Duration
	beats  []region.Beat
}

// newPulse returns a 10 Hz region whose beats take as long as work says.
func newPulse(t *testing.T, work func(tick uint64) time.Duration) *pulse {
	p := &pulse{Region: newRegion(t, region.Config{Hz: 10, Workers: 1})}
	epoch := time.Now()
	edit(t, p.Region, func(s *region.Scene) {
		s.OnHeartbeat(func(s *region.Scene) {
			p.starts = append(p.starts, time.Since(epoch))
			time.Sleep(work(s.Tick()))
		})
		s.OnBeat(func(beat *region.Beat) { p.beats = append(p.beats, *beat) })
	})
	return p
}

func idle(uint64) time.Duration { return 0 }

func TestOverrunIsNotCaughtUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPulse(t, func(tick uint64) time.Duration { return []time.Duration{30, 350, 30, 30}[tick-1] * time.Millisecond })
		p.Run(t.Context(), region.RunOptions{Ticks: 4})
		if got := fmt.Sprint(p.starts); got != "[0s 100ms 450ms 550ms]" {
			t.Errorf("beats began at %s", got)
		}
		for i, beat := range p.beats {
			if beat.Overrun != (i == 1) {
				t.Errorf("beat %d: Overrun = %v", beat.Tick, beat.Overrun)
			}
		}
		if got := p.beats[3].Dilation; got != 400.0/650 {
			t.Errorf("dilation = %v", got)
		}
	})
}

func TestDilationFollowsTheLastSecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPulse(t, func(tick uint64) time.Duration { return map[bool]time.Duration{true: 2 * period}[tick <= 15] })
		p.Run(t.Context(), region.RunOptions{Ticks: 25})
		if slow, recovered := p.beats[14], p.beats[24]; slow.Dilation != 0.5 || slow.Duration != 2*period || recovered.Dilation != 1 {
			t.Errorf("slow: %+v, recovered: %+v", slow, recovered)
		}
	})
}

func TestFastDoesNotSleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPulse(t, idle)
		p.Run(t.Context(), region.RunOptions{Ticks: 3, Fast: true})
		if !slices.Equal(p.starts, []time.Duration{0, 0, 0}) {
			t.Errorf("beats began at %v", p.starts)
		}
	})
}

func TestPauseHoldsBeatsButNotCommands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPulse(t, idle)
		go func() {
			time.Sleep(150 * time.Millisecond)
			p.Pause()
			time.Sleep(time.Minute)
			if err := p.Do(t.Context(), func(s *region.Scene) error { return fmt.Errorf("tick %d", s.Tick()) }); err.Error() != "tick 2" || !p.Paused() {
				t.Errorf("while paused: %v", err)
			}
			p.Resume()
		}()
		p.Run(t.Context(), region.RunOptions{Ticks: 4})
		if got := fmt.Sprint(p.starts); got != "[0s 100ms 1m0.15s 1m0.25s]" || p.beats[2].Dilation != 1 {
			t.Errorf("beats began at %s, with dilation %v", got, p.beats[2].Dilation)
		}
	})
}

func TestRunEndsWithItsContextEvenWhenPaused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPulse(t, idle)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		time.AfterFunc(250*time.Millisecond, p.Pause)
		if p.Run(ctx, region.RunOptions{}); len(p.beats) != 3 {
			t.Errorf("%d beats", len(p.beats))
		}
	})
}

func TestCommandsKeepOrderUnderABudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPulse(t, idle)
		var ran []string
		for i := range 7 {
			check(t, p.Submit(func(*region.Scene) {
				ran = append(ran, fmt.Sprint(i, "@", len(p.beats)+1))
				time.Sleep(10 * time.Millisecond)
			}))
		}
		p.Run(t.Context(), region.RunOptions{Ticks: 3})
		if got := strings.Join(ran, " "); got != "0@1 1@1 2@1 3@2 4@2 5@2 6@3" || p.beats[1].Duration != 30*time.Millisecond {
			t.Errorf("commands ran as %s, and took %v of beat 2", got, p.beats[1].Duration)
		}
	})
}

func TestFullQueueAndClosedRegionAreErrors(t *testing.T) {
	r, ran := newRegion(t, region.Config{}), 0
	count := func(*region.Scene) { ran++ }
	for range region.MaxQueuedCommands {
		check(t, r.Submit(count))
	}
	if err := r.Submit(count); !errors.Is(err, region.ErrQueueFull) {
		t.Errorf("Submit = %v", err)
	}
	if beat := r.Step(); ran != region.MaxQueuedCommands || beat.Systems[0].Entities != ran {
		t.Errorf("a step by hand ran %d commands", ran)
	}
	check(t, r.Close())
	if err := r.Do(t.Context(), func(*region.Scene) error { return nil }); !errors.Is(err, region.ErrClosed) {
		t.Errorf("Do = %v", err)
	}
}

type countingSystem struct{ runs int }

func (c *countingSystem) Run(*systems.Tick) int {
	c.runs++
	return c.runs
}

func TestSystemsRunInOrder(t *testing.T) {
	r, wind := newRegion(t, region.Config{}), &countingSystem{}
	edit(t, r, func(s *region.Scene) {
		check(t, s.AddSystemBefore(region.PhaseCollision, "wind", wind))
		check(t, s.AddSystemAfter("wind", "rain", wind))
		if s.AddSystemAfter("nowhere", "snow", wind) == nil || s.AddSystemAfter("wind", "rain", wind) == nil {
			t.Error("an unknown phase or a repeated name was accepted")
		}
	})
	var order []string
	for _, system := range r.Step().Systems {
		order = append(order, system.Name)
	}
	if got := strings.Join(order, " "); got != "commands behaviours kinematics wind rain collision perception dirty publish" || wind.runs != 2 {
		t.Errorf("order: %s", got)
	}
}

func TestSceneCannotBeKept(t *testing.T) {
	var kept *region.Scene
	edit(t, newRegion(t, region.Config{}), func(s *region.Scene) { kept = s })
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "Region.Do") {
			t.Errorf("panic = %s", cause)
		}
	}()
	kept.Tables()
}
