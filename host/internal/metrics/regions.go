package metrics

import (
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/profile"
)

// instancesLabel stands for all instances, since there are many and users name them.
const instancesLabel = "(instances)"

// regions is a collector of flight recorders.
type regions struct {
	mutex      sync.Mutex
	members    map[*region.Region]*member
	isInstance func(*region.Region) (instance, known bool)
	// closed has the counts of instances that are gone, so that their counters never fall.
	closed figures
}

type member struct {
	beaten atomic.Bool
	label  string // empty until it is known
}

// figures is what one label reports.
type figures struct {
	profile.Totals
	systems        map[[2]string]profile.SystemTotals
	open           int
	period, stalls time.Duration
}

func newRegions() *regions {
	return &regions{members: map[*region.Region]*member{}, isInstance: func(*region.Region) (_, _ bool) { return false, true }}
}

func (c *regions) labelOf(r *region.Region, m *member) string {
	if m.label == "" {
		if instance, known := c.isInstance(r); known && instance {
			m.label = instancesLabel
		} else if known {
			m.label = label(r.Name())
		}
	}
	return m.label
}

// label mends what Prometheus would refuse.
func label(name string) string { return strings.ToValidUTF8(name, "\uFFFD") }

func (c *regions) forget(r *region.Region) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// One that came and went between two scrapes is most likely an instance.
	if m := c.members[r]; m != nil && m.beaten.Load() && (c.labelOf(r, m) == instancesLabel || m.label == "") {
		c.closed.count(r.Profile().Totals(), false)
	}
	delete(c.members, r)
}

// count adds what only grows, and for a region that is open, what its systems last visited.
func (f *figures) count(t profile.Totals, open bool) {
	f.Ticks.Add(t.Ticks)
	f.Overruns, f.Slow, f.Commands = f.Overruns+t.Overruns, f.Slow+t.Slow, f.Commands+t.Commands
	f.Updates, f.BytesSent = f.Updates+t.Updates, f.BytesSent+t.BytesSent
	if f.systems == nil {
		f.systems = map[[2]string]profile.SystemTotals{}
	}
	for _, system := range t.Systems {
		key := [2]string{label(system.System), label(system.Stage)}
		sum := f.systems[key]
		sum.Times.Add(system.Times)
		if sum.OverBudget, sum.Budget = sum.OverBudget+system.OverBudget, system.Budget; open {
			sum.Entities += system.Entities
		}
		f.systems[key] = sum
	}
}

// add takes the sum of what regions hold, and the worst of how they fare.
func (f *figures) add(r *region.Region) {
	t, sum := r.Profile().Totals(), &f.Last
	f.count(t, true)
	if f.open++; f.open == 1 {
		sum.Dilation, f.period = t.Last.Dilation, r.Period()
	}
	sum.Dilation, f.period = min(sum.Dilation, t.Last.Dilation), min(f.period, r.Period())
	sum.Shedding, sum.SaveLag, sum.QueueWait = max(sum.Shedding, t.Last.Shedding), max(sum.SaveLag, t.Last.SaveLag), max(sum.QueueWait, t.Last.QueueWait)
	sum.Linksets, sum.Parts, sum.Contacts = sum.Linksets+t.Last.Linksets, sum.Parts+t.Last.Parts, sum.Contacts+t.Last.Contacts
	sum.AwakeBodies, sum.Perceivers = sum.AwakeBodies+t.Last.AwakeBodies, sum.Perceivers+t.Last.Perceivers
	if since, _ := r.Profile().Busy(); !since.IsZero() {
		f.stalls = max(f.stalls, time.Since(since))
	}
}

func (c *regions) gather() map[string]*figures {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	all := map[string]*figures{}
	if c.closed.systems != nil {
		all[instancesLabel] = &figures{Totals: c.closed.Totals, systems: maps.Clone(c.closed.systems)}
	}
	for r, m := range c.members {
		// One that hangs in its first beat must show too.
		if since, _ := r.Profile().Busy(); !m.beaten.Load() && since.IsZero() || c.labelOf(r, m) == "" {
			continue
		}
		if all[m.label] == nil {
			all[m.label] = &figures{}
		}
		all[m.label].add(r)
	}
	return all
}

// Describe says nothing, which lets the series come and go with the regions.
func (*regions) Describe(chan<- *prometheus.Desc) {}

func (c *regions) Collect(out chan<- prometheus.Metric) {
	for name, f := range c.gather() {
		f.collect(series{out, []string{"region"}, []string{name}})
	}
}

func (f *figures) collect(s series) {
	s.histogram("tick_duration_seconds", "Time spent working in a beat.", f.Ticks)
	s.counter("tick_overruns_total", "Beats that ended after the next was due.", float64(f.Overruns))
	s.counter("slow_ticks_total", "Beats that overran, or had a system over its budget.", float64(f.Slow))
	s.counter("commands_total", "Commands that the heartbeat ran.", float64(f.Commands))
	s.counter("view_updates_total", "Updates handed to viewers.", float64(f.Updates))
	s.counter("view_bytes_total", "Bytes handed to viewers.", float64(f.BytesSent))
	for key, system := range f.systems {
		s := s.with("system", key[0])
		if key[1] != "" {
			s.with("stage", key[1]).counter("stage_duration_seconds_total", "Time spent in one stage of a system.", system.Times.Sum.Seconds())
			continue
		}
		s.histogram("system_duration_seconds", "Time spent in one system in a beat.", system.Times)
		s.gauge("system_entities", "Entities that a system visited in the last beat.", float64(system.Entities))
		if system.Budget > 0 {
			s.gauge("system_budget_seconds", "The most that a system should take in a beat.", system.Budget.Seconds())
			s.counter("system_over_budget_total", "Beats in which a system was over its budget.", float64(system.OverBudget))
		}
	}
	if f.open == 0 {
		return
	}
	last := &f.Last
	s.gauge("tick_budget_seconds", "The period of a beat.", f.period.Seconds())
	s.gauge("tick_in_progress_seconds", "How long the beat or command in hand has run, or 0 between them.", f.stalls.Seconds())
	s.gauge("time_dilation_ratio", "Simulated time over wall time in the last second of beats.", last.Dilation)
	s.gauge("shedding_level", "0 with time to spare; 1 or 2 when distant updates come half or a quarter as often.", float64(last.Shedding))
	s.gauge("command_wait_seconds", "The longest that a command of the last beat waited.", time.Duration(last.QueueWait).Seconds())
	s.gauge("save_lag_seconds", "How long changes handed to the store have waited for the disk.", time.Duration(last.SaveLag).Seconds())
	s.gauge("linksets", "Linksets in the region.", float64(last.Linksets))
	s.gauge("parts", "Parts of all linksets.", float64(last.Parts))
	s.gauge("awake_bodies", "Physical linksets that are not asleep.", float64(last.AwakeBodies))
	s.gauge("contacts", "Contacts in the last step of collision.", float64(last.Contacts))
	s.gauge("perceivers", "Spawned objects that perceive.", float64(last.Perceivers))
}
