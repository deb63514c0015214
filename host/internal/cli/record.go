package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/recordings"
	"github.com/heartland-sim/heartland/host/internal/remote"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

func newRecordCommand() *cobra.Command {
	f := &hostFlags{}
	command := group("record", "Record the regions of a running host, for 'heartland replay'",
		newRecordStartCommand(f),
		liveCommand(f, "list", "List recordings", exactly(), func(l live) (report, error) {
			list := &recordingList{}
			return list, l.call(http.MethodGet, "/recordings", nil, list)
		}),
		liveCommand(f, "stop ID", "End a recording and save it", exactly("ID"), func(l live) (report, error) {
			return l.recording(http.MethodPost, nil, "recordings", l.arguments[0], "stop")
		}),
		liveCommand(f, "fetch ID [FILE]", "Download a recording, by default to ID"+recordings.Extension, cobra.RangeArgs(1, 2), func(l live) (report, error) {
			return l.fetchRecording(l.arguments[0], append(l.arguments[1:], "")[0])
		}),
		liveCommand(f, "delete ID", "Delete a recording", exactly("ID"), func(l live) (report, error) {
			return l.document(http.MethodDelete, remote.Path(nil, "recordings", l.arguments[0]), nil)
		}),
	)
	f.add(command, "http://"+defaultListen)
	return command
}

func newRecordStartCommand(f *hostFlags) *cobra.Command {
	var regionName, output string
	var ticks uint64
	var duration time.Duration
	checkFlags := func(command *cobra.Command, _ []string) error {
		switch given := command.Flags().Changed; {
		case given("ticks") && given("duration"):
			return errors.New("--ticks cannot go with --duration")
		case given("ticks") && ticks == 0 || duration <= 0:
			return errors.New("a recording must be longer than nothing")
		}
		return nil
	}
	command := liveCommand(f, "start", "Start recording a region", cobra.MatchAll(exactly(), checkFlags), func(l live) (report, error) {
		name, err := l.regionOr(regionName)
		if err != nil {
			return nil, err
		}
		length := map[string]any{"seconds": duration.Seconds()}
		if ticks > 0 {
			length = map[string]any{"ticks": ticks}
		}
		started, err := l.recording(http.MethodPost, length, "regions", name, "recordings")
		if err != nil || output == "" {
			return started, err
		}
		if err := l.awaitRecording(started.ID); err != nil {
			return nil, err
		}
		return l.fetchRecording(started.ID, output)
	})
	flags := command.Flags()
	flags.StringVar(&regionName, "region", "", "the region's `name` (default: the only one)")
	flags.DurationVar(&duration, "duration", 30*time.Second, "how much simulated time to record")
	flags.Uint64Var(&ticks, "ticks", 0, "how many beats to record, in place of --duration")
	flags.StringVarP(&output, "output", "o", "", "wait for the end, and download the recording to this `file`")
	return command
}

type recordingReport struct {
	recordings.Info
	// File is where it was downloaded to.
	File string `json:"file,omitempty"`
}

func (l live) recording(method string, body any, segments ...string) (*recordingReport, error) {
	result := &recordingReport{}
	err := l.call(method, remote.Path(nil, segments...), body, result)
	if err == nil && result.State == recordings.Failed {
		err = fmt.Errorf("the recording %s failed: %s", result.ID, result.Note)
	}
	return result, err
}

func (l live) awaitRecording(id string) error {
	for {
		if now, err := l.recording(http.MethodGet, nil, "recordings", id); err != nil || now.State == recordings.Saved {
			return err
		}
		select {
		case <-l.ctx.Done():
			return l.ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func (l live) fetchRecording(id, path string) (report, error) {
	result, err := l.recording(http.MethodGet, nil, "recordings", id)
	if err != nil {
		return nil, err
	}
	result.File = cmp.Or(path, id+recordings.Extension)
	return result, l.Download(l.ctx, remote.Path(nil, "recordings", id, "file"), result.File)
}

func (r *recordingReport) writeText(out io.Writer) {
	if (&recordingList{Recordings: []recordings.Info{r.Info}}).writeText(out); r.File != "" {
		fmt.Fprintf(out, "Wrote %s\n", terminal.Text(r.File))
	}
}

type recordingList struct {
	Recordings []recordings.Info `json:"recordings"`
	CapBytes   int64             `json:"cap_bytes"`
}

func (list *recordingList) writeText(out io.Writer) {
	table := newTable(out)
	fmt.Fprintln(table, "ID\tREGION\tSTATE\tFIRST TICK\tTICKS\tOVERRUNS\tMiB\tNOTE")
	for _, r := range list.Recordings {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%d\t%.1f\t%s\n", terminal.Text(r.ID), terminal.Text(r.Region), terminal.Text(r.State),
			r.FirstTick, r.Ticks, len(r.Overruns), float64(r.Bytes)/(1<<20), terminal.Text(r.Note))
	}
	_ = table.Flush() // out keeps the error
}
