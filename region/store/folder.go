// Package store keeps a host's data in a folder of SQLite databases: one for the host, one
// for assets and one for each region. A write has reached the disk when it is acknowledged.
// All types are safe for concurrent use. docs/storage.md describes the files.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
)

const hostSchema = valuesSchema + `;
CREATE TABLE regions (id BLOB NOT NULL UNIQUE, name TEXT NOT NULL, size_x INT NOT NULL, size_y INT NOT NULL,
	cell_x INT NOT NULL, cell_y INT NOT NULL, instance INT NOT NULL, temporary INT NOT NULL, unloaded INT NOT NULL);
CREATE TABLE residents (object BLOB PRIMARY KEY, region BLOB NOT NULL, region_name TEXT NOT NULL, deleted_at INT) WITHOUT ROWID;
CREATE INDEX residents_by_region ON residents (region)`

// The objects of a deleted region are remembered for this long, so that asking for one says why it is gone.
const tombstoneLife = 30 * 24 * time.Hour

// ErrLocked says that another process has the folder open.
var ErrLocked = errors.New("another Heartland process is using it")

// Folder is an open data folder.
type Folder struct {
	path  string
	lock  *flock.Flock
	host  *database
	blobs *Blobs
}

// RegionRecord is a region's entry in its folder. A region exists from the moment it has one.
type RegionRecord struct {
	ID           uuid.UUID
	Name         string
	SizeX, SizeY int
	// CellX and CellY place the south-west corner on the grid, in cells of 256 m.
	CellX, CellY int
	// An instance is on no grid. A Temporary one is deleted when its host next starts.
	Instance, Temporary, Unloaded bool
}

