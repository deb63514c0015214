package terrain

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const terragenMagic = "TERRAGENTERRAIN "

var errTerragenCutShort = errors.New("the Terragen terrain is cut short")

// terragenChunkSizes gives the bytes after each chunk's name, not counting ALTW's samples.
var terragenChunkSizes = map[string]int{"SIZE": 4, "XPTS": 4, "YPTS": 4, "SCAL": 12, "CRAD": 4, "CRVM": 4, "ALTW": 4}

func decodeTerragen(data []byte) (*Heightmap, error) {
	var side, width, height int
	for rest := data[len(terragenMagic):]; len(rest) >= 4; {
		name, body := string(rest[:4]), rest[4:]
		size, known := terragenChunkSizes[name]
		if !known {
			return nil, fmt.Errorf("the Terragen terrain has chunk %q where its heights should be", name)
		}
		if len(body) < size {
			break
		}
		rest = body[size:]
		first := int(int16At(body, 0))
		switch name {
		case "SIZE":
			side = first
		case "XPTS":
			width = first
		case "YPTS":
			height = first
		case "ALTW":
			// SIZE is the side less one, but OpenSimulator writes the side itself, which shows in
			// where the samples end.
			if end := 2 * side * side; end > len(rest) || !hasPrefix(rest[end:], "EOF ") {
				side++
			}
			if width == 0 || height == 0 {
				width, height = side, side
			}
			return terragenHeights(rest, width, height, float64(first), float64(int16At(body, 1)))
		}
	}
	return nil, errTerragenCutShort
}

func terragenHeights(samples []byte, width, height int, scale, base float64) (*Heightmap, error) {
	if err := checkSize(width, height); err != nil {
		return nil, err
	}
	if len(samples) < 2*width*height {
		return nil, errTerragenCutShort
	}
	h := New(width, height)
	for i := range h.Samples {
		h.Samples[i] = float32(base + float64(int16At(samples, i))*scale/65536)
	}
	return h, nil
}

func int16At(data []byte, index int) int16 { return int16(binary.LittleEndian.Uint16(data[2*index:])) }
