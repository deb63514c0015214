package region

import (
	"context"
	"math"
	"runtime/pprof"
	"time"
)

// RunOptions adjusts [Region.Run].
type RunOptions struct {
	// Ticks is the number of beats to run; 0 runs until the context ends.
	Ticks uint64
	// Fast starts each beat as soon as the last has ended.
	Fast bool
}

// Run beats at the region's rate, sleeping out the rest of each period, until the context
// ends or the ticks are done. Time lost to an overrun is never caught up: it shows as dilation.
func (r *Region) Run(ctx context.Context, options RunOptions) {
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	r.repeatable = options.Ticks > 0
	defer pprof.SetGoroutineLabels(ctx)
	due := time.Now()
	for done := uint64(0); options.Ticks == 0 || done < options.Ticks; done++ {
		if options.Fast {
			due = time.Now()
		} else {
			r.idleUntil(ctx, alarm, due)
		}
		if r.paused.Load() {
			r.idleWhilePaused(ctx)
			due = time.Now()
		}
		if ctx.Err() != nil {
			return
		}
		due = due.Add(r.runBeat(time.Since(due), true))
	}
}

// Step runs one beat now, paused or not, with every queued command. No clock has any
// effect on its result. Only the owner may call it. The report lasts until the next beat.
func (r *Region) Step() *Beat {
	r.repeatable = true
	defer pprof.SetGoroutineLabels(context.Background())
	r.runBeat(0, false)
	return &r.beat
}

// Pause holds Run before its next beat. Commands still run. Any goroutine may call it.
func (r *Region) Pause() { r.paused.Store(true) }

// Resume ends a pause, which does not count as dilation. Any goroutine may call it.
func (r *Region) Resume() {
	r.paused.Store(false)
	select {
	case r.resumed <- struct{}{}:
	default:
	}
}

// Paused reports whether the region is paused. Any goroutine may call it.
func (r *Region) Paused() bool { return r.paused.Load() }

// idleUntil sleeps, but starts on the next beat's commands as they arrive, so that their
// senders need not wait out the period.
func (r *Region) idleUntil(ctx context.Context, alarm *time.Timer, due time.Time) {
	for alarm.Reset(time.Until(due)); time.Now().Before(due); {
		arrivals, results := r.commands.queue, r.jobs.finished
		if r.commands.spent >= r.commandBudget() {
			arrivals, results = nil, nil
		} else if r.repeatable {
			results = nil
		}
		select {
		case <-ctx.Done():
			return
		case <-alarm.C:
			return
		case command := <-arrivals:
			r.flight.beginEarly(true)
			r.runEarly(command)
		case <-results:
			r.flight.beginEarly(true)
			r.collectEarly()
		}
		r.flight.rest()
	}
}

func (r *Region) idleWhilePaused(ctx context.Context) {
	for r.paused.Load() && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-r.resumed:
		case command := <-r.commands.queue:
			r.flight.beginEarly(false)
			r.runEarly(command)
		case <-r.jobs.finished:
			r.flight.beginEarly(false)
			r.collectEarly()
		}
		r.commands.spent, r.commands.count = 0, 0
		_ = r.Edit(func(*Scene) error { r.saver.flush(r, false); return nil }) // no beat will
		r.flight.rest()
	}
}

// runBeat runs every phase, and returns the wall time that the beat takes up: its period,
// or more if it ended after the next was due.
func (r *Region) runBeat(lateness time.Duration, budgeted bool) time.Duration {
	r.scene.open()
	defer r.scene.close()
	if r.repeatable {
		r.jobs.wait()
	}
	r.tick.Workers.Begin()
	defer r.tick.Workers.End()
	r.flight.beginEarly(false)
	defer r.flight.rest()
	r.journal.beginBeat(r)
	r.tick.Number++
	r.clock += time.Duration(math.Ceil(float64(time.Second) / r.config.Hz)) // up, so that no timer is a beat late
	r.commands.budgeted = budgeted
	beat := &r.beat
	*beat = Beat{Tick: r.tick.Number, Systems: beat.Systems[:0]}

	start, early := r.flight.beginBeat(), r.commands.spent
	for _, p := range r.phases {
		r.flight.beginSystem(p.label, beat.Duration)
		entities := p.system.Run(&r.tick)
		r.applyChanges()
		elapsed := time.Since(start)
		report := SystemReport{p.name, elapsed - beat.Duration, entities}
		if p.name == PhaseCommands {
			report.Duration += early
		}
		r.flight.endSystem(report, elapsed)
		beat.Systems, beat.Duration = append(beat.Systems, report), elapsed
	}
	taken := max(lateness+beat.Duration, r.period)
	beat.Duration += early
	beat.Overrun = taken > r.period
	beat.Dilation = r.dilation.record(r.period, taken)
	beat.Counts = r.census.count()
	if budgeted {
		r.flight.overload.record(r.period, beat.Duration+max(lateness, 0))
	}
	beat.Shedding = r.flight.shedding()
	r.flight.endBeat(r, max(lateness, 0), early)
	r.onBeat.tell(r, beat)
	r.journal.endBeat(r)
	r.saver.commitForReaders(r)
	return taken
}

// applyChanges ends a command or a phase.
func (r *Region) applyChanges() {
	r.discardPending()
	if err := r.tick.Changes.Apply(); err != nil {
		r.config.Logger.Error("a queued change was left out", "tick", r.tick.Number, "error", err)
	}
}
