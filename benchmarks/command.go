// Package benchmarks holds the named scenes behind `heartland bench`. Each measures its
// baseline in the same run and checks its own result.
package benchmarks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host"
)

type scene struct {
	name, work string
	run        func(*suite) ([]result, error)
}

func scenes() []scene {
	return []scene{
		{"iterate", "position += velocity through a query, beside plain slices", iterate},
		{"churn", "add and remove a component, create in a batch, look up at random", churn},
		{"load", "run an archive of 100,000 prims for one tick, beside gzip -dc", load},
		{"import", "the same into a data folder, durable at exit", importScene},
		{"restart", "start from that data folder and run one tick", restart},
		{"export", "write that data folder as an OAR", export},
		{"native", "the same region as .hla: its size, and a run of one tick", native},
		{"memory", "peak resident bytes for each prim added from 100,000 to 300,000", memory},
		{"still", "1,000,000 static prims and 100 movers, beside 1,000 prims", still},
		{"drift", "100,000 moving, spinning phantoms, beside plain slices", drift},
		{"drop", "5,000 bodies falling on flat ground", drop},
		{"scatter", "10,000 bodies spread over hills, with sleep off", scatter},
		{"pile", "10,000 bodies in one heap, with sleep off", pile},
		{"crowd", "1,000 avatars walking among 15,000 prims, each with a view, beside testing all pairs", crowd},
		{"crossing", "ten-part linksets passing between two regions, 1,000 a second", crossing},
		{"recorder", "a busy tick with the flight recorder, beside one without", recorder},
	}
}

// suite is one run of the command.
type suite struct {
	ctx     context.Context
	scale   float64
	workers int
	archive string
	// parts counts those of the archive, once that is known.
	parts int
	// folder holds generated files, and is made on first use.
	folder string
}

func (s *suite) scaled(count int) int { return max(int(float64(count)*s.scale), 1) }

// result is one figure. Baseline is absent where the comparison is with another program.
type result struct {
	Scene    string  `json:"scene"`
	Case     string  `json:"case"`
	Value    float64 `json:"value"`
	Unit     string  `json:"unit"`
	Baseline float64 `json:"baseline,omitempty"`
	Ratio    float64 `json:"ratio,omitempty"`
	Note     string  `json:"note,omitempty"`
}

// Plugin adds the bench command to a host.
func Plugin() host.Plugin {
	s, asJSON := &suite{}, false
	help := "Run named scenes, or all of them, beside their baselines. Run nothing else meanwhile.\n"
	for _, scene := range scenes() {
		help += fmt.Sprintf("\n  %-8s %s", scene.name, scene.work)
	}
	command := &cobra.Command{
		Use: "bench [SCENE...]", Short: "Measure named scenes beside their baselines", Long: help,
		Args: func(_ *cobra.Command, names []string) error { return s.checkUsage(names) },
		RunE: func(command *cobra.Command, names []string) error {
			s.ctx = command.Context()
			results, err := s.run(names, command.ErrOrStderr())
			if err = errors.Join(err, s.removeFolder()); err != nil {
				return err
			}
			return printResults(command.OutOrStdout(), results, asJSON)
		},
	}
	flags := command.Flags()
	flags.Float64Var(&s.scale, "scale", 1, "multiply each scene's size, from 0.001 to 10")
	flags.IntVar(&s.workers, "workers", 2, "goroutines that share a beat")
	flags.StringVar(&s.archive, "archive", "", "use this gzipped OAR `file` instead of generating one")
	flags.BoolVar(&asJSON, "json", false, "print the results as JSON")
	return host.Plugin{Commands: []*cobra.Command{command}}
}

func (s *suite) checkUsage(names []string) error {
	var known []string
	for _, scene := range scenes() {
		known = append(known, scene.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no scene %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	if !(s.scale >= 0.001 && s.scale <= 10) {
		return errors.New("--scale must be from 0.001 to 10")
	}
	if s.workers < 1 {
		return errors.New("--workers must be at least 1")
	}
	return nil
}

func (s *suite) run(names []string, progress io.Writer) (all []result, err error) {
	for _, scene := range scenes() {
		if len(names) > 0 && !slices.Contains(names, scene.name) {
			continue
		}
		fmt.Fprintf(progress, "%s: %s\n", scene.name, scene.work)
		runtime.GC()
		results, err := scene.run(s)
		if err = errors.Join(s.ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("scene %s: %w", scene.name, err)
		}
		for _, r := range results {
			if r.Scene = scene.name; r.Baseline > 0 {
				r.Ratio = r.Value / r.Baseline
			}
			all = append(all, r)
		}
	}
	return all, nil
}

func printResults(out io.Writer, results []result, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(map[string]any{"go": runtime.Version(), "processors": runtime.NumCPU(), "results": results})
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "scene\tcase\tvalue\tbaseline\tratio\tnote")
	for _, r := range results {
		baseline, ratio := "-", "-"
		if r.Baseline > 0 {
			baseline, ratio = fmt.Sprintf("%.4g %s", r.Baseline, r.Unit), fmt.Sprintf("%.2f", r.Ratio)
		}
		fmt.Fprintf(table, "%s\t%s\t%.4g %s\t%s\t%s\t%s\n", r.Scene, r.Case, r.Value, r.Unit, baseline, ratio, r.Note)
	}
	return table.Flush()
}
