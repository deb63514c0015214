package benchmarks

import (
	"slices"
	"time"
)

// race runs each contender once a round, in turn, so that a noisy moment hits all alike.
// It returns each one's median time in nanoseconds. One more round comes first, to warm up.
func (s *suite) race(rounds int, contenders ...func() time.Duration) []float64 {
	times := make([][]time.Duration, len(contenders))
	for round := 0; round <= rounds && (round < 2 || s.ctx.Err() == nil); round++ {
		for i, contender := range contenders {
			times[i] = append(times[i], contender())
		}
	}
	medians := make([]float64, len(contenders))
	for i, taken := range times {
		taken = taken[1:]
		slices.Sort(taken)
		medians[i] = float64(taken[len(taken)/2])
	}
	return medians
}

// timed is a contender that does some work a number of times.
func timed(repeats int, work func()) func() time.Duration {
	return func() time.Duration {
		start := time.Now()
		for range repeats {
			work()
		}
		return time.Since(start)
	}
}
