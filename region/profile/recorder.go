package profile

import (
	"cmp"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A tick leaves the worst ones after this long, so that an old spike does not hide new ones.
	worstFor = time.Hour

	maxMarks, maxMarksPerTick, maxMarkBytes = 64, 8, 200
)

// Subject describes the region that is recorded.
type Subject struct {
	Name         string
	Period       time.Duration
	SizeX, SizeY int
}

// Capacity is how much a recorder keeps, which bounds its memory.
type Capacity struct {
	// Recent and Worst count ticks. Samples is the most that a tick's blame has.
	Recent, Worst, Samples int
}

// Recorder keeps a region's recent and worst ticks, and totals over all of them. It is safe for
// concurrent use. A reader holds up the heartbeat for no longer than it takes to copy one tick.
type Recorder struct {
	subject Subject
	epoch   time.Time
	samples atomic.Int64
	// working is when the heartbeat last stopped waiting, since the epoch and from 1; or 0 while it waits.
	working atomic.Int64
	system  atomic.Pointer[string]

	mutex   sync.Mutex
	budgets map[string]time.Duration
	tally   tally
	// frames is recent, then worst, then alarm. Their lists have room for as much as reserved says.
	frames, recent, worst []Frame
	reserved              [3]int
	// filed counts ticks; the next goes to recent[filed%len(recent)].
	filed int
	// alarm is the worst of the slow ticks that have not been taken, which alarms counts.
	alarm  *Frame
	alarms int

	marks, pending []Mark
	lastMark       *Mark
}

// NewRecorder returns a recorder that keeps little, as suits one of many small regions.
func NewRecorder(subject Subject) *Recorder {
	r := &Recorder{subject: subject, epoch: time.Now()}
	r.Keep(Capacity{Recent: 16, Worst: 8, Samples: 16})
	return r
}

// Keep raises the capacity. Nothing that is kept is lost.
func (r *Recorder) Keep(c Capacity) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.samples.Store(max(r.samples.Load(), int64(c.Samples)))
	c.Recent, c.Worst = max(c.Recent, len(r.recent)), max(c.Worst, len(r.worst))
	frames := make([]Frame, c.Recent+c.Worst+1)
	for n := max(r.filed-len(r.recent), 0); n < r.filed; n++ {
		frames[n%c.Recent] = r.recent[n%len(r.recent)]
	}
	if copy(frames[c.Recent:], r.worst); r.alarm != nil {
		frames[len(frames)-1] = *r.alarm
	}
	r.frames, r.recent, r.worst, r.alarm = frames, frames[:c.Recent], frames[c.Recent:len(frames)-1], &frames[len(frames)-1]
	r.reserved = [3]int{}
}

// SamplesPerTick is the most samples that a frame should have.
func (r *Recorder) SamplesPerTick() int { return int(r.samples.Load()) }

// SetBudgets gives systems, by name, the most that they should take in a tick.
func (r *Recorder) SetBudgets(budgets map[string]time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.budgets = maps.Clone(budgets)
}

// Mark notes a large event in the next tick that is filed.
func (r *Recorder) Mark(text string) {
	mark := Mark{Time: time.Now(), Text: strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxMarkBytes)], ""))}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.pending) < maxMarksPerTick {
		r.pending = append(r.pending, mark)
	}
}

// Record files a copy of a tick. It allocates only when the frame's lists have grown.
func (r *Recorder) Record(f *Frame) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	f.slow = f.Overrun
	for i := 0; i < len(f.Rows) && len(r.budgets) > 0; i++ {
		if row := &f.Rows[i]; row.Stage == "" {
			row.budget = r.budgets[row.System]
			f.slow = f.slow || row.overBudget()
		}
	}
	r.takeMarks(f)
	r.tally.add(f)

	reserve(r.frames, &r.reserved[0], cap(f.Rows), func(f *Frame) *[]Row { return &f.Rows })
	reserve(r.frames, &r.reserved[1], cap(f.Spans), func(f *Frame) *[]RawSpan { return &f.Spans })
	reserve(r.frames, &r.reserved[2], cap(f.Samples), func(f *Frame) *[]Sample { return &f.Samples })
	r.recent[r.filed%len(r.recent)].copyFrom(f)
	r.filed++
	if place := r.placeAmongWorst(f); place != nil {
		place.copyFrom(f)
	}
	if f.slow {
		if r.alarms++; r.alarms == 1 || f.worse(r.alarm) {
			r.alarm.copyFrom(f)
		}
	}
}

func (r *Recorder) takeMarks(f *Frame) {
	f.marks, r.pending = r.pending, nil
	for i := range f.marks {
		f.marks[i].Tick, r.lastMark = f.Number, &f.marks[i]
	}
	r.marks = append(r.marks, f.marks...)
	r.marks, f.lastMark = r.marks[max(len(r.marks)-maxMarks, 0):], r.lastMark
}

// reserve grows one list of every frame at once, so that filling the ring allocates nothing more.
func reserve[T any](frames []Frame, reserved *int, wanted int, list func(*Frame) *[]T) {
	if wanted <= *reserved {
		return
	}
	*reserved = wanted
	room := make([]T, wanted*len(frames))
	for i := range frames {
		*list(&frames[i]) = append(room[i*wanted:i*wanted:(i+1)*wanted], *list(&frames[i])...)
	}
}

func (r *Recorder) placeAmongWorst(f *Frame) *Frame {
	least, expired := &r.worst[0], f.Start.Add(-worstFor)
	for i := range r.worst {
		if kept := &r.worst[i]; kept.Number == 0 || kept.Start.Before(expired) {
			return kept
		} else if least.worse(kept) {
			least = kept
		}
	}
	if f.worse(least) {
		return least
	}
	return nil
}

// TakeSlow returns how many ticks have been slow since the last call, and the worst of them.
func (r *Recorder) TakeSlow() (count int, worst Tick) {
	var f Frame
	r.mutex.Lock()
	if count, r.alarms = r.alarms, 0; count > 0 {
		f.copyFrom(r.alarm)
	}
	r.mutex.Unlock()
	if count == 0 {
		return 0, Tick{}
	}
	return count, r.detail(&f)
}

// Working says that the heartbeat has stopped waiting.
func (r *Recorder) Working() { r.working.Store(int64(time.Since(r.epoch)) + 1) }

// Enter names the system that the heartbeat is in. The name must not change.
func (r *Recorder) Enter(system *string) { r.system.Store(system) }

// Resting says that the heartbeat waits for a command or for its next tick.
func (r *Recorder) Resting() { r.working.Store(0) }

// Busy returns when the tick or command in hand began, and the system that it is in.
// The time is zero while the heartbeat waits.
func (r *Recorder) Busy() (since time.Time, system string) {
	if working := r.working.Load(); working > 0 {
		return r.epoch.Add(time.Duration(working - 1)), *cmp.Or(r.system.Load(), new(string))
	}
	return time.Time{}, ""
}
