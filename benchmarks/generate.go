package benchmarks

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/heartland-sim/heartland/formats/objectxml"
)

// scratch returns a path in the suite's temporary folder.
func (s *suite) scratch(name string) (path string, err error) {
	if s.folder == "" {
		s.folder, err = os.MkdirTemp("", "heartland-bench-")
	}
	return filepath.Join(s.folder, name), err
}

func (s *suite) removeFolder() error { return os.RemoveAll(s.folder) }

// writeArchive saves buildings as an OAR, compressed as gzip does by default.
func writeArchive(path string, prims int) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	packed := gzip.NewWriter(file)
	entries := tar.NewWriter(packed)
	defer func() { err = errors.Join(err, entries.Close(), packed.Close(), file.Close()) }()
	put := func(name string, data []byte) error {
		if err := entries.WriteHeader(&tar.Header{Name: name, Size: int64(len(data)), Mode: 0o644}); err != nil {
			return err
		}
		_, err := entries.Write(data)
		return err
	}
	if err := put("archive.xml", []byte(`<archive major_version="0" minor_version="8" />`)); err != nil {
		return err
	}
	var xml []byte
	for l := range buildings(prims, 256, func(float32, float32) float32 { return 21 }) {
		if xml, err = objectxml.Append(xml[:0], l); err != nil {
			return err
		}
		if err := put(fmt.Sprintf("objects/%s__%s.xml", l.Name(), l.ID), xml); err != nil {
			return err
		}
	}
	return nil
}
