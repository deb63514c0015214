package region

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// spool keeps bytes out of memory, in one temporary file made on first use.
type spool struct {
	file *os.File
	size int64
	// named is set where an open file cannot be removed, as on Windows.
	named bool
}

func (s *spool) keep(content io.Reader) (*io.SectionReader, error) {
	if s.file == nil {
		file, err := os.CreateTemp("", "heartland-assets-")
		if err != nil {
			return nil, fmt.Errorf("no temporary file for assets: %w", err)
		}
		// Without a name, the file goes however the process ends.
		s.file, s.named = file, os.Remove(file.Name()) != nil
	}
	size, err := io.Copy(s.file, content)
	kept := io.NewSectionReader(s.file, s.size, size)
	s.size += size
	return kept, err
}

func (s *spool) close() error {
	file := s.file
	if s.file = nil; file == nil {
		return nil
	}
	if s.named {
		return errors.Join(file.Close(), os.Remove(file.Name()))
	}
	return file.Close()
}
