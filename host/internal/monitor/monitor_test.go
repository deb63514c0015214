package monitor_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/metrics"
	"github.com/heartland-sim/heartland/host/internal/monitor"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/profile"
)

// The regions here run on synctest's clock, which moves only when all goroutines wait.

const period = 100 * time.Millisecond

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// watchedHost takes a region whose name starts with "room" for an instance.
type watchedHost struct {
	t       *testing.T
	monitor *monitor.Monitor
	metrics *metrics.Metrics
	folder  string
	log     bytes.Buffer
}

func newWatchedHost(t *testing.T) *watchedHost {
	h := &watchedHost{t: t, monitor: monitor.New(), metrics: metrics.New(), folder: t.TempDir()}
	isInstance := func(r *region.Region) (_, _ bool) { return strings.HasPrefix(r.Name(), "room"), true }
	h.metrics.Classify(isInstance)
	h.monitor.Start(monitor.Config{Logger: slog.New(slog.NewTextHandler(&h.log, nil)), Watchdog: 5 * time.Second, Spikes: h.spikes(1 << 20), IsInstance: isInstance})
	t.Cleanup(h.monitor.Stop)
	return h
}

func (h *watchedHost) spikes(limit int64) *monitor.Spikes {
	spikes, err := monitor.OpenSpikes(h.folder, limit)
	check(h.t, err)
	return spikes
}

func plantedLag(d time.Duration) { time.Sleep(d) }

// run beats at 10 Hz, and each tick takes as long as work says.
func (h *watchedHost) run(name string, ticks uint64, budget time.Duration, work func(tick uint64) time.Duration) *region.Region {
	r, err := region.New(region.Config{Name: name, Hz: 10, Workers: 1, Setup: func(s *region.Scene) error {
		s.OnBeat(h.metrics.Observer(s.Region()))
		s.OnHeartbeat(func(s *region.Scene) { plantedLag(work(s.Tick())) })
		return nil
	}})
	check(h.t, err)
	r.Profile().SetBudgets(map[string]time.Duration{"behaviours": budget})
	h.monitor.Add(r)
	r.Run(h.t.Context(), region.RunOptions{Ticks: ticks})
	h.monitor.Remove(r)
	check(h.t, r.Close())
	return r
}

func (h *watchedHost) scrape(wanted ...string) string {
	h.t.Helper()
	response := httptest.NewRecorder()
	h.metrics.Handler().ServeHTTP(response, httptest.NewRequest("GET", "/metrics", nil))
	for _, want := range wanted {
		if !strings.Contains(response.Body.String(), "\nheartland_"+want+"\n") {
			h.t.Errorf("the metrics lack %s", want)
		}
	}
	return response.Body.String()
}

func TestSevenSlowTicksAreSevenEverywhere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, slow := newWatchedHost(t), []uint64{20, 21, 22, 50, 400, 401, 1200}
		r := h.run("Home", 1200, 0, func(tick uint64) time.Duration {
			if slices.Contains(slow, tick) {
				return 2 * period
			}
			return time.Millisecond
		})
		report := r.Profile().Report(profile.Filter{}, 32)
		var trace bytes.Buffer
		check(t, profile.WriteTrace(&trace, "Home", r.Profile().Timeline(profile.Filter{})))
		logged, lines := 0, regexp.MustCompile(`slow_ticks=(\d+) .* system=behaviours`).FindAllStringSubmatch(h.log.String(), -1)
		for _, line := range lines {
			count, _ := strconv.Atoi(line[1])
			logged += count
		}
		for where, count := range map[string]int{
			"overruns": report.Overruns, "slow ticks": report.Slow, "the table": report.Tick.OverBudget, "the log": logged,
			"the worst ticks":           len(slices.DeleteFunc(report.Worst, func(t profile.Tick) bool { return !t.Slow })),
			"a filter by duration":      r.Profile().Report(profile.Filter{Min: period}, 0).Ticks,
			"the trace":                 strings.Count(trace.String(), `"slow tick"`),
			"the disk, after a restart": len(h.spikes(1<<20).Longest(r.ID(), 100)),
		} {
			if count != 7 {
				t.Errorf("%s: %d", where, count)
			}
		}
		if len(lines) >= 7 || report.Tick.P99.Milliseconds() > 1.1 || report.Tick.Max != profile.Time(2*period) {
			t.Errorf("%+v\n%s", report.Tick, &h.log)
		}
		h.scrape(`tick_overruns_total{region="Home"} 7`, `slow_ticks_total{region="Home"} 7`,
			`tick_duration_seconds_bucket{region="Home",le="0.16384"} 1193`, `tick_duration_seconds_count{region="Home"} 1200`)
	})
}

