package terrain_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/terrain"
)

func pack(t testing.TB, values ...any) (data []byte) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			value = []byte(text)
		}
		var err error
		if data, err = binary.Append(data, binary.LittleEndian, value); err != nil {
			t.Fatal(err)
		}
	}
	return data
}

type sample struct {
	name string
	data []byte
	want []float32
}

// samples are 2 by 2, so that a flipped axis shows.
func samples(t testing.TB) []sample {
	var linden []byte
	for _, pair := range [][2]byte{{3, 128}, {8, 64}, {2, 64}, {1, 255}} {
		linden = append(append(linden, pair[:]...), make([]byte, 11)...)
	}
	picture := image.NewNRGBA(image.Rect(0, 0, 2, 2))
	picture.SetNRGBA(0, 0, color.NRGBA{R: 255, G: 255, B: 255})
	picture.SetNRGBA(1, 0, color.NRGBA{R: 255, A: 255})
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}
	heights := pack(t, "ALTW", []int16{256, 20, 0, 256, -256, 128}, "EOF ")
	return []sample{
		{"a.r32", pack(t, []float32{1, -2, 3.5, 4}), []float32{1, -2, 3.5, 4}},
		{"13.RAW", linden, []float32{1, 255.0 / 128, 3, 4}},
		{"1.raw", []byte{3, 4, 1, 2}, []float32{1, 2, 3, 4}},
		{"terragen.ter", pack(t, "TERRAGENTERRAIN SIZE", int32(1), heights), []float32{20, 21, 19, 20.5}},
		{"opensim.ter", pack(t, "TERRAGENTERRAIN SIZE", int32(2), "SCAL", [3]float32{}, heights), []float32{20, 21, 19, 20.5}},
		{"points.ter", pack(t, "TERRAGENTERRAIN SIZE", int32(9), "XPTS", int32(2), "YPTS", int32(2), heights), []float32{20, 21, 19, 20.5}},
		{"misnamed.r32", encoded.Bytes(), []float32{0, 0, 128, 64}},
	}
}

func TestFormats(t *testing.T) {
	for _, s := range samples(t) {
		h, err := terrain.Decode(s.name, s.data, 256, 256)
		if err != nil || h.Width != 2 || h.Height != 2 || !slices.Equal(h.Samples, s.want) {
			t.Errorf("%s: got %+v, %v; want %v", s.name, h, err, s.want)
		}
		if _, err := terrain.Decode(s.name, s.data[:max(len(s.data)-7, 3)], 0, 0); err == nil {
			t.Errorf("%s was accepted though cut short", s.name)
		}
	}
}

func TestOblongTerrainKeepsItsBits(t *testing.T) {
	bits := []uint32{0x7fa00001, 0xff800000, 0x80000000}
	h, err := terrain.Decode("a.r32", pack(t, bits), 3, 1)
	if err != nil {
		t.Fatal(err)
	}
	for x, want := range bits {
		if got := math.Float32bits(h.At(x, 0)); got != want {
			t.Errorf("sample %d is %#x, want %#x", x, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		name string
		data []byte
		want string
	}{
		{"a.r32", nil, "empty"},
		{"a.bmp", []byte("BM.."), "unknown terrain format"},
		{"a.png", []byte("GIF8"), "does not start"},
		{"a.ter", pack(t, "TERRAGENTERRAIN SIZE", int32(30000), "ALTW", int32(0)), "each side must be"},
	} {
		if _, err := terrain.Decode(c.name, c.data, 0, 0); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestPublishedHeightmaps(t *testing.T) {
	for _, name := range []string{"futebol.raw", "homeworldz-plateau.raw", "nextgen-one.r32", "vpgsim-9.png"} {
		h, err := terrain.Decode(name, fixture.Read(t, "public/"+name), 0, 0)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if top := slices.Max(h.Samples); h.Width != 256 || h.Height != 256 || top < 1 || top > 256 {
			t.Errorf("%s is %d by %d and %v m high", name, h.Width, h.Height, top)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.name, s.data, 2, 2)
	}
	f.Fuzz(func(t *testing.T, name string, data []byte, width, height int) {
		h, err := terrain.Decode(name, data, width, height)
		if err == nil && (h.Width < 1 || h.Width > terrain.MaxSide || len(h.Samples) != h.Width*h.Height) {
			t.Fatalf("%d by %d with %d samples", h.Width, h.Height, len(h.Samples))
		}
	})
}
