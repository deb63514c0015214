package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// request calls the API. It returns status 0 if the host did not answer.
func (h *liveHost) request(method, path string, body, into any) (status int) {
	text, _ := json.Marshal(body)
	if body == nil {
		text = nil
	}
	request, _ := http.NewRequest(method, h.url+"/api/v1"+path, bytes.NewReader(text))
	request.Header.Set("Authorization", "Bearer "+h.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer func() { _ = response.Body.Close() }()
	if into != nil && response.StatusCode < 300 && json.NewDecoder(response.Body).Decode(into) != nil {
		return 0
	}
	return response.StatusCode
}

type jsonObject = map[string]any

// ledgerFolder is a data folder with two empty regions, and a template whose objects span many rows.
func ledgerFolder(t *testing.T) string {
	data := t.TempDir()
	for _, name := range []string{"East", "West"} {
		succeed(t, "import", writeFile(t, "empty.oar", pack(t, "archive.xml", manifest)), "--data", data, "--region", name, "--create")
	}
	check(t, os.Mkdir(filepath.Join(data, "templates"), 0o700))
	check(t, os.WriteFile(filepath.Join(data, "templates", "ledger.toml"), []byte(`
[templates.ledger]
world = { label = "0" }
debit = { version = 0 }
credit = { version = 0 }
inventory = { items = ["box"] }
`), 0o600))
	return data
}

// ledger is what a client knows of an object. A version of -1 means deleted.
type ledger struct {
	acknowledged, attempted int
	regions                 []string
}

// writer changes its own objects at random until the host dies.
type writer struct {
	random  *rand.Rand
	ledgers map[string]*ledger
	ids     []string
}

func (w *writer) write(h *liveHost) (status int) {
	if len(w.ids) < 3 || w.random.IntN(8) == 0 {
		var made struct{ ID string }
		if status = h.request("POST", "/regions/East/objects", jsonObject{"template": "ledger", "persistent": true, "spawn": true}, &made); status == 201 {
			w.ids, w.ledgers[made.ID] = append(w.ids, made.ID), &ledger{regions: []string{"East"}}
		}
		return status
	}
	at := w.random.IntN(len(w.ids))
	path, l := "/objects/"+w.ids[at], w.ledgers[w.ids[at]]
	switch w.random.IntN(7) {
	case 0:
		l.attempted, w.ids = -1, slices.Delete(w.ids, at, at+1)
		status = h.request("DELETE", path, nil, nil)
	case 1:
		status = h.request("POST", path+"/unload", nil, nil)
	case 2:
		l.regions = append(l.regions, map[string]string{"East": "West", "West": "East"}[l.regions[0]])
		status = h.request("POST", path+"/move", jsonObject{"region": l.regions[1], "position": []int{l.acknowledged, 0, 0}}, nil)
	default:
		l.attempted++
		status = h.request("PATCH", path+"/properties", jsonObject{
			"debit.version": l.attempted, "credit.version": l.attempted, "world.label": fmt.Sprint(l.attempted), "world.position": []int{l.attempted, 0, 0},
		}, nil)
	}
	if status != 0 && status < 300 {
		l.acknowledged, l.regions = l.attempted, l.regions[len(l.regions)-1:]
	}
	return status
}

// wholeLedgers returns the version and the region of every ledger, and checks that each is whole and exists once.
func wholeLedgers(t *testing.T, h *liveHost) (versions map[string]int, regions map[string]string) {
	versions, regions = map[string]int{}, map[string]string{}
	for _, name := range []string{"East", "West"} {
		var page struct {
			Objects []struct{ ID, Template, Parent string }
			Next    *string
		}
		if status := h.request("GET", "/regions/"+name+"/objects?limit=1000", nil, &page); status != 200 || page.Next != nil {
			t.Fatalf("listing %s: status %d, next %v", name, status, page.Next)
		}
		for _, o := range page.Objects {
			if o.Template != "ledger" {
				if o.Parent == "" {
					t.Errorf("item %s has lost its holder", o.ID)
				}
				continue
			}
			var got struct {
				World struct {
					Label    string
					Position []int
				}
				Debit, Credit struct{ Version int }
				Inventory     struct{ Items []any }
			}
			status, version := h.request("GET", "/objects/"+o.ID+"/properties", nil, &got), &got.Debit.Version
			if status != 200 || got.Credit.Version != *version || got.World.Label != fmt.Sprint(*version) || got.World.Position[0] != *version ||
				len(got.Inventory.Items) != 1 || regions[o.ID] != "" {
				t.Fatalf("object %s is half there, or in %q too: status %d, %+v", o.ID, regions[o.ID], status, got)
			}
			versions[o.ID], regions[o.ID] = *version, name
		}
	}
	return versions, regions
}

// reconcile checks what was acknowledged, and takes up whatever became of what was not.
func (w *writer) reconcile(t *testing.T, versions map[string]int, regions map[string]string) {
	w.ids = nil
	for _, id := range slices.Sorted(maps.Keys(w.ledgers)) {
		l := w.ledgers[id]
		version, exists := versions[id]
		if !exists {
			version = -1
		}
		if version != l.acknowledged && version != l.attempted || exists && !slices.Contains(l.regions, regions[id]) {
			t.Fatalf("object %s has version %d in %q, and the client knows %+v", id, version, regions[id], *l)
		}
		if *l = (ledger{version, version, []string{regions[id]}}); exists {
			w.ids = append(w.ids, id)
		}
	}
}

func TestKillLosesNothingAcknowledged(t *testing.T) {
	kills := 50
	if testing.Short() {
		kills = 5
	}
	data, moments := ledgerFolder(t), rand.New(rand.NewPCG(1, 1))
	var writers []*writer
	for seed := range uint64(4) {
		writers = append(writers, &writer{random: rand.New(rand.NewPCG(seed, 2)), ledgers: map[string]*ledger{}})
	}
	for kill := 0; ; kill++ {
		h := startHost(t, "--data", data, "--hz", "100", "--save-interval", "20ms")
		versions, regions := wholeLedgers(t, h)
		for _, w := range writers {
			w.reconcile(t, versions, regions)
		}
		if kill == kills {
			made := 0
			for _, w := range writers {
				made += len(w.ledgers)
			}
			if made < kills || len(versions) == 0 {
				t.Errorf("only %d objects were made, and %d are left", made, len(versions))
			}
			return
		}
		// The moment is a count of answers, so the other writers are caught at any point of theirs.
		var remaining atomic.Int64
		remaining.Store(1 + moments.Int64N(40))
		var running sync.WaitGroup
		for _, w := range writers {
			running.Go(func() {
				for status := w.write(h); status != 0; status = w.write(h) {
					if status >= 300 {
						t.Errorf("a write answered %d", status)
					}
					if remaining.Add(-1) == 0 {
						_ = h.Process.Kill()
					}
				}
			})
		}
		running.Wait()
		h.stop(os.Kill)
	}
}

func TestDataFolderIsGuarded(t *testing.T) {
	data := t.TempDir()
	first := writeFile(t, "first.oar", pack(t, "archive.xml", manifest, "objects/a.xml", object("1", "")))
	second := writeFile(t, "second.oar", pack(t, "archive.xml", manifest, "objects/a.xml", object("2", "")))
	if got := try(t, "run", writeFile(t, "cut.oar", readFile(t, first)[:90]), "--data", data, "--ticks", "1"); got.status != 1 {
		t.Errorf("a damaged archive: %+v", got)
	}
	for range 2 { // it fills the folder, and then resumes it
		if got := reported[summary](t, "run", first, "--data", data, "--ticks", "1"); got.Linksets != 1 {
			t.Errorf("%+v", got)
		}
	}
	if got := try(t, "run", second, "--data", data, "--ticks", "1"); got.status != 1 || !strings.Contains(got.stderr, "heartland import "+second+" --data "+data) {
		t.Errorf("another archive: %+v", got)
	}
	h := startHost(t, "--data", data)
	if got := try(t, "run", "--data", data, "--ticks", "1"); got.status != 1 || !strings.Contains(got.stderr, "another Heartland process") {
		t.Errorf("a second process: %+v", got)
	}
	h.stop(os.Kill)
	if info, err := os.Stat(filepath.Join(data, "admin.token")); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the token file: %v, %v", info, err)
	}
	check(t, os.WriteFile(filepath.Join(data, "host.db"), bytes.Repeat([]byte("rubbish "), 1024), 0o600))
	if got := try(t, "run", "--data", data, "--ticks", "1"); got.status != 1 || !strings.Contains(got.stderr, "host.db") {
		t.Errorf("a corrupt store: %+v", got)
	}
}
