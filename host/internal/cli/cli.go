// Package cli is the heartland command line.
package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// Extensions is what plug-ins add.
type Extensions struct {
	Commands    []*cobra.Command
	Definitions []region.Definition
	Rules       []play.Rules
	Setup       []func(*region.Scene) error
	Ready       []func(context.Context, *hosting.Host) error
}

func (e Extensions) setUp(s *region.Scene) error {
	for _, setup := range e.Setup {
		if err := setup(s); err != nil {
			return err
		}
	}
	return nil
}

// Execute runs one command and returns the exit status.
func Execute(ctx context.Context, extensions Extensions, arguments []string, stdout, stderr io.Writer) int {
	extensions.Definitions = append(stage.Definitions(), extensions.Definitions...)
	root := &cobra.Command{
		Use:           "heartland",
		Short:         "A data-oriented simulator of virtual-world regions",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newRunCommand(extensions), group("archive", "Work on archives without running them", archiveCommands()...))
	root.AddCommand(newImportCommand(extensions), newExportCommand(extensions), newObjectCommand(), newRegionCommand())
	for _, commands := range []func(Extensions) []*cobra.Command{initCommands, profileCommands, recordCommands, gridCommands, accountCommands, botCommands} {
		root.AddCommand(commands(extensions)...)
	}
	root.AddCommand(extensions.Commands...)
	root.SetArgs(append([]string{}, arguments...)) // nil would mean os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	noteStart(root, &started)

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case !started:
		fmt.Fprintf(stderr, "heartland: %s\nSee '%s --help'.\n", terminal.Lines(err.Error()), command.CommandPath())
		return 2
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	fmt.Fprintf(stderr, "heartland: %s\n", terminal.Text(err.Error()))
	return 1
}

// noteStart tells failures from wrong usage, which is whatever fails before a command's work.
func noteStart(command *cobra.Command, started *bool) {
	if run := command.RunE; run != nil {
		command.RunE = func(c *cobra.Command, arguments []string) error {
			*started = true
			return run(c, arguments)
		}
	}
	for _, child := range command.Commands() {
		noteStart(child, started)
	}
}

// group is a command that only holds others. Left to itself, cobra takes a mistyped one for success.
func group(name, summary string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: summary, Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	command.AddCommand(commands...)
	return command
}

// exactly is a command's positional arguments, by name.
func exactly(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, arguments []string) error {
		switch {
		case len(arguments) < len(names):
			return fmt.Errorf("%s is missing", names[len(arguments)])
		case len(arguments) > len(names):
			return fmt.Errorf("unexpected argument %q", arguments[len(names)])
		}
		return nil
	}
}

// report is a command's result. Its exported fields are the JSON form.
type report interface{ writeText(io.Writer) }

func addJSONFlag(command *cobra.Command) {
	command.Flags().Bool("json", false, "print the result as JSON")
}

func printReport(command *cobra.Command, result report) error {
	out := bufio.NewWriter(command.OutOrStdout())
	if asJSON, _ := command.Flags().GetBool("json"); asJSON {
		text, err := json.MarshalIndent(result, "", "  ")
		if err != nil {
			return err
		}
		fmt.Fprintln(out, terminal.JSON(string(text)))
	} else {
		result.writeText(out)
	}
	return out.Flush()
}
