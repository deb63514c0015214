package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

func archiveCommands() []*cobra.Command {
	return []*cobra.Command{
		archiveReport("inspect FILE", "Summarise an archive, object XML or a terrain", inspect),
		archiveReport("parts FILE", "List every part with its world transform, as tab-separated values", listParts),
		archiveReport("check FILE", "Find missing assets, duplicate ids, objects out of bounds and bad values", checkArchive),
		archiveReport("diff A B", "List the differences between two archives, by object and field", diffArchives),
		newConvertCommand(),
	}
}

// archiveReader is [archive.Read] with a progress bar.
type archiveReader func(path string, h archive.Handler) (*archive.Manifest, error)

// verdict is a report that can make its command fail.
type verdict interface{ failure() error }

// archiveReport makes a command of a name and its arguments, as in "diff A B".
func archiveReport(use, summary string, build func(read archiveReader, files []string) (report, error)) *cobra.Command {
	command := &cobra.Command{
		Use: use, Short: summary, Args: exactly(strings.Fields(use)[1:]...),
		RunE: func(command *cobra.Command, files []string) error {
			result, err := build(func(path string, h archive.Handler) (*archive.Manifest, error) {
				progress, end := terminal.NewScreen(command.ErrOrStderr()).Progress("Reading " + filepath.Base(path))
				defer end()
				h.Progress = progress
				return archive.Read(command.Context(), path, h)
			}, files)
			if err == nil {
				err = printReport(command, result)
			}
			if judged, ok := result.(verdict); ok && err == nil {
				return judged.failure()
			}
			return err
		},
	}
	addJSONFlag(command)
	return command
}

// foundAny is the failure of a verdict that has counted findings.
func foundAny(count int, noun string) error {
	if count == 0 {
		return nil
	}
	return fmt.Errorf("%s found", countOf(count, noun))
}

func countOf(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
