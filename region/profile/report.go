package profile

import "time"

// The format of a [Report] as JSON.
const (
	ReportFormat  = "heartland-profile"
	ReportVersion = 1
)

// Report says where a region's time went.
type Report struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Region  string `json:"region"`
	// Period is the budget of a whole tick.
	Period Time `json:"budget_ms"`
	Ticks  int  `json:"ticks"`
	// Slow counts the ticks that overran or had a system over its budget.
	Overruns int `json:"overruns"`
	Slow     int `json:"slow_ticks"`
	// Last is the newest tick, whatever the filter.
	Last    Header  `json:"last"`
	Tick    Stats   `json:"tick"`
	Systems []Stats `json:"systems"`
	Worst   []Tick  `json:"worst"`
	Marks   []Mark  `json:"marks"`
	Blame   Blame   `json:"blame"`
}

// Stats describes the times of whole ticks, of a system or of a stage.
type Stats struct {
	Name string `json:"name"`
	Mean Time   `json:"mean_ms"`
	P50  Time   `json:"p50_ms"`
	P95  Time   `json:"p95_ms"`
	P99  Time   `json:"p99_ms"`
	Max  Time   `json:"max_ms"`
	// Share is Mean over Budget, or without one, over the period.
	Share      float64 `json:"budget_share"`
	Budget     Time    `json:"budget_ms,omitempty"`
	OverBudget int     `json:"over_budget,omitempty"`
	// Entities is the mean for a tick, rounded up.
	Entities int     `json:"entities"`
	Stages   []Stats `json:"stages,omitempty"`
}

// Report describes every tick since the region opened or, with a filter, the kept ticks that
// match it. The limit is on the worst ticks and on each kind of offender; at 0 it has neither.
func (r *Recorder) Report(q Filter, limit int) Report {
	r.mutex.Lock()
	t, marks := r.tally.clone(), append([]Mark{}, r.marks...)
	r.mutex.Unlock()
	report := Report{
		Format: ReportFormat, Version: ReportVersion, Region: r.subject.Name, Period: Time(r.subject.Period),
		Last: t.Last, Marks: marks, Systems: []Stats{},
	}
	if q != (Filter{}) {
		t = new(tally)
		for f := range r.chosenFrames(q) {
			t.add(f)
		}
	}
	report.Ticks, report.Overruns, report.Slow = int(t.Ticks.Count), int(t.Overruns), int(t.Slow)
	report.Tick = t.ticks.stats(SystemTotals{System: "tick", Times: t.Ticks, Budget: r.subject.Period, OverBudget: t.Overruns}, r.subject.Period)
	for i, total := range t.Systems {
		if stats := t.series[i].stats(total, r.subject.Period); total.Stage == "" {
			report.Systems = append(report.Systems, stats)
		} else {
			system := &report.Systems[len(report.Systems)-1]
			stats.Name = total.Stage
			system.Stages = append(system.Stages, stats)
		}
	}
	if limit > 0 {
		report.Worst, report.Blame = r.Worst(q, limit), r.Blame(q, limit)
	}
	for i := range report.Worst {
		report.Worst[i].Spans = nil
	}
	return report
}

func (s *series) stats(total SystemTotals, period time.Duration) Stats {
	count := max(total.Times.Count, 1)
	stats := Stats{
		Name: total.System, Mean: Time(total.Times.Sum) / Time(count), P50: s.percentile(50), P95: s.percentile(95), P99: s.percentile(99),
		Max: Time(s.longest), Budget: Time(total.Budget), OverBudget: int(total.OverBudget), Entities: int((s.entities + count - 1) / count),
	}
	if total.Budget > 0 {
		period = total.Budget
	}
	stats.Share = float64(stats.Mean) / float64(period)
	return stats
}
