package cli

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/profile"
)

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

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

func summarize(scene *region.Scene) *summary {
	r, counts := scene.Region(), scene.Counts()
	p := r.Profile().Report(profile.Filter{}, 0)
	s := &summary{
		Region: r.Name(), Ticks: p.Ticks, Overruns: p.Overruns, BudgetMS: milliseconds(r.Period()), Systems: []systemSummary{},
		Linksets: counts.Linksets, Parts: counts.Parts, AwakeBodies: counts.AwakeBodies, Perceivers: counts.Perceivers,
		StateHash: fmt.Sprintf("%016x", scene.StateHash()),
	}
	s.TickMS.P50, s.TickMS.P99, s.TickMS.Max = p.Tick.P50.Milliseconds(), p.Tick.P99.Milliseconds(), p.Tick.Max.Milliseconds()
	for _, system := range p.Systems {
		s.Systems = append(s.Systems, systemSummary{system.Name, system.Mean.Milliseconds(), system.Entities})
	}
	return s
}

func (s *summary) writeText(out io.Writer) {
	fmt.Fprintf(out, "%s after %d ticks: %d linksets, %d parts, %d awake bodies, %d perceivers\n",
		terminal.Text(s.Region), s.Ticks, s.Linksets, s.Parts, s.AwakeBodies, s.Perceivers)
	fmt.Fprintf(out, "tick: p50 %.3f ms, p99 %.3f ms, max %.3f ms of %.1f ms; %s\nstate hash: %s\n\n",
		s.TickMS.P50, s.TickMS.P99, s.TickMS.Max, s.BudgetMS, countOf(s.Overruns, "overrun"), s.StateHash)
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
