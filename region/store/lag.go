package store

import "time"

// LagMeter tells how long a region's writer is taking. It allocates nothing and never waits
// for the disk. One goroutine at a time may use it.
type LagMeter struct {
	region  *Region
	receipt [1]chan error
	waiting bool
	// since is when the oldest changes that may not be on the disk were handed over.
	since time.Time
}

// NewLagMeter returns a meter of the region's writer.
func (r *Region) NewLagMeter() *LagMeter {
	return &LagMeter{region: r, receipt: [1]chan error{make(chan error, 1)}}
}

// Follow starts timing all that has been saved so far, unless older changes are being timed.
func (m *LagMeter) Follow(now time.Time) {
	w := &m.region.writer
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if m.waiting || w.stopping {
		return
	}
	if m.waiting = true; m.since.IsZero() {
		m.since = now
	}
	if w.receipts == nil {
		w.receipts = m.receipt[:]
	} else {
		w.receipts = append(w.receipts, m.receipt[0])
	}
	w.nudge()
}

// Lag is how long the changes being timed have waited, or 0 once they are on the disk.
func (m *LagMeter) Lag(now time.Time) time.Duration {
	select {
	case err := <-m.receipt[0]:
		if m.waiting = false; err == nil {
			m.since = time.Time{}
		}
	default:
	}
	if m.since.IsZero() {
		return 0
	}
	return now.Sub(m.since)
}
