package hla

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/heartland-sim/heartland/formats/internal/ordered"
	"github.com/heartland-sim/heartland/formats/internal/spool"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// Writer keeps records in a spool and writes them sorted at Close, so that equal content gives
// equal bytes in whatever order it came.
type Writer struct {
	out      io.Writer
	workers  int
	manifest *oar.Manifest
	numbers  map[*oar.Region]int
	spool    spool.Spool
	records  []record
	scratch  []byte
}

type record struct {
	kind   recordKind
	region int
	name   string
	// key orders records of equal names.
	key     [16]byte
	content spool.Span
}

// NewWriter starts an archive. Its arguments are those of [oar.NewInventoryWriter].
func NewWriter(out io.Writer, m *oar.Manifest, workers int, tempFolder string) (*Writer, error) {
	w := &Writer{out: out, workers: workers, manifest: m, numbers: map[*oar.Region]int{nil: 0}, spool: spool.Spool{Folder: tempFolder}}
	// Regions are numbered as archive.xml lists them.
	byCell := func(a, b *oar.Region) int { return cmp.Or(a.CellY-b.CellY, a.CellX-b.CellX) }
	for i, region := range slices.SortedFunc(slices.Values(m.Regions), byCell) {
		w.numbers[region] = i + 1
	}
	name := ""
	if len(m.Regions) == 0 {
		name = inventoryName
	}
	return w, w.encode(record{kind: manifestRecord, name: name}, nil, m.Encode)
}

func (w *Writer) stream(r record, region *oar.Region, size int64, content io.Reader) (err error) {
	var known bool
	if r.region, known = w.numbers[region]; !known || region == nil && r.kind.needsRegion() {
		return errors.New("the region is not one of the manifest's")
	}
	if size > r.kind.limit() || len(r.name) > longestName {
		return fmt.Errorf("%s: %w: it has %d bytes", r.describe(), oar.ErrLimit, size)
	}
	if r.content, err = w.spool.AddFrom(content, size); err != nil {
		return fmt.Errorf("%s: %w", r.describe(), err)
	}
	w.records = append(w.records, r)
	return nil
}

func (w *Writer) add(r record, region *oar.Region, data []byte) error {
	return w.stream(r, region, int64(len(data)), bytes.NewReader(data))
}

func (w *Writer) encode(r record, region *oar.Region, encode func() ([]byte, error)) error {
	data, err := encode()
	if err != nil {
		return fmt.Errorf("%s: %w", r.describe(), err)
	}
	return w.add(r, region, data)
}

// Handler returns the functions that add content.
func (w *Writer) Handler() oar.Handler {
	return oar.Handler{
		Linkset: func(region *oar.Region, l *linkset.Linkset) (err error) {
			if w.scratch, err = l.AppendBinary(w.scratch[:0]); err != nil {
				return err
			}
			return w.add(record{kind: linksetRecord, key: l.ID}, region, w.scratch)
		},
		Terrain: func(region *oar.Region, h *terrain.Heightmap) error {
			name, data := EncodeTerrain(h)
			return w.add(record{kind: terrainRecord, name: name}, region, data)
		},
		Parcel: func(region *oar.Region, p *oar.Parcel) error {
			return w.encode(record{kind: parcelRecord, key: p.GlobalID}, region, p.Encode)
		},
		Settings: func(region *oar.Region, s *oar.Settings) error {
			return w.encode(record{kind: settingsRecord}, region, s.Encode)
		},
		Folder: func(f oar.Folder) error { return w.add(record{kind: folderRecord, name: string(f)}, nil, nil) },
		Item: func(item *oar.Item) error {
			return w.encode(record{kind: itemRecord, name: string(item.Folder), key: item.ID}, nil, item.Encode)
		},
		Asset: func(a oar.Asset, content io.Reader) error {
			return w.stream(record{kind: assetRecord, name: a.FileName()}, nil, a.Size, content)
		},
		Other: func(e oar.Entry, content io.Reader) error {
			return w.stream(record{kind: otherRecord, name: e.Name}, e.Region, e.Size, content)
		},
	}
}

