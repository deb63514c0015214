package terrain

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"
	"sync"
)

// File is a terrain file.
type File struct {
	// Extension is ".r32", ".raw", ".ter" or ".png".
	Extension string
	Data      []byte
}

// File returns the terrain without loss: as its Source, byte for byte, for as long as the samples
// are still the ones in there, and otherwise as a .r32.
func (h *Heightmap) File() File {
	if h.Source.Data != nil && h.Loss(h.Source) == 0 {
		return h.Source
	}
	return File{".r32", h.encodeR32()}
}

// Loss returns by how many metres a file differs from h at most. It is infinite if the file cannot
// be read, has another size, or lacks a sample that is not finite.
func (h *Heightmap) Loss(file File) (metres float64) {
	other, err := decode(file.Extension, file.Data, h.Width, h.Height)
	if err != nil || other.Width != h.Width || len(other.Samples) != len(h.Samples) {
		return math.Inf(1)
	}
	for i, sample := range h.Samples {
		if math.Float32bits(sample) == math.Float32bits(other.Samples[i]) {
			continue
		}
		if metres = max(metres, math.Abs(float64(sample)-float64(other.Samples[i]))); math.IsNaN(metres) {
			return math.Inf(1)
		}
	}
	return metres
}

// Encode returns the terrain in the format of an extension. Only .r32, and the format of an
// untouched Source, are exact; see [Heightmap.Loss].
func (h *Heightmap) Encode(extension string) (File, error) {
	if err := checkSize(h.Width, h.Height); err != nil {
		return File{}, err
	}
	if len(h.Samples) != h.Width*h.Height {
		return File{}, fmt.Errorf("a terrain of %d by %d has %d samples", h.Width, h.Height, len(h.Samples))
	}
	if extension == h.Source.Extension && h.Loss(h.Source) == 0 {
		return h.Source, nil
	}
	switch extension {
	case ".r32":
		return File{extension, h.encodeR32()}, nil
	case ".raw":
		return File{extension, h.encodeRaw()}, nil
	case ".ter":
		return File{extension, h.encodeTerragen()}, nil
	case ".png":
		data, err := h.encodePNG()
		return File{extension, data}, err
	}
	return File{}, errUnknownFormat(extension)
}

// clamp takes NaN as zero.
func clamp(sample float32, low, high float64) float64 {
	if math.IsNaN(float64(sample)) {
		sample = 0
	}
	return min(max(float64(sample), low), high)
}

func (h *Heightmap) encodeR32() []byte {
	data := make([]byte, 0, 4*len(h.Samples))
	for _, sample := range h.Samples {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(sample))
	}
	return data
}

// rawPairs has, for each height in 128ths of a metre, the two bytes whose product is closest
// without being above it.
var rawPairs = sync.OnceValue(func() [][2]byte {
	pairs := make([][2]byte, 255*255+1)
	for multiplier := 1; multiplier < 256; multiplier++ {
		for base := 1; base < 256; base++ {
			if pair := &pairs[base*multiplier]; pair[1] != 128 { // editors show byte 0 as metres
				*pair = [2]byte{byte(base), byte(multiplier)}
			}
		}
	}
	pairs[0] = [2]byte{0, 128}
	for i := range pairs {
		if pairs[i] == [2]byte{} {
			pairs[i] = pairs[i-1]
		}
	}
	return pairs
})

func (h *Heightmap) encodeRaw() []byte {
	const water = 20
	pairs, data := rawPairs(), make([]byte, 0, lindenChannels*len(h.Samples))
	for y := range h.Height {
		for _, sample := range h.row(h.Height - 1 - y) {
			pair := pairs[int(clamp(sample*128, 0, float64(len(pairs)-1)))]
			data = append(data, pair[0], pair[1], water, 0, 0, 0, 0, 255, 255, 255, 255, pair[0], pair[1])
		}
	}
	return data
}

func (h *Heightmap) encodeTerragen() []byte {
	low := clamp(slices.MinFunc(h.Samples, byHeight), math.MinInt16, math.MaxInt16)
	high := clamp(slices.MaxFunc(h.Samples, byHeight), math.MinInt16, math.MaxInt16)
	base := math.Round((low + high) / 2)
	scale := min(math.Floor(2*max(high-base, base-low))+1, math.MaxInt16)

	data := []byte(terragenMagic)
	chunk := func(name string, first, second int) {
		data = binary.LittleEndian.AppendUint16(append(data, name...), uint16(first))
		data = binary.LittleEndian.AppendUint16(data, uint16(second))
	}
	chunk("SIZE", min(h.Width, h.Height)-1, 0)
	chunk("XPTS", h.Width, 0)
	chunk("YPTS", h.Height, 0)
	data = append(data, "SCAL"...)
	for range 3 {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(1))
	}
	chunk("ALTW", int(scale), int(base))
	for _, sample := range h.Samples {
		steps := math.Round((clamp(sample, low, high) - base) * 65536 / scale)
		data = binary.LittleEndian.AppendUint16(data, uint16(int16(min(max(steps, math.MinInt16), math.MaxInt16))))
	}
	return append(data, "EOF "...)
}

func byHeight(a, b float32) int {
	return cmp.Compare(clamp(a, math.MinInt16, math.MaxInt16), clamp(b, math.MinInt16, math.MaxInt16))
}

// encodePNG writes 8-bit grey, which OpenSimulator reads on every platform.
func (h *Heightmap) encodePNG() ([]byte, error) {
	grey := image.NewGray(image.Rect(0, 0, h.Width, h.Height))
	for y := range h.Height {
		for x, sample := range h.row(h.Height - 1 - y) {
			grey.Pix[y*grey.Stride+x] = uint8(math.Round(clamp(sample, 0, 128) * 255 / 128))
		}
	}
	var data bytes.Buffer
	err := png.Encode(&data, grey)
	return data.Bytes(), err
}

func errUnknownFormat(extension string) error {
	return fmt.Errorf("unknown terrain format %.20q; use .r32, .raw, .ter or .png", extension)
}
