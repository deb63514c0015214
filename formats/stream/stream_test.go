package stream_test

import (
	"encoding/hex"
	"image/color"
	"math"
	"reflect"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/stream"
)

func same(t *testing.T, err error, got, want any) {
	t.Helper()
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("error %v\n got %+v\nwant %+v", err, got, want)
	}
}

// The example in docs/protocol.md. Clients that others have written depend on these bytes.
func TestTheBytesOfVersion1(t *testing.T) {
	motion := stream.Motion{Tick: 7, State: stream.Awake | stream.Avatar, Position: mgl32.Vec3{128, 64, 22}, Rotation: mgl32.QuatIdent(), Velocity: mgl32.Vec3{2, 0, 0}}
	frame := stream.Header{Flags: stream.Settled, Region: uuid.MustParse("11111111-2222-4333-8444-555555555555"), Tick: 7}.Append(nil)
	frame = stream.Record{Kind: stream.KindLeave, Handle: 5}.Append(frame)
	frame = stream.Record{Kind: stream.KindMotion, Handle: 300, Body: motion.Append(nil)}.Append(frame)
	same(t, nil, hex.EncodeToString(frame), "0104"+"11111111222243338444555555555555"+"07000000"+"070500"+"04ac022e"+"070000001101"+
		"00000043000080420000b041"+"0000000000000000000000000000803f"+"000000400000000000000000")
}

func lamp() (stream.Look, []linkset.Part, uuid.UUID) {
	asset := uuid.MustParse("99999999-2222-4333-8444-555555555555")
	shade := linkset.NewPart(linkset.NewShape(linkset.KindMesh), mgl32.Vec3{1, 2, 3}).At(mgl32.Vec3{0, 0, 2})
	details := linkset.DefaultDetails()
	details.SculptTexture, details.SoundID, details.SoundGain, details.SoundFlags = asset, asset, 0.5, 1
	details.Light = linkset.PointLight{Enabled: true, Color: mgl32.Vec4{1, 0.5, 0, 1}, Intensity: 1, Radius: float32(math.NaN()), Falloff: 2}
	shade.Cold, shade.Rotation = details.Record(), mgl32.Quat{V: mgl32.Vec3{0, 0, 1}}
	// Colours are stored inverted: red, but face 2 is blue.
	shade.TextureEntry = shade.TextureEntry[:17] + "\x00\xff\xff\x00" + "\x04\xff\xff\x00\x00" + shade.TextureEntry[21:]
	look := stream.Look{ID: asset, Name: "lamp", Label: "<b>\xff", Type: "light", Sight: 3, Half: mgl32.Vec3{1, 1, 1}, Materials: []string{"brass"}}
	return look, []linkset.Part{linkset.Sphere(1), shade}, asset
}

func TestALookHasAllThatIsDrawn(t *testing.T) {
	look, given, asset := lamp()
	var got stream.Look
	err := got.Read(look.Append(nil, given))
	same(t, err, []any{got.ID, got.Name, got.Label, got.Type, got.Sight, got.Half, got.Materials},
		[]any{asset, "lamp", "<b>\uFFFD", "light", look.Sight, look.Half, look.Materials})
	want := []stream.Part{
		{Rotation: mgl32.QuatIdent(), Scale: given[0].Scale, Shape: geometry.KeyOf(&given[0])},
		{
			Offset: given[1].Offset, Rotation: given[1].Rotation, Scale: given[1].Scale, Shape: geometry.KeyOf(&given[1]),
			Light: &stream.Light{Color: mgl32.Vec3{1, 0.5, 0}, Intensity: 1, Falloff: 2}, Sound: &stream.Sound{Asset: asset, Gain: 0.5, Loop: true},
		},
	}
	for face := range stream.Faces {
		want[0].Colors[face], want[1].Colors[face] = color.NRGBA{255, 255, 255, 255}, color.NRGBA{R: 255, A: 255}
	}
	want[1].Colors[2] = color.NRGBA{B: 255, A: 255}
	parts, err := got.Parts()
	same(t, err, parts, want)
}

func TestAShapeKeyGivesTheSameGeometry(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.Make[linkset.Shape]().Draw(t, "shape")
		if rapid.Bool().Draw(t, "plain") {
			shape = linkset.NewShape(linkset.Kind(rapid.IntRange(0, int(linkset.KindGrass)).Draw(t, "kind")))
		}
		key := geometry.NewKey(shape, uuid.Max)
		data := stream.AppendShape(nil, key)
		if got, err := stream.ReadShape(data); err != nil || got != key || len(data) != 1 && len(data) != 18 && len(data) != 24 {
			t.Fatalf("%x is read as %+v, %v; want %+v", data, got, err, key)
		}
	})
}

func TestMotionIsPredicted(t *testing.T) {
	sent := stream.Motion{
		Tick: 9, Position: mgl32.Vec3{1, 2, 3}, Rotation: mgl32.QuatIdent(),
		Velocity: mgl32.Vec3{1, 0, 0}, Spin: mgl32.Vec3{0, 0, math.Pi / 4}, Acceleration: mgl32.Vec3{0, 0, -2},
	}
	var m stream.Motion
	body := sent.Append(nil)
	err := m.Read(body)
	same(t, err, []any{m, len(body), m.PositionAfter(2)}, []any{sent, stream.MaxMotionSize, mgl32.Vec3{3, 2, -1}})
	if facing := m.RotationAfter(2).Rotate(mgl32.Vec3{1, 0, 0}); facing.Sub(mgl32.Vec3{0, 1, 0}).Len() > 1e-6 {
		t.Errorf("after a quarter turn it faces %v", facing)
	}
	for size := range body {
		same(t, nil, m.Read(body[:size]), stream.ErrDamaged)
	}
}

func FuzzLook(f *testing.F) {
	look, parts, _ := lamp()
	f.Add(look.Append(nil, parts))
	f.Fuzz(func(t *testing.T, body []byte) {
		var l stream.Look
		if l.Read(body) == nil {
			if parts, _ := l.Parts(); len(parts)+len(l.Materials) > len(body) {
				t.Fatalf("%d bytes gave %d parts", len(body), len(parts))
			}
		}
	})
}
