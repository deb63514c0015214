package region_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// rigTester is what *testing.T and *rapid.T share.
type rigTester interface {
	Helper()
	Fatalf(string, ...any)
	Cleanup(func())
}

var rigRegionID = uuid.MustParse("11111111-2222-4333-8444-555555555555")

// rig is a 10 Hz region on a real store, which a test steps by hand and can restart.
// A panic that the region catches fails the test, unless the test takes it from the log.
type rig struct {
	*region.Region
	t           rigTester
	path        string
	folder      *store.Folder
	db          *store.Region
	definitions []region.Definition
	log         bytes.Buffer
	notes       []string
}

// newMemoryRig has no store.
func newMemoryRig(t rigTester, definitions ...region.Definition) *rig {
	t.Helper()
	g := &rig{t: t, definitions: definitions}
	t.Cleanup(g.stop)
	g.start()
	return g
}

func newRig(t rigTester, parent string, definitions ...region.Definition) *rig {
	t.Helper()
	g := &rig{t: t, definitions: definitions}
	var err error
	g.path, err = os.MkdirTemp(parent, "data")
	g.ok(err)
	g.folder, err = store.Open(g.path)
	g.ok(err)
	t.Cleanup(func() { defer func() { g.ok(g.folder.Close()) }(); g.stop() })
	g.db, err = g.folder.CreateRegion(rigRegionID)
	g.ok(err)
	g.ok(g.folder.Put([]store.RegionRecord{{ID: rigRegionID}}))
	g.start()
	return g
}

func (g *rig) start() {
	g.t.Helper()
	catalog := region.NewCatalog()
	g.ok(catalog.Add(g.definitions...))
	var err error
	if g.db == nil && g.folder != nil {
		g.db, err = g.folder.OpenRegion(rigRegionID)
		g.ok(err)
	}
	g.Region, err = region.New(region.Config{
		Hz: 10, Workers: 1, Catalog: catalog, Store: g.db, Logger: slog.New(slog.NewTextHandler(&g.log, nil)),
	})
	g.ok(err)
}

func (g *rig) stop() {
	g.t.Helper()
	if r := g.Region; r != nil {
		g.Region, g.db = nil, nil
		g.ok(r.Close())
	}
	if log := g.takeLog(); strings.Contains(log, "level=ERROR") {
		g.t.Fatalf("the region logged:\n%s", strings.ReplaceAll(log, `\n`, "\n"))
	}
}

func (g *rig) restart() {
	g.t.Helper()
	g.stop()
	g.start()
}

func (g *rig) restartWith(definitions ...region.Definition) {
	g.t.Helper()
	g.definitions = definitions
	g.restart()
}

func (g *rig) takeLog() string {
	defer g.log.Reset()
	return g.log.String()
}

func (g *rig) ok(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatalf("%v", err)
	}
}

func (g *rig) refused(err, cause error) {
	g.t.Helper()
	if !errors.Is(err, cause) {
		g.t.Fatalf("error = %v, want %v", err, cause)
	}
}

func (g *rig) mentions(text any, wanted ...string) {
	g.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(fmt.Sprint(text), want) {
			g.t.Fatalf("%q is missing from: %v", want, text)
		}
	}
}

// same compares values as they print.
func (g *rig) same(got, want any) {
	g.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		g.t.Fatalf("\n got %v\nwant %v", got, want)
	}
}

func (g *rig) note(words ...any) {
	g.notes = append(g.notes, strings.TrimSpace(fmt.Sprintln(words...)))
}

// noted checks and forgets the notes so far.
func (g *rig) noted(want string) {
	g.t.Helper()
	g.same(strings.Join(g.notes, ", "), want)
	g.notes = nil
}

func (g *rig) do(change func(*region.Scene)) {
	g.t.Helper()
	g.ok(g.Edit(func(s *region.Scene) error { change(s); return nil }))
}

// beside steps the region while a call that waits for it runs on another goroutine.
func (g *rig) beside(call func(context.Context) error) error {
	result := make(chan error, 1)
	go func() { result <- call(context.Background()) }()
	for {
		select {
		case err := <-result:
			return err
		default:
			g.Step()
			runtime.Gosched()
		}
	}
}

func (g *rig) commit(change func(*region.Scene)) error {
	return g.beside(func(ctx context.Context) error {
		return g.Commit(ctx, func(s *region.Scene) error { change(s); return nil })
	})
}

// box generates a persistent, spawned box with a name.
func (g *rig) box(s *region.Scene, name string, overrides region.Values) region.Object {
	g.t.Helper()
	o, err := s.Generate(region.Spec{Template: region.BoxTemplate, Overrides: overrides, Persistent: true, Spawn: true})
	g.ok(err)
	g.ok(o.Rename(name))
	return o
}

func (g *rig) set(o region.Object, values region.Values) {
	g.t.Helper()
	_, err := o.Set(values)
	g.ok(err)
}

func (g *rig) get(o region.Object, namespace, key string) any {
	g.t.Helper()
	value, err := o.Get(namespace, key)
	g.ok(err)
	return value
}

func (g *rig) load(name string) {
	g.t.Helper()
	g.do(func(s *region.Scene) { g.ok(s.Named(name).Load()) })
	g.Step()
}

// stored decodes one row of the object with a number, as the disk has it now.
func (g *rig) stored(number int64, namespace string) property.Map {
	g.t.Helper()
	g.ok(<-g.db.Save(store.Batch{}))
	objects, err := g.db.Read([]int64{number})
	g.ok(err)
	for _, o := range objects {
		for _, row := range o.Namespaces {
			if row.Name == namespace {
				values, err := property.Decode(row.Data)
				g.ok(err)
				return values
			}
		}
	}
	return nil
}

func (g *rig) databasePath() string {
	return filepath.Join(g.path, "regions", rigRegionID.String()+".db")
}

// sql opens a second connection to the region's database.
func (g *rig) sql() *sql.DB {
	g.t.Helper()
	db, err := sql.Open("sqlite", g.databasePath()+"?_pragma=busy_timeout(5000)")
	g.ok(err)
	g.t.Cleanup(func() { g.ok(db.Close()) })
	return db
}

func (g *rig) exec(statements string) {
	g.t.Helper()
	_, err := g.sql().Exec(statements)
	g.ok(err)
}

func rigNames(objects []region.Object) (names []string) {
	for _, o := range objects {
		names = append(names, o.Name())
	}
	return names
}

func rigAttach(behaviours ...string) region.Values {
	attached := property.Map{}
	for _, name := range behaviours {
		attached[name] = true
	}
	return region.Values{"behaviours": attached}
}

// rigState serves the namespaces and behaviours of tests that need just some state.
type rigState struct {
	Count int
	Level float64
	Mood  string `heartland:",transient"`
}

type (
	rigNamespace = region.Namespace[rigState]
	rigBehaviour = region.Behaviour[rigState]
)

// rigMust is for calls inside hooks too, where the rig reports the panic.
func rigMust[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var refusingNamespace = &rigNamespace{Name: "refusing", Generate: func(region.Object, *rigState) error { return errors.New("no room") }}
