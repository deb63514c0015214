package region

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/zstd"

	"github.com/heartland-sim/heartland/region/internal/imprint"
)

// A recording's file is the magic line, the header's length and CRC-32 as little-endian
// uint32s, the header in JSON, and the body. That much never changes, so that any build can
// describe any recording. The body is zstd frames, which hold records: two byte strings, each
// after its length as a uint32, that are the parts of an [imprint.Draft].
const recordingMagic = "heartland recording\n"

// RecordingFormat is the version of the body that this build writes and replays.
const RecordingFormat = 1

// The limits of a recording's file.
const (
	MaxRecordingBytes = 4 << 30
	maxHeaderBytes    = 1 << 20
	maxRecordBytes    = 1 << 30
	maxRecordedRows   = 1 << 26
	// blockBytes is the most that one zstd frame holds.
	blockBytes = 1 << 20
)

// RecordingHeader describes a recording. Its texts come from a file, so treat them as untrusted.
type RecordingHeader struct {
	Format int `json:"format"`
	// Build names the program that recorded. Another may refuse the body, or come to other hashes.
	Build    string    `json:"build"`
	Recorded time.Time `json:"recorded"`

	Region   string    `json:"region"`
	RegionID uuid.UUID `json:"region_id"`
	Size     [2]int    `json:"size"`
	Cell     [2]int    `json:"cell"`
	Hz       float64   `json:"hz"`
	Workers  int       `json:"workers"`
	Linksets int       `json:"linksets"`
	Parts    int       `json:"parts"`
	// Namespaces, Behaviours and Systems name the code that a replay needs.
	Namespaces []string `json:"namespaces"`
	Behaviours []string `json:"behaviours"`
	Systems    []string `json:"systems"`

	// FirstTick is the beat that follows the snapshot.
	FirstTick uint64 `json:"first_tick"`
	Ticks     uint64 `json:"ticks"`
	Rolling   bool   `json:"rolling"`
	// Ended says why it ends where it does.
	Ended string `json:"ended"`
	// Overruns lists up to 100 ticks that overran: for a window, those since it was last saved.
	Overruns []uint64 `json:"overruns"`
	// Warnings says what could not be recorded, and so may make a replay differ.
	Warnings []string `json:"warnings"`

	BodyBytes  int64  `json:"body_bytes"`
	BodySHA256 string `json:"body_sha256"`
}

// thisBuild is the module's version, which has the commit in it, and the toolchain.
var thisBuild = sync.OnceValue(func() string {
	version := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Path + " " + info.Main.Version
	}
	return fmt.Sprint(version, " ", runtime.Version(), " ", runtime.GOARCH)
})

func (r *Region) recordingHeader(d *definitions) RecordingHeader {
	c, counts := r.config, r.census.count()
	h := RecordingHeader{
		Format: RecordingFormat, Build: thisBuild(), Recorded: time.Now().UTC().Truncate(time.Millisecond), Region: c.Name, RegionID: c.ID,
		Size: [2]int{c.SizeX, c.SizeY}, Cell: [2]int{c.CellX, c.CellY}, Hz: c.Hz, Workers: c.Workers, Linksets: counts.Linksets, Parts: counts.Parts,
		Behaviours: slices.Sorted(maps.Keys(d.behaviours)), Systems: r.scene.Systems(), FirstTick: r.tick.Number + 1, Warnings: []string{},
	}
	for _, name := range slices.Sorted(maps.Keys(d.namespaces)) {
		if _, free := d.namespaces[name].(MapNamespace); !free {
			h.Namespaces = append(h.Namespaces, name)
		}
	}
	return h
}

func (h *RecordingHeader) warnFlattened(typ reflect.Type) {
	h.Warnings = addWarnings(h.Warnings, flattened(typ))
}

