package metrics

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/heartland-sim/heartland/region/profile"
)

// series sends a collector's metrics under one set of labels.
type series struct {
	out            chan<- prometheus.Metric
	labels, values []string
}

func (s series) with(label, value string) series {
	return series{s.out, append(slices.Clip(s.labels), label), append(slices.Clip(s.values), value)}
}

func (s series) counter(name, help string, value float64) {
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, s.labels, nil), prometheus.CounterValue, value, s.values...)
}

func (s series) gauge(name, help string, value float64) {
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, s.labels, nil), prometheus.GaugeValue, value, s.values...)
}

func (s series) histogram(name, help string, h profile.Histogram) {
	buckets, upTo := map[float64]uint64{}, uint64(0)
	for i, count := range h.Buckets {
		upTo += count
		buckets[profile.Bound(i).Seconds()] = upTo
	}
	s.out <- prometheus.MustNewConstHistogram(prometheus.NewDesc(name, help, s.labels, nil), h.Count, h.Sum.Seconds(), buckets, s.values...)
}
