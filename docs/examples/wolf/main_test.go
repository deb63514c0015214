package main

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Getenv("WOLF_TEST_PROGRAM") != "" {
		main()
	}
	m.Run()
}

// hunt runs the program, and returns each kill's number.
func hunt(t *testing.T, data string) (kills []int) {
	command := exec.CommandContext(t.Context(), os.Args[0], "run", "--data", data, "--bots", "0", "--ticks", "130", "--fast")
	command.Env = append(os.Environ(), "WOLF_TEST_PROGRAM=1")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, match := range regexp.MustCompile(`kills=(\d+)`).FindAllSubmatch(output, -1) {
		number, _ := strconv.Atoi(string(match[1]))
		kills = append(kills, number)
	}
	return kills
}

func TestTheHuntGoesOnAfterARestart(t *testing.T) {
	data := t.TempDir()
	before, after := hunt(t, data), hunt(t, data)
	if len(before) == 0 || len(after) == 0 || after[0] != len(before)+1 {
		t.Errorf("kills were numbered %v, and after the restart %v", before, after)
	}
}
