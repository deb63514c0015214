package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/bots"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

const (
	mostConnectedBots = 10_000
	longestBotRun     = 24 * time.Hour
)

func botCommands(Extensions) []*cobra.Command {
	var flags hostFlags
	var config bots.Config
	command := &cobra.Command{
		Use: "bots", Short: "Load a running host with clients that walk about",
		Long: "Connect clients over WebSocket. Each gets a guest avatar, walks about and mirrors what it sees.\n" +
			"The report covers the time after all have joined. The exit status is 1 if any was refused or dropped.",
		Args: cobra.MatchAll(cobra.NoArgs, func(*cobra.Command, []string) error {
			switch {
			case config.Count < 1 || config.Count > mostConnectedBots:
				return fmt.Errorf("--count must be from 1 to %d", mostConnectedBots)
			case config.Duration <= 0 || config.Duration > longestBotRun:
				return errors.New("--duration must be more than 0, and at most 24h")
			case strings.ContainsAny(config.Region, "\r\n"):
				return errors.New("--region holds a line break")
			}
			return nil
		}),
		RunE: func(command *cobra.Command, _ []string) error {
			host, err := flags.connect()
			if err != nil {
				return err
			}
			config.Host, config.Token = host.Credentials()
			config.OnJoined = func(count int) {
				fmt.Fprintf(command.ErrOrStderr(), "%s joined, walking for %v\n", countOf(count, "bot"), config.Duration)
			}
			result, err := bots.Run(command.Context(), config)
			if err == nil {
				err = printReport(command, botReport(result))
			}
			if failed := result.Bots - result.Joined + result.Dropped; err == nil && failed > 0 {
				err = fmt.Errorf("%s failed", countOf(failed, "bot"))
			}
			return err
		},
	}
	flags.add(command, "http://"+defaultListen)
	command.Flags().IntVarP(&config.Count, "count", "n", 100, "how many bots")
	command.Flags().DurationVar(&config.Duration, "duration", 30*time.Second, "how long they walk once all have joined")
	command.Flags().StringVar(&config.Region, "region", "", "the region's `name` (default: the host chooses)")
	command.Flags().Uint64Var(&config.Seed, "seed", 1, "seed of where they walk")
	addJSONFlag(command)
	return []*cobra.Command{command}
}

type botReport bots.Report

func (r botReport) writeText(out io.Writer) {
	table := newTable(out)
	fmt.Fprintf(table, "bots\t%d of %d joined in %.1f s, %d dropped in %.1f s\n", r.Joined, r.Bots, r.JoinSeconds, r.Dropped, r.Seconds)
	fmt.Fprintf(table, "tick rate\t%.2f of %.4g a second, as the bots saw it\n", r.TickRate, r.Hz)
	fmt.Fprintf(table, "first view\t%s\n", r.FirstViewMS)
	fmt.Fprintf(table, "steering\t%s, until the turn was seen\n", r.SteerMS)
	fmt.Fprintf(table, "each bot\t%.0f objects in view; each second %.1f frames, %.0f updates, %.1f KiB\n",
		r.Objects, r.FramesPerSecond, r.UpdatesPerSecond, r.BytesPerSecond/1024)
	for _, failure := range r.Failures {
		fmt.Fprintf(table, "failure\t%s: %s\n", countOf(failure.Bots, "bot"), terminal.Text(failure.Cause))
	}
	_ = table.Flush() // out keeps the error
}
