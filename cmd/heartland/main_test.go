package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// These tests use the program as a user would, in a process of its own: the test binary
// acts as heartland when this variable is set.
const asProgram = "HEARTLAND_TEST_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// program runs in an empty folder.
func program(t *testing.T, arguments ...string) *exec.Cmd {
	self, err := os.Executable()
	check(t, err)
	command := exec.CommandContext(t.Context(), self, arguments...)
	// The race detector would otherwise sleep for a second at every exit.
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), asProgram+"=1", "GORACE=atexit_sleep_ms=0")
	return command
}

type outcome struct {
	stdout, stderr string
	status         int
}

func try(t *testing.T, arguments ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := program(t, arguments...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func succeed(t *testing.T, arguments ...string) (stdout string) {
	t.Helper()
	result := try(t, arguments...)
	if result.status != 0 {
		t.Fatalf("heartland %s: exit %d\n%s", strings.Join(arguments, " "), result.status, result.stderr)
	}
	return result.stdout
}

func reported[T any](t *testing.T, arguments ...string) (report T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(succeed(t, append(arguments, "--json")...)), &report))
	return report
}

// require skips a test for want of something outside the repository, but never in CI.
func require(t *testing.T, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	check(t, err)
}

func shared(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs("../../../shared/" + name)
	check(t, err)
	_, err = os.Stat(path)
	require(t, err)
	return path
}

func oarcheck(t *testing.T, arguments ...string) string {
	t.Helper()
	python, err := exec.LookPath("python3")
	require(t, err)
	output, err := exec.CommandContext(t.Context(), python, append([]string{shared(t, "tools/oarcheck")}, arguments...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("oarcheck %s: %v\n%s", strings.Join(arguments, " "), err, output)
	}
	return string(output)
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func writeFile(t *testing.T, name string, data []byte) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestWrongUsageExitsWithTwo(t *testing.T) {
	for arguments, want := range map[string]string{
		"frobnicate":             "unknown command",
		"archive frobnicate":     "unknown command",
		"archive parts":          "FILE is missing",
		"archive inspect a b":    `unexpected argument "b"`,
		"run --frobnicate":       "unknown flag",
		"run --hz 0":             "--hz must be from 1 to 120",
		"run --hz NaN":           "--hz must be from 1 to 120",
		"run --workers 0":        "--workers",
		"run --bots -1":          "--bots",
		"run --ticks 0":          "--ticks",
		"run --ticks -1":         "--ticks",
		"run --listen 9000":      "host:port",
		"bench frobnicate":       "choose from iterate",
		"bench churn --scale -1": "--scale",
	} {
		if got := try(t, strings.Fields(arguments)...); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("heartland %s: %+v, want exit 2 and %q", arguments, got, want)
		}
	}
}
