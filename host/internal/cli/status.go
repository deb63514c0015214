package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/profile"
)

// mostStatusLines is how many regions, the busiest, have their status logged.
const mostStatusLines = 16

// meters reads the flight recorders of a run's regions, for its status line and its summary.
type meters struct {
	stop func()

	mutex   sync.Mutex
	regions map[*region.Region]*meter
}

// meter is where a region's last status ended.
type meter struct {
	// first is when its first beat ended, which is where its first status begins.
	first atomic.Pointer[reading]
	last  *reading
}

type reading struct {
	profile.Totals
	at time.Time
}

func readTotals(r *region.Region) *reading { return &reading{r.Profile().Totals(), time.Now()} }

// status covers a region's beats between two readings.
type status struct {
	name     string
	from, to *reading
}

func (s status) beats() float64      { return float64(s.to.Ticks.Count - s.from.Ticks.Count) }
func (s status) busy() time.Duration { return s.to.Ticks.Sum - s.from.Ticks.Sum }

func (s status) String() string {
	last := s.to.Last
	return fmt.Sprintf("%+q: tick %d, %.1f Hz, %.2f ms, dilation %.2f, %d overruns, %d linksets, %d parts, %d awake, %d perceivers",
		s.name, last.Number, s.beats()/s.to.at.Sub(s.from.at).Seconds(), milliseconds(s.busy())/max(s.beats(), 1), last.Dilation, s.to.Overruns,
		last.Linksets, last.Parts, last.AwakeBodies, last.Perceivers)
}

// newMeters keeps the busiest region's status line on a terminal, or logs some every minute.
// The writing is done beside the heartbeats, which must not wait for a slow terminal.
func newMeters(screen *terminal.Screen, logger *slog.Logger) *meters {
	m, interval := &meters{regions: map[*region.Region]*meter{}}, time.Minute
	if screen.Interactive() {
		interval = time.Second
	}
	quit, done := make(chan struct{}), make(chan struct{})
	m.stop = sync.OnceFunc(func() { close(quit); <-done })
	go func() {
		defer close(done)
		defer screen.Status("")
		for due := time.Tick(interval); ; {
			select {
			case <-quit:
				return
			case <-due:
			}
			for i, s := range m.busiest() {
				if !screen.Interactive() {
					logger.Info("status", "line", s)
				} else if i == 0 {
					screen.Status(s.String())
				}
			}
		}
	}()
	return m
}

func (m *meters) busiest() (all []status) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for r, each := range m.regions {
		if from := cmp.Or(each.last, each.first.Load()); from != nil {
			each.last = readTotals(r)
			all = append(all, status{r.Name(), from, each.last})
		}
	}
	slices.SortFunc(all, func(a, b status) int { return cmp.Compare(b.busy(), a.busy()) })
	return all[:min(len(all), mostStatusLines)]
}

func (m *meters) forget(r *region.Region) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.regions, r)
}

// observer is for a region's OnBeat.
func (m *meters) observer(r *region.Region) func(*region.Beat) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	added := &meter{}
	m.regions[r] = added
	return func(*region.Beat) {
		if added.first.Load() == nil {
			added.first.Store(readTotals(r))
		}
	}
}

// summary describes the oldest region, and lists any others.
func (*meters) summary(ctx context.Context, h *hosting.Host) (report, error) {
	all := []*summary{}
	for _, r := range mainRegions(h) {
		r.Pause()
		err := r.Do(ctx, func(s *region.Scene) error { all = append(all, summarize(s)); return nil })
		if err != nil && !errors.Is(err, region.ErrClosed) && !errors.Is(err, region.ErrQueueFull) {
			return nil, err
		}
	}
	if len(all) == 0 {
		return &summary{Systems: []systemSummary{}}, nil
	}
	all[0].Others = all[1:]
	return all[0], nil
}
