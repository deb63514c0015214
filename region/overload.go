package region

import "time"

// A region sheds distant updates before it runs out of time. Load is the share of its period
// that a beat takes, smoothed over about a second.
const (
	halveAbove, quarterAbove = 0.75, 0.9
	// Shedding lowers the load, so it ends only well below where it began, one level at a time.
	recoverBelow = 0.5
	recoverAfter = 5 * time.Second
)

// overload chooses the level of shedding. It goes by the wall clock, so nothing in the world may depend on it.
type overload struct {
	load  float64
	level int
	calm  time.Duration
}

func (o *overload) record(period, taken time.Duration) {
	// One spike, however long, is no overload.
	o.load += (min(float64(taken)/float64(period), 1.25) - o.load) * min(period.Seconds(), 0.5)
	if o.calm += period; o.load >= recoverBelow {
		o.calm = 0
	}
	switch {
	case o.load > quarterAbove:
		o.level = 2
	case o.load > halveAbove:
		o.level = max(o.level, 1)
	case o.calm >= recoverAfter:
		o.level, o.calm = max(o.level-1, 0), 0
	}
}
