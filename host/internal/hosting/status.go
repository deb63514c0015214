package hosting

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/heartland-sim/heartland/host/internal/grid"
)

// maxListedHeld bounds the list of a region's held objects.
const maxListedHeld = 20

// GridStatus is the grid as one host sees it.
type GridStatus struct {
	// Host is the one that answers.
	Host      uuid.UUID      `json:"host"`
	Embedded  bool           `json:"embedded"`
	Connected bool           `json:"connected"`
	Hosts     []HostStatus   `json:"hosts"`
	Regions   []RegionStatus `json:"regions"`
}

// HostStatus has no Crossings if the host did not answer.
type HostStatus struct {
	grid.Host
	Crossings *Crossings `json:"crossings"`
}

// Crossings counts a host's hand-overs since it started. A leader and all that goes with it are one.
type Crossings struct {
	Departed  uint64 `json:"departed"`
	Arrived   uint64 `json:"arrived"`
	Refused   uint64 `json:"refused"`
	Retries   uint64 `json:"retries"`
	InTransit int    `json:"in_transit"`
	SetAside  uint64 `json:"set_aside"`
}

// RegionStatus is a region's entry in the directory, and what its host says of it.
type RegionStatus struct {
	grid.Region
	regionReport
}

type regionReport struct {
	// Health is "ok", "failing" (it cannot save), "silent" (its host does not answer), "down" or "released".
	Health    string `json:"health"`
	InTransit int    `json:"in_transit"`
	// Held is the oldest of those.
	Held []Held `json:"held"`
}

// Held is an object in transit.
type Held struct {
	Object  uuid.UUID `json:"object"`
	To      uuid.UUID `json:"to"`
	Seconds float64   `json:"seconds"`
}

type hostReport struct {
	Crossings Crossings                  `json:"crossings"`
	Regions   map[uuid.UUID]regionReport `json:"regions"`
}

// tally counts hand-overs.
type tally struct {
	departed, arrived, refused, retries atomic.Uint64
	latency                             prometheus.Histogram
}

func (t *tally) init() {
	t.latency = prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "crossing_duration_seconds", Help: "Time from holding an object to hearing the verdict.", Buckets: prometheus.ExponentialBuckets(250e-6, 2, 18),
	})
}

func (t *tally) settle(accepted bool, took time.Duration) {
	if t.latency.Observe(took.Seconds()); accepted {
		t.departed.Add(1)
	} else {
		t.refused.Add(1)
	}
}

func (h *Host) report() hostReport {
	t := &h.tally
	report := hostReport{Crossings{t.departed.Load(), t.arrived.Load(), t.refused.Load(), t.retries.Load(), 0, h.node.SetAside()}, map[uuid.UUID]regionReport{}}
	for _, e := range h.snapshot() {
		if e.running == nil {
			continue
		}
		journeys := e.running.courier.unsettled()
		if report.Crossings.InTransit += len(journeys); e.record.Instance {
			continue
		}
		one := regionReport{Health: "ok", InTransit: len(journeys), Held: []Held{}}
		if e.running.Health() != nil {
			one.Health = "failing"
		}
		slices.SortFunc(journeys, func(a, b *journey) int { return a.began.Compare(b.began) })
		for _, j := range journeys[:min(len(journeys), maxListedHeld)] {
			one.Held = append(one.Held, Held{j.object, j.to, time.Since(j.began).Seconds()})
		}
		report.Regions[e.record.ID] = one
	}
	return report
}

// Status asks every host of the grid how it is. It is no method, since those are public.
func Status(ctx context.Context, h *Host) GridStatus {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	reports := map[uuid.UUID]*hostReport{h.node.ID(): new(h.report())}
	for _, reply := range grid.CallOthers[hostReport](ctx, h.node, statusKind, struct{}{}) {
		if reply.Err == nil {
			reports[reply.Host] = &reply.Answer
		}
	}
	directory := h.node.Directory()
	status := GridStatus{h.node.ID(), h.node.Embedded(), h.node.Conn().IsConnected(), []HostStatus{}, []RegionStatus{}}
	for _, host := range directory.Hosts() {
		if status.Hosts = append(status.Hosts, HostStatus{Host: host}); reports[host.ID] != nil {
			status.Hosts[len(status.Hosts)-1].Crossings = &reports[host.ID].Crossings
		}
	}
	for _, r := range directory.Regions() {
		one := regionReport{Health: "down", Held: []Held{}}
		switch report := reports[r.Host]; {
		case report != nil && report.Regions[r.ID].Health != "":
			one = report.Regions[r.ID]
		case r.Host == uuid.Nil:
			one.Health = "released"
		case directory.Host(r.Host).Alive:
			one.Health = "silent"
		}
		status.Regions = append(status.Regions, RegionStatus{r, one})
	}
	return status
}

// Collectors returns a host's metrics of crossings and of the grid.
func Collectors(h *Host) []prometheus.Collector {
	counter := func(name, help string, labels prometheus.Labels, count func() uint64) prometheus.Collector {
		return prometheus.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(count()) })
	}
	crossings := func(outcome string, count *atomic.Uint64) prometheus.Collector {
		return counter("crossings_total", "Hand-overs, over an edge or by teleport.", prometheus.Labels{"outcome": outcome}, count.Load)
	}
	t := &h.tally
	return []prometheus.Collector{
		t.latency, crossings("departed", &t.departed), crossings("arrived", &t.arrived), crossings("refused", &t.refused),
		counter("crossing_retries_total", "Attempts at a delivery that brought no verdict.", nil, t.retries.Load),
		counter("grid_messages_set_aside_total", "Messages that could not be read.", nil, h.node.SetAside),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "crossings_in_transit", Help: "Hand-overs that await a verdict."},
			func() float64 { return float64(h.report().Crossings.InTransit) }),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "grid_connected", Help: "1 while the host is connected to NATS."}, func() float64 {
			if h.node.Conn().IsConnected() {
				return 1
			}
			return 0
		}),
	}
}
