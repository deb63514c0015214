// Package spool keeps bytes for later without keeping them in memory.
package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// inMemory is how much is gathered before it goes to the file. Small spools never have one.
const inMemory = 8 << 20

// Spool is an append-only temporary file. The zero value is ready. Once nothing more is added,
// spans may be read concurrently.
type Spool struct {
	// Folder holds the file. If empty, it is the system's folder for temporary files.
	Folder string

	file    *os.File
	written int64
	tail    []byte
}

// Span is a run of a spool's bytes.
type Span struct{ start, Size int64 }

// Add keeps a copy of data.
func (s *Spool) Add(data []byte) (Span, error) {
	return s.AddFrom(bytes.NewReader(data), int64(len(data)))
}

// AddFrom keeps the content of r, which must have exactly the given size.
func (s *Spool) AddFrom(r io.Reader, size int64) (Span, error) {
	span := Span{s.written + int64(len(s.tail)), size}
	return span, CopyExactly(s, r, size)
}

// CopyExactly copies the content of r, and fails unless that has the given size.
func CopyExactly(w io.Writer, r io.Reader, size int64) error {
	if whole, ok := r.(*bytes.Reader); ok && int64(whole.Len()) == size {
		_, err := whole.WriteTo(w)
		return err
	}
	copied, err := io.CopyN(w, r, size)
	if errors.Is(err, io.EOF) || size < 0 {
		return fmt.Errorf("its content has %d bytes, not the stated %d", copied, size)
	} else if err != nil {
		return err
	}
	if extra, err := io.ReadFull(r, make([]byte, 1)); extra > 0 {
		return fmt.Errorf("its content has more than the stated %d bytes", size)
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// Write appends to the spool.
func (s *Spool) Write(data []byte) (int, error) {
	if len(s.tail)+len(data) > inMemory {
		if err := s.flush(); err != nil {
			return 0, err
		}
	}
	s.tail = append(s.tail, data...)
	return len(data), nil
}

func (s *Spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.Folder, ".heartland-spool-*"); err != nil {
			return err
		}
		// Where an open file can be removed, even a kill then leaves nothing behind.
		_ = os.Remove(s.file.Name())
	}
	if _, err := s.file.WriteAt(s.tail, s.written); err != nil {
		return err
	}
	s.written, s.tail = s.written+int64(len(s.tail)), s.tail[:0]
	return nil
}

// Open returns a reader of a span.
func (s *Spool) Open(span Span) *io.SectionReader {
	return io.NewSectionReader(s, span.start, span.Size)
}

// ReadAt reads bytes that have been added.
func (s *Spool) ReadAt(into []byte, at int64) (n int, err error) {
	if at < s.written {
		if n, err = s.file.ReadAt(into[:min(int64(len(into)), s.written-at)], at); err != nil {
			return n, err
		}
	}
	if n += copy(into[n:], s.tail[min(max(at-s.written, 0), int64(len(s.tail))):]); n < len(into) {
		return n, io.EOF
	}
	return n, nil
}

// Close frees the spool.
func (s *Spool) Close() {
	if s.file != nil {
		// Nothing in the file matters any more, and it is usually gone already.
		_, _ = s.file.Close(), os.Remove(s.file.Name())
	}
	*s = Spool{Folder: s.Folder}
}
