package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/pprof"
	"time"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/demo"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/monitor"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/profile"
)

// mostKeptTicks bounds the ticks of an archive's run that blame and traces cover.
const mostKeptTicks = 2048

var headlessFlags = []string{"ticks", "bots", "hz", "workers", "seed", "templates", "budget", "cpu-profile"}

// headlessProfile runs an archive for its profile.
type headlessProfile struct {
	extensions Extensions
	config     hosting.Config
	bots       int
	budgetText map[string]string
	budgets    map[string]time.Duration
	cpuProfile string
}

func (h *headlessProfile) addFlags(command *cobra.Command) {
	flags, each := command.Flags(), &h.config.Region
	flags.Uint64Var(&h.config.Run.Ticks, "ticks", 330, "run an archive for this many beats")
	flags.IntVar(&h.bots, "bots", 0, "add this many wandering bots to an archive")
	flags.Float64Var(&each.Hz, "hz", region.DefaultHz, "an archive's beats a second, which sets the budget of a tick")
	flags.IntVar(&each.Workers, "workers", 0, "goroutines that share an archive's beat (default one for each processor)")
	flags.Uint64Var(&each.Seed, "seed", 1, "seed of an archive's random source")
	flags.StringArrayVar(&h.config.Templates, "templates", nil, "load an archive's templates from this TOML file or folder (`path`; may be repeated)")
	flags.StringToStringVar(&h.budgetText, "budget", nil, "count an archive's tick as slow if a system takes longer (`SYSTEM=TIME`; may be repeated)")
	flags.StringVar(&h.cpuProfile, "cpu-profile", "", "write a pprof profile of an archive's ticks to this `file`")
}

func (h *headlessProfile) check(command *cobra.Command) (err error) {
	switch each := h.config.Region; {
	case h.config.Run.Ticks == 0:
		return errors.New("--ticks must be at least 1")
	case h.bots < 0 || h.bots > mostBots:
		return fmt.Errorf("--bots must be from 0 to %d", mostBots)
	case !(each.Hz >= region.MinHz && each.Hz <= region.MaxHz):
		return fmt.Errorf("--hz must be from %d to %d", region.MinHz, region.MaxHz)
	case command.Flags().Changed("workers") && (each.Workers < 1 || each.Workers > region.MaxWorkers):
		return fmt.Errorf("--workers must be from 1 to %d", region.MaxWorkers)
	}
	h.budgets, err = parseBudgets(h.budgetText)
	return err
}

func (p *profileCommand) ofArchive(path string) error {
	r, err := p.headless.run(p.command.Context(), terminal.NewScreen(p.command.ErrOrStderr()), path, p.region)
	if err != nil {
		return err
	}
	recorder := r.Profile()
	if err := writeOptional(p.trace, func(out io.Writer) error { return profile.WriteTrace(out, r.Name(), recorder.Timeline(p.filter)) }); err != nil {
		return err
	}
	if p.tick == 0 {
		return printReport(p.command, &profileReport{recorder.Report(p.filter, p.top)})
	}
	tick, kept := recorder.Tick(p.tick)
	if !kept {
		return fmt.Errorf("tick %d is among neither the last %d ticks of the run nor the worst", p.tick, min(p.headless.config.Run.Ticks, mostKeptTicks))
	}
	return printReport(p.command, &tickReport{tick})
}

// run returns the region, closed. An archive's other regions do not beat.
func (h *headlessProfile) run(ctx context.Context, screen *terminal.Screen, path, name string) (r *region.Region, err error) {
	if _, err := originOf(path, false); err != nil {
		return nil, err
	}
	h.config.Definitions, h.config.Run.Fast = h.extensions.Definitions, true
	h.config.Region.Setup, h.config.Region.Logger = h.extensions.setUp, slog.New(slog.NewTextHandler(screen, nil))
	host, err := hosting.Open(ctx, h.config)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, host.Close()) }()
	progress, end := stagedProgress(screen, path)
	_, err = host.Import(ctx, path, hosting.ImportRequest{Progress: progress})
	if end(); err != nil {
		return nil, err
	}
	if all := host.Regions(); name == "" && len(all) == 1 {
		name = all[0].Name
	} else if name == "" {
		return nil, fmt.Errorf("the archive has %s: name one with --region; 'heartland archive inspect' lists them", countOf(len(all), "region"))
	}
	if r, err = host.Region(ctx, name); err != nil {
		return nil, err
	}
	return r, h.beat(ctx, screen, host, r)
}

func (h *headlessProfile) beat(ctx context.Context, screen *terminal.Screen, host *hosting.Host, r *region.Region) error {
	ticks, capacity, done := h.config.Run.Ticks, monitor.RegionCapacity, make(chan struct{})
	capacity.Recent = int(min(ticks, mostKeptTicks))
	r.Profile().Keep(capacity)
	r.Profile().SetBudgets(h.budgets)
	err := r.Do(ctx, func(s *region.Scene) error {
		left := ticks
		s.OnBeat(func(*region.Beat) {
			if left--; left == 0 {
				close(done)
			}
		})
		return cmp.Or(checkBudgetNames(h.budgets, s.Systems()), demo.AddBots(s, h.bots))
	})
	if err != nil {
		return err
	}
	run := func() error {
		show, hide := screen.Progress("running " + r.Name())
		defer hide()
		hosting.BeginAlone(host, r)
		for due := time.Tick(time.Second / 4); ; {
			select {
			case <-done:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			case <-due:
				show(int64(r.Profile().Totals().Ticks.Count), int64(ticks))
			}
		}
	}
	if h.cpuProfile == "" {
		return run()
	}
	return writeOptional(h.cpuProfile, func(out io.Writer) error {
		if err := pprof.StartCPUProfile(out); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
		return run()
	})
}