// Open locks a data folder, making it if need be, and clears away what a crash left unfinished.
func Open(path string) (_ *Folder, err error) {
	f := &Folder{}
	if f.path, err = filepath.Abs(path); err == nil {
		err = os.MkdirAll(filepath.Join(f.path, "regions"), 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("data folder %s: %w", path, err)
	}
	f.lock = flock.New(filepath.Join(f.path, "lock"))
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("data folder %s: %w", path, err)
	} else if !locked {
		return nil, fmt.Errorf("data folder %s: %w", path, ErrLocked)
	}
	f.blobs = &Blobs{path: filepath.Join(f.path, "assets.db")}
	if err = f.checkHostFile(); err == nil {
		f.host, err = openDatabase(filepath.Join(f.path, "host.db"), hostSchema)
	}
	if err == nil {
		err = f.sweep()
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// checkHostFile keeps a lost list of regions from making them all look unfinished.
func (f *Folder) checkHostFile() error {
	files, err := os.ReadDir(filepath.Join(f.path, "regions"))
	if host, statErr := os.Stat(filepath.Join(f.path, "host.db")); len(files) > 0 && (statErr != nil || host.Size() == 0) {
		return fmt.Errorf("data folder %s: it has regions, but host.db is missing or empty: restore it from a backup", f.path)
	}
	return err
}

// Blobs returns the folder's asset bytes.
func (f *Folder) Blobs() *Blobs { return f.blobs }

// Close releases the folder. Close its regions first.
func (f *Folder) Close() error {
	err := f.blobs.Close()
	if f.host != nil {
		err = errors.Join(err, f.host.close())
	}
	return errors.Join(err, f.lock.Unlock())
}

// Values returns the host's own keyed values.
func (f *Folder) Values() ([]Value, error) { return f.host.values() }

// Regions lists the regions, oldest first.
func (f *Folder) Regions() (all []RegionRecord, err error) {
	var r RegionRecord
	targets := []any{&r.ID, &r.Name, &r.SizeX, &r.SizeY, &r.CellX, &r.CellY, &r.Instance, &r.Temporary, &r.Unloaded}
	err = f.host.each(`SELECT * FROM regions ORDER BY rowid`, nil, targets, func() error {
		all = append(all, r)
		return nil
	})
	return all, err
}

// Put writes region records and values, all or none.
func (f *Folder) Put(regions []RegionRecord, values ...Value) error {
	return f.host.transact(func(t *transaction) {
		for _, r := range regions {
			t.putRegion(r)
		}
		for _, v := range values {
			t.putValue(v)
		}
	})
}

// PutUnloaded marks a region unloaded and notes its objects, for [Folder.Residence].
func (f *Folder) PutUnloaded(r RegionRecord, objects []uuid.UUID) error {
	return f.host.transact(func(t *transaction) {
		r.Unloaded = true
		t.putRegion(r)
		t.putResidents(r, objects, nil)
	})
}

func (t *transaction) putRegion(r RegionRecord) {
	t.exec(`INSERT INTO regions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET name = excluded.name, unloaded = excluded.unloaded`,
		r.ID[:], r.Name, r.SizeX, r.SizeY, r.CellX, r.CellY, r.Instance, r.Temporary, r.Unloaded)
	t.exec(`DELETE FROM residents WHERE region = ?`, r.ID[:])
	t.putValue(Value{Space: unfinishedSpace, Key: r.ID.String()})
}

func (t *transaction) putResidents(r RegionRecord, objects []uuid.UUID, deletedAt any) {
	for _, id := range objects {
		t.exec(`INSERT OR REPLACE INTO residents VALUES (?, ?, ?, ?)`, id[:], r.ID[:], r.Name, deletedAt)
	}
}

// Residence returns the name of the unloaded or lately deleted region that had an object, or "".
func (f *Folder) Residence(object uuid.UUID) (region string, deleted bool, err error) {
	query := `SELECT region_name, deleted_at IS NOT NULL FROM residents WHERE object = ?`
	err = f.host.each(query, []any{object[:]}, []any{&region, &deleted}, func() error { return nil })
	return region, deleted, err
}

// unfinishedSpace names the regions that have files but no record: being made, or being deleted.
const unfinishedSpace = "unfinished region"

// CreateRegion makes the database of a new region. It is thrown away at the next Open
// unless the region has been given a record by then.
func (f *Folder) CreateRegion(id uuid.UUID) (*Region, error) {
	if err := f.Expect(id); err != nil {
		return nil, err
	}
	return openRegion(f.regionPath(id))
}

// OpenRegion opens the database of a region that has a record.
func (f *Folder) OpenRegion(id uuid.UUID) (*Region, error) {
	if file, err := os.Stat(f.regionPath(id)); err != nil || file.Size() == 0 {
		return nil, fmt.Errorf("%s is missing or empty: restore it from a backup", f.regionPath(id))
	}
	return openRegion(f.regionPath(id))
}

// DeleteRegion removes a region's record and remembers its objects. Its files go at
// [Folder.RemoveFiles] or the next Open.
func (f *Folder) DeleteRegion(r RegionRecord, objects []uuid.UUID) error {
	return f.host.transact(func(t *transaction) {
		t.exec(`DELETE FROM regions WHERE id = ?`, r.ID[:])
		t.exec(`DELETE FROM residents WHERE region = ? OR deleted_at < ?`, r.ID[:], time.Now().Add(-tombstoneLife).Unix())
		t.putResidents(r, objects, time.Now().Unix())
		t.putValue(Value{unfinishedSpace, r.ID.String(), "1"})
	})
}

func (f *Folder) regionPath(id uuid.UUID) string {
	return filepath.Join(f.path, "regions", id.String()+".db")
}

func (f *Folder) removeDatabase(id uuid.UUID) error {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Remove(f.regionPath(id) + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// RemoveFiles removes a closed region that has no record, and the assets that no other uses.
func (f *Folder) RemoveFiles(id uuid.UUID) error {
	if err := f.removeDatabase(id); err != nil {
		return err
	}
	if err := f.blobs.Release(id); err != nil {
		return err
	}
	return f.Put(nil, Value{Space: unfinishedSpace, Key: id.String()})
}

func (f *Folder) sweep() error {
	values, err := f.Values()
	for _, v := range values {
		if id, notID := uuid.Parse(v.Key); v.Space == unfinishedSpace && notID == nil {
			err = errors.Join(err, f.RemoveFiles(id))
		}
	}
	return err
}
