package recordings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heartland-sim/heartland/region"
)

func TestShelfStaysUnderItsCapAndSparesWhatWasAskedFor(t *testing.T) {
	s := &shelf{folder: filepath.Join(t.TempDir(), "recordings"), cap: 35_000}
	for _, step := range []struct {
		id      string
		rolling bool
		size    int
		want    string
	}{
		{"a", false, 10_000, "a"},
		{"b", true, 10_000, "a b"},
		{"c", true, 10_000, "a b c"},
		{"d", true, 10_000, "a c d"},
		{"e", false, 10_000, "a d e"},
		{"f", true, 20_000, "a d e"},
		{"g", false, 40_000, "a d e"},
		{"h", false, 20_000, "e h"},
	} {
		_, err := s.add(step.id, &region.Recording{Header: region.RecordingHeader{Rolling: step.rolling, Ended: strings.Repeat("x", step.size)}})
		var ids []string
		entries, _ := os.ReadDir(s.folder)
		for _, entry := range entries {
			ids = append(ids, strings.TrimSuffix(entry.Name(), Extension))
		}
		if strings.Join(ids, " ") != step.want || slices.Contains(ids, step.id) != (err == nil) {
			t.Fatalf("after %s the folder has %v, with the error %v; want %s", step.id, ids, err, step.want)
		}
	}
}
