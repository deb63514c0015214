package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/google/uuid"
)

// UsedBy lists the blobs that a region has claimed.
func (b *Blobs) UsedBy(region uuid.UUID) (all []Blob, err error) {
	db, err := b.database()
	if err != nil {
		return nil, err
	}
	var hash []byte
	var size int64
	query := `SELECT hash, (SELECT coalesce(sum(length(data)), 0) FROM chunks WHERE blob = number) FROM users JOIN blobs USING (hash) WHERE region = ?`
	err = db.each(query, []any{region[:]}, []any{&hash, &size}, func() error {
		blob := Blob{Size: size}
		copy(blob.Hash[:], hash)
		all = append(all, blob)
		return nil
	})
	return all, err
}

// ReadRegion opens the file of a region that has been closed, to be sent to another folder.
func (f *Folder) ReadRegion(id uuid.UUID) (io.ReadCloser, error) {
	if log, err := os.Stat(f.regionPath(id) + "-wal"); err == nil && log.Size() > 0 {
		return nil, fmt.Errorf("%s is open in some program", f.regionPath(id))
	}
	return os.Open(f.regionPath(id))
}

// Expect has a region's file and assets thrown away at the next Open, unless it has been given a record by then.
func (f *Folder) Expect(id uuid.UUID) error {
	// Calling a region that has a record unfinished would have the next Open remove it.
	err := f.host.each(`SELECT name FROM regions WHERE id = ?`, []any{id[:]}, []any{new(string)}, func() error {
		return fmt.Errorf("there is a region %s already", id)
	})
	if err == nil {
		err = f.Put(nil, Value{unfinishedSpace, id.String(), "1"})
	}
	if err == nil {
		err = f.removeDatabase(id) // of a deleted region that had the id
	}
	return err
}

// WriteRegion stores what ReadRegion gave in another folder, for a region that is expected,
// and checks that this release can open it.
func (f *Folder) WriteRegion(id uuid.UUID, content io.Reader) error {
	file, err := os.OpenFile(f.regionPath(id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err := errors.Join(err, file.Sync(), file.Close(), syncFolder(filepath.Dir(f.regionPath(id)))); err != nil {
		return err
	}
	r, err := f.OpenRegion(id)
	if err != nil {
		return err
	}
	return r.Close()
}

// syncFolder makes a new name last. Windows has no way to, and needs none.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
