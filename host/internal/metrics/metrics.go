// Package metrics serves the regions' flight recorders, and whatever else registers, to Prometheus.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/heartland-sim/heartland/region"
)

// Metrics is one host's registry.
type Metrics struct {
	registry *prometheus.Registry
	regions  *regions
}

// New returns a registry that has the Go runtime and the process in it.
func New() *Metrics {
	m := &Metrics{prometheus.NewRegistry(), newRegions()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.Registerer().MustRegister(m.regions)
	return m
}

// Registerer takes the metrics of other parts of the host, and puts heartland_ before their names.
func (m *Metrics) Registerer() prometheus.Registerer {
	return prometheus.WrapRegistererWithPrefix("heartland_", m.registry)
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Classify says how to tell instances, which share one label, from regions. Until then there are none.
func (m *Metrics) Classify(isInstance func(*region.Region) (instance, known bool)) {
	m.regions.mutex.Lock()
	defer m.regions.mutex.Unlock()
	m.regions.isInstance = isInstance
}

// Observer returns a function for a region's OnBeat, which gives the region series from its
// first beat on. Their values are read from its recorder when they are asked for.
func (m *Metrics) Observer(r *region.Region) func(*region.Beat) {
	added := &member{}
	m.regions.mutex.Lock()
	defer m.regions.mutex.Unlock()
	m.regions.members[r] = added
	return func(*region.Beat) { added.beaten.Store(true) }
}

// Forget drops the series of a region that has closed.
func (m *Metrics) Forget(r *region.Region) { m.regions.forget(r) }
