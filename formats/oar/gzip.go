package oar

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

const gzipMagic = "\x1f\x8b"

// unpack returns the tar stream in file, judging by content. Some web servers gzip an archive a
// second time, so two layers are undone.
func unpack(file io.Reader) (_ io.Reader, gzipped bool, _ error) {
	const mostLayers = 2
	stream := bufio.NewReaderSize(file, 64<<10)
	for layer := 0; ; layer++ {
		head, err := stream.Peek(tarBlock)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, false, err
		}
		if layer == mostLayers || !bytes.HasPrefix(head, []byte(gzipMagic)) {
			return stream, layer > 0, checkTarHeader(head)
		}
		members := &gzipMembers{packed: stream}
		if err := members.next(); err != nil {
			return nil, false, err
		}
		// A small buffer, so that large reads go past it without a copy.
		stream = bufio.NewReaderSize(members, tarBlock)
	}
}

var foreignFormats = []struct{ magic, name string }{
	{"PK\x03\x04", "a zip file; unpack it first"},
	{"7z\xbc\xaf", "a 7-Zip file; unpack it first"},
	{"Rar!", "a RAR file; unpack it first"},
	{"BZh", "a bzip2 file; unpack it first"},
	{"\xfd7zXZ", "an xz file; unpack it first"},
	{"\x28\xb5\x2f\xfd", "a zstd file; unpack it first"},
	{"\x89PNG", "a PNG image"},
	{"\xff\xd8\xff", "a JPEG image"},
	{"%PDF", "a PDF document"},
	{"version https://git-lfs", "a Git LFS pointer; fetch the file with git lfs pull"},
	{"<", "an XML or HTML document"},
	{"\ufeff<", "an XML or HTML document"},
}

func checkTarHeader(head []byte) error {
	if len(head) == 0 {
		return fmt.Errorf("%w: the file is empty", ErrNotArchive)
	}
	if _, err := tar.NewReader(bytes.NewReader(head)).Next(); len(head) == tarBlock && !errors.Is(err, tar.ErrHeader) {
		return nil
	}
	for _, format := range foreignFormats {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return fmt.Errorf("%w: it is %s", ErrNotArchive, format.name)
		}
	}
	if len(head) < tarBlock && (bytes.HasPrefix(head, []byte(controlName+"\x00")) || string(head) == gzipMagic[:1]) {
		return io.ErrUnexpectedEOF
	}
	return fmt.Errorf("%w: it is not a tar file, gzipped or plain", ErrNotArchive)
}

// gzipMembers reads concatenated gzip members. Unlike gzip.Reader it allows zeros after one, which
// tar adds when it writes to a pipe.
type gzipMembers struct {
	packed *bufio.Reader
	member gzip.Reader
	err    error
}

func (g *gzipMembers) next() error {
	if ended, err := skipZeros(g.packed); err != nil {
		return err
	} else if ended {
		return io.EOF
	}
	if err := g.member.Reset(g.packed); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	g.member.Multistream(false)
	return nil
}

func (g *gzipMembers) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 && g.err == nil {
		if n, g.err = g.member.Read(p); errors.Is(g.err, io.EOF) {
			g.err = g.next()
		}
	}
	if n > 0 {
		return n, nil
	}
	return 0, g.err
}

// explain turns the errors of tar and gzip into causes that a user can act on.
func explain(err error) error {
	_, badDeflate := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fmt.Errorf("%w; copy or download it again", ErrTruncated)
	case errors.Is(err, gzip.ErrChecksum):
		return fmt.Errorf("%w: the gzip checksum does not match", ErrCorrupt)
	case errors.Is(err, gzip.ErrHeader):
		return fmt.Errorf("%w: a gzip header is damaged", ErrCorrupt)
	case badDeflate:
		return fmt.Errorf("%w: the compressed data is damaged", ErrCorrupt)
	case errors.Is(err, tar.ErrHeader), errors.Is(err, tar.ErrFieldTooLong):
		return fmt.Errorf("%w: a tar header is damaged", ErrCorrupt)
	}
	return err
}
