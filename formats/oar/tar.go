package oar

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
)

const tarBlock = 512

// tarSource is a tar file, gzipped or not.
type tarSource struct {
	file   io.ReaderAt
	size   int64
	opened io.Closer // nil if the file is the caller's
	done   atomic.Int64
}

func (s *tarSource) close() {
	if s.opened != nil {
		_ = s.opened.Close()
	}
}

func (s *tarSource) progress() (done, total int64) { return s.done.Load(), s.size }

func (s *tarSource) walk(ctx context.Context, visit func(member) error) error {
	s.done.Store(0)
	unpacked, gzipped, err := unpack(&meter{ctx: ctx, from: io.NewSectionReader(s.file, 0, s.size), count: &s.done})
	if err != nil {
		return &fault{cause: explain(err)}
	}
	stream := &tarStream{meter: meter{ctx: ctx, from: unpacked, count: new(atomic.Int64)}, gzipped: gzipped}
	archive := tar.NewReader(stream)
	previous := ""
	for entries := int64(1); ; entries++ {
		stream.headerAt = (stream.count.Load() + tarBlock - 1) / tarBlock * tarBlock
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			err = stream.checkEnd()
			if err == nil {
				return nil
			}
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return &fault{cause: explainAfter(previous, err)}
		}
		m := member{name: cleanName(header.Name), size: header.Size, body: archive}
		if err := cmp.Or(overLimit(entries, MaxEntries, "entries"), overLimit(m.size, MaxEntrySize, "bytes")); err != nil {
			return &fault{m.name, err}
		}
		if err := visitTarMember(m, header, visit); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, archive); err != nil {
			return &fault{m.name, explain(err)}
		}
		previous = m.name
	}
}

func visitTarMember(m member, header *tar.Header, visit func(member) error) error {
	switch header.Typeflag {
	case tar.TypeXGlobalHeader:
		return nil
	case tar.TypeDir:
		m.name, m.size = strings.TrimSuffix(m.name, "/")+"/", 0
	case tar.TypeLink, tar.TypeSymlink, tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		// Passing over it would silently lose an object or an asset.
		return &fault{m.name, errors.New("this is a link or a device, not a file; repack with tar --dereference --hard-dereference")}
	}
	if isSparse(header) {
		// Its holes would unpack to bytes that no limit has counted.
		return &fault{m.name, errors.New("this is a sparse file; repack without tar --sparse")}
	}
	return visit(m)
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}

func cleanName(name string) string {
	for strings.HasPrefix(name, "./") || strings.HasPrefix(name, "/") {
		name = name[strings.IndexByte(name, '/')+1:]
	}
	return name
}

// tarStream watches the bytes that archive/tar reads, since that reports several kinds of
// truncation as a clean end.
type tarStream struct {
	meter
	gzipped bool
	// headerAt is where the next header or the end marker starts, and firstByte is the byte there.
	headerAt  int64
	firstByte byte
}

func (s *tarStream) Read(p []byte) (int, error) {
	at := s.headerAt - s.count.Load()
	n, err := s.meter.Read(p)
	if at >= 0 && at < int64(n) {
		s.firstByte = p[at]
	}
	return n, err
}

// checkEnd wants an end marker or a gzip trailer, since a tar cut between entries looks whole
// without them. Reading on to the end of the stream makes gzip check its trailer.
func (s *tarStream) checkEnd() error {
	marker := s.count.Load() - s.headerAt
	if marker < 0 || marker > 0 && s.firstByte != 0 || marker < tarBlock && !s.gzipped {
		return io.ErrUnexpectedEOF
	}
	ended, err := skipZeros(bufio.NewReader(s))
	if err == nil && !ended {
		return fmt.Errorf("%w: more data follows the end of the tar", ErrCorrupt)
	}
	return err
}

// skipZeros reports whether r held nothing else.
func skipZeros(r *bufio.Reader) (ended bool, err error) {
	for {
		if _, err := r.Peek(1); errors.Is(err, io.EOF) {
			return true, nil
		} else if err != nil {
			return false, err
		}
		buffered, _ := r.Peek(r.Buffered())
		rest := bytes.TrimLeft(buffered, "\x00")
		if _, err := r.Discard(len(buffered) - len(rest)); err != nil || len(rest) > 0 {
			return false, err
		}
	}
}

func explainAfter(previous string, err error) error {
	if previous == "" {
		return explain(err)
	}
	return fmt.Errorf("%w (after entry %q)", explain(err), shorten(previous, 120))
}

// meter counts the bytes that pass, and stops them when the context ends or there are too many.
type meter struct {
	ctx   context.Context
	from  io.Reader
	count *atomic.Int64
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.from.Read(p)
	if tooMany := overLimit(m.count.Add(int64(n)), MaxTotalSize, "bytes in all"); tooMany != nil {
		return 0, tooMany
	}
	return n, err
}
