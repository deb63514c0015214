package tgz

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
)

// Piece is a stretch of a gzip member, compressed on its own. The zero value is ready, and reusable.
type Piece struct {
	packed   bytes.Buffer
	deflater *flate.Writer
	matcher  *matcher
	checksum uint32
	size     int
}

func (p *Piece) start(data []byte) {
	p.packed.Reset()
	p.checksum, p.size = crc32.ChecksumIEEE(data), len(data)
}

// PackObjects is [Piece.Pack] for less than 2 GiB that is mostly object XML, on which it is much faster.
func (p *Piece) PackObjects(data []byte) {
	if p.start(data); p.matcher == nil {
		p.matcher = new(matcher)
	}
	p.packed.Write(p.matcher.deflate(p.packed.AvailableBuffer(), data))
}

// Pack makes data the piece's content.
func (p *Piece) Pack(data []byte) {
	const level = 5
	p.start(data)
	// Nothing here can fail: the level is valid and the target is memory.
	if p.deflater == nil {
		p.deflater, _ = flate.NewWriter(nil, level)
	}
	p.deflater.Reset(&p.packed)
	_, _ = p.deflater.Write(data)
	_ = p.deflater.Flush()
}

// Member joins pieces into one gzip member, since not every reader takes several.
type Member struct {
	Out      io.Writer
	started  bool
	checksum uint32
	size     uint32
}

// Add writes a piece.
func (m *Member) Add(p *Piece) error {
	if !m.started {
		m.started = true
		if _, err := io.WriteString(m.Out, "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"); err != nil {
			return err
		}
	}
	m.checksum, m.size = shiftChecksum(m.checksum, p.size)^p.checksum, m.size+uint32(p.size)
	_, err := m.Out.Write(p.packed.Bytes())
	return err
}

// Close writes a last, empty block and the trailer.
func (m *Member) Close() error {
	end := binary.LittleEndian.AppendUint32([]byte{1, 0, 0, 0xff, 0xff}, m.checksum)
	_, err := m.Out.Write(binary.LittleEndian.AppendUint32(end, m.size))
	return err
}

// shiftChecksum multiplies a CRC by x to the power of the bits in size bytes.
func shiftChecksum(checksum uint32, size int) uint32 {
	for power := uint32(1 << (31 - 8)); size > 0; size, power = size>>1, multiply(power, power) {
		if size&1 != 0 {
			checksum = multiply(checksum, power)
		}
	}
	return checksum
}

// multiply takes polynomials whose lowest term is the highest bit, modulo that of the CRC.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.IEEE*(b&1)
	}
	return product
}
