package oar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
)

// folderSource is an unpacked archive. Nothing outside the folder is read, not even through a link.
type folderSource struct {
	root    *os.Root
	members []member // listed by the first walk
	total   int64
	done    atomic.Int64
}

func openFolder(name string) (source, error) {
	root, err := os.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	return &folderSource{root: root}, nil
}

func (s *folderSource) close() { _ = s.root.Close() }

func (s *folderSource) progress() (done, total int64) { return s.done.Load(), s.total }

func (s *folderSource) walk(ctx context.Context, visit func(member) error) error {
	if s.members == nil {
		if err := s.list(ctx, "."); err != nil {
			return err
		}
	}
	s.done.Store(0)
	for _, m := range s.members {
		if err := ctx.Err(); err != nil {
			return err
		}
		body := &lazyFile{ctx: ctx, root: s.root, name: m.name, left: m.size}
		m.body = body
		err := visit(m)
		body.close()
		if err != nil {
			return err
		}
		s.done.Add(m.size)
	}
	return nil
}

// list adds a folder's members in the order of their names.
func (s *folderSource) list(ctx context.Context, folder string) error {
	entries, err := s.readFolder(folder)
	if err != nil {
		return &fault{folder, err}
	}
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		name := path.Join(folder, entry.Name())
		if entry.Name() == ".git" {
			continue
		}
		if err := s.add(name, entry); err != nil {
			return &fault{name, err}
		}
		if entry.IsDir() {
			if err := s.list(ctx, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *folderSource) readFolder(name string) ([]fs.DirEntry, error) {
	folder, err := s.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	entries, err := folder.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

func (s *folderSource) add(name string, entry fs.DirEntry) error {
	if err := overLimit(int64(len(s.members)+1), MaxEntries, "entries"); err != nil {
		return err
	}
	if entry.IsDir() {
		s.members = append(s.members, member{name: name + "/"})
		return nil
	}
	info, err := s.root.Stat(name)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%w: this is not a regular file", ErrNotArchive)
	}
	s.members = append(s.members, member{name: name, size: info.Size()})
	s.total += info.Size()
	if err := overLimit(info.Size(), MaxEntrySize, "bytes"); err != nil {
		return err
	}
	return overLimit(s.total, MaxTotalSize, "bytes in all")
}

// lazyFile opens at the first read, so files that are passed over cost nothing. It yields exactly
// the size that was listed.
type lazyFile struct {
	ctx  context.Context
	root *os.Root
	name string
	left int64
	file *os.File
}

func (f *lazyFile) Read(p []byte) (n int, err error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	if f.left == 0 {
		return 0, io.EOF
	}
	if f.file == nil {
		if f.file, err = f.root.Open(f.name); err != nil {
			return 0, err
		}
	}
	n, err = f.file.Read(p[:min(int64(len(p)), f.left)])
	f.left -= int64(n)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (f *lazyFile) close() {
	if f.file != nil {
		_ = f.file.Close()
	}
}