// Close writes the archive. It does not close the output.
func (w *Writer) Close() error {
	defer w.Abort()
	for _, region := range w.manifest.Regions {
		if err := w.add(record{kind: nameRecord, name: region.Name}, region, nil); err != nil {
			return err
		}
	}
	w.completeFolders()
	slices.SortStableFunc(w.records, func(a, b record) int {
		return cmp.Or(int(a.kind)-int(b.kind), a.region-b.region, strings.Compare(a.name, b.name), bytes.Compare(a.key[:], b.key[:]))
	})
	if _, err := w.out.Write(append([]byte(Magic), version)); err != nil {
		return err
	}
	frames, err := newFramer(w.out, w.workers)
	if err != nil {
		return err
	}
	defer frames.queue.Abandon()
	for _, r := range w.records {
		w.scratch = r.appendHead(w.scratch[:0])
		if err := errors.Join(frames.addBytes(w.scratch), frames.add(w.spool.Open(r.content), r.content.Size)); err != nil {
			return err
		}
	}
	end := record{kind: endRecord, content: spool.Span{Size: crc32.Size}}
	if err := frames.addBytes(binary.LittleEndian.AppendUint32(end.appendHead(nil), frames.checksum)); err != nil {
		return err
	}
	_ = frames.queue.Submit() // Drain returns the same error
	return frames.queue.Drain()
}

// completeFolders leaves exactly one record for each folder that was given or implied.
func (w *Writer) completeFolders() {
	folders := map[oar.Folder]bool{}
	w.records = slices.DeleteFunc(w.records, func(r record) bool {
		for f := oar.Folder(r.name); (r.kind == folderRecord || r.kind == itemRecord) && f != "" && !folders[f]; f = f.Parent() {
			folders[f] = true
		}
		return r.kind == folderRecord
	})
	for f := range folders {
		w.records = append(w.records, record{kind: folderRecord, name: string(f)})
	}
}

// Abort stops writing. It does nothing after Close.
func (w *Writer) Abort() { w.spool.Close() }

func (r *record) appendHead(buf []byte) []byte {
	buf = binary.AppendUvarint(append(buf, byte(r.kind)), uint64(r.region))
	buf = append(binary.AppendUvarint(buf, uint64(len(r.name))), r.name...)
	return binary.AppendUvarint(buf, uint64(r.content.Size))
}

// framer cuts the stream of records into frames, and compresses them in parallel.
type framer struct {
	queue    *ordered.Queue[frame]
	checksum uint32
}

type frame struct{ plain, packed []byte }

func newFramer(out io.Writer, workers int) (*framer, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(ordered.Workers(workers)),
		zstd.WithWindowSize(frameSize), zstd.WithEncoderCRC(true))
	if err != nil {
		return nil, err
	}
	pack := func(f *frame) { f.packed = encoder.EncodeAll(f.plain, f.packed[:0]) }
	return &framer{queue: ordered.New(workers, pack, func(f *frame) error {
		f.plain = f.plain[:0]
		_, err := out.Write(f.packed)
		return err
	})}, nil
}

func (f *framer) addBytes(data []byte) error { return f.add(bytes.NewReader(data), int64(len(data))) }

func (f *framer) add(content io.Reader, size int64) error {
	for size > 0 {
		if len(f.queue.Job().plain) == frameSize {
			if err := f.queue.Submit(); err != nil {
				return err
			}
		}
		job := f.queue.Job()
		if job.plain == nil {
			job.plain = make([]byte, 0, frameSize)
		}
		room := job.plain[len(job.plain):min(frameSize, int64(len(job.plain))+size)]
		if _, err := io.ReadFull(content, room); err != nil {
			return err
		}
		f.checksum = crc32.Update(f.checksum, castagnoli, room)
		job.plain, size = job.plain[:len(job.plain)+len(room)], size-int64(len(room))
	}
	return nil
}
