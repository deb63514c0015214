package main

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
)

type summary struct {
	Ticks, Linksets, Parts, Perceivers int
	StateHash                          string                          `json:"state_hash"`
	TickMS                             struct{ P50, P99, Max float64 } `json:"tick_ms"`
	Systems                            []struct {
		Name     string
		Entities int
	}
}

// oneRegionArchives gives each one's linksets and parts.
var oneRegionArchives = map[string][2]int{
	"opensim/empty.oar": {0, 0}, "opensim/rich.oar": {41, 60}, "opensim/rich-noassets.oar": {41, 60}, "opensim/var512.oar": {3, 6},
	"public/aurora-genesis.oar": {128, 271}, "public/aurora-sandbox.oar": {2, 2}, "public/fullnet.oar": {8, 93},
	"public/fullnet-jan.oar": {0, 0}, "public/moses-default.oar": {0, 0}, "public/penrose.oar": {1, 1}, "public/sandbox-1x1.tgz": {14, 50},
}

func TestRealArchivesRun(t *testing.T) {
	for name, want := range oneRegionArchives {
		got := reported[summary](t, "run", shared(t, "archives/"+name), "--ephemeral", "--ticks", "100", "--fast", "--bots", "3")
		if got.Ticks != 100 || got.Linksets != want[0]+3 || got.Parts != want[1]+3 || got.Perceivers != 3 {
			t.Errorf("%s: %+v, want %v and three bots", name, got, want)
		}
	}
}

func TestDemoRepeatsWithAnyWorkers(t *testing.T) {
	demo := func(arguments ...string) summary {
		return reported[summary](t, append([]string{"run", "--ticks", "200", "--fast"}, arguments...)...)
	}
	one := demo("--workers", "1")
	for _, workers := range []string{"2", "8"} {
		if got := demo("--workers", workers).StateHash; got != one.StateHash {
			t.Errorf("hash with %s workers = %s, with one = %s", workers, got, one.StateHash)
		}
	}
	if demo("--seed", "2").StateHash == one.StateHash {
		t.Error("the hash does not depend on the seed")
	}
	if times := one.TickMS; !(0 < times.P50 && times.P50 <= times.P99 && times.P99 <= times.Max) {
		t.Errorf("percentiles are out of order: %+v", times)
	}
	for _, system := range one.Systems[1:] {
		if system.Entities == 0 {
			t.Errorf("the demo gives %s nothing to do", system.Name)
		}
	}
}

// liveHost is a running process.
type liveHost struct {
	*exec.Cmd
	url, token string
	stdout     bytes.Buffer
	// greeting is the log until it was running. log is complete once logged is closed.
	greeting string
	log      strings.Builder
	logged   chan struct{}
}

// startHost returns once the host says that it is running.
func startHost(t *testing.T, arguments ...string) *liveHost {
	t.Helper()
	h := &liveHost{Cmd: program(t, append([]string{"run", "--listen", "127.0.0.1:0"}, arguments...)...), logged: make(chan struct{})}
	h.Stdout = &h.stdout
	stderr, err := h.StderrPipe()
	check(t, err)
	check(t, h.Start())
	t.Cleanup(func() { h.stop(os.Kill) })
	log := bufio.NewReader(io.TeeReader(stderr, &h.log))
	for line := ""; !strings.Contains(line, "msg=running"); {
		if line, err = log.ReadString('\n'); err != nil {
			close(h.logged)
			t.Fatalf("the host did not start:\n%s", &h.log)
		}
	}
	h.greeting = h.log.String()
	h.url = regexp.MustCompile(`http://127.0.0.1:\d+`).FindString(h.greeting)
	if at := slices.Index(arguments, "--data"); at >= 0 {
		h.token = strings.TrimSpace(string(readFile(t, filepath.Join(arguments[at+1], "admin.token"))))
	}
	go func() {
		_, _ = io.Copy(io.Discard, log)
		close(h.logged)
	}()
	return h
}

func (h *liveHost) stop(signal os.Signal) (status int) {
	_ = h.Process.Signal(signal)
	<-h.logged
	_ = h.Wait()
	return h.ProcessState.ExitCode()
}

func (h *liveHost) get(t *testing.T, path string) (status int, body string) {
	t.Helper()
	response, err := http.Get(h.url + path)
	check(t, err)
	defer func() { check(t, response.Body.Close()) }()
	text, err := io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, string(text)
}

func TestHostServesMetricsAndStopsCleanly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send these signals")
	}
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		h := startHost(t, "--bots", "5", "--hz", "100")
		metrics := ""
		for !regexp.MustCompile(`heartland_tick_duration_seconds_count\S+ [1-9]\d`).MatchString(metrics) {
			_, metrics = h.get(t, "/metrics")
		}
		for _, want := range []string{
			`heartland_system_duration_seconds_bucket{region="Demo",system="collision",le="+Inf"}`,
			`heartland_tick_overruns_total{region="Demo"}`, `heartland_time_dilation_ratio{region="Demo"}`,
			`heartland_tick_budget_seconds{region="Demo"} 0.01`, `heartland_linksets{region="Demo"} 411`,
			`heartland_parts{region="Demo"} 834`, `heartland_awake_bodies{region="Demo"} `,
			`heartland_perceivers{region="Demo"} 5`, "go_goroutines",
		} {
			if !strings.Contains(metrics, want) {
				t.Errorf("the metrics lack %s", want)
			}
		}
		if strings.Contains(metrics, `heartland_awake_bodies{region="Demo"} 0`) {
			t.Error("the bots do not count as awake")
		}
		for _, path := range []string{"/healthz", "/readyz"} {
			if status, _ := h.get(t, path); status != http.StatusOK {
				t.Errorf("%s answers %d", path, status)
			}
		}
		if status := h.stop(signal); status != 0 || !strings.Contains(h.stdout.String(), "state hash") {
			t.Errorf("after %v: exit %d\n%s%s", signal, status, &h.stdout, &h.log)
		}
	}
}

func TestPortInUseIsExplained(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { check(t, listener.Close()) }()
	if got := try(t, "run", "--listen", listener.Addr().String()); got.status != 1 || !strings.Contains(got.stderr, "--listen") {
		t.Errorf("%+v", got)
	}
}
