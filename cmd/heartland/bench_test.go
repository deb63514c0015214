package main

import (
	"os/exec"
	"slices"
	"testing"
)

// Each scene checks its own result and fails the command if it is wrong.
func TestEverySceneRunsSmall(t *testing.T) {
	_, err := exec.LookPath("gzip")
	require(t, err)
	var scenes []string
	for _, result := range reported[struct{ Results []struct{ Scene string } }](t, "bench", "--scale", "0.002").Results {
		scenes = append(scenes, result.Scene)
	}
	if want := []string{"iterate", "churn", "load", "import", "restart", "export", "native", "memory", "still", "drift", "drop", "scatter", "pile", "crowd", "crossing", "recorder"}; !slices.Equal(slices.Compact(scenes), want) {
		t.Errorf("scenes = %v, want %v", scenes, want)
	}
}
