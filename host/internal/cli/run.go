package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/api"
	"github.com/heartland-sim/heartland/host/internal/demo"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/host/internal/metrics"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
)

const (
	mostBots      = 100_000
	defaultListen = "127.0.0.1:9000"
	defaultData   = "heartland-data"
)

// runCommand is `heartland run`.
type runCommand struct {
	extensions Extensions
	config     hosting.Config
	listen     string
	bots       int
	ephemeral  bool

	command *cobra.Command
	screen  *terminal.Screen
	logger  *slog.Logger
	metrics *metrics.Metrics
	// token is the admin's, or empty if no port is open.
	token string

	services services
	// The services fill these in for one another.
	api    api.Services
	people link.Handler
	tls    *tls.Config
}

func newRunCommand(extensions Extensions) *cobra.Command {
	run := &runCommand{extensions: extensions, config: hosting.Config{Definitions: extensions.Definitions}}
	run.command = &cobra.Command{
		Use:   "run [ARCHIVE]",
		Short: "Run the regions of a data folder, an archive or the built-in demo",
		Long: "Run the regions of a data folder. ARCHIVE fills an empty folder, and resumes one that it filled.\n" +
			"With no archive and no stored region the demo runs, and keeps nothing unless --data is given.",
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), run.checkFlags),
		RunE: func(command *cobra.Command, arguments []string) error {
			err := run.execute(command.Context(), strings.Join(arguments, ""))
			if errors.Is(err, context.Canceled) {
				run.logger.Info("stopped while loading")
				return nil
			}
			return err
		},
	}
	flags, each := run.command.Flags(), &run.config.Region
	flags.StringVar(&run.config.Data, "data", defaultData, "keep regions in this `folder`")
	flags.BoolVar(&run.ephemeral, "ephemeral", false, "keep nothing")
	flags.StringArrayVar(&run.config.Templates, "templates", nil, "load templates from this TOML file or folder, as well as from DATA/templates (`path`; may be repeated)")
	flags.StringVar(&run.listen, "listen", defaultListen, "serve HTTP at this `address`")
	flags.Float64Var(&each.Hz, "hz", region.DefaultHz, "beats a second, from 1 to 120")
	flags.IntVar(&each.Workers, "workers", 0, "goroutines that share a region's beat (default one for each processor)")
	flags.Uint64Var(&each.Seed, "seed", 1, "seed of the regions' random sources")
	flags.DurationVar(&each.SaveInterval, "save-interval", region.DefaultSaveInterval, "the most that the store lags behind the simulation")
	flags.IntVar(&run.bots, "bots", 0, fmt.Sprintf("wandering bots to add to each region (default 0, or %d in the demo)", demo.Bots))
	flags.Uint64Var(&run.config.Run.Ticks, "ticks", 0, "stop after this many beats and print a summary; opens no port without --listen")
	flags.BoolVar(&run.config.Run.Fast, "fast", false, "do not sleep between beats")
	addJSONFlag(run.command)
	run.services = newServices(run)
	return run.command
}

func (run *runCommand) checkFlags(command *cobra.Command, arguments []string) error {
	if err := run.services.check(); err != nil {
		return err
	}
	given, each := command.Flags().Changed, run.config.Region
	switch _, _, addressErr := net.SplitHostPort(run.listen); {
	case !(each.Hz >= region.MinHz && each.Hz <= region.MaxHz):
		return fmt.Errorf("--hz must be from %d to %d", region.MinHz, region.MaxHz)
	case given("workers") && (each.Workers < 1 || each.Workers > region.MaxWorkers):
		return fmt.Errorf("--workers must be from 1 to %d", region.MaxWorkers)
	case run.bots < 0 || run.bots > mostBots:
		return fmt.Errorf("--bots must be from 0 to %d", mostBots)
	case given("ticks") && run.config.Run.Ticks == 0:
		return errors.New("--ticks must be at least 1")
	case each.SaveInterval <= 0:
		return errors.New("--save-interval must be more than 0")
	case given("data") && run.ephemeral:
		return errors.New("--data cannot go with --ephemeral")
	case run.config.Data == "" || slices.Contains(arguments, ""):
		return errors.New("a path is empty")
	case addressErr != nil:
		return fmt.Errorf("--listen takes host:port, such as %s: %w", defaultListen, addressErr)
	}
	return nil
}

