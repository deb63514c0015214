package region

import (
	"math"
	"time"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
)

// Beat reports one heartbeat.
type Beat struct {
	// Tick counts beats from 1.
	Tick uint64
	// Duration is the time spent working, which is the sum over Systems.
	Duration time.Duration
	// Overrun says that the beat ended after the next was due.
	Overrun bool
	// Dilation is simulated time over wall time for the last second's worth of beats:
	// 1 when the region keeps up, 0.5 at half speed.
	Dilation float64
	// Shedding is 0 while the region has time to spare. At 1 its viewers get distant updates
	// half as often, and at 2 a quarter as often.
	Shedding int
	// Systems is in run order.
	Systems []SystemReport
	Counts
}

// SystemReport is one system's part of a beat.
type SystemReport struct {
	Name     string
	Duration time.Duration
	// Entities is how many entities, commands or events it visited.
	Entities int
}

// Counts says how much a region holds.
type Counts struct {
	Linksets, Parts, AwakeBodies, Perceivers int
}

type census struct{ linksets, parts, awake, perceivers *ecs.Filter }

func newCensus(c *component.Tables) census {
	with := func(components ...ecs.Kind) *ecs.Filter { return ecs.NewFilter(c.World, ecs.With(components...)) }
	return census{with(c.ID, c.Bounds), with(c.Local), with(c.Spawned, c.Awake), with(c.Spawned, c.Sight)}
}

func (c *census) count() Counts {
	return Counts{c.linksets.Count(), c.parts.Count(), c.awake.Count(), c.perceivers.Count()}
}

// dilation keeps the wall time of the most recent beats.
type dilation struct {
	taken []time.Duration
	total time.Duration
	beats int
}

func newDilation(hz float64) dilation {
	return dilation{taken: make([]time.Duration, int(math.Ceil(hz)))}
}

func (d *dilation) record(period, taken time.Duration) float64 {
	oldest := &d.taken[d.beats%len(d.taken)]
	d.total += taken - *oldest
	*oldest = taken
	d.beats++
	return float64(period) * float64(min(d.beats, len(d.taken))) / float64(d.total)
}