func addWarnings(warnings []string, added ...string) []string {
	const most = 16
	for _, warning := range added {
		if len(warnings) < most && !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// Recording is a finished recording, in memory.
type Recording struct {
	Header RecordingHeader
	blocks [][]byte
}

func newRecording(header RecordingHeader, blocks [][]byte) *Recording {
	digest := sha256.New()
	for _, block := range blocks {
		digest.Write(block)
		header.BodyBytes += int64(len(block))
	}
	header.BodySHA256 = hex.EncodeToString(digest.Sum(nil))
	return &Recording{header, blocks}
}

// WriteTo writes the recording's file.
func (r *Recording) WriteTo(w io.Writer) (written int64, err error) {
	header, err := json.Marshal(r.Header)
	if err != nil {
		return 0, err
	}
	start := binary.LittleEndian.AppendUint32([]byte(recordingMagic), uint32(len(header)))
	start = binary.LittleEndian.AppendUint32(start, crc32.ChecksumIEEE(header))
	for _, block := range append([][]byte{start, header}, r.blocks...) {
		count, err := w.Write(block)
		if written += int64(count); err != nil {
			return written, err
		}
	}
	return written, nil
}

// ReadRecordingHeader reads up to the body of a recording from any build.
func ReadRecordingHeader(file io.Reader) (header RecordingHeader, err error) {
	start := make([]byte, len(recordingMagic)+8)
	if _, err := io.ReadFull(file, start); err != nil && !isEnd(err) {
		return header, err
	} else if err != nil || !bytes.HasPrefix(start, []byte(recordingMagic)) {
		return header, errors.New("it is not a Heartland recording")
	}
	size, sum := binary.LittleEndian.Uint32(start[len(recordingMagic):]), binary.LittleEndian.Uint32(start[len(recordingMagic)+4:])
	if size > maxHeaderBytes {
		return header, fmt.Errorf("its header claims %d bytes, and the limit is %d", size, maxHeaderBytes)
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(file, text); err != nil && !isEnd(err) {
		return header, err
	} else if err != nil || crc32.ChecksumIEEE(text) != sum {
		return header, errors.New("its header is damaged or cut short")
	}
	// A later format may have changed a key's type, and the rest still says what the file is.
	if err := json.Unmarshal(text, &header); err != nil && header.Format <= RecordingFormat {
		return header, fmt.Errorf("its header cannot be read: %w", err)
	}
	return header, nil
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// checkBody reads the body, and goes back to its start.
func (h *RecordingHeader) checkBody(file io.ReadSeeker) error {
	switch {
	case h.Format != RecordingFormat:
		return fmt.Errorf("it has format %d and this build replays format %d: use the build that recorded it, %.200q", h.Format, RecordingFormat, h.Build)
	case h.BodyBytes < 0 || h.BodyBytes > MaxRecordingBytes:
		return fmt.Errorf("it claims %d bytes, and the limit is %d", h.BodyBytes, int64(MaxRecordingBytes))
	}
	digest := sha256.New()
	switch read, err := io.Copy(digest, io.LimitReader(file, h.BodyBytes)); {
	case err != nil:
		return err
	case read < h.BodyBytes:
		return fmt.Errorf("it is cut short: %d of %d bytes are there", read, h.BodyBytes)
	case hex.EncodeToString(digest.Sum(nil)) != h.BodySHA256:
		return errors.New("it is damaged: its checksum does not match")
	}
	_, err := file.Seek(-h.BodyBytes, io.SeekCurrent)
	return err
}

var compressor = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(blockBytes), zstd.WithEncoderConcurrency(2)) // the options are valid
	return encoder
})

// packer compresses records into blocks.
type packer struct {
	blocks [][]byte
	packed int64
	raw    []byte
}

func (p *packer) bytes() int64 { return p.packed + int64(len(p.raw)) }

func (p *packer) add(data []byte) {
	for len(data) > 0 {
		taken := min(len(data), blockBytes-len(p.raw))
		if p.raw, data = append(p.raw, data[:taken]...), data[taken:]; len(p.raw) == blockBytes {
			p.seal()
		}
	}
}

func (p *packer) seal() {
	if len(p.raw) > 0 {
		block := slices.Clone(compressor().EncodeAll(p.raw, nil)) // without its spare room
		p.blocks, p.packed, p.raw = append(p.blocks, block), p.packed+int64(len(block)), p.raw[:0]
	}
}

// writeRecord passes on a record in pieces.
func writeRecord(draft imprint.Draft, write func([]byte)) {
	data, shared := draft.Bytes()
	for _, part := range [...][]byte{data, shared} {
		write(binary.LittleEndian.AppendUint32(nil, uint32(len(part))))
		write(part)
	}
}

func appendRecord(records []byte, draft imprint.Draft) []byte {
	writeRecord(draft, func(piece []byte) { records = append(records, piece...) })
	return records
}

// record is a draft's two parts.
type record [2][]byte

// readRecord returns io.EOF only where a record could begin.
func readRecord(body io.Reader) (parts record, err error) {
	for i := range parts {
		var size uint32
		if err := binary.Read(body, binary.LittleEndian, &size); i > 0 && isEnd(err) {
			return parts, io.ErrUnexpectedEOF
		} else if err != nil {
			return parts, err
		} else if size > maxRecordBytes {
			return parts, fmt.Errorf("a record claims %d bytes, and the limit is %d", size, maxRecordBytes)
		}
		// Memory is taken as the bytes come.
		part := bytes.NewBuffer(make([]byte, 0, min(size, blockBytes)+bytes.MinRead))
		if read, err := part.ReadFrom(io.LimitReader(body, int64(size))); err != nil || read < int64(size) {
			return parts, cmp.Or(err, io.ErrUnexpectedEOF)
		}
		parts[i] = part.Bytes()
	}
	return parts, nil
}
