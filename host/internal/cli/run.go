package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/api"
	"github.com/heartland-sim/heartland/host/internal/demo"
	"github.com/heartland-sim/heartland/host/internal/metrics"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
)

const mostBots = 100_000

// runCommand is `heartland run`.
type runCommand struct {
	extensions Extensions
	config     region.Config
	options    region.RunOptions
	listen     string
	bots       int
}

func newRunCommand(extensions Extensions) *cobra.Command {
	run := &runCommand{extensions: extensions}
	command := &cobra.Command{
		Use:   "run [ARCHIVE]",
		Short: "Simulate a region archive, or the built-in demo",
		Args:  cobra.MatchAll(cobra.MaximumNArgs(1), run.checkFlags),
		RunE:  run.execute,
	}
	flags := command.Flags()
	flags.StringVar(&run.listen, "listen", "127.0.0.1:9000", "serve HTTP at this `address`")
	flags.Float64Var(&run.config.Hz, "hz", region.DefaultHz, "beats a second, from 1 to 120")
	flags.IntVar(&run.config.Workers, "workers", 0, "goroutines that share a beat (default one for each processor)")
	flags.Uint64Var(&run.config.Seed, "seed", 1, "seed of the region's random source")
	flags.IntVar(&run.bots, "bots", 0, fmt.Sprintf("wandering bots to add (default 0, or %d in the demo)", demo.Bots))
	flags.Uint64Var(&run.options.Ticks, "ticks", 0, "stop after this many beats and print a summary; opens no port without --listen")
	flags.BoolVar(&run.options.Fast, "fast", false, "do not sleep between beats")
	flags.Bool("ephemeral", false, "keep nothing")
	addJSONFlag(command)
	return command
}

func (run *runCommand) checkFlags(command *cobra.Command, _ []string) error {
	given := command.Flags().Changed
	switch _, _, addressErr := net.SplitHostPort(run.listen); {
	case !(run.config.Hz >= region.MinHz && run.config.Hz <= region.MaxHz):
		return fmt.Errorf("--hz must be from %d to %d", region.MinHz, region.MaxHz)
	case given("workers") && (run.config.Workers < 1 || run.config.Workers > region.MaxWorkers):
		return fmt.Errorf("--workers must be from 1 to %d", region.MaxWorkers)
	case run.bots < 0 || run.bots > mostBots:
		return fmt.Errorf("--bots must be from 0 to %d", mostBots)
	case given("ticks") && run.options.Ticks == 0:
		return errors.New("--ticks must be at least 1")
	case addressErr != nil:
		return fmt.Errorf("--listen takes host:port, such as 127.0.0.1:9000: %w", addressErr)
	}
	return nil
}

func (run *runCommand) execute(command *cobra.Command, arguments []string) (err error) {
	ctx, screen := command.Context(), terminal.NewScreen(command.ErrOrStderr())
	logger := slog.New(slog.NewTextHandler(screen, nil))
	run.config.Logger = logger

	// Before loading, so that a port in use fails at once and health checks answer meanwhile.
	var ready atomic.Bool
	registry := metrics.New()
	if run.options.Ticks == 0 || command.Flags().Changed("listen") {
		server, listenErr := api.Listen(ctx, run.listen, api.Config{Metrics: registry.Handler(), Logger: logger, Ready: func() error {
			if !ready.Load() {
				return errors.New("the region is loading")
			}
			return nil
		}})
		if listenErr != nil {
			return listenErr
		}
		defer func() { err = errors.Join(err, server.Close()) }()
		logger.Info("listening", "metrics", server.URL()+"/metrics")
	}

	start := time.Now()
	r, err := run.open(ctx, screen, arguments)
	if errors.Is(err, context.Canceled) {
		logger.Info("stopped while loading")
		return nil
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	if len(arguments) == 0 && !command.Flags().Changed("bots") {
		run.bots = demo.Bots
	}

	totals := &totals{}
	err = r.Edit(func(s *region.Scene) error {
		s.OnBeat(totals.record)
		s.OnBeat(registry.Observer(r))
		if err := demo.AddBots(s, run.bots); err != nil {
			return err
		}
		for _, start := range run.extensions.Start {
			if err := start(s); err != nil {
				return err
			}
		}
		counts := s.Counts()
		logger.Info("running", "region", r.Name(), "linksets", counts.Linksets, "parts", counts.Parts, "loaded_in", time.Since(start).Round(time.Millisecond))
		return nil
	})
	if err != nil {
		return err
	}
	ready.Store(true)
	stopStatus := showStatus(r, screen, logger)
	r.Run(ctx, run.options)
	stopStatus()
	return printReport(command, totals.summary(r))
}

func (run *runCommand) open(ctx context.Context, screen *terminal.Screen, arguments []string) (*region.Region, error) {
	if len(arguments) == 0 {
		return demo.New(run.config)
	}
	progress, end := screen.Progress("Loading " + filepath.Base(arguments[0]))
	defer end()
	return region.Load(ctx, arguments[0], run.config, progress)
}
