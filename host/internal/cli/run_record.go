package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/recordings"
	"github.com/heartland-sim/heartland/region"
)

func recordService(run *runCommand) service {
	const mostMiB, longestWindow = 1 << 20, time.Hour
	flags := run.command.Flags()
	window := flags.Duration("record-window", 0, "record each region all the time, and save at least this much of its past when a tick overruns (default off)")
	capMiB := flags.Int64("record-cap", 1024, "the most `MiB` that recordings take in DATA/recordings")

	// Whether the run keeps anything is settled only once its regions open.
	var temporary string
	library := sync.OnceValue(func() *recordings.Library {
		folder := run.config.Data
		if folder == "" {
			temporary = filepath.Join(os.TempDir(), "heartland-"+uuid.NewString())
			folder = temporary
		}
		return recordings.Open(filepath.Join(folder, "recordings"), *capMiB<<20, run.logger)
	})
	return service{
		check: func() error {
			if *window < 0 || *window > longestWindow || *window > 0 && *window < time.Second {
				return errors.New("--record-window must be from 1s to 1h, or 0 for none")
			} else if *capMiB < 1 || *capMiB > mostMiB {
				return fmt.Errorf("--record-cap must be from 1 to %d", mostMiB)
			}
			return nil
		},
		setUp: func(s *region.Scene) error {
			if *window > 0 {
				library().KeepWindow(s, *window)
			}
			return nil
		},
		start: func(context.Context, *hosting.Host) error {
			if run.api.Recordings = library(); *window > 0 && temporary != "" {
				run.logger.Warn("this run keeps nothing, so fetch its recordings before it stops")
			}
			return nil
		},
		release: func() error { return os.RemoveAll(temporary) },
	}
}

func recordCommands(extensions Extensions) []*cobra.Command {
	return []*cobra.Command{newRecordCommand(), newReplayCommand(extensions)}
}
