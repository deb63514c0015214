package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region/profile"
)

const maxProfileBytes = 64 << 20

var statistics = map[string]func(profile.Stats) profile.Time{
	"mean": func(s profile.Stats) profile.Time { return s.Mean },
	"p50":  func(s profile.Stats) profile.Time { return s.P50 },
	"p95":  func(s profile.Stats) profile.Time { return s.P95 },
	"p99":  func(s profile.Stats) profile.Time { return s.P99 },
	"max":  func(s profile.Stats) profile.Time { return s.Max },
}

// comparer is `heartland profile compare`.
type comparer struct {
	statistic, regressionText string
	budgetText                map[string]string
	noise                     time.Duration

	budgets map[string]time.Duration
	// regression is in percent, and nil if none is too much.
	regression *float64
}

type comparison struct {
	Statistic string         `json:"statistic"`
	Rows      []comparedTime `json:"rows"`
	Failures  int            `json:"failures"`
}

type comparedTime struct {
	Name string `json:"name"`
	// Before or After is nil if that profile lacks the row.
	Before  *profile.Time `json:"before_ms"`
	After   *profile.Time `json:"after_ms"`
	Budget  profile.Time  `json:"budget_ms,omitempty"`
	Failure string        `json:"failure,omitempty"`
}

func newCompareCommand() *cobra.Command {
	c := &comparer{}
	command := &cobra.Command{
		Use:   "compare [BEFORE] AFTER",
		Short: "Compare profiles saved with --json, and exit 1 past a budget or a regression",
		Args:  cobra.MatchAll(cobra.RangeArgs(1, 2), c.check),
		RunE: func(command *cobra.Command, paths []string) error {
			result, err := c.compare(paths)
			if err != nil {
				return err
			}
			return cmp.Or(printReport(command, result), foundAny(result.Failures, "failure"))
		},
	}
	flags := command.Flags()
	flags.StringVar(&c.statistic, "stat", "p95", "compare this `figure`: mean, p50, p95, p99 or max")
	flags.StringToStringVar(&c.budgetText, "budget", nil, "fail if AFTER has a system, a stage such as collision/solver, or the tick above this (`NAME=TIME`; may be repeated)")
	flags.StringVar(&c.regressionText, "regression", "", "fail if the tick or a system has grown by more than this `percentage`")
	flags.DurationVar(&c.noise, "noise", 100*time.Microsecond, "growth up to this is never a regression")
	addJSONFlag(command)
	return command
}

func (c *comparer) check(command *cobra.Command, paths []string) (err error) {
	if command.Flags().Changed("regression") {
		percent, err := strconv.ParseFloat(strings.TrimSuffix(c.regressionText, "%"), 64)
		if c.regression = &percent; err != nil || !(percent >= 0 && percent <= 1e6) {
			return fmt.Errorf("--regression: %q is not a percentage, such as 10%%", c.regressionText)
		}
	}
	switch {
	case statistics[c.statistic] == nil:
		return errors.New("--stat must be mean, p50, p95, p99 or max")
	case c.noise < 0:
		return errors.New("--noise must be 0 or more")
	case len(paths) == 1 && (c.regression != nil || len(c.budgetText) == 0):
		return errors.New("give two profiles, or one with only --budget")
	}
	c.budgets, err = parseBudgets(c.budgetText)
	return err
}

func readProfile(path string) (report profile.Report, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return report, err
	}
	// A shell on Windows may have saved it as UTF-16.
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxProfileBytes), unicode.BOMOverride(transform.Nop)))
	if err = errors.Join(err, file.Close()); err != nil {
		return report, err
	}
	switch err := json.Unmarshal(text, &report); {
	case report.Format == profile.ReportFormat && report.Version != profile.ReportVersion:
		return report, fmt.Errorf("%s is a profile of version %d, and this program reads version %d", path, report.Version, profile.ReportVersion)
	case err != nil || report.Format != profile.ReportFormat:
		return report, fmt.Errorf("%s is not a profile of at most %d MiB from 'heartland profile --json': %w", path, maxProfileBytes>>20, cmp.Or(err, errors.New("its format is another")))
	case report.Ticks == 0:
		return report, fmt.Errorf("%s has no ticks", path)
	}
	return report, nil
}

func (c *comparer) compare(paths []string) (*comparison, error) {
	result, places := &comparison{Statistic: c.statistic}, map[string]int{}
	// AFTER comes first, so that its order is the table's.
	for i, path := range slices.Backward(paths) {
		report, err := readProfile(path)
		if err != nil {
			return nil, err
		}
		isAfter := i == len(paths)-1
		put := func(name string, stats profile.Stats) {
			if _, known := places[name]; !known {
				places[name], result.Rows = len(result.Rows), append(result.Rows, comparedTime{Name: name, Budget: profile.Time(c.budgets[name])})
			}
			if row, value := &result.Rows[places[name]], statistics[c.statistic](stats); isAfter {
				row.After = &value
			} else {
				row.Before = &value
			}
		}
		for _, system := range append([]profile.Stats{report.Tick}, report.Systems...) {
			put(system.Name, system)
			for _, stage := range system.Stages {
				put(system.Name+"/"+stage.Name, stage)
			}
		}
	}
	for i := range result.Rows {
		if row := &result.Rows[i]; c.judge(row) {
			result.Failures++
		}
	}
	return result, checkBudgetNames(c.budgets, slices.Sorted(maps.Keys(places)))
}

// judge takes a missing time for 0, so a new system that costs something is a regression.
func (c *comparer) judge(row *comparedTime) (failed bool) {
	before, after := *cmp.Or(row.Before, new(profile.Time)), *cmp.Or(row.After, new(profile.Time))
	switch growth := after - before; {
	case row.Budget > 0 && after > row.Budget:
		row.Failure = fmt.Sprintf("over its budget of %v ms", row.Budget)
	case c.regression == nil || strings.Contains(row.Name, "/"): // a stage would only repeat its system's
	case growth > profile.Time(c.noise) && 100*float64(growth) > *c.regression*float64(before):
		row.Failure = fmt.Sprintf("grew by more than %v%%", *c.regression)
	}
	return row.Failure != ""
}

func (c *comparison) writeText(out io.Writer) {
	table := newTable(out)
	fmt.Fprintf(table, "%s ms\tbefore\tafter\tchange\tresult\n", c.Statistic)
	cell := func(t *profile.Time) string {
		if t == nil {
			return "-"
		}
		return t.String()
	}
	for _, row := range c.Rows {
		change := "-"
		if row.Before != nil && row.After != nil && *row.Before > 0 {
			change = fmt.Sprintf("%+.1f%%", 100*float64(*row.After-*row.Before)/float64(*row.Before))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", terminal.Text(row.Name), cell(row.Before), cell(row.After), change, cmp.Or(row.Failure, "ok"))
	}
	_ = table.Flush() // out keeps the error
}
