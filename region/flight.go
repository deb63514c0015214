package region

import (
	"context"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/heartland-sim/heartland/region/profile"
	"github.com/heartland-sim/heartland/region/store"
)

// A beat's profile holds at most this many systems and stages, and this many spans.
const maxRows, maxSpans = 64, 1024

// Profile returns the region's flight recorder. Any goroutine may call it.
func (r *Region) Profile() *profile.Recorder { return r.flight.recorder }

// Mark notes a large event, such as an import, in the profile of the beat in hand or the next.
// Any goroutine may call it. Long text is cut short.
func (r *Region) Mark(text string) { r.flight.recorder.Mark(text) }

// label names a system to the CPU profiler and the watchdog.
type label struct {
	name  string
	pprof context.Context
}

func newLabel(region, system string) *label {
	return &label{system, pprof.WithLabels(context.Background(), pprof.Labels("region", region, "system", system))}
}

// flight gathers the measurements of the beat in hand, and hands them to the recorder at its end.
type flight struct {
	recorder *profile.Recorder
	off      bool
	frame    profile.Frame
	// between labels what runs between beats, and current the system in hand.
	between, current *label
	// system is the row of the system in hand, began its start, and lapped the end of its last stage.
	system        int
	began, lapped time.Duration
	laps          int
	helpers       []helperShift

	hooks    hookClock
	blame    blamer
	memory   memoryMeter
	overload overload
	saveLag  *store.LagMeter
	// followed is the saver's lastFlush when saveLag was last told to follow it.
	followed time.Duration
}

// helperShift is what one worker has done since the last lap. The worker writes it, while the owner waits.
type helperShift struct {
	first, joined, left, busy time.Duration
	worked                    bool
	label                     *label
	_                         [16]byte // to a cache line
}

func (f *flight) init(r *Region) {
	c := r.config
	f.recorder = profile.NewRecorder(profile.Subject{Name: c.Name, Period: r.period, SizeX: c.SizeX, SizeY: c.SizeY})
	f.between, f.off = newLabel(c.Name, PhaseCommands), c.NoProfile
	if f.off {
		return
	}
	f.helpers = make([]helperShift, c.Workers)
	f.hooks.init(r.period)
	f.blame.init(r)
	if c.Store != nil {
		f.saveLag = c.Store.NewLagMeter()
	}
	r.tick.Timer = f.lap
	r.tick.Workers.Observe(f.join, f.leave)
}

func (f *flight) close() {
	if f.recorder != nil {
		f.rest()
	}
}

// queued notes how long a command waited.
func (f *flight) queued(wait time.Duration) {
	f.frame.Commands++
	f.frame.QueueWait = max(f.frame.QueueWait, profile.Time(wait))
}

// sent notes what was handed to viewers.
func (f *flight) sent(updates, bytes int) {
	f.frame.Updates += updates
	f.frame.BytesSent += bytes
}

// shedding is 0 while the region keeps up, and higher when distant updates are to come less often.
func (f *flight) shedding() int { return f.overload.level }

// timeBehaviour runs one hook of a behaviour.
func (f *flight) timeBehaviour(o Object, name string, hook func() error) error {
	return f.hooks.run(o, name, f.current, hook)
}

// beginEarly comes before work between beats, which may be charged to the next.
func (f *flight) beginEarly(charged bool) {
	f.recorder.Working()
	f.enter(f.between)
	f.hooks.on = charged && !f.off
}

// rest says that the owner is about to wait.
func (f *flight) rest() {
	f.hooks.on = false
	f.recorder.Resting()
}

func (f *flight) enter(l *label) {
	f.current = l
	f.recorder.Enter(&l.name)
	pprof.SetGoroutineLabels(l.pprof)
}

func (f *flight) beginBeat() time.Time {
	if f.frame.Start = time.Now(); !f.off {
		f.hooks.on = true
		f.memory.begin(f.frame.Start)
	}
	return f.frame.Start
}