func TestTicksOfTwiceTheBudgetAreHalfSpeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newWatchedHost(t)
		r := h.run("Home", 300, 0, func(uint64) time.Duration { return 2 * period })
		h.scrape(`time_dilation_ratio{region="Home"} 0.5`, `shedding_level{region="Home"} 2`)
		if report := r.Profile().Report(profile.Filter{}, 0); report.Last.Dilation != 0.5 || report.Tick.Share != 2 {
			t.Errorf("%+v", report)
		}
		if lines := strings.Count(h.log.String(), "\n"); lines < 6 || lines > 8 {
			t.Errorf("%d lines in a minute", lines)
		}
	})
}

func TestASystemOverItsBudgetIsNamedThoughTheTickFits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newWatchedHost(t)
		h.run("Home", 9, 5*time.Millisecond, func(tick uint64) time.Duration { return time.Duration(tick%7) * time.Millisecond })
		h.scrape(`tick_overruns_total{region="Home"} 0`, `system_over_budget_total{region="Home",system="behaviours"} 1`)
		if !strings.HasSuffix(h.log.String(), "slow_ticks=1 tick=6 ms=6.000 system=behaviours system_ms=6.000 budget_ms=5.000\n") {
			t.Error(&h.log)
		}
	})
}

func TestTheWatchdogReportsAHangOnceWithItsStack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newWatchedHost(t)
		h.run(`Café "1"`, 100, 0, func(tick uint64) time.Duration {
			return map[uint64]time.Duration{2: 4 * time.Second, 90: time.Minute}[tick]
		})
		lines := regexp.MustCompile(`a tick hangs.*`).FindAllString(h.log.String(), -1)
		if len(lines) != 1 || !strings.Contains(lines[0], "system=behaviours") || !strings.Contains(lines[0], "plantedLag") {
			t.Error(&h.log)
		}
	})
}

func TestInstancesShareALabelWhoseCountersNeverFall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, idle := newWatchedHost(t), func(uint64) time.Duration { return 0 }
		first, home := h.run("room of Ada", 3, 0, idle), h.run("Home", 1, 0, idle)
		h.run("room of Bo", 4, 0, idle)
		h.scrape(`tick_duration_seconds_count{region="(instances)"} 7`, `tick_duration_seconds_count{region="Home"} 1`)
		h.metrics.Forget(first)
		h.metrics.Forget(home)
		if text := h.scrape(`tick_duration_seconds_count{region="(instances)"} 7`); strings.Contains(text, "room of") || strings.Contains(text, "Home") {
			t.Error(text)
		}
	})
}

func TestSavedTicksStayUnderTheirLimit(t *testing.T) {
	h, id := &watchedHost{t: t, folder: t.TempDir()}, uuid.UUID{1}
	notes := filepath.Join(h.folder, "notes.json")
	check(t, os.WriteFile(notes, nil, 0o600))
	spikes := h.spikes(5 * 4096)
	for n := range 20 {
		check(t, spikes.Save(id, []profile.Tick{{Header: profile.Header{Number: uint64(n), Start: time.Unix(int64(n), 0), Duration: profile.Time(n % 17)}}}))
	}
	kept := func(limit int64) (numbers []uint64) {
		for _, tick := range h.spikes(limit).Longest(id, 100) {
			numbers = append(numbers, tick.Number)
		}
		return numbers
	}
	all := kept(1 << 20)
	files, err := filepath.Glob(filepath.Join(h.folder, "0*"))
	check(t, err)
	check(t, os.Truncate(files[len(files)-1], 20))
	if got := fmt.Sprint(all, kept(3*4096), spikes.Longest(uuid.UUID{2}, 100)); got != "[16 15 19 18 17] [18 17] []" {
		t.Error(got)
	}
	_, err = os.Stat(notes)
	check(t, err)
}
