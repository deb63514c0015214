package hla

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/terrain"
)

type reader struct {
	stream
	file     string
	handler  oar.Handler
	manifest *oar.Manifest

	current               record
	records, parts, bytes int64
	decoder               linkset.Decoder
	scratch               []byte
}

// Read streams an archive of the given size to h, under the contract of [oar.Read].
func Read(ctx context.Context, file string, from io.Reader, size int64, h oar.Handler) (*oar.Manifest, error) {
	packed := &counter{from: from}
	if err := readHeader(packed); err != nil {
		return nil, &oar.Error{File: file, Err: err}
	}
	unpacked, err := zstd.NewReader(packed, zstd.WithDecoderMaxWindow(frameSize), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer unpacked.Close()
	r := &reader{stream: stream{ctx: ctx, from: bufio.NewReaderSize(unpacked, 64<<10)}, file: file, handler: h}
	for reported := int64(0); r.current.kind != endRecord; {
		err := r.next()
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case r.err != nil: // the handler's own error is usually a report of the stream's
			return nil, r.fault(r.err)
		case err != nil:
			return nil, err
		}
		if done := packed.count.Load(); done > reported && h.Progress != nil {
			h.Progress(done, size)
			reported = done
		}
	}
	return r.manifest, nil
}

func readHeader(from io.Reader) error {
	var header [len(Magic) + 1]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return explain(err)
	}
	if string(header[:len(Magic)]) != Magic {
		return oar.ErrNotArchive
	}
	if found := header[len(Magic)]; found != version {
		return fmt.Errorf("%w %d; this release reads version %d, so upgrade Heartland", oar.ErrVersion, found, version)
	}
	return nil
}

func (r *reader) fault(cause error) *oar.Error {
	return &oar.Error{File: r.file, Entry: fmt.Sprintf("record %d, %s", r.records, r.current.describe()), Err: cause}
}

func (r *reader) corrupt(format string, arguments ...any) {
	r.fail(fmt.Errorf("%w: %s", oar.ErrCorrupt, fmt.Sprintf(format, arguments...)))
}

// next returns the handler's errors. Those of the archive are kept in the stream.
func (r *reader) next() error {
	checksum := r.checksum
	region := r.readHead()
	switch {
	case r.err != nil:
		return r.err
	case r.current.kind == endRecord:
		r.checkEnd(checksum)
		return r.err
	}
	content := &io.LimitedReader{R: &r.stream, N: r.current.content.Size}
	err := r.deliver(region, content)
	if err == nil && content.N > 0 {
		_, _ = io.Copy(io.Discard, content) // the stream keeps the error
	}
	content.N = 0
	return err
}

func (r *reader) readHead() (region *oar.Region) {
	kind, _ := r.ReadByte() // the stream keeps the error
	r.records++
	c := &r.current
	*c = record{kind: recordKind(kind), region: int(r.number(oar.MaxRegions, "regions"))}
	r.scratch = r.appendBytes(r.scratch[:0], r.number(longestName, "bytes in a name"))
	c.name, c.content.Size = string(r.scratch), r.number(c.kind.limit(), "bytes")
	r.bytes += c.content.Size + int64(len(c.name))
	switch {
	case kindNames[c.kind] == "" || (c.kind == manifestRecord) != (r.manifest == nil):
		r.corrupt("a record of kind %d cannot stand here", kind)
	case r.records > oar.MaxEntries || r.bytes > oar.MaxTotalSize || r.parts > oar.MaxParts:
		r.fail(fmt.Errorf("%w: too many entries, parts or bytes in all", oar.ErrLimit))
	case c.region > 0 && r.manifest != nil && c.region <= len(r.manifest.Regions):
		return r.manifest.Regions[c.region-1]
	case c.region > 0 || c.kind.needsRegion():
		r.corrupt("there is no region %d", c.region)
	}
	return nil
}

func (r *reader) checkEnd(checksum uint32) {
	stored := r.appendBytes(nil, r.current.content.Size)
	if len(stored) != crc32.Size || binary.LittleEndian.Uint32(stored) != checksum {
		r.corrupt("the checksum does not match")
	} else if _, err := r.from.ReadByte(); err == nil {
		r.corrupt("more data follows the end")
	} else if !errors.Is(err, io.EOF) {
		r.fail(explain(err))
	}
}

func (r *reader) deliver(region *oar.Region, content *io.LimitedReader) error {
	h, name, size := &r.handler, r.current.name, content.N
	switch kind := r.current.kind; {
	case kind == manifestRecord:
		return r.deliverManifest(r.take(nil, content))
	case kind == nameRecord:
		region.Name = name
	case kind == settingsRecord && h.Settings != nil:
		return deliver(r, region, r.take(nil, content), oar.ParseSettings, h.Settings)
	case kind == parcelRecord && h.Parcel != nil:
		return deliver(r, region, r.take(nil, content), oar.ParseParcel, h.Parcel)
	case kind == terrainRecord && h.Terrain != nil:
		decode := func(data []byte) (*terrain.Heightmap, error) { return DecodeTerrain(name, data) }
		return deliver(r, region, r.take(nil, content), decode, h.Terrain)
	case kind == linksetRecord && h.Linkset != nil:
		r.scratch = r.take(r.scratch[:0], content)
		return deliver(r, region, r.scratch, r.decoder.Decode, func(region *oar.Region, l *linkset.Linkset) error {
			r.parts += int64(len(l.Parts))
			return h.Linkset(region, l)
		})
	case kind == folderRecord && h.Folder != nil:
		return h.Folder(oar.Folder(name))
	case kind == itemRecord && h.Item != nil:
		return deliver(r, region, r.take(nil, content), oar.ParseItem, func(_ *oar.Region, item *oar.Item) error {
			item.Folder = oar.Folder(name)
			return h.Item(item)
		})
	case kind == otherRecord && h.Other != nil:
		return h.Other(oar.Entry{Name: name, Size: size, Region: region}, content)
	case kind == assetRecord && h.Asset != nil:
		if asset, ok := oar.ParseAssetName(name, size); ok {
			return h.Asset(asset, content)
		}
		r.corrupt("an asset has no id")
	}
	return nil
}

func (r *reader) take(buf []byte, content *io.LimitedReader) []byte {
	buf, content.N = r.appendBytes(buf, content.N), 0
	return buf
}

func (r *reader) deliverManifest(data []byte) error {
	m, err := oar.ParseManifest(data)
	if r.fail(err); r.err != nil {
		return r.err
	}
	r.manifest, m.Kind, m.MajorVersion, m.MinorVersion = m, Kind, version, 0
	if r.current.name == inventoryName {
		m.Regions = nil
	}
	if r.handler.Manifest == nil {
		return nil
	}
	return r.handler.Manifest(m)
}

func deliver[T any](r *reader, region *oar.Region, data []byte, parse func([]byte) (T, error), receive func(*oar.Region, T) error) error {
	if r.err != nil {
		return r.err
	}
	value, err := parse(data)
	switch {
	case err == nil:
		return receive(region, value)
	case r.handler.BadEntry != nil:
		return r.handler.BadEntry(r.fault(err))
	}
	return r.fault(err)
}
