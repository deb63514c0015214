package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/config"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

const defaultConfig = "heartland.toml"

func configService(run *runCommand) service {
	flags, layout := run.command.Flags(), &config.Layout{}
	path := flags.String(config.Flag, "", "read flags and regions from this TOML `file`, or regions from a Regions.ini; see 'heartland init'")
	inis := flags.StringArray("regions-ini", nil, "run the regions of this OpenSimulator Regions.ini, or folder of them (`path`; may be repeated)")
	// This goes round all the checks of flags, so that each can be given its line in the file.
	checkFlags := run.command.Args
	run.command.Args = func(command *cobra.Command, arguments []string) (err error) {
		file, given := &config.File{}, flags.Changed
		if rival := map[string]bool{"data": run.ephemeral, "ephemeral": given("data")}; given(config.Flag) {
			if file, err = config.Load(*path, flags, func(flag string) bool { return rival[flag] }, layout); err != nil {
				return err
			}
		}
		for _, ini := range *inis {
			if err := layout.AddINI(ini); errors.As(err, new(*fs.PathError)) {
				return file.Locate(fmt.Errorf("--regions-ini: %w", err))
			} else if err != nil {
				return err
			}
		}
		// Only the bare demo keeps nothing unasked.
		if run.config.Layout = layout.Regions; (given(config.Flag) || len(*inis) > 0) && !run.ephemeral {
			flags.Lookup("data").Changed = true
		}
		if err := checkFlags(command, arguments); err != nil {
			return file.Locate(err)
		}
		return nil
	}
	return service{prepare: func(context.Context) error {
		for _, warning := range layout.Warnings {
			run.logger.Warn(warning)
		}
		return nil
	}}
}

func initCommands(extensions Extensions) []*cobra.Command {
	return []*cobra.Command{{
		Use: "init [FILE]", Short: "Write a commented config file, " + defaultConfig + " unless named", Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, arguments []string) error {
			path := cmp.Or(strings.Join(arguments, ""), defaultConfig)
			if err := writeNew(path, config.Example(newRunCommand(extensions).Flags(), uuid.New(), "data")); err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(), "Wrote %s. Start the host with: heartland run --config %[1]s\n", terminal.Text(path))
			return nil
		},
	}}
}

func writeNew(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and was left alone: name another file", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // half a file would stand in the way of the next try
	}
	return err
}
