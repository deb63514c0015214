package linkset_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"reflect"
	"testing"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
)

func encode(l *linkset.Linkset) []byte {
	data, _ := l.AppendBinary(nil)
	return data
}

func sampleLinkset() *linkset.Linkset {
	child := linkset.Sphere(2).At(mgl32.Vec3{0, 0, 1})
	child.ID, child.Name, child.Flags = uuid.UUID{2}, "Orbit", linkset.FlagScripted
	child.SetMaterial(linkset.Glass)
	l := linkset.New(uuid.UUID{1}, mgl32.Vec3{1, 2, 3}, linkset.Box(mgl32.Vec3{1, 0.5, 0.5}), child, linkset.Cylinder(2, 2))
	l.Flags, l.Despawned, l.Keyframes, l.Future, l.Parts[2].Cold = linkset.FlagPhantom, true, "k", "f", "\x0a\x01d"
	l.Namespaces = []linkset.Namespace{{Name: "object", Data: property.Encode(property.Map{"parent": property.Ref{9}})}}
	return l
}

func TestBinaryKeepsEveryField(t *testing.T) {
	var decoder linkset.Decoder
	rapid.Check(t, func(t *rapid.T) {
		var l linkset.Linkset
		fixture.Fill(t, &l)
		data := encode(&l)
		got, err := decoder.Decode(data)
		clear(data)
		if err != nil || !reflect.DeepEqual(got, &l) {
			t.Fatalf("got %+v, %v\nwant %+v", got, err, l)
		}
		got, err = decoder.DecodeBody(l.AppendBody(nil))
		if err != nil {
			t.Fatal(err)
		}
		got.Namespaces = l.Namespaces
		if err := got.DecodePose(l.AppendPose(nil)); err != nil || !reflect.DeepEqual(got, &l) {
			t.Fatalf("from body and pose: got %+v, %v\nwant %+v", got, err, l)
		}
	})
}

func TestBinaryEncodingIsPinned(t *testing.T) {
	const want = "018780040000803f00000040000040400101000000000000000000000000000000298008016b01660380010000803f84df0c40838080800105200201010372626906cdcc4c3e3333333f0000803f0000004000000040000000400200000000000000000000000000000084d00d008380808001001003010104626a65630000030a0164069a99193f0000003f0000000001066f626a6563741a0b0106706172656e740909000000000000000000000000000000"
	if got := hex.EncodeToString(encode(sampleLinkset())); got != want {
		t.Errorf("got %s", got)
	}
	// A root is coded against the default box, so that is part of the format too.
	box, err := new(linkset.Decoder).DecodeBody(append(append([]byte{1}, make([]byte, 17)...), 1, 0))
	if err != nil {
		t.Fatal(err)
	}
	wantBox := linkset.Part{
		Name: "Object", Rotation: mgl32.Quat{W: 1}, Scale: mgl32.Vec3{0.5, 0.5, 0.5},
		Density: 1000, Friction: 0.6, Restitution: 0.5, GravityModifier: 1, Material: 3,
		Shape: linkset.Shape{PCode: 9, ProfileCurve: 1, PathCurve: 16, PathScaleX: 100, PathScaleY: 100},
		TextureEntry: "\x89\x55\x67\x47\x24\xcb\x43\xed\x92\x0b\x47\xca\xed\x15\x46\x5f" + string(make([]byte, 8)) +
			"\x80\x3f\x00\x00\x00\x80\x3f" + string(make([]byte, 33)),
	}
	if box.Parts[0] != wantBox {
		t.Errorf("the base part is %+v", box.Parts[0])
	}
}

func TestBadBinaryIsRefused(t *testing.T) {
	var decoder linkset.Decoder
	data := encode(sampleLinkset())
	for size := range data {
		if _, err := decoder.Decode(data[:size]); !errors.Is(err, linkset.ErrDamaged) {
			t.Errorf("%d of %d bytes: %v", size, len(data), err)
		}
	}
	data[0]++
	if _, err := decoder.Decode(data); !errors.Is(err, linkset.ErrNewerVersion) {
		t.Errorf("a newer version: %v", err)
	}
}

func TestDecodedTextsAreShared(t *testing.T) {
	var decoder linkset.Decoder
	l := sampleLinkset()
	l.Parts, l.Namespaces, l.Keyframes, l.Future = l.Parts[:2], nil, "", ""
	first, _ := decoder.Decode(encode(l))
	second, _ := decoder.Decode(encode(l))
	if unsafe.StringData(first.Parts[1].Name) != unsafe.StringData(second.Parts[1].Name) {
		t.Error("a name is held twice")
	}
}

func TestRemapIDsFollowsReferences(t *testing.T) {
	original := sampleLinkset()
	l := original.Clone()
	err := l.RemapIDs(map[uuid.UUID]uuid.UUID{{1}: {11}, {2}: {12}, {9}: {19}})
	values, _ := property.Decode(l.Namespaces[0].Data)
	if err != nil || l.ID != (uuid.UUID{11}) || l.Parts[0].ID != l.ID || l.Parts[1].ID != (uuid.UUID{12}) ||
		l.Parts[2].ID != original.Parts[2].ID || values["parent"] != (property.Ref{19}) {
		t.Errorf("got %+v with %v, %v", l, values, err)
	}
	if !reflect.DeepEqual(original, sampleLinkset()) {
		t.Error("the clone shares memory with its original")
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(sampleLinkset()))
	f.Add(encode(&linkset.Linkset{}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var decoder linkset.Decoder
		l, err := decoder.Decode(data)
		if err != nil {
			return
		}
		if again, err := decoder.Decode(encode(l)); err != nil || !bytes.Equal(encode(again), encode(l)) {
			t.Fatalf("%+v does not survive encoding: %v", l, err)
		}
	})
}
