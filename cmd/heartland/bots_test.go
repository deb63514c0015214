package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestBotsJoinAndSeeTheWorld(t *testing.T) {
	data := t.TempDir()
	h := startHost(t, "--data", data)
	bots := []string{"bots", "--host", h.url, "--token-file", filepath.Join(data, "admin.token"), "-n", "5", "--duration", "1s"}
	report := reported[struct {
		Joined, Dropped int
		Hz, Objects     float64
		FirstView       struct{ Count int } `json:"first_view_ms"`
	}](t, bots...)
	if report.Joined != 5 || report.Dropped != 0 || report.Hz != 11 || report.Objects < 2 || report.FirstView.Count != 5 {
		t.Errorf("report = %+v", report)
	}
	if got := try(t, append(bots, "--region", "Atlantis")...); got.status != 1 || !strings.Contains(got.stderr, "Atlantis") {
		t.Errorf("in a region that is not there: %+v", got)
	}
}
