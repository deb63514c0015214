package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

func archiveCommands() []*cobra.Command {
	return []*cobra.Command{
		archiveReport("inspect", "Summarise an archive", inspect),
		archiveReport("parts", "List every part with its world transform, as tab-separated values", listParts),
	}
}

type archiveReader func(oar.Handler) (*oar.Manifest, error)

func archiveReport(name, summary string, build func(archiveReader) (report, error)) *cobra.Command {
	command := &cobra.Command{
		Use: name + " FILE", Short: summary, Args: exactly("FILE"),
		RunE: func(command *cobra.Command, arguments []string) error {
			result, err := build(func(handler oar.Handler) (*oar.Manifest, error) {
				progress, end := terminal.NewScreen(command.ErrOrStderr()).Progress("Reading " + filepath.Base(arguments[0]))
				defer end()
				handler.Progress = progress
				return oar.Read(command.Context(), arguments[0], handler)
			})
			if err != nil {
				return err
			}
			return printReport(command, result)
		},
	}
	addJSONFlag(command)
	return command
}
