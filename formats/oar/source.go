package oar

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
)

// source is a container of files that can be walked more than once.
type source interface {
	// walk calls visit for each file and folder, and returns visit's first error as it is. Its own
	// failures are of type *fault.
	walk(ctx context.Context, visit func(member) error) error
	// progress may be called while walk runs on another goroutine.
	progress() (done, total int64)
	close()
}

// member is a file or a folder of a source. A folder's name ends in a slash.
type member struct {
	name string
	size int64
	body io.Reader
}

// fault is an Error that does not know its file yet.
type fault struct {
	entry string
	cause error
}

func (f *fault) Error() string { return f.cause.Error() }

func open(name string) (source, error) {
	// Opening a pipe would block, so look first.
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return openFolder(name)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%w: it is a pipe or a device; save the archive to a file first", ErrNotArchive)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return &tarSource{file: file, size: info.Size(), opened: file}, nil
}

func (m member) isFolder() bool { return strings.HasSuffix(m.name, "/") }

// readAll reads a member whole, unless it is over limit.
func (m member) readAll(limit int64) ([]byte, error) {
	if err := overLimit(m.size, limit, "bytes"); err != nil {
		return nil, &fault{m.name, err}
	}
	return m.appendTo(nil)
}

// appendTo grows buf only as bytes arrive, so a header alone cannot claim much memory.
func (m member) appendTo(buf []byte) ([]byte, error) {
	const firstStep = 1 << 20
	for end := len(buf) + int(m.size); len(buf) < end; {
		if len(buf) == cap(buf) {
			buf = append(make([]byte, 0, min(end, max(4*len(buf), firstStep))), buf...)
		}
		n, err := io.ReadFull(m.body, buf[len(buf):min(end, cap(buf))])
		if err != nil {
			return nil, &fault{m.name, explain(err)}
		}
		buf = buf[:len(buf)+n]
	}
	return buf, nil
}

// isLitter reports whether a file was added by a desktop, and is no part of the archive. An
// object's name may start with "._" too, so the content decides, and m.body is replaced to undo
// the look at it.
func (m *member) isLitter() (bool, error) {
	const appleDouble = "\x00\x05\x16\x07"
	base := path.Base(m.name)
	if base == ".DS_Store" || base == "Thumbs.db" || base == "desktop.ini" {
		return true, nil
	}
	if !strings.HasPrefix(base, "._") || m.size < int64(len(appleDouble)) {
		return false, nil
	}
	head := make([]byte, len(appleDouble))
	if _, err := io.ReadFull(m.body, head); err != nil {
		return false, &fault{m.name, explain(err)}
	}
	m.body = io.MultiReader(strings.NewReader(string(head)), m.body)
	return string(head) == appleDouble, nil
}
