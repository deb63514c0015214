package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/monitor"
	"github.com/heartland-sim/heartland/region"
)

const (
	spikesFolder  = "profile"
	mostSpikesMiB = 1024
)

// profiling gives a running host its budgets, its watchdog and its saved ticks.
type profiling struct {
	run        *runCommand
	budgetText map[string]string
	budgets    map[string]time.Duration
	watchdog   time.Duration
	diskMiB    int64

	monitor *monitor.Monitor
	host    atomic.Pointer[hosting.Host]
}

func profileService(run *runCommand) service {
	p, flags := &profiling{run: run, monitor: monitor.New()}, run.command.Flags()
	flags.StringToStringVar(&p.budgetText, "budget", nil, "count and log a tick as slow if a system takes longer, as in collision=40ms (`SYSTEM=TIME`; may be repeated)")
	flags.DurationVar(&p.watchdog, "watchdog", 5*time.Second, "log the stack of a tick that has run this long; 0 turns it off")
	flags.Int64Var(&p.diskMiB, "profile-disk", 32, "keep at most this many `MiB` of the worst ticks in DATA/"+spikesFolder+"; 0 saves none")
	return service{
		check:   p.check,
		prepare: func(context.Context) error { run.metrics.Classify(p.isInstance); return nil },
		setUp: func(s *region.Scene) error {
			s.Region().Profile().SetBudgets(p.budgets)
			p.monitor.Add(s.Region())
			return nil
		},
		start:   p.start,
		closed:  p.monitor.Remove,
		release: func() error { p.monitor.Stop(); return nil }, // so that a tick which holds up the stop is reported
	}
}

func (p *profiling) check() (err error) {
	switch {
	case p.watchdog < 0:
		return errors.New("--watchdog must be 0 or more")
	case p.diskMiB < 0 || p.diskMiB > mostSpikesMiB:
		return fmt.Errorf("--profile-disk must be from 0 to %d", mostSpikesMiB)
	}
	p.budgets, err = parseBudgets(p.budgetText)
	return err
}

func parseBudgets(texts map[string]string) (map[string]time.Duration, error) {
	budgets := map[string]time.Duration{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		budget, err := time.ParseDuration(strings.TrimSpace(texts[name]))
		if err != nil || budget <= 0 {
			return nil, fmt.Errorf("--budget %s: %q is not a time above 0, such as 40ms", name, texts[name])
		}
		budgets[strings.TrimSpace(name)] = budget
	}
	return budgets, nil
}

// checkBudgetNames refuses a budget that would never apply.
func checkBudgetNames(budgets map[string]time.Duration, systems []string) error {
	for _, name := range slices.Sorted(maps.Keys(budgets)) {
		if !slices.Contains(systems, name) {
			return fmt.Errorf("--budget: there is no system %q: choose from %s", name, strings.Join(systems, ", "))
		}
	}
	return nil
}

func (p *profiling) isInstance(r *region.Region) (instance, known bool) {
	h := p.host.Load()
	if h == nil {
		return false, false
	}
	info, err := h.Info(r.ID().String())
	return info.Instance, err == nil
}

func (p *profiling) start(ctx context.Context, h *hosting.Host) error {
	run := p.run
	p.host.Store(h)
	if err := p.checkSystems(ctx, h); err != nil && len(run.extensions.Setup)+len(run.extensions.Ready) == 0 {
		return err
	} else if err != nil {
		run.logger.Warn("a budget applies only if a plug-in adds its system", "cause", err)
	}
	if run.config.Data != "" && p.diskMiB > 0 {
		spikes, err := monitor.OpenSpikes(filepath.Join(run.config.Data, spikesFolder), p.diskMiB<<20)
		if run.api.Spikes = spikes; err != nil {
			run.logger.Warn("the worst ticks may not be saved", "error", err)
		}
	}
	p.monitor.Start(monitor.Config{Logger: run.logger, Watchdog: p.watchdog, Spikes: run.api.Spikes, IsInstance: p.isInstance})
	return nil
}

func (p *profiling) checkSystems(ctx context.Context, h *hosting.Host) error {
	regions := h.Loaded()
	if len(regions) == 0 || len(p.budgets) == 0 {
		return nil
	}
	return regions[0].Do(ctx, func(s *region.Scene) error { return checkBudgetNames(p.budgets, s.Systems()) })
}
