package archive

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// pendingFile is written beside its target, and takes its place when complete.
type pendingFile struct {
	*os.File
	target string
}

func createPending(path string) (*pendingFile, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	old, err := os.Stat(target)
	replaces := err == nil
	if replaces && !old.Mode().IsRegular() {
		return nil, &Error{File: path, Err: errors.New("it is a folder or a device, not a file")}
	}
	name := filepath.Join(filepath.Dir(target), ".heartland-"+rand.Text()+".part")
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, &Error{File: path, Err: withoutPath(err)}
	}
	if replaces {
		_ = file.Chmod(old.Mode().Perm()) // not every file system has modes
	}
	return &pendingFile{file, target}, nil
}

func (f *pendingFile) commit() error {
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), f.target); err != nil {
		return err
	}
	// Not every system can sync a folder, and the file is whole either way.
	if folder, err := os.Open(filepath.Dir(f.target)); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

// discard finds nothing to do after commit.
func (f *pendingFile) discard() { _, _ = f.Close(), os.Remove(f.Name()) }

// withoutPath drops the name of a temporary file, which would only confuse.
func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
