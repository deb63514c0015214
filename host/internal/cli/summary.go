package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
)

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// Durations are counted in buckets 1% apart, so that a run of any length takes the same memory.
const bucketsPerE = 100

// totals adds up the beats of a run.
type totals struct {
	ticks, overruns int
	longest         time.Duration
	buckets         [30 * bucketsPerE]int
	systems         []systemTotal
}

type systemTotal struct {
	name            string
	duration        time.Duration
	beats, entities int
}

func (t *totals) record(beat *region.Beat) {
	t.ticks++
	if beat.Overrun {
		t.overruns++
	}
	t.longest = max(t.longest, beat.Duration)
	t.buckets[min(int(math.Log(float64(beat.Duration+1))*bucketsPerE), len(t.buckets)-1)]++
	for i, report := range beat.Systems {
		// Systems are added but never removed or reordered.
		if i == len(t.systems) || t.systems[i].name != report.Name {
			t.systems = slices.Insert(t.systems, i, systemTotal{name: report.Name})
		}
		total := &t.systems[i]
		total.duration += report.Duration
		total.entities += report.Entities
		total.beats++
	}
}

// percentile is by nearest rank, and at most 1% too high.
func (t *totals) percentile(share float64) time.Duration {
	rank := int(math.Ceil(share * float64(t.ticks)))
	for bucket, count := range t.buckets {
		if rank -= count; rank <= 0 {
			return min(time.Duration(math.Exp(float64(bucket+1)/bucketsPerE)), t.longest)
		}
	}
	return t.longest
}

type summary struct {
	Region      string  `json:"region"`
	Ticks       int     `json:"ticks"`
	Linksets    int     `json:"linksets"`
	Parts       int     `json:"parts"`
	AwakeBodies int     `json:"awake_bodies"`
	Perceivers  int     `json:"perceivers"`
	StateHash   string  `json:"state_hash"`
	Overruns    int     `json:"overruns"`
	BudgetMS    float64 `json:"budget_ms"`
	TickMS      struct {
		P50 float64 `json:"p50"`
		P99 float64 `json:"p99"`
		Max float64 `json:"max"`
	} `json:"tick_ms"`
	Systems []systemSummary `json:"systems"`
	Others  []*summary      `json:"other_regions,omitempty"`
}

type systemSummary struct {
	Name   string  `json:"name"`
	MeanMS float64 `json:"mean_ms"`
	// Entities is the mean for a beat, rounded up.
	Entities int `json:"entities"`
}

func (t *totals) summary(scene *region.Scene) *summary {
	r, counts := scene.Region(), scene.Counts()
	s := &summary{
		Region: r.Name(), Ticks: t.ticks, Overruns: t.overruns, BudgetMS: milliseconds(r.Period()), Systems: []systemSummary{},
		Linksets: counts.Linksets, Parts: counts.Parts, AwakeBodies: counts.AwakeBodies, Perceivers: counts.Perceivers,
		StateHash: fmt.Sprintf("%016x", scene.StateHash()),
	}
	s.TickMS.P50, s.TickMS.P99, s.TickMS.Max = milliseconds(t.percentile(0.5)), milliseconds(t.percentile(0.99)), milliseconds(t.longest)
	for _, total := range t.systems {
		mean := total.duration / time.Duration(total.beats)
		s.Systems = append(s.Systems, systemSummary{total.name, milliseconds(mean), (total.entities + total.beats - 1) / total.beats})
	}
	return s
}

func (s *summary) writeText(out io.Writer) {
	fmt.Fprintf(out, "%s after %d ticks: %d linksets, %d parts, %d awake bodies, %d perceivers\n",
		terminal.Text(s.Region), s.Ticks, s.Linksets, s.Parts, s.AwakeBodies, s.Perceivers)
	fmt.Fprintf(out, "tick: p50 %.3f ms, p99 %.3f ms, max %.3f ms of %.1f ms; %d overruns\nstate hash: %s\n\n",
		s.TickMS.P50, s.TickMS.P99, s.TickMS.Max, s.BudgetMS, s.Overruns, s.StateHash)
	table := newTable(out)
	fmt.Fprintln(table, "system\tmean ms\tentities")
	for _, system := range s.Systems {
		fmt.Fprintf(table, "%s\t%.3f\t%d\n", terminal.Text(system.Name), system.MeanMS, system.Entities)
	}
	_ = table.Flush() // out keeps the error
	for _, other := range s.Others {
		fmt.Fprintln(out)
		other.writeText(out)
	}
}

func newTable(out io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(out, 0, 0, 2, ' ', 0) }
