package region

import (
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/heartland-sim/heartland/region/profile"
)

const (
	// Reading the runtime's figures takes a microsecond or two, so a shorter beat goes without,
	minMeteredBeat = time.Millisecond
	// and a reading this recent serves as the start of the next.
	freshReading = 2 * time.Millisecond
)

// memoryMeter tells what the whole process allocated during a beat, and how long the collector stopped it.
type memoryMeter struct {
	samples [3]metrics.Sample
	readAt  time.Time
}

func (m *memoryMeter) begin(now time.Time) {
	if m.readAt.IsZero() {
		m.samples = [...]metrics.Sample{{Name: "/gc/heap/allocs:objects"}, {Name: "/gc/heap/allocs:bytes"}, {Name: "/cpu/classes/gc/pause:cpu-seconds"}}
	}
	if now.Sub(m.readAt) > freshReading {
		m.read(now)
	}
}

func (m *memoryMeter) read(now time.Time) {
	metrics.Read(m.samples[:])
	m.readAt = now
}

func (m *memoryMeter) end(c *profile.Counters, now time.Time, beat time.Duration) {
	if beat < minMeteredBeat {
		return
	}
	before := m.samples
	m.read(now)
	c.Allocations = m.samples[0].Value.Uint64() - before[0].Value.Uint64()
	c.AllocatedBytes = m.samples[1].Value.Uint64() - before[1].Value.Uint64()
	// The runtime counts a pause once for each processor.
	if paused := m.samples[2].Value.Float64() - before[2].Value.Float64(); paused > 0 {
		c.GCPause = profile.Time(paused * float64(time.Second) / float64(runtime.GOMAXPROCS(0)))
	}
}
