package store_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region/store"
)

var regionID, otherID = uuid.UUID{1}, uuid.UUID{2}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("error = %v, want it to say %q", err, text)
	}
}

// fixture is an open data folder with one open region.
type fixture struct {
	*store.Folder
	t      *testing.T
	path   string
	region *store.Region
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, path: filepath.Join(t.TempDir(), "odd name 100% #1")}
	f.Folder = must(store.Open(f.path))
	f.region = must(f.CreateRegion(regionID))
	check(t, f.Put([]store.RegionRecord{{ID: regionID, Name: "Home"}}))
	t.Cleanup(f.close)
	return f
}

func (f *fixture) close() { check(f.t, errors.Join(f.region.Close(), f.Close())) }

func (f *fixture) reopen() {
	f.close()
	f.Folder = must(store.Open(f.path))
	f.region = must(f.OpenRegion(regionID))
}

func regionFile(id uuid.UUID) string { return filepath.Join("regions", id.String()+".db") }

// sql runs statements on a file of the folder, and scans what they return, if anything.
func (f *fixture) sql(file, statements string, results ...any) {
	f.t.Helper()
	db := must(sql.Open("sqlite", filepath.Join(f.path, file)+"?_pragma=busy_timeout(5000)"))
	defer func() { check(f.t, db.Close()) }()
	if len(results) > 0 {
		check(f.t, db.QueryRow(statements).Scan(results...))
	} else {
		must(db.Exec(statements))
	}
}

func TestSecondOpenerIsRefused(t *testing.T) {
	f := newFixture(t)
	if _, err := store.Open(f.path); !errors.Is(err, store.ErrLocked) {
		t.Fatalf("error = %v", err)
	}
	f.reopen()
}

func TestNewerSchemaIsRefused(t *testing.T) {
	f := newFixture(t)
	check(t, f.Blobs().Release(regionID))
	f.reopen()
	check(t, f.region.Close())
	for _, file := range []string{regionFile(regionID), "assets.db", "host.db"} {
		f.sql(file, `PRAGMA user_version = 99`)
	}
	_, regionErr := f.OpenRegion(regionID)
	assetsErr := f.Blobs().Release(regionID)
	f.close()
	_, hostErr := store.Open(f.path)
	for _, err := range []error{regionErr, assetsErr, hostErr} {
		if wantError(t, err, "version 99"); !errors.Is(err, store.ErrNewer) {
			t.Errorf("%v is not ErrNewer", err)
		}
	}
}

func TestLostFilesAreNotTakenForEmpty(t *testing.T) {
	f := newFixture(t)
	_, err := f.OpenRegion(otherID)
	wantError(t, err, "missing or empty")
	f.close()
	check(t, os.Remove(filepath.Join(f.path, "host.db")))
	_, err = store.Open(f.path)
	wantError(t, err, "host.db is missing")
}

func TestRegionWithoutARecordIsSweptAway(t *testing.T) {
	f := newFixture(t)
	check(t, must(f.CreateRegion(otherID)).Close())
	_, err := f.CreateRegion(regionID)
	wantError(t, err, "already")
	f.reopen()
	if _, err := os.Stat(filepath.Join(f.path, regionFile(otherID))); !os.IsNotExist(err) || len(must(f.Regions())) != 1 {
		t.Errorf("the unfinished region is still there: %v", err)
	}
}

func TestDeletedRegionIsRememberedAndDoesNotComeBack(t *testing.T) {
	f, object := newFixture(t), uuid.UUID{9}
	record := must(f.Regions())[0]
	f.save(newBox(1))
	check(t, f.region.Close())
	for _, wantDeleted := range []bool{false, true} {
		check(t, map[bool]func(store.RegionRecord, []uuid.UUID) error{false: f.PutUnloaded, true: f.DeleteRegion}[wantDeleted](record, []uuid.UUID{object}))
		if name, deleted, err := f.Residence(object); name != "Home" || deleted != wantDeleted || err != nil {
			t.Errorf("residence = %q, %v, %v", name, deleted, err)
		}
	}
	f.region = must(f.CreateRegion(regionID))
	f.expect("")
}
