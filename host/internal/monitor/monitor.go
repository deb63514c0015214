// Package monitor watches the flight recorders of a host's regions from one goroutine, so that
// no heartbeat waits for a log or a disk. It logs slow ticks, reports those that hang, and saves the worst.
package monitor

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/profile"
)

const (
	pollInterval = 250 * time.Millisecond
	// A region has at most one line about slow ticks in this time, and one round of saving.
	quietTime     = 10 * time.Second
	maxStackBytes = 16 << 10
)

// RegionCapacity is what a region's recorder keeps. An instance's keeps the least.
var RegionCapacity = profile.Capacity{Recent: 512, Worst: 32, Samples: 96}

// Config describes a monitor.
type Config struct {
	Logger *slog.Logger
	// Watchdog is how long a tick may take before it is reported with its stack, or 0 for no limit.
	Watchdog time.Duration
	// Spikes may be nil.
	Spikes *Spikes
	// IsInstance is asked until it knows.
	IsInstance func(*region.Region) (instance, known bool)
}

// Monitor is safe for concurrent use.
type Monitor struct {
	// rounds is held while regions are looked at, and guards config and their state.
	rounds sync.Mutex
	config Config
	// lines and stacks are limits for all regions together.
	lines, stacks *rate.Limiter
	stop          func()

	mutex   sync.Mutex
	regions map[*region.Region]*watched
}

type watched struct {
	*region.Region
	sized             bool
	loggedAt, savedAt time.Time
	// saved is the last tick that saving has seen.
	saved uint64
	// hung is when the tick that was last reported began.
	hung time.Time
}

// New returns a monitor that does nothing until Start.
func New() *Monitor {
	return &Monitor{regions: map[*region.Region]*watched{}, lines: rate.NewLimiter(1, 10), stacks: rate.NewLimiter(0.1, 4), stop: func() {}}
}

// Add watches a region. It does not wait.
func (m *Monitor) Add(r *region.Region) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.regions[r] = &watched{Region: r}
}

// Remove logs and saves what is left of a region that has stopped.
func (m *Monitor) Remove(r *region.Region) {
	m.mutex.Lock()
	w := m.regions[r]
	delete(m.regions, r)
	m.mutex.Unlock()
	m.rounds.Lock()
	defer m.rounds.Unlock()
	if w != nil && m.config.Logger != nil {
		m.logSlow(w)
		m.save(w)
	}
}

// Start looks at every region now, and from then on in the background.
func (m *Monitor) Start(config Config) {
	quit, done := make(chan struct{}), make(chan struct{})
	m.rounds.Lock()
	m.config, m.stop = config, sync.OnceFunc(func() { close(quit); <-done })
	m.rounds.Unlock()
	m.round()
	go func() {
		defer close(done)
		for ticks := time.Tick(pollInterval); ; m.round() {
			select {
			case <-quit:
				return
			case <-ticks:
			}
		}
	}()
}

// Stop ends what Start began, if it did.
func (m *Monitor) Stop() { m.stop() }

func (m *Monitor) round() {
	m.mutex.Lock()
	all := slices.Collect(maps.Values(m.regions))
	m.mutex.Unlock()
	m.rounds.Lock()
	defer m.rounds.Unlock()
	for _, w := range all {
		if !w.sized {
			var instance bool
			if instance, w.sized = m.config.IsInstance(w.Region); w.sized && !instance {
				w.Profile().Keep(RegionCapacity)
			}
		}
		m.watchdog(w)
		if time.Since(w.loggedAt) >= quietTime && m.lines.Tokens() >= 1 {
			m.logSlow(w)
		}
		if time.Since(w.savedAt) >= quietTime {
			m.save(w)
		}
	}
}

// logSlow describes the worst slow tick since the last line, and counts them all.
func (m *Monitor) logSlow(w *watched) {
	count, tick := w.Profile().TakeSlow()
	if count == 0 {
		return
	}
	m.lines.Allow()
	w.loggedAt = time.Now()
	system := tick.Systems[slices.IndexFunc(tick.Systems, func(s profile.SystemTime) bool { return s.Name == tick.Culprit })]
	attributes := []any{"region", w.Name(), "slow_ticks", count, "tick", tick.Number, "ms", tick.Duration.String(), "system", system.Name,
		"system_ms", system.Duration.String(), "budget_ms", cmp.Or(system.Budget, profile.Time(w.Period())).String()}
	if tick.Late > tick.Duration {
		attributes = append(attributes, "began_late_ms", tick.Late.String())
	}
	if behaviours := tick.Blame.Behaviours; len(behaviours) > 0 && behaviours[0].Cost >= system.Duration/4 {
		attributes = append(attributes, "behaviour", behaviours[0].ID)
	}
	if linksets := tick.Blame.Linksets; len(linksets) > 0 && linksets[0].Cost >= system.Duration/4 {
		attributes = append(attributes, "object", linksets[0].ID)
	}
	m.config.Logger.Warn("slow tick", attributes...)
}

// save keeps the new worst ticks that were slow, or took half the period.
func (m *Monitor) save(w *watched) {
	if m.config.Spikes == nil {
		return
	}
	w.savedAt = time.Now()
	ticks := w.Profile().Spikes(w.saved)
	for _, tick := range ticks {
		w.saved = max(w.saved, tick.Number)
	}
	if err := m.config.Spikes.Save(w.ID(), ticks); err != nil && m.lines.Allow() {
		m.config.Logger.Warn("the worst ticks could not be saved", "region", w.Name(), "error", err)
	}
}

func (m *Monitor) watchdog(w *watched) {
	since, system := w.Profile().Busy()
	if m.config.Watchdog == 0 || since.IsZero() || since.Equal(w.hung) || time.Since(since) < m.config.Watchdog {
		return
	}
	w.hung = since
	attributes := []any{"region", w.Name(), "system", system, "for", time.Since(since).Round(time.Millisecond)}
	if m.stacks.Allow() {
		attributes = append(attributes, "stack", stacksOf(w.Name(), system))
	}
	m.config.Logger.Error("a tick hangs", attributes...)
	w.Mark("the watchdog found this tick hanging in " + system)
}

// stacksOf returns those of the goroutines that carry a region's labels, its heartbeat's first.
func stacksOf(name, system string) string {
	var dump bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&dump, 1) // a buffer takes all
	var heartbeat, others string
	for stack := range strings.SplitSeq(dump.String(), "\n\n") {
		_, rest, _ := strings.Cut(stack, "# labels: ")
		switch labels, frames, _ := strings.Cut(rest, "\n"); {
		case labels != fmt.Sprintf(`{"region":%q, "system":%q}`, name, system):
		case strings.Contains(frames, "region.(*Region).Run"):
			heartbeat += frames + "\n\n"
		default:
			others += frames + "\n\n"
		}
	}
	all := heartbeat + others
	return all[:min(len(all), maxStackBytes)]
}