func (run *runCommand) execute(ctx context.Context, archivePath string) (err error) {
	run.screen = terminal.NewScreen(run.command.ErrOrStderr())
	run.logger = slog.New(slog.NewTextHandler(run.screen, nil))
	start, registry, meters := time.Now(), metrics.New(), newMeters(run.screen, run.logger)
	defer meters.stop()
	run.metrics, run.config.Region.Logger = registry, run.logger
	run.config.OnClose = func(r *region.Region) { run.services.closed(r); registry.Forget(r); meters.forget(r) }
	run.config.Region.Setup = func(s *region.Scene) error {
		s.OnBeat(registry.Observer(s.Region()))
		s.OnBeat(meters.observer(s.Region()))
		if err := run.services.setUp(s); err != nil {
			return err
		}
		return run.extensions.setUp(s)
	}
	stopServices := sync.OnceValue(run.services.stop)
	defer func() { err = cmp.Or(err, stopServices(), run.services.release()) }()
	if err := run.services.prepare(ctx); err != nil {
		return err
	}

	// Before loading, so that a port in use fails at once and health checks answer meanwhile.
	var server *api.Server
	closeServer := func() error { return nil }
	if run.config.Run.Ticks == 0 || run.command.Flags().Changed("listen") {
		if server, err = run.httpOptions().Listen(ctx, run.listen, registry.Handler(), run.logger); err != nil {
			return err
		}
		closeServer = sync.OnceValue(server.Close)
		defer func() { _ = closeServer() }() // for when there is no host; otherwise it is reported below
	}
	h, err := run.open(ctx, archivePath)
	if err != nil {
		return err
	}
	closeHost := sync.OnceValue(func() error { return errors.Join(stopServices(), closeServer(), h.Close()) })
	defer func() { err = cmp.Or(err, closeHost()) }()
	if err := run.start(ctx, h, server, start); err != nil {
		return err
	}
	h.Wait(ctx)
	summary, err := meters.summary(context.WithoutCancel(ctx), h)
	// The summary comes last, so that it is never printed for a run that was not saved.
	if err = cmp.Or(closeHost(), err); err != nil {
		return err
	}
	meters.stop()
	return printReport(run.command, summary)
}

func (run *runCommand) start(ctx context.Context, h *hosting.Host, server *api.Server, began time.Time) (err error) {
	if h.Origin() == demoOrigin && !run.command.Flags().Changed("bots") {
		run.bots = demo.Bots
	}
	regions, total := mainRegions(h), region.Counts{}
	for _, r := range regions {
		err := r.Do(ctx, func(s *region.Scene) error {
			err := demo.AddBots(s, run.bots)
			total.Linksets, total.Parts = total.Linksets+s.Counts().Linksets, total.Parts+s.Counts().Parts
			return err
		})
		if err != nil {
			return err
		}
	}
	isNew := false
	if server != nil {
		if run.token, isNew, err = adminToken(run.config.Data); err != nil {
			return err
		}
	}
	if err := run.services.start(ctx, h); err != nil {
		return err
	}
	for _, ready := range run.extensions.Ready {
		if err := ready(ctx, h); err != nil {
			return err
		}
	}
	if server != nil {
		if err := server.Serve(h, run.token, run.api); err != nil {
			return err
		} else if isNew {
			run.logger.Info("listening", "link", server.URL()+"/#token="+run.token)
		} else if run.config.Data == "" {
			run.logger.Info("listening", "link", server.URL(), "token_variable", tokenVariable)
		} else {
			run.logger.Info("listening", "link", server.URL(), "token_file", filepath.Join(run.config.Data, tokenFile))
		}
	}
	h.Begin()
	run.logger.Info("running", "regions", len(regions), "linksets", total.Linksets, "parts", total.Parts,
		"data", cmp.Or(run.config.Data, "none"), "loaded_in", time.Since(began).Round(time.Millisecond))
	return nil
}

// mainRegions leaves out instances.
func mainRegions(h *hosting.Host) []*region.Region {
	return slices.DeleteFunc(h.Loaded(), func(r *region.Region) bool {
		info, err := h.Info(r.Name())
		return err != nil || info.Instance
	})
}
