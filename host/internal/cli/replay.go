package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
)

// replayCommand is `heartland replay`.
type replayCommand struct {
	extensions      Extensions
	workers, repeat int
	stop            uint64
	profile         string
	info, hashes    bool
}

func newReplayCommand(extensions Extensions) *cobra.Command {
	c := &replayCommand{extensions: extensions}
	command := &cobra.Command{
		Use: "replay FILE", Short: "Run a recording again, and check its state hash on each tick",
		Args: cobra.MatchAll(exactly("FILE"), c.checkFlags),
		RunE: func(command *cobra.Command, arguments []string) error {
			result, err := c.execute(command, arguments[0])
			if result != nil {
				err = cmp.Or(printReport(command, result), err)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", arguments[0], err)
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.IntVar(&c.workers, "workers", 0, "goroutines that share a beat (default one for each processor)")
	flags.Uint64Var(&c.stop, "stop-at", 0, "stop after this `tick`")
	flags.StringVar(&c.profile, "cpu-profile", "", "repeat the tick of --stop-at under the CPU profiler, and write the profile to this `file`")
	flags.IntVar(&c.repeat, "repeat", 0, fmt.Sprintf("how many times to run that tick (default: for %v)", profileTime))
	flags.BoolVar(&c.hashes, "hashes", false, "list every tick with its hash and its times")
	flags.BoolVar(&c.info, "info", false, "only describe the recording, which any build can")
	addJSONFlag(command)
	return command
}

func (c *replayCommand) checkFlags(command *cobra.Command, _ []string) error {
	switch given := command.Flags().Changed; {
	case given("workers") && (c.workers < 1 || c.workers > region.MaxWorkers):
		return fmt.Errorf("--workers must be from 1 to %d", region.MaxWorkers)
	case given("stop-at") && c.stop == 0:
		return errors.New("--stop-at must be at least 1")
	case given("cpu-profile") && (c.stop == 0 || c.profile == ""):
		return errors.New("--cpu-profile needs a file, and a tick to repeat: give it with --stop-at")
	case given("repeat") && (c.profile == "" || c.repeat < 1):
		return errors.New("--repeat needs --cpu-profile, and must be at least 1")
	}
	return nil
}

// execute returns a report whenever it has got as far as the header.
func (c *replayCommand) execute(command *cobra.Command, path string) (result *replayReport, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	header, err := region.ReadRecordingHeader(file)
	if err != nil {
		return nil, err
	}
	result = &replayReport{Recording: header, Warnings: append([]string{}, header.Warnings...), Slowest: []replayedTick{}}
	if c.info {
		return result, nil
	} else if c.stop > 0 && (c.stop < header.FirstTick || c.stop-header.FirstTick >= header.Ticks) {
		return nil, fmt.Errorf("it has no tick %d: it has %s from tick %d", c.stop, countOf(int(header.Ticks), "tick"), header.FirstTick)
	}
	catalog := region.NewCatalog()
	_, err = file.Seek(0, io.SeekStart)
	if err := cmp.Or(err, catalog.Add(c.extensions.Definitions...)); err != nil {
		return nil, err
	}
	logger := slog.New(slog.NewTextHandler(terminal.NewScreen(command.ErrOrStderr()), &slog.HandlerOptions{Level: slog.LevelError}))
	var replay *region.Replay
	pprof.Do(command.Context(), beatLabel, func(context.Context) { // which its workers inherit
		replay, err = region.OpenReplay(file, region.Config{Workers: c.workers, Catalog: catalog, Setup: c.extensions.setUp, Logger: logger})
	})
	if err == nil {
		result.Warnings = replay.Warnings
		err = errors.Join(c.play(command.Context(), replay, result), replay.Close())
	}
	result.Matches = err == nil
	errors.As(err, &result.Difference)
	return result, err
}

func (c *replayCommand) play(ctx context.Context, replay *region.Replay, result *replayReport) error {
	for next := replay.Header.FirstTick; c.stop == 0 || next <= c.stop; next++ {
		var beat region.ReplayedBeat
		var err error
		if next == c.stop && c.profile != "" {
			beat, result.Profile, err = profileBeat(ctx, replay, c.profile, c.repeat)
		} else if beat, err = replay.Step(); errors.Is(err, io.EOF) && result.Ticks == replay.Header.Ticks {
			return nil
		} else if errors.Is(err, io.EOF) {
			err = fmt.Errorf("it ends after %d of its %d ticks", result.Ticks, replay.Header.Ticks)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		result.add(beat, c.hashes, next == c.stop)
	}
	return nil
}

type replayReport struct {
	Recording region.RecordingHeader `json:"recording"`
	Warnings  []string               `json:"warnings"`
	// Matches says that every tick asked for came to its recorded hash. Ticks counts those that did.
	Matches    bool               `json:"matches"`
	Ticks      uint64             `json:"ticks"`
	Difference *region.Difference `json:"difference"`
	// Last is the last tick that matched, and Slowest those that took longest when they were recorded.
	Last    *replayedTick  `json:"last"`
	Slowest []replayedTick `json:"slowest"`
	Hashes  []replayedTick `json:"hashes,omitempty"`
	// Systems is those of the tick of --stop-at.
	Systems []replayedSystem `json:"systems,omitempty"`
	Profile *beatProfile     `json:"profile,omitempty"`
}

type replayedTick struct {
	Tick       uint64  `json:"tick"`
	StateHash  string  `json:"state_hash"`
	RecordedMs float64 `json:"recorded_ms"`
	ReplayedMs float64 `json:"replayed_ms"`
	// System took most of the replayed time.
	System string `json:"system"`
}

type replayedSystem struct {
	Name     string  `json:"name"`
	Ms       float64 `json:"ms"`
	Entities int     `json:"entities"`
}

func (r *replayReport) add(beat region.ReplayedBeat, listed, detailed bool) {
	const slowest = 5
	ms := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	heaviest := slices.MaxFunc(beat.Systems, func(a, b region.SystemReport) int { return cmp.Compare(a.Duration, b.Duration) })
	r.Last = &replayedTick{beat.Tick, fmt.Sprintf("%016x", beat.Hash), ms(beat.Recorded), ms(beat.Duration), heaviest.Name}
	r.Ticks, r.Slowest = r.Ticks+1, append(r.Slowest, *r.Last)
	slices.SortStableFunc(r.Slowest, func(a, b replayedTick) int { return cmp.Compare(b.RecordedMs, a.RecordedMs) })
	if r.Slowest = r.Slowest[:min(len(r.Slowest), slowest)]; listed {
		r.Hashes = append(r.Hashes, *r.Last)
	}
	for i := 0; detailed && i < len(beat.Systems); i++ {
		r.Systems = append(r.Systems, replayedSystem{beat.Systems[i].Name, ms(beat.Systems[i].Duration), beat.Systems[i].Entities})
	}
}

func (r *replayReport) writeText(out io.Writer) {
	h, table := &r.Recording, newTable(out)
	fmt.Fprintf(table, "Region\t%s: %d linksets, %d parts, %v Hz\n", terminal.Text(h.Region), h.Linksets, h.Parts, h.Hz)
	fmt.Fprintf(table, "Recorded\t%s with %s, by %s\n", h.Recorded.Format(time.RFC3339), countOf(h.Workers, "worker"), terminal.Text(h.Build))
	fmt.Fprintf(table, "Ticks\t%d from tick %d; it ended because %s\n", h.Ticks, h.FirstTick, terminal.Text(h.Ended))
	if len(h.Overruns) > 0 {
		fmt.Fprintf(table, "Overruns\t%v\n", h.Overruns)
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(table, "Warning\t%s\n", terminal.Text(warning))
	}
	if r.Last != nil {
		fmt.Fprintf(table, "Matched\t%s, up to tick %d with the state hash %s\n", countOf(int(r.Ticks), "tick"), r.Last.Tick, r.Last.StateHash)
	}
	if p := r.Profile; p != nil {
		fmt.Fprintf(table, "Profile\t%s: %s of the tick, %.3f ms on average\n", terminal.Text(p.File), countOf(p.Runs, "run"), p.MeanMs)
	}
	title, ticks := "SLOWEST TICKS", r.Slowest
	if r.Hashes != nil {
		title, ticks = "TICK", r.Hashes
	}
	for i, t := range ticks {
		if i == 0 {
			fmt.Fprintf(table, "\n%s\tSTATE HASH\tRECORDED MS\tREPLAYED MS\tMOSTLY\n", title)
		}
		fmt.Fprintf(table, "%d\t%s\t%.3f\t%.3f\t%s\n", t.Tick, t.StateHash, t.RecordedMs, t.ReplayedMs, terminal.Text(t.System))
	}
	for i, s := range r.Systems {
		if i == 0 {
			fmt.Fprintf(table, "\nTICK %d\tMS\tENTITIES\n", r.Last.Tick)
		}
		fmt.Fprintf(table, "%s\t%.3f\t%d\n", terminal.Text(s.Name), s.Ms, s.Entities)
	}
	_ = table.Flush() // out keeps the error
}
