package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heartland-sim/heartland/region"
)

func TestReplayExitsWithOneAndNamesTheDifference(t *testing.T) {
	// A plug-in that breaks the rules: what it does depends on how often it has been set up.
	runs := float32(0)
	fickle := func(s *region.Scene) error {
		runs++
		s.OnHeartbeat(func(s *region.Scene) {
			if s.Tick() == 4 {
				_ = s.Named("box_1").SetPosition([3]float32{runs, 1, 30})
			}
		})
		return nil
	}
	r, err := region.New(region.Config{Setup: fickle})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	err = r.Edit(func(s *region.Scene) error {
		s.Record(region.RecordOptions{Save: func(recording *region.Recording) { _, _ = recording.WriteTo(&file) }})
		_, err := s.Generate(region.Spec{Template: region.BoxTemplate, Spawn: true})
		return err
	})
	for range 8 {
		r.Step()
	}
	path := filepath.Join(t.TempDir(), "fickle.hlr")
	if err != nil || r.Close() != nil || os.WriteFile(path, file.Bytes(), 0o600) != nil {
		t.Fatal("the recording was not written", err)
	}

	var stdout, stderr bytes.Buffer
	var got replayReport
	status := Execute(t.Context(), Extensions{Setup: []func(*region.Scene) error{fickle}}, []string{"replay", path, "--json"}, &stdout, &stderr)
	if err := json.Unmarshal(stdout.Bytes(), &got); err != nil || status != 1 || got.Matches || got.Difference == nil || got.Difference.Tick != 4 ||
		!strings.Contains(stderr.String(), "tick 4 differs from the recording in position of the table {bounds, ") {
		t.Errorf("exit %d, %v\n%s%s", status, err, &stdout, &stderr)
	}
}

func TestProfileKeepsOnlyLabelledSamples(t *testing.T) {
	period, labelled, bare := []byte{12 << 3, 200, 1}, []byte{2<<3 | 2, 6, 1 << 3, 7, 3<<3 | 2, 2, 1 << 3, 5}, []byte{2<<3 | 2, 2, 1 << 3, 3}
	var in, out bytes.Buffer
	packed := gzip.NewWriter(&in)
	_, _ = packed.Write(slices.Concat(bare, period, labelled, bare))
	if packed.Close() != nil || keepLabelled(&out, &in) != nil {
		t.Fatal("the profile was not filtered")
	}
	unpacked, _ := gzip.NewReader(&out)
	if kept, _ := io.ReadAll(unpacked); !bytes.Equal(kept, slices.Concat(period, labelled)) {
		t.Errorf("kept %v", kept)
	}
}
