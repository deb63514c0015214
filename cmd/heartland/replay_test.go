package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

type recordingInfo struct {
	ID, State, File string
	FirstTick       uint64 `json:"first_tick"`
	Ticks           uint64
}

func TestLiveRecordingReplaysWithoutItsHost(t *testing.T) {
	data := t.TempDir()
	h := startHost(t, "--data", data, "--bots", "30", "--workers", "1", "--hz", "30")
	reach := []string{"--host", h.url, "--token-file", filepath.Join(data, "admin.token")}
	var regions struct{ Regions []struct{ Name string } }
	h.request("GET", "/regions", nil, &regions)
	demo := "/regions/" + regions.Regions[0].Name
	want := func(status int, method, path string, body, into any) {
		t.Helper()
		if got := h.request(method, path, body, into); got != status {
			t.Fatalf("%s %s: status %d, want %d", method, path, got, status)
		}
	}

	want(409, "POST", demo+"/step", nil, nil)
	want(400, "POST", demo+"/recordings", jsonObject{"ticks": 0}, nil)
	want(404, "GET", "/recordings/..%2Fhost", nil, nil)
	started := reported[recordingInfo](t, append([]string{"record", "start", "--duration", "1h"}, reach...)...)
	want(409, "POST", demo+"/recordings", nil, nil)
	want(409, "GET", "/recordings/"+started.ID+"/file", nil, nil)
	const password, label = "correct horse battery staple", "a label written during the recording"
	for i := 0; started.Ticks < 20 || i == 0; i++ {
		var made struct{ ID string }
		want(201, "POST", demo+"/objects", jsonObject{"template": "box", "spawn": true, "persistent": true}, &made)
		want(200, "PATCH", "/objects/"+made.ID+"/properties", jsonObject{"world.position": []int{128, 128, 40 + i%50}, "physics.physical": true, "world.label": label}, nil)
		want(200, "GET", "/recordings/"+started.ID, nil, &started)
		time.Sleep(20 * time.Millisecond)
	}

	want(201, "POST", "/users", jsonObject{"name": "ada", "password": password}, nil)

	var paused, stepped, resumed struct {
		Paused bool
		Tick   uint64
	}
	var tables struct {
		Tick   uint64
		Tables []struct{ Rows, Bytes int }
		Rows   int
	}
	want(200, "POST", demo+"/pause", nil, &paused)
	want(200, "POST", demo+"/step", nil, &stepped)
	want(200, "GET", demo+"/tables", nil, &tables)
	if !paused.Paused || stepped.Tick != paused.Tick+1 || tables.Tick != stepped.Tick || tables.Rows < 30 || len(tables.Tables) < 3 {
		t.Errorf("paused at %+v, stepped to %+v, with the tables %+v", paused, stepped, tables)
	}
	saved := reported[recordingInfo](t, append([]string{"record", "stop", started.ID}, reach...)...)
	if want(200, "POST", demo+"/resume", nil, &resumed); resumed.Paused || saved.State != "saved" || saved.FirstTick+saved.Ticks-1 != stepped.Tick {
		t.Errorf("saved as %+v at tick %d; resumed: %+v", saved, stepped.Tick, resumed)
	}
	path, second := filepath.Join(t.TempDir(), "slow.hlr"), filepath.Join(t.TempDir(), "second.hlr")
	succeed(t, append([]string{"record", "fetch", saved.ID, path}, reach...)...)
	waited := reported[recordingInfo](t, append([]string{"record", "start", "--ticks", "3", "-o", second}, reach...)...)
	succeed(t, append([]string{"record", "delete", waited.ID}, reach...)...)
	if list := succeed(t, append([]string{"record", "list"}, reach...)...); !strings.Contains(list, saved.ID) || strings.Contains(list, waited.ID) {
		t.Errorf("the list is:\n%s", list)
	}
	h.stop(os.Kill)
	check(t, os.RemoveAll(data))

	type replayed struct {
		Matches bool
		Ticks   uint64
		Profile struct{ Runs int }
	}
	if got := reported[replayed](t, "replay", path, "--workers", "3"); !got.Matches || got.Ticks != saved.Ticks {
		t.Errorf("replayed %+v of %d ticks", got, saved.Ticks)
	}
	if text := succeed(t, "replay", second); !strings.Contains(text, "3 ticks, up to tick") {
		t.Error(text)
	}
	profile := filepath.Join(t.TempDir(), "cpu.pprof")
	got := reported[replayed](t, "replay", path, "--stop-at", fmt.Sprint(saved.FirstTick+9), "--cpu-profile", profile, "--repeat", "5")
	if !got.Matches || got.Ticks != 10 || got.Profile.Runs != 5 || len(readFile(t, profile)) == 0 {
		t.Errorf("profiled %+v", got)
	}

	file := readFile(t, path)
	header := reported[struct {
		Recording struct {
			BodyBytes int `json:"body_bytes"`
		}
	}](t, "replay", path, "--info").Recording
	unpacker, err := zstd.NewReader(nil)
	check(t, err)
	defer unpacker.Close()
	start := len(file) - header.BodyBytes
	all, err := unpacker.DecodeAll(file[start:], slices.Clone(file[:start]))
	if text := string(all); err != nil || !strings.Contains(text, label) || strings.Contains(text, password) || strings.Contains(text, h.token) {
		t.Errorf("the recording lacks a write, or has a secret: %v", err)
	}
	cut := try(t, "replay", writeFile(t, "cut.hlr", file[:len(file)/2]), "--json")
	if cut.status != 1 || !strings.Contains(cut.stderr, "cut short") || !json.Valid([]byte(cut.stdout)) {
		t.Errorf("half a file: %+v", cut)
	}
	if beyond := try(t, "replay", path, "--stop-at", "99999999"); beyond.status != 1 || !strings.Contains(beyond.stderr, "it has no tick") {
		t.Errorf("a tick that is not there: %+v", beyond)
	}
}
