package profile

import (
	"math"
	"math/bits"
	"slices"
	"time"
)

// Durations are counted in buckets, 32 to each doubling, so that any number take the same memory.
const (
	unitBits, stepBits, topBits = 6, 5, 36 // 64 ns to 69 s
	fineBuckets                 = (topBits - unitBits - stepBits + 1) << stepBits
	// maxSeries bounds the stages that a plug-in can add.
	maxSeries = 128
)

// Bounds is how many bounds a [Histogram] has.
const Bounds = 18

// Bound is a histogram's upper bound number i: 10 µs, and then doubling.
func Bound(i int) time.Duration { return 10 * time.Microsecond << i }

// Histogram counts durations coarsely.
type Histogram struct {
	Count uint64
	Sum   time.Duration
	// Buckets counts those up to each [Bound] and above the one before.
	Buckets [Bounds]uint64
}

// Add joins another's durations.
func (h *Histogram) Add(other Histogram) {
	h.Count, h.Sum = h.Count+other.Count, h.Sum+other.Sum
	for i, count := range other.Buckets {
		h.Buckets[i] += count
	}
}

// Totals covers every tick since the region opened.
type Totals struct {
	Ticks Histogram
	// Slow counts the ticks that overran or had a system over its budget.
	Overruns, Slow               uint64
	Commands, Updates, BytesSent uint64
	Systems                      []SystemTotals
	Last                         Header
}

// SystemTotals is one system's, or if Stage is set, one of its stages'.
type SystemTotals struct {
	System, Stage string
	Times         Histogram
	OverBudget    uint64
	// Budget and Entities are those of its last tick.
	Budget   time.Duration
	Entities int
}

// Totals returns the totals so far.
func (r *Recorder) Totals() Totals {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	totals := r.tally.Totals
	totals.Systems = slices.Clone(totals.Systems)
	return totals
}

// tally is Totals with what percentiles need. Its series go with Systems.
type tally struct {
	Totals
	ticks  series
	series []*series
}

type series struct {
	buckets  [fineBuckets]uint32
	longest  time.Duration
	entities uint64
}

func (t *tally) add(f *Frame) {
	t.Last = f.Header
	t.ticks.add(&t.Ticks, time.Duration(f.Duration))
	t.Overruns, t.Slow = t.Overruns+one(f.Overrun), t.Slow+one(f.slow)
	t.Commands, t.Updates, t.BytesSent = t.Commands+uint64(f.Commands), t.Updates+uint64(f.Updates), t.BytesSent+uint64(f.BytesSent)
	next := 0
	for i := range f.Rows {
		row := &f.Rows[i]
		at := t.place(row, next)
		if at < 0 {
			continue
		}
		total := &t.Systems[at]
		t.series[at].add(&total.Times, row.Duration)
		t.series[at].entities += uint64(max(row.Entities, 0))
		total.OverBudget, total.Budget, total.Entities = total.OverBudget+one(row.overBudget()), row.budget, row.Entities
		next = at + 1
	}
}

func one(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// place finds a row's totals, most likely at next, or makes them there.
func (t *tally) place(row *Row, next int) int {
	for i := range t.Systems {
		if at := (next + i) % len(t.Systems); t.Systems[at].System == row.System && t.Systems[at].Stage == row.Stage {
			return at
		}
	}
	if row.Stage != "" && len(t.Systems) >= maxSeries {
		return -1
	}
	for row.Stage == "" && next < len(t.Systems) && t.Systems[next].Stage != "" { // not among another's stages
		next++
	}
	t.Systems = slices.Insert(t.Systems, next, SystemTotals{System: row.System, Stage: row.Stage})
	t.series = slices.Insert(t.series, next, new(series))
	return next
}

func (t *tally) clone() *tally {
	copied := *t
	copied.Systems, copied.series = slices.Clone(t.Systems), make([]*series, len(t.series))
	for i, s := range t.series {
		copied.series[i] = new(*s)
	}
	return &copied
}

func (s *series) add(h *Histogram, d time.Duration) {
	h.Count, h.Sum, s.longest = h.Count+1, h.Sum+d, max(s.longest, d)
	if coarse := bits.Len64(uint64(max(d-1, 0) / Bound(0))); coarse < Bounds {
		h.Buckets[coarse]++
	}
	units := uint64(min(max(d, 0), 1<<topBits-1)) >> unitBits
	shift := max(bits.Len64(units)-stepBits-1, 0)
	bucket := &s.buckets[shift<<stepBits+int(units>>shift)]
	if *bucket++; *bucket == math.MaxUint32 { // halving them all keeps the percentiles
		for i := range s.buckets {
			s.buckets[i] -= s.buckets[i] / 2
		}
	}
}

// percentile is by nearest rank, and too high by at most a 32nd or 64 ns.
func (s *series) percentile(percent uint64) Time {
	var count uint64
	for _, n := range s.buckets {
		count += uint64(n)
	}
	rank := (count*percent + 99) / 100
	for i, n := range s.buckets[:fineBuckets-1] {
		if rank <= uint64(n) {
			shift := max(i>>stepBits-1, 0)
			return Time(min(time.Duration(i-shift<<stepBits+1)<<(shift+unitBits), s.longest))
		}
		rank -= uint64(n)
	}
	return Time(s.longest)
}
