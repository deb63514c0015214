package region

import "context"

// StepPaused lets a paused region run one beat, and returns that beat's number once it has ended.
// The region must be in [Region.Run]. Any goroutine but the owner may call it.
func (r *Region) StepPaused(ctx context.Context) (tick uint64, err error) {
	ended := make(chan uint64, 1)
	err = r.Do(ctx, func(s *Scene) error {
		if !r.Paused() {
			return failure(ErrConflict, "the region %q is running: pause it first", r.Name())
		}
		// A command may be part of the last beat before the pause.
		before := s.Tick()
		var cancel func()
		cancel = s.OnBeat(func(beat *Beat) {
			if beat.Tick > before {
				r.Pause()
				cancel()
				ended <- beat.Tick
			}
		})
		r.Resume()
		return nil
	})
	if err != nil {
		return 0, err
	}
	select {
	case tick = <-ended:
		return tick, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-r.commands.closed:
		return 0, ErrClosed
	}
}

// TableStats describes one of a region's tables.
type TableStats struct {
	Components []string `json:"components"`
	Rows       int      `json:"rows"`
	Capacity   int      `json:"capacity"`
	// Bytes is the memory of its columns at full capacity, without what they point to.
	Bytes int `json:"bytes"`
}

// TableStats describes every table, oldest first. A table stays when it is emptied.
func (s *Scene) TableStats() (all []TableStats) {
	for _, table := range s.owner().tables.World.Stats() {
		all = append(all, TableStats(table))
	}
	return all
}
