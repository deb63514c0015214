package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/formats/internal/hla"
	"github.com/heartland-sim/heartland/formats/internal/xmltext"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/objectxml"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// Read streams the file or unpacked folder at path to h and returns its manifest. The format is
// judged by content. Object XML comes as a 256 m region with only objects, and a terrain file as a
// region with only terrain. The contract and the errors are those of [oar.Read].
func Read(ctx context.Context, path string, h Handler) (*Manifest, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if file, err := os.Open(path); err == nil {
			defer func() { _ = file.Close() }()
			return ReadFrom(ctx, path, file, info.Size(), h)
		}
	}
	return oar.Read(ctx, path, withInventory(h)) // which also explains what cannot be opened
}

// ReadFrom is [Read] for a file of size bytes in r. Errors call it name.
func ReadFrom(ctx context.Context, name string, r io.ReaderAt, size int64, h Handler) (*Manifest, error) {
	head := make([]byte, min(size, 4096))
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), head); err != nil {
		return nil, &Error{File: name, Err: err}
	}
	in := input{ctx, name, io.NewSectionReader(r, 0, size), h}
	extension, guess := strings.ToLower(path.Ext(name)), guessTerrain(size)
	namedTerrain := slices.Contains([]string{".r32", ".f32", ".raw"}, extension)
	switch {
	case bytes.HasPrefix(head, []byte(hla.Magic)):
		return hla.Read(ctx, name, in.file, size, h)
	case terrain.Sniff(head) != "":
		return in.readTerrain("")
	case namedTerrain && guess != "": // heights may start with any bytes
		return in.readTerrain(extension)
	case startsAsXML(head):
		return in.readXML()
	}
	m, err := oar.ReadFrom(ctx, name, r, size, withInventory(h))
	switch {
	case !errors.Is(err, oar.ErrNotArchive):
	case namedTerrain:
		return in.readTerrain(extension)
	case guess != "" && !slices.Contains([]string{".oar", ".iar", ".hla", ".xml", ".tar", ".tgz", ".gz", ".zip"}, extension):
		return in.readTerrain(guess)
	}
	return m, err
}

func withInventory(h Handler) Handler {
	if h.Folder == nil {
		h.Folder = func(Folder) error { return nil }
	}
	return h
}

func startsAsXML(head []byte) bool {
	text, err := xmltext.ToUTF8(head[:len(head)&^1])
	return err == nil && bytes.HasPrefix(bytes.TrimSpace(text), []byte("<"))
}

// guessTerrain returns the headerless format in which a region's terrain has size bytes, or "".
func guessTerrain(size int64) (extension string) {
	for _, format := range []struct {
		sampleSize int64
		extension  string
	}{{4, ".r32"}, {13, ".raw"}, {1, ".raw"}} {
		side := int64(math.Sqrt(float64(size / format.sampleSize)))
		if side > 0 && side%CellSize == 0 && side*side*format.sampleSize == size {
			return format.extension
		}
	}
	return ""
}

// input is a file that is no archive, and is read whole.
type input struct {
	ctx     context.Context
	name    string
	file    *io.SectionReader
	handler Handler
}

func (in input) load(limit int64) ([]byte, error) {
	if in.file.Size() > limit {
		return nil, &Error{File: in.name, Err: fmt.Errorf("%w: %d bytes, where at most %d are allowed", oar.ErrLimit, in.file.Size(), limit)}
	}
	data := make([]byte, in.file.Size())
	if _, err := io.ReadFull(in.file, data); err != nil {
		return nil, &Error{File: in.name, Err: err}
	}
	return data, in.ctx.Err()
}

func (in input) deliver(m *Manifest, content func(*Region) error) (*Manifest, error) {
	if in.handler.Manifest != nil {
		if err := in.handler.Manifest(m); err != nil {
			return nil, err
		}
	}
	if err := content(m.Regions[0]); err != nil {
		return nil, err
	}
	if in.handler.Progress != nil {
		in.handler.Progress(in.file.Size(), in.file.Size())
	}
	return m, nil
}

func (in input) readTerrain(extension string) (*Manifest, error) {
	data, err := in.load(terrain.MaxFileSize)
	if err != nil {
		return nil, err
	}
	ground, err := terrain.Decode(extension, data, 0, 0)
	if err != nil {
		return nil, &Error{File: in.name, Err: err}
	}
	size := Size{max(ground.Width/CellSize, 1) * CellSize, max(ground.Height/CellSize, 1) * CellSize}
	return in.deliver(oneRegion(KindTerrain, size), func(region *Region) error {
		if in.handler.Terrain == nil {
			return nil
		}
		return in.handler.Terrain(region, ground)
	})
}

func (in input) readXML() (*Manifest, error) {
	data, err := in.load(objectxml.MaxSize)
	if err != nil {
		return nil, err
	}
	return in.deliver(oneRegion(KindXML, Size{CellSize, CellSize}), func(region *Region) error {
		var stopped error
		count := 0
		err := new(objectxml.Parser).ParseEach(data, func(l *linkset.Linkset, bad error) error {
			count++
			switch stopped = in.ctx.Err(); {
			case stopped != nil:
			case bad != nil && in.handler.BadEntry != nil:
				stopped = in.handler.BadEntry(&Error{File: in.name, Entry: fmt.Sprint("object ", count), Err: bad})
			case bad != nil:
				return bad
			case in.handler.Linkset != nil:
				stopped = in.handler.Linkset(region, l)
			}
			return stopped
		})
		if err != nil && stopped == nil {
			return &Error{File: in.name, Err: err}
		}
		return err
	})
}
