package linkset

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"

	"github.com/go-gl/mathgl/mgl32"
)

// Decoder reads the binary encoding. Equal names, textures and records in its results mostly share
// memory, so use one for many linksets. The zero value is ready, for one goroutine at a time.
// It is safe on any bytes, and its results never refer to its input. Its errors are [ErrDamaged]
// and [ErrNewerVersion].
type Decoder struct {
	// recent is a cache by hash, in which a newcomer takes the slot.
	recent  *[1 << 13]string
	scratch []byte
}

// maxInterned keeps the cache from holding on to large texts, which seldom repeat.
const maxInterned = 2048

var internSeed = maphash.MakeSeed()

// Decode reads what [Linkset.AppendBinary] wrote.
func (d *Decoder) Decode(data []byte) (*Linkset, error) {
	in, l := input{data: data}, &Linkset{}
	in.pose(l)
	d.body(&in, l)
	if n := in.members(); n > 0 {
		l.Namespaces = make([]Namespace, n)
	}
	for i := range l.Namespaces {
		l.Namespaces[i] = Namespace{Name: d.intern(in.text()), Data: d.intern(in.text())}
	}
	return in.result(l)
}

// DecodeBody reads what [Linkset.AppendBody] wrote. The result is unrotated, at the origin.
func (d *Decoder) DecodeBody(data []byte) (*Linkset, error) {
	in, l := input{data: data}, &Linkset{Rotation: mgl32.QuatIdent()}
	d.body(&in, l)
	return in.result(l)
}

func (d *Decoder) body(in *input, l *Linkset) {
	in.version()
	copy(l.ID[:], in.take(len(l.ID)))
	mask := in.below(bodyMaskEnd)
	if mask&hasFlags != 0 {
		l.Flags = Flags(in.below(math.MaxUint32 + 1))
	}
	if mask&hasBuoyancy != 0 {
		l.Buoyancy = math.Float32frombits(uint32(in.below(math.MaxUint32 + 1)))
	}
	if mask&hasAxisLocks != 0 {
		l.AxisLocks = AxisLocks(in.below(math.MaxUint8 + 1))
	}
	if mask&hasKeyframes != 0 {
		l.Keyframes = d.intern(in.text())
	}
	if mask&hasGroupCold != 0 {
		l.Cold = Record(d.intern(in.text()))
	}
	if mask&hasFuture != 0 {
		l.Future = d.intern(in.text())
	}
	d.parts(in, l)
}

func (d *Decoder) intern(text []byte) string {
	if len(text) > maxInterned {
		return string(text)
	}
	if d.recent == nil {
		d.recent = new([1 << 13]string)
	}
	slot := &d.recent[maphash.Bytes(internSeed, text)%uint64(len(d.recent))]
	if *slot != string(text) {
		*slot = string(text)
	}
	return *slot
}

// input yields zeros after its first error, so callers check once, at the end.
type input struct {
	data []byte
	err  error
}

func (in *input) fail(err error) {
	if in.data = nil; in.err == nil {
		in.err = err
	}
}

func (in *input) finish() error {
	if len(in.data) > 0 {
		in.fail(ErrDamaged)
	}
	return in.err
}

func (in *input) result(l *Linkset) (*Linkset, error) {
	if err := in.finish(); err != nil {
		return nil, err
	}
	return l, nil
}

func (in *input) version() {
	if version := in.below(math.MaxUint64); version > binaryVersion {
		in.fail(ErrNewerVersion)
	} else if version == 0 {
		in.fail(ErrDamaged)
	}
}

// below reads a varint that must be less than limit.
func (in *input) below(limit uint64) uint64 {
	value, size := binary.Uvarint(in.data)
	if size <= 0 || value >= limit {
		in.fail(ErrDamaged)
		return 0
	}
	in.data = in.data[size:]
	return value
}

// count reads a number of things that each take at least a byte.
func (in *input) count() int { return int(in.below(uint64(len(in.data)))) }

func (in *input) members() int { return int(in.below(uint64(min(len(in.data), MaxParts+1)))) }

func (in *input) take(n int) []byte {
	if n > len(in.data) {
		in.fail(ErrDamaged)
		return nil
	}
	taken := in.data[:n]
	in.data = in.data[n:]
	return taken
}

func (in *input) text() []byte { return in.take(in.count()) }

func (in *input) floats(values []float32, mask uint64) {
	for data := in.take(4 * bits.OnesCount64(mask)); len(data) >= 4; data = data[4:] {
		values[bits.TrailingZeros64(mask)] = math.Float32frombits(binary.LittleEndian.Uint32(data))
		mask &= mask - 1
	}
}
