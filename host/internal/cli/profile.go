package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/remote"
	"github.com/heartland-sim/heartland/region/profile"
)

const mostOffenders = 1000

// profileCommand is `heartland profile`.
type profileCommand struct {
	command  *cobra.Command
	host     hostFlags
	headless headlessProfile
	region   string
	filter   profile.Filter
	top      int
	tick     uint64
	trace    string

	watch, saved bool
}

func profileCommands(extensions Extensions) []*cobra.Command {
	p := &profileCommand{headless: headlessProfile{extensions: extensions}}
	p.command = &cobra.Command{
		Use:   "profile [ARCHIVE]",
		Short: "Show where a region's ticks go, on a running host or for an archive",
		Long: "Show each system's time, the worst ticks and what they were spent on, for a region of a running host.\n" +
			"With ARCHIVE, run that here, as fast as it goes and keeping nothing, to see what it would cost.",
		Example: "  heartland profile --last 30s\n  heartland profile --watch\n  heartland profile region.oar --bots 200 --json > new.json",
		Args:    cobra.MatchAll(cobra.MaximumNArgs(1), p.checkFlags),
		RunE: func(_ *cobra.Command, arguments []string) error {
			if len(arguments) > 0 {
				return p.ofArchive(arguments[0])
			}
			return p.ofHost()
		},
	}
	p.host.add(p.command, "http://"+defaultListen)
	flags := p.command.Flags()
	flags.StringVar(&p.region, "region", "", "the `name` of the region, if there are several")
	flags.DurationVar(&p.filter.Window, "last", 0, "only the ticks of this last stretch of time, such as 30s")
	flags.DurationVar(&p.filter.Min, "min", 0, "only the ticks that took at least this long, such as 50ms")
	flags.IntVar(&p.top, "top", 5, "list this many worst ticks, and offenders of each kind")
	flags.Uint64Var(&p.tick, "tick", 0, "show the tick with this `number` in full")
	flags.StringVar(&p.trace, "trace", "", "also write a Chrome trace, for Perfetto, to this `file`")
	flags.BoolVar(&p.watch, "watch", false, "show a host's last five seconds again each second, until interrupted")
	flags.BoolVar(&p.saved, "saved", false, "list the worst ticks that a host has on disk, from earlier runs too")
	p.headless.addFlags(p.command)
	addJSONFlag(p.command)
	p.command.AddCommand(newCompareCommand())
	return []*cobra.Command{p.command}
}

func (p *profileCommand) checkFlags(command *cobra.Command, arguments []string) error {
	given := command.Flags().Changed
	misplaced, because := headlessFlags, "needs an ARCHIVE"
	if len(arguments) > 0 {
		misplaced, because = []string{"host", "token-file", "watch", "saved", "last"}, "is for a running host, not an ARCHIVE"
	}
	for _, name := range misplaced {
		if given(name) {
			return fmt.Errorf("--%s %s", name, because)
		}
	}
	switch {
	case len(arguments) > 0 && arguments[0] == "" || given("trace") && p.trace == "":
		return errors.New("a path is empty")
	case p.filter.Window < 0 || p.filter.Min < 0:
		return errors.New("--last and --min must be 0 or more")
	case p.top < 1 || p.top > mostOffenders:
		return fmt.Errorf("--top must be from 1 to %d", mostOffenders)
	case given("tick") && p.tick == 0:
		return errors.New("--tick counts from 1")
	case p.watch && (p.saved || given("tick") || given("trace")):
		return errors.New("--watch cannot go with --saved, --tick or --trace")
	case p.saved && given("last"):
		return errors.New("--saved cannot go with --last")
	}
	return p.headless.check(command)
}

func (p *profileCommand) ofHost() error {
	client, err := p.host.connect()
	if err != nil {
		return err
	}
	l := live{Client: client, ctx: p.command.Context()}
	if p.region, err = l.regionOr(p.region); err != nil {
		return err
	}
	if p.watch {
		return p.watchHost(l)
	}
	result, err := p.fetch(l)
	if err != nil {
		return err
	}
	err = writeOptional(p.trace, func(out io.Writer) error {
		response, err := l.Send(l.ctx, http.MethodGet, p.path(0, "trace"), nil)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, response.Body)
		return errors.Join(err, response.Body.Close())
	})
	if err != nil {
		return err
	}
	return printReport(p.command, result)
}

// path is that of one of the region's profile routes, with the filters and a limit unless it is 0.
func (p *profileCommand) path(limit int, segments ...string) string {
	query := url.Values{}
	for name, span := range map[string]time.Duration{"window": p.filter.Window, "at_least": p.filter.Min} {
		if span > 0 {
			query.Set(name, span.String())
		}
	}
	if p.saved {
		query.Set("saved", "true")
	}
	if limit > 0 {
		query.Set("limit", strconv.Itoa(limit))
	}
	return remote.Path(query, append([]string{"regions", p.region, "profile"}, segments...)...)
}

func (p *profileCommand) fetch(l live) (report, error) {
	switch {
	case p.saved && p.tick > 0:
		var list tickList
		err := l.call(http.MethodGet, p.path(mostOffenders, "worst"), nil, &list)
		for _, tick := range list.Ticks {
			if tick.Number == p.tick {
				return &tickReport{tick}, nil
			}
		}
		return nil, cmp.Or(err, fmt.Errorf("tick %d is not among the saved ticks", p.tick))
	case p.saved:
		list := &tickList{}
		return list, l.call(http.MethodGet, p.path(p.top, "worst"), nil, list)
	case p.tick > 0:
		tick := &tickReport{}
		return tick, l.call(http.MethodGet, remote.Path(nil, "regions", p.region, "profile", "ticks", strconv.FormatUint(p.tick, 10)), nil, tick)
	}
	whole := &profileReport{}
	return whole, l.call(http.MethodGet, p.path(p.top), nil, whole)
}

// writeOptional writes a file unless its path is empty.
func writeOptional(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
