package main

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/heartland-sim/heartland/region/profile"
)

func TestProfileOfALiveHostAndOfItsExport(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt")
	}
	data, trace, archive := t.TempDir(), filepath.Join(t.TempDir(), "trace.json"), filepath.Join(t.TempDir(), "demo.oar")
	// No tick can keep this budget, so all five are saved.
	first := try(t, "run", "--data", data, "--ticks", "5", "--fast", "--budget", "collision=1ns")
	if first.status != 0 || !strings.Contains(first.stderr, "system=collision") {
		t.Fatalf("%+v", first)
	}
	h := startHost(t, "--data", data, "--bots", "5")
	live := func(arguments ...string) []string {
		return append([]string{"profile", "--host", h.url, "--token-file", filepath.Join(data, "admin.token")}, arguments...)
	}
	var report profile.Report
	for len(report.Blame.Linksets) == 0 {
		report = reported[profile.Report](t, live("--trace", trace)...)
	}
	if report.Region != "Demo" || report.Ticks == 0 || !json.Valid(readFile(t, trace)) {
		t.Errorf("%+v", report)
	}
	saved := reported[struct{ Ticks []profile.Tick }](t, live("--saved", "--top", "100")...).Ticks
	if saved = slices.DeleteFunc(saved, func(t profile.Tick) bool { return t.Systems[3].Budget != 1 }); len(saved) != 5 || len(saved[0].Spans) == 0 {
		t.Errorf("the first run left %d ticks", len(saved))
	}
	if text := succeed(t, live()...) + succeed(t, live("--saved", "--tick", "3")...); !strings.Contains(text, "p95") || !strings.Contains(text, "GC pauses") {
		t.Error(text)
	}

	watch := program(t, live("--watch")...)
	lines, err := watch.StdoutPipe()
	check(t, err)
	check(t, watch.Start())
	for scanner := bufio.NewScanner(lines); scanner.Scan() && !strings.HasPrefix(scanner.Text(), "collision"); {
		continue
	}
	check(t, watch.Process.Signal(os.Interrupt))
	check(t, watch.Wait())

	h.stop(os.Interrupt)
	succeed(t, "export", archive, "--data", data)
	report = reported[profile.Report](t, "profile", archive, "--ticks", "12", "--bots", "7", "--budget", "dirty=1ns")
	if report.Ticks != 12 || report.Slow != 12 || report.Blame.Ticks != 12 || report.Last.Perceivers != 7 || !strings.Contains(report.Marks[0].Text, "import") {
		t.Errorf("%+v", report)
	}
	for _, arguments := range [][]string{{"profile", archive}, {"run", "--ticks", "1"}} {
		if got := try(t, append(arguments, "--budget", "colision=1ms")...); got.status != 1 || !strings.Contains(got.stderr, "choose from commands") {
			t.Errorf("%+v", got)
		}
	}
}

func TestProfilesAreCompared(t *testing.T) {
	encoded := func(collision, dirty time.Duration) []byte {
		text, err := json.Marshal(profile.Report{
			Format: profile.ReportFormat, Version: profile.ReportVersion, Ticks: 9, Tick: profile.Stats{Name: "tick", P95: profile.Time(collision + dirty)},
			Systems: []profile.Stats{{Name: "collision", P95: profile.Time(collision)}, {Name: "dirty", P95: profile.Time(dirty)}},
		})
		check(t, err)
		return text
	}
	windows, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(encoded(10*time.Millisecond, 10*time.Microsecond))
	check(t, err)
	files := strings.NewReplacer(
		"OLD", writeFile(t, "old.json", windows), "NEW", writeFile(t, "new.json", encoded(12*time.Millisecond, 30*time.Microsecond)),
		"OTHER", writeFile(t, "other.json", []byte(`{"ticks":3}`)), "LATER", writeFile(t, "later.json", []byte(`{"format":"heartland-profile","version":2}`)))
	for arguments, want := range map[string]outcome{
		"compare OLD NEW":                              {"+20.0%", "", 0},
		"compare OLD NEW --regression 25%":             {"ok", "", 0},
		"compare OLD NEW --regression 25 --noise 0":    {"grew", "1 failure", 1},
		"compare OLD NEW --regression 10%":             {"grew by more than 10%", "2 failures", 1},
		"compare NEW OLD --regression 0":               {"-16.7%", "", 0},
		"compare NEW --budget collision=12ms":          {"ok", "", 0},
		"compare NEW --budget tick=12ms":               {"over its budget", "1 failure", 1},
		"compare NEW --budget tick=12ms --stat median": {"", "--stat", 2},
		"compare NEW --budget wind=1ms":                {"", "no system", 1},
		"compare NEW --budget tick=12":                 {"", "such as 40ms", 2},
		"compare NEW":                                  {"", "two profiles", 2},
		"compare OLD OTHER":                            {"", "not a profile", 1},
		"compare OLD LATER":                            {"", "version 2", 1},
		"--bots 5":                                     {"", "needs an ARCHIVE", 2},
		"NEW --watch":                                  {"", "running host", 2},
	} {
		words := strings.Fields("profile " + arguments)
		for i := range words {
			words[i] = files.Replace(words[i])
		}
		if got := try(t, words...); got.status != want.status || !strings.Contains(got.stdout, want.stdout) || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("profile %s: %+v, want %+v", arguments, got, want)
		}
	}
}
