package region

import (
	"cmp"
	"slices"
	"time"

	"github.com/heartland-sim/heartland/ecs"
)

// timer is saved with its behaviour. Times are on the region's simulated clock.
type timer struct {
	Name string
	// Every is zero for a timer that runs once.
	Due, Every time.Duration
	// serial tells it from an earlier timer of the same name.
	serial uint64
}

// After calls the behaviour's Timer hook once, in the first beat after a delay of simulated
// time. It replaces a timer of the same name.
func (s Self) After(name string, delay time.Duration) { s.startTimer(name, delay, 0) }

// Every is After for a timer that repeats, at most once in a beat.
func (s Self) Every(name string, interval time.Duration) {
	s.startTimer(name, interval, max(interval, 1))
}

// Cancel stops a timer, if there is one of that name.
func (s Self) Cancel(name string) {
	s.attachment.edit(s.Object)
	s.attachment.timers = slices.DeleteFunc(s.attachment.timers, func(t timer) bool { return t.Name == name })
}

func (s Self) startTimer(name string, delay, every time.Duration) {
	const longest = 100 * 365 * 24 * time.Hour
	s.Cancel(name)
	a := s.attachment
	a.timers = append(a.timers, timer{Name: name, Due: s.region.clock + min(max(delay, 1), longest), Every: min(every, longest)})
	s.region.timers.schedule(s.Object, a, &a.timers[len(a.timers)-1])
}

// timerQueue is a binary heap by due time, then by serial. It is written out because
// container/heap allocates for each entry. A cancelled timer stays until it is due or swept.
type timerQueue struct {
	entries []timerEntry
	serial  uint64
	swept   int
}

type timerEntry struct {
	due        time.Duration
	serial     uint64
	entity     ecs.Entity
	attachment *attachment
}

func (a timerEntry) compare(b timerEntry) int {
	return cmp.Or(cmp.Compare(a.due, b.due), cmp.Compare(a.serial, b.serial))
}

// index returns the timer's place in its attachment, or -1 if it will not run.
func (a timerEntry) index() int {
	if a.attachment.stopped {
		return -1
	}
	return slices.IndexFunc(a.attachment.timers, func(t timer) bool { return t.serial == a.serial })
}

func (q *timerQueue) anySaved(r *Region) bool {
	return slices.ContainsFunc(q.entries, func(e timerEntry) bool { return r.persistent.Has(e.entity) })
}

func (q *timerQueue) scheduleAll(o Object, a *attachment) {
	for i := 0; i < len(a.timers) && a.spec != nil; i++ {
		a.edit(o)
		q.schedule(o, a, &a.timers[i])
	}
}

func (q *timerQueue) schedule(o Object, a *attachment, t *timer) {
	if len(q.entries) > 2*q.swept+1024 {
		q.entries = slices.DeleteFunc(q.entries, func(e timerEntry) bool { return e.index() < 0 })
		slices.SortFunc(q.entries, timerEntry.compare) // a sorted slice is a heap
		q.swept = len(q.entries)
	}
	q.serial++
	t.serial = q.serial
	q.push(timerEntry{t.Due, t.serial, o.entity, a})
}

// requeue adds the restored timers that are later than a serial.
func (q *timerQueue) requeue(e ecs.Entity, a *attachment, after uint64) {
	for _, t := range a.timers {
		if t.serial > after {
			q.push(timerEntry{t.Due, t.serial, e, a})
		}
	}
}

func (q *timerQueue) push(entry timerEntry) {
	q.entries = append(q.entries, entry)
	for at := len(q.entries) - 1; at > 0 && q.entries[at].compare(q.entries[(at-1)/2]) < 0; at = (at - 1) / 2 {
		q.entries[at], q.entries[(at-1)/2] = q.entries[(at-1)/2], q.entries[at]
	}
}

func (q *timerQueue) pop() timerEntry {
	first, last := q.entries[0], len(q.entries)-1
	q.entries[0], q.entries[last] = q.entries[last], timerEntry{}
	q.entries = q.entries[:last]
	for at, child := 0, 1; child < last; at, child = child, 2*child+1 {
		if child+1 < last && q.entries[child+1].compare(q.entries[child]) < 0 {
			child++
		}
		if q.entries[at].compare(q.entries[child]) < 0 {
			break
		}
		q.entries[at], q.entries[child] = q.entries[child], q.entries[at]
	}
	return first
}

func (r *Region) runTimers() (fired int) {
	for q := &r.timers; len(q.entries) > 0 && q.entries[0].due <= r.clock; {
		entry := q.pop()
		at, a, o := entry.index(), entry.attachment, r.object(entry.entity)
		if at < 0 || o.IsZero() {
			continue
		}
		a.edit(o)
		name := a.timers[at].Name
		if t := &a.timers[at]; t.Every > 0 {
			// Runs that were missed, as while unloaded, are not made up.
			t.Due += ((r.clock-t.Due)/t.Every + 1) * t.Every
			q.schedule(o, a, t)
		} else {
			a.timers = slices.Delete(a.timers, at, at+1)
		}
		a.call(o, hookTimer, argument{name: name})
		fired++
	}
	return fired
}