func (f *flight) beginSystem(l *label, now time.Duration) {
	if f.off {
		return
	}
	f.enter(l)
	f.system, f.began, f.lapped = len(f.frame.Rows), now, now
	f.frame.Rows = append(f.frame.Rows, profile.Row{System: l.name})
}

func (f *flight) endSystem(report SystemReport, now time.Duration) {
	if f.off {
		return
	}
	row := &f.frame.Rows[f.system]
	row.Duration, row.Entities = report.Duration, report.Entities
	f.addSpans(f.system, f.began, now)
}

func (f *flight) lap(stage string) {
	rows, now := f.frame.Rows, time.Since(f.frame.Start)
	at := f.system + 1
	for at < len(rows) && rows[at].Stage != stage {
		at++
	}
	if stage == "" || len(rows) == 0 || at == len(rows) && at >= maxRows {
		return
	} else if at == len(rows) {
		f.frame.Rows = append(rows, profile.Row{System: f.current.name, Stage: stage})
	}
	f.frame.Rows[at].Duration += now - f.lapped
	f.addSpans(at, f.lapped, now)
	f.lapped = now
}

// addSpans adds the owner's span, and those of the workers that have helped since the last.
func (f *flight) addSpans(row int, from, to time.Duration) {
	// Room for every worker, so that what is allocated does not depend on which of them joined in.
	f.laps++
	spans := slices.Grow(f.frame.Spans, min(f.laps*len(f.helpers), maxSpans)-len(f.frame.Spans))
	add := func(worker int, from, to, busy time.Duration) {
		if len(spans) < maxSpans {
			spans = append(spans, profile.RawSpan{Row: int32(row), Worker: int32(worker), Start: from, End: to, Busy: busy})
		}
	}
	add(0, from, to, to-from)
	for worker := range f.helpers {
		if h := &f.helpers[worker]; h.worked {
			add(worker, h.first, h.left, h.busy)
			h.worked, h.busy = false, 0
		}
	}
	f.frame.Spans = spans
}

func (f *flight) join(worker int) {
	h := &f.helpers[worker]
	if h.label != f.current {
		h.label = f.current
		pprof.SetGoroutineLabels(h.label.pprof)
	}
	if h.joined = time.Since(f.frame.Start); !h.worked {
		h.first, h.worked = h.joined, true
	}
}

func (f *flight) leave(worker int) {
	h := &f.helpers[worker]
	h.left = time.Since(f.frame.Start)
	h.busy += h.left - h.joined
}

// endBeat files the beat. Of its duration, early was spent on commands before it began.
func (f *flight) endBeat(r *Region, late, early time.Duration) {
	if f.off {
		return
	}
	frame, beat, stats := &f.frame, &r.beat, r.collision.Stats()
	ended := frame.Start.Add(beat.Duration - early)
	frame.Number, frame.Duration, frame.Early, frame.Late = beat.Tick, profile.Time(beat.Duration), profile.Time(early), profile.Time(late)
	frame.Overrun, frame.Dilation, frame.Shedding = beat.Overrun, beat.Dilation, beat.Shedding
	frame.Linksets, frame.Parts, frame.AwakeBodies, frame.Perceivers = beat.Linksets, beat.Parts, beat.AwakeBodies, beat.Perceivers
	frame.Pairs, frame.Contacts, frame.Parcels = stats.Pairs, stats.Contacts, r.estate.land.Parcels
	if f.saveLag != nil {
		if frame.SaveLag = profile.Time(f.saveLag.Lag(ended)); f.followed != r.saver.lastFlush {
			f.followed = r.saver.lastFlush
			f.saveLag.Follow(ended)
		}
	}
	f.memory.end(&frame.Counters, ended, beat.Duration)
	f.blame.charge(frame, f.hooks.take())
	f.recorder.Record(frame)
	*frame = profile.Frame{Rows: frame.Rows[:0], Spans: frame.Spans[:0], Samples: frame.Samples[:0]}
	f.laps, f.hooks.on = 0, false
}
