package terrain

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
)

const pngMagic = "\x89PNG\r\n\x1a\n"

// decodePNG maps lightness to 0–128 m. The top row is north.
func decodePNG(data []byte) (*Heightmap, error) {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the terrain image is damaged: %w", err)
	}
	if err := checkSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	// Deflate packs at most 1032 bytes into one, and a pixel takes at least a bit. Refusing here
	// keeps a few bytes from claiming the memory of a huge image.
	if config.Width*config.Height > len(data)*1032*8 {
		return nil, fmt.Errorf("the terrain image is cut short: %d bytes cannot hold %d by %d pixels",
			len(data), config.Width, config.Height)
	}
	image, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the terrain image is damaged: %w", err)
	}
	h := New(config.Width, config.Height)
	for y := range h.Height {
		row := h.row(y)
		for x := range row {
			row[x] = 128 * lightness(image.At(x, h.Height-1-y))
		}
	}
	return h, nil
}

// lightness is the L of HSL. Alpha plays no part, so it must not be multiplied in.
func lightness(c color.Color) float32 {
	switch translucent := c.(type) {
	case color.NRGBA:
		translucent.A = 0xff
		c = translucent
	case color.NRGBA64:
		translucent.A = 0xffff
		c = translucent
	}
	r, g, b, _ := c.RGBA()
	return float32(max(r, g, b)+min(r, g, b)) / (2 * 0xffff)
}
