// Package metrics turns the reports of beats into Prometheus metrics.
package metrics

import (
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/heartland-sim/heartland/region"
)

// Metrics is one host's registry.
type Metrics struct {
	registry                           *prometheus.Registry
	tick, system                       *prometheus.HistogramVec
	overruns                           *prometheus.CounterVec
	budget, dilation, entities         *prometheus.GaugeVec
	linksets, parts, awake, perceivers *prometheus.GaugeVec
}

// New returns a registry that has the Go runtime and the process in it.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(prometheus.WrapRegistererWithPrefix("heartland_", registry))
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, append([]string{"region"}, labels...))
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		options := prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(10e-6, 2, 18)}
		return with.NewHistogramVec(options, append([]string{"region"}, labels...))
	}
	return &Metrics{
		registry: registry,
		tick:     histogram("tick_duration_seconds", "Time spent working in a beat."),
		system:   histogram("system_duration_seconds", "Time spent in one system in a beat.", "system"),
		overruns: with.NewCounterVec(prometheus.CounterOpts{
			Name: "tick_overruns_total", Help: "Beats that ended after the next was due.",
		}, []string{"region"}),
		budget:     gauge("tick_budget_seconds", "The period of a beat."),
		dilation:   gauge("time_dilation_ratio", "Simulated time over wall time in the last second of beats."),
		entities:   gauge("system_entities", "Entities that a system visited in the last beat.", "system"),
		linksets:   gauge("linksets", "Linksets in the region."),
		parts:      gauge("parts", "Parts of all linksets."),
		awake:      gauge("awake_bodies", "Physical linksets that are not asleep."),
		perceivers: gauge("perceivers", "Spawned objects that perceive."),
	}
}

// Registerer takes the metrics of other parts of the host, and puts heartland_ before their names.
func (m *Metrics) Registerer() prometheus.Registerer {
	return prometheus.WrapRegistererWithPrefix("heartland_", m.registry)
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

type systemSeries struct {
	duration prometheus.Observer
	entities prometheus.Gauge
}

// Observer returns a function for a region's OnBeat. It looks each series up once, so
// that it takes no lock and allocates nothing.
func (m *Metrics) Observer(r *region.Region) func(*region.Beat) {
	name := label(r.Name())
	m.budget.WithLabelValues(name).Set(r.Period().Seconds())
	tick, overruns, dilation := m.tick.WithLabelValues(name), m.overruns.WithLabelValues(name), m.dilation.WithLabelValues(name)
	linksets, parts := m.linksets.WithLabelValues(name), m.parts.WithLabelValues(name)
	awake, perceivers := m.awake.WithLabelValues(name), m.perceivers.WithLabelValues(name)
	systems := map[string]systemSeries{}
	return func(beat *region.Beat) {
		tick.Observe(beat.Duration.Seconds())
		if beat.Overrun {
			overruns.Inc()
		}
		dilation.Set(beat.Dilation)
		linksets.Set(float64(beat.Linksets))
		parts.Set(float64(beat.Parts))
		awake.Set(float64(beat.AwakeBodies))
		perceivers.Set(float64(beat.Perceivers))
		for _, report := range beat.Systems {
			series, known := systems[report.Name]
			if !known {
				series = systemSeries{m.system.WithLabelValues(name, label(report.Name)), m.entities.WithLabelValues(name, label(report.Name))}
				systems[report.Name] = series
			}
			series.duration.Observe(report.Duration.Seconds())
			series.entities.Set(float64(report.Entities))
		}
	}
}

// Forget drops the series of a region that has closed.
func (m *Metrics) Forget(r *region.Region) {
	for _, vector := range []*prometheus.MetricVec{
		m.tick.MetricVec, m.system.MetricVec, m.overruns.MetricVec, m.budget.MetricVec, m.dilation.MetricVec,
		m.entities.MetricVec, m.linksets.MetricVec, m.parts.MetricVec, m.awake.MetricVec, m.perceivers.MetricVec,
	} {
		vector.DeletePartialMatch(prometheus.Labels{"region": label(r.Name())})
	}
}

// label mends what Prometheus would panic on.
func label(name string) string { return strings.ToValidUTF8(name, "\uFFFD") }
