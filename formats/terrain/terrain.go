// Package terrain reads and writes region heightmaps in the formats that OpenSimulator uses.
package terrain

import (
	"errors"
	"fmt"
	"math"
	"path"
	"strings"
)

// Limits on what [Decode] accepts.
const (
	// MaxSide is the most samples along either side.
	MaxSide = 8192
	// MaxFileSize holds a .r32 of MaxSide, or a 13-byte .raw of 4096.
	MaxFileSize = 4 * MaxSide * MaxSide
)

// Heightmap has one height, in metres, for each square metre of a region.
type Heightmap struct {
	// Width runs east and Height runs north, in samples.
	Width, Height int
	// Samples is row-major from the south-west corner. NaN and infinite samples are kept bit for bit.
	Samples []float32
	// Source is the file that the samples came from, unless that was a .r32. See [Heightmap.File].
	Source File
}

// New returns a heightmap that is zero everywhere.
func New(width, height int) *Heightmap {
	return &Heightmap{Width: width, Height: height, Samples: make([]float32, width*height)}
}

// At returns the sample x metres east and y metres north of the south-west corner. Both must be
// inside the map.
func (h *Heightmap) At(x, y int) float32 { return h.row(y)[x] }

func (h *Heightmap) row(y int) []float32 { return h.Samples[y*h.Width : (y+1)*h.Width] }

// Decode reads a terrain file. The result's Source may refer to data.
//
// Terragen and PNG files are known by their content. The headerless formats are told apart by
// the extension of name: .r32 or .f32 for floats, .raw for 13 bytes or 1 byte a sample. They have
// the given width and height if the byte count agrees, and must otherwise be square; pass zeros
// when the size is not known.
func Decode(name string, data []byte, width, height int) (*Heightmap, error) {
	extension := strings.ToLower(path.Ext(name))
	if signed := Sniff(data); signed != "" {
		extension = signed
	}
	h, err := decode(extension, data, width, height)
	if err == nil && extension != ".r32" && extension != ".f32" {
		h.Source = File{extension, data}
	}
	return h, err
}

// Sniff returns ".ter" or ".png" if a file starts as those do, and otherwise "".
func Sniff(head []byte) (extension string) {
	switch {
	case hasPrefix(head, terragenMagic):
		return ".ter"
	case hasPrefix(head, pngMagic):
		return ".png"
	}
	return ""
}

func decode(extension string, data []byte, width, height int) (*Heightmap, error) {
	switch {
	case len(data) == 0:
		return nil, errors.New("the terrain is empty")
	case len(data) > MaxFileSize:
		return nil, fmt.Errorf("the terrain has %d bytes; the limit is %d", len(data), MaxFileSize)
	case hasPrefix(data, terragenMagic):
		return decodeTerragen(data)
	case hasPrefix(data, pngMagic):
		return decodePNG(data)
	case extension == ".r32" || extension == ".f32":
		return decodeR32(data, width, height)
	case extension == ".raw":
		return decodeRaw(data, width, height)
	case extension == ".ter" || extension == ".png":
		return nil, fmt.Errorf("the terrain does not start as a %s file does", extension)
	}
	return nil, errUnknownFormat(extension)
}

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}

func checkSize(width, height int) error {
	if width < 1 || height < 1 || width > MaxSide || height > MaxSide {
		return fmt.Errorf("the terrain is %d by %d samples; each side must be 1 to %d", width, height, MaxSide)
	}
	return nil
}

// layout finds the sides of a headerless file: the expected ones if they fit, or else a square.
func layout(size, sampleSize, width, height int) (w, h int, ok bool) {
	if checkSize(width, height) == nil && width*height*sampleSize == size {
		return width, height, true
	}
	side := int(math.Sqrt(float64(size / sampleSize)))
	return side, side, side*side*sampleSize == size && checkSize(side, side) == nil
}
