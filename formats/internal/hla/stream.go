package hla

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/heartland-sim/heartland/formats/oar"
)

// counter may be asked while the decompressor's goroutine reads.
type counter struct {
	from  io.Reader
	count atomic.Int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	c.count.Add(int64(n))
	return n, err
}

// stream is the unpacked records. It sums what has been taken, and keeps its first failure.
type stream struct {
	ctx      context.Context
	from     *bufio.Reader
	checksum uint32
	err      error
	one      [1]byte
}

func (s *stream) Read(p []byte) (int, error) {
	if s.err != nil {
		return 0, s.err
	}
	n, err := s.from.Read(p)
	s.checksum = crc32.Update(s.checksum, castagnoli, p[:n])
	if err != nil {
		s.err = explain(err)
	} else if len(p) > 1 {
		s.err = s.ctx.Err()
	}
	return n, s.err
}

func (s *stream) ReadByte() (byte, error) {
	_, err := io.ReadFull(s, s.one[:])
	return s.one[0], err
}

func (s *stream) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// number reads a varint. After a failure it is zero.
func (s *stream) number(limit int64, unit string) int64 {
	value, err := binary.ReadUvarint(s)
	if err != nil {
		s.fail(fmt.Errorf("%w: a number is damaged", oar.ErrCorrupt))
	} else if value > uint64(limit) {
		s.fail(fmt.Errorf("%w: %d %s, where at most %d are allowed", oar.ErrLimit, value, unit, limit))
	}
	if s.err != nil {
		return 0
	}
	return int64(value)
}

// appendBytes grows buf only as bytes arrive, so a length alone cannot claim much memory.
func (s *stream) appendBytes(buf []byte, size int64) []byte {
	const step = 1 << 20
	for ; size > 0 && s.err == nil; size -= step {
		start := len(buf)
		buf = append(buf, make([]byte, min(size, step))...)
		_, _ = io.ReadFull(s, buf[start:]) // s keeps the error
	}
	return buf
}

func explain(err error) error {
	if _, fromDisk := errors.AsType[*fs.PathError](err); fromDisk {
		return err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w; copy or download it again", oar.ErrTruncated)
	}
	return fmt.Errorf("%w: %w", oar.ErrCorrupt, err)
}
