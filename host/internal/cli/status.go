package cli

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
)

// status covers the beats since the last one was shown.
type status struct {
	region.Counts
	tick            uint64
	beats, overruns int
	busy, wall      time.Duration
	dilation        float64
}

func (s status) String() string {
	return fmt.Sprintf("tick %d, %.1f Hz, %.2f ms, dilation %.2f, %d overruns, %d linksets, %d parts, %d awake, %d perceivers",
		s.tick, float64(s.beats)/s.wall.Seconds(), milliseconds(s.busy)/float64(s.beats), s.dilation, s.overruns,
		s.Linksets, s.Parts, s.AwakeBodies, s.Perceivers)
}

// showStatus keeps a status line on a terminal, or logs one every minute. The writing is
// done beside the heartbeat, which must not wait for a slow terminal.
func showStatus(r *region.Region, screen *terminal.Screen, logger *slog.Logger) (stop func()) {
	interval := time.Minute
	if screen.Interactive() {
		interval = time.Second
	}
	updates, done := make(chan status, 1), make(chan struct{})
	var current status
	since := time.Now()
	_ = r.Edit(func(s *region.Scene) error {
		s.OnBeat(func(beat *region.Beat) {
			current.beats++
			current.busy += beat.Duration
			if beat.Overrun {
				current.overruns++
			}
			if current.wall = time.Since(since); current.wall < interval {
				return
			}
			current.Counts, current.tick, current.dilation = beat.Counts, beat.Tick, beat.Dilation
			select {
			case updates <- current:
			default:
			}
			current.beats, current.busy, since = 0, 0, time.Now()
		})
		return nil
	})
	go func() {
		defer close(done)
		for update := range updates {
			if screen.Interactive() {
				screen.Status(update.String())
			} else {
				logger.Info(update.String())
			}
		}
		screen.Status("")
	}()
	return func() {
		close(updates)
		<-done
	}
}
