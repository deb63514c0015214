package profile

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// Tick describes one tick.
type Tick struct {
	Header
	// Slow says that it overran, or that a system was over its budget.
	Slow bool `json:"slow"`
	// Culprit is the system furthest over its budget, or else the one that took longest.
	Culprit string       `json:"culprit"`
	Systems []SystemTime `json:"systems"`
	Marks   []Mark       `json:"marks,omitempty"`
	// LastMark is the latest mark up to the tick's end.
	LastMark *Mark `json:"last_mark,omitempty"`
	// Spans and Blame are left out of a brief tick.
	Spans []Span `json:"spans,omitempty"`
	Blame *Blame `json:"blame,omitempty"`
}

// SystemTime is a system's part of a tick, or a stage's part of a system.
type SystemTime struct {
	Name     string       `json:"name"`
	Duration Time         `json:"ms"`
	Budget   Time         `json:"budget_ms,omitempty"`
	Entities int          `json:"entities,omitempty"`
	Stages   []SystemTime `json:"stages,omitempty"`
}

// Span is a stretch of one worker's work. Worker 0 is the heartbeat itself.
type Span struct {
	System string `json:"system"`
	Stage  string `json:"stage,omitempty"`
	Worker int    `json:"worker"`
	// Start is from the tick's start. Busy leaves out a helper's waits between jobs.
	Start    Time `json:"start_ms"`
	Duration Time `json:"ms"`
	Busy     Time `json:"busy_ms"`
}

// Filter chooses among the ticks that are kept. The zero Filter chooses all.
type Filter struct {
	// Window leaves out ticks that began this long or more before the newest did.
	Window time.Duration
	// Min leaves out shorter ticks.
	Min time.Duration
	// After leaves out ticks up to this number.
	After uint64
}

func (q Filter) matches(f *Frame, newest time.Time) bool {
	return f.Number > q.After && time.Duration(f.Duration) >= q.Min && (q.Window == 0 || newest.Sub(f.Start) < q.Window)
}

// recentFrames yields, oldest first, a copy that lasts until the next.
func (r *Recorder) recentFrames(q Filter) iter.Seq[*Frame] {
	return func(yield func(*Frame) bool) {
		r.mutex.Lock()
		filed, kept, newest := r.filed, len(r.recent), r.tally.Last.Start
		r.mutex.Unlock()
		var copied Frame
		for n := max(filed-kept, 0); n < filed; n++ {
			r.mutex.Lock()
			f := &r.recent[n%len(r.recent)]
			wanted := n >= r.filed-len(r.recent) && q.matches(f, newest)
			if wanted {
				copied.copyFrom(f)
			}
			r.mutex.Unlock()
			if wanted && !yield(&copied) {
				return
			}
		}
	}
}

// worstFrames returns copies, the worst first.
func (r *Recorder) worstFrames(q Filter) (frames []*Frame) {
	for i, more := 0, true; more; i++ {
		r.mutex.Lock()
		if f := &r.worst[i]; q.matches(f, r.tally.Last.Start) {
			frames = append(frames, new(Frame))
			frames[len(frames)-1].copyFrom(f)
		}
		more = i+1 < len(r.worst)
		r.mutex.Unlock()
	}
	slices.SortFunc(frames, func(a, b *Frame) int {
		return cmp.Or(int(one(b.worse(a)))-int(one(a.worse(b))), cmp.Compare(a.Number, b.Number))
	})
	return frames
}

// keptFrames yields the recent ticks, and the worst ones that are older, each once.
func (r *Recorder) keptFrames(q Filter) iter.Seq[*Frame] {
	return func(yield func(*Frame) bool) {
		older := r.worstFrames(q)
		for f := range r.recentFrames(q) {
			if older = slices.DeleteFunc(older, func(w *Frame) bool { return w.Number == f.Number }); !yield(f) {
				return
			}
		}
		slices.Values(older)(yield)
	}
}

// chosenFrames is what a filter stands for in a sum. The old worst ticks count only when long
// ticks are asked for, since they would otherwise pass for typical.
func (r *Recorder) chosenFrames(q Filter) iter.Seq[*Frame] {
	if q.Min > 0 {
		return r.keptFrames(q)
	}
	return r.recentFrames(q)
}

// Recent returns the first few recent ticks that match, in brief and oldest first.
func (r *Recorder) Recent(q Filter, limit int) []Tick {
	ticks := []Tick{}
	for f := range r.recentFrames(q) {
		if len(ticks) >= limit {
			break
		}
		ticks = append(ticks, f.brief())
	}
	return ticks
}

// Worst returns the worst ticks in full: the slow ones first, and the longest first among those.
func (r *Recorder) Worst(q Filter, limit int) []Tick {
	ticks, frames := []Tick{}, r.worstFrames(q)
	for _, f := range frames[:min(limit, len(frames))] {
		ticks = append(ticks, r.detail(f))
	}
	return ticks
}

// Tick returns one tick in full, if it is among the recent or the worst.
func (r *Recorder) Tick(number uint64) (_ Tick, kept bool) {
	for f := range r.keptFrames(Filter{After: number - 1}) {
		if f.Number == number {
			return r.detail(f), true
		}
	}
	return Tick{}, false
}

// Timeline returns the recent and the worst ticks with their spans, for [WriteTrace].
func (r *Recorder) Timeline(q Filter) (ticks []Tick) {
	for f := range r.keptFrames(q) {
		ticks = append(ticks, f.withSpans())
	}
	return ticks
}

func (f *Frame) brief() Tick {
	t := Tick{Header: f.Header, Slow: f.slow, Marks: f.marks, LastMark: f.lastMark}
	longest, excess := time.Duration(-1), time.Duration(0)
	for _, row := range f.Rows {
		if row.Stage != "" {
			system := &t.Systems[len(t.Systems)-1]
			system.Stages = append(system.Stages, SystemTime{Name: row.Stage, Duration: Time(row.Duration)})
			continue
		}
		t.Systems = append(t.Systems, SystemTime{Name: row.System, Duration: Time(row.Duration), Budget: Time(row.budget), Entities: row.Entities})
		if row.overBudget() && row.Duration-row.budget > excess {
			t.Culprit, excess = row.System, row.Duration-row.budget
		} else if excess == 0 && row.Duration > longest {
			t.Culprit, longest = row.System, row.Duration
		}
	}
	return t
}

func (f *Frame) withSpans() Tick {
	t := f.brief()
	for _, s := range f.Spans {
		row := f.Rows[s.Row]
		t.Spans = append(t.Spans, Span{row.System, row.Stage, int(s.Worker), Time(s.Start), Time(s.End - s.Start), Time(s.Busy)})
	}
	return t
}

func (r *Recorder) detail(f *Frame) Tick {
	const offenders = 5
	t := f.withSpans()
	t.Blame = new(r.account(slices.Values([]*Frame{f})).blame(offenders))
	return t
}

// Spikes returns in full those of the worst ticks after a number that were slow or took half the period.
func (r *Recorder) Spikes(after uint64) (ticks []Tick) {
	for _, f := range r.worstFrames(Filter{After: after}) {
		if f.slow || time.Duration(f.Duration) >= r.subject.Period/2 {
			ticks = append(ticks, r.detail(f))
		}
	}
	return ticks
}
