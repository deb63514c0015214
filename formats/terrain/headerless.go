package terrain

import (
	"encoding/binary"
	"fmt"
	"math"
)

const lindenChannels = 13

func decodeR32(data []byte, width, height int) (*Heightmap, error) {
	width, height, ok := layout(len(data), 4, width, height)
	if !ok {
		return nil, fmt.Errorf("%d bytes are not a square of 4-byte heights; the terrain may be cut short", len(data))
	}
	h := New(width, height)
	for i := range h.Samples {
		h.Samples[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return h, nil
}

// decodeRaw reads Linden Lab's 13 channels, of which the first two give the height, or a single
// channel of whole metres. Both start with the northern row. 13 times a square is never a square,
// so the byte count tells them apart.
func decodeRaw(data []byte, width, height int) (*Heightmap, error) {
	for _, channels := range []int{lindenChannels, 1} {
		width, height, ok := layout(len(data), channels, width, height)
		if !ok {
			continue
		}
		h := New(width, height)
		for y := range height {
			source := data[(height-1-y)*width*channels:]
			row := h.row(y)
			for x := range row {
				row[x] = float32(source[x*channels])
				if channels == lindenChannels {
					row[x] *= float32(source[x*channels+1]) / 128
				}
			}
		}
		return h, nil
	}
	return nil, fmt.Errorf("%d bytes are not a square of 13-byte or 1-byte samples of at most %d a side", len(data), MaxSide)
}
