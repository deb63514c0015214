// Package tile draws regions from above, with the writer behind `heartland archive convert IN map.png`.
package tile

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"os"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/survey"
	"github.com/heartland-sim/heartland/region"
)

// maxSide is in pixels. It lets a tile fit in a message between hosts.
const maxSide = 512

// OfRegion draws a capture, which the heartbeat makes a slice at a time. The rest is done on the caller's goroutine.
func OfRegion(ctx context.Context, h *hosting.Host, r *region.Region) ([]byte, error) {
	contents, err := r.CaptureGently(ctx)
	if err != nil {
		return nil, err
	}
	return draw(h, func(path string) error {
		_, err := region.Export(ctx, []*region.Contents{contents}, region.ExportOptions{NoAssets: true}, func(m *archive.Manifest) (*archive.Writer, error) {
			return archive.Create(path, m, archive.WriteOptions{})
		})
		return err
	})
}

// OfArchive draws the region of an index.
func OfArchive(h *hosting.Host, read survey.Reader, file string, index int) ([]byte, error) {
	return draw(h, func(path string) error {
		var source, alone *archive.Region
		var writer *archive.Writer
		handler, lands := archive.Handler{
			Manifest: func(m *archive.Manifest) (err error) {
				if index >= len(m.Regions) {
					return property.Errorf("index", "the archive has no region %d", index)
				}
				source = m.Regions[index]
				alone = &archive.Region{SizeX: source.SizeX, SizeY: source.SizeY}
				writer, err = archive.Create(path, &archive.Manifest{Regions: []*archive.Region{alone}}, archive.WriteOptions{})
				return err
			},
			Linkset: func(r *archive.Region, l *linkset.Linkset) error {
				if r != source {
					return nil
				}
				return writer.Linkset(alone, l)
			},
		}, archive.Lands{}
		lands.Gather(&handler)
		_, err := read(file, handler)
		if writer != nil {
			defer writer.Abort()
		}
		if err != nil {
			return err
		} else if err := writer.Land(alone, lands[source]); err != nil {
			return err
		}
		return writer.Close()
	})
}

func draw(h *hosting.Host, write func(path string) error) (picture []byte, err error) {
	err = h.InScratch("map.png", func(path string) error {
		if err = write(path); err == nil {
			picture, err = os.ReadFile(path)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return shrink(picture)
}

// shrink averages squares of pixels, as few as bring a PNG within maxSide.
func shrink(picture []byte) ([]byte, error) {
	whole, err := png.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, err
	}
	size := whole.Bounds().Size()
	step := (max(size.X, size.Y) + maxSide - 1) / maxSide
	if step == 1 {
		return picture, nil
	}
	small := image.NewRGBA(image.Rectangle{Max: size.Div(step)})
	for y := range small.Rect.Dy() {
		for x := range small.Rect.Dx() {
			var red, green, blue uint32
			for i := range step * step {
				r, g, b, _ := whole.At(x*step+i%step, y*step+i/step).RGBA()
				red, green, blue = red+r, green+g, blue+b
			}
			count := uint32(step*step) << 8
			small.SetRGBA(x, y, color.RGBA{uint8(red / count), uint8(green / count), uint8(blue / count), 255})
		}
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, small)
	return encoded.Bytes(), err
}
