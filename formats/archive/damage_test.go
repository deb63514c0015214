package archive_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"github.com/klauspost/compress/zstd"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/terrain"
)

func sample() *content {
	r := &archive.Region{Name: "Isle", SizeX: 256, SizeY: 256}
	c, l := newContent(r), linkset.New(uuid.UUID{1}, mgl32.Vec3{1, 2, 3}, linkset.Sphere(1))
	l.Namespaces = []linkset.Namespace{{Name: "n"}}
	_ = c.add(r, l)
	c.lands[r].Terrain = terrain.New(1, 1)
	c.assets[archive.Asset{ID: uuid.UUID{2}, Type: 7, Size: 2}] = "hi"
	c.others[archive.Entry{Name: "a.txt", Size: 1, Region: r}] = "a"
	return c
}

const nativeHeaderSize = 12

func records(t tester, native []byte) []byte {
	decoder, err := zstd.NewReader(nil)
	check(t, err)
	defer decoder.Close()
	plain, err := decoder.DecodeAll(native, nil)
	check(t, err)
	return plain
}

// pinnedRecords is sample(), as version 1 has it. Every later release must read it.
const pinnedRecords = "010000af023c3f786d6c2076657273696f6e3d22312e302220656e636f64696e673d227574662d3136223f3e0a3c61726368697665206d616a6f725f76657273696f6e3d223022206d696e6f725f76657273696f6e3d2238223e0a20203c6372656174696f6e5f696e666f3e0a202020203c69643e30303030303030302d303030302d303030302d303030302d3030303030303030303030303c2f69643e0a20203c2f6372656174696f6e5f696e666f3e0a20203c6173736574735f696e636c756465643e547275653c2f6173736574735f696e636c756465643e0a20203c726567696f6e5f696e666f3e0a202020203c73697a655f696e5f6d65746572733e3235362c3235363c2f73697a655f696e5f6d65746572733e0a20203c2f726567696f6e5f696e666f3e0a3c2f617263686976653e02010449736c65000501073178312e72333204000000000601003601070000803f00000040000040400101000000000000000000000000000000000180470305200000803f0000803f0000803f01016e00090105612e74787401610a003130323030303030302d303030302d303030302d303030302d3030303030303030303030305f6e6f7465636172642e747874026869"

const endRecordSize = 8

// nativeFile adds the end record, which gets a fuzzer past the checksums.
func nativeFile(body []byte) []byte {
	body = binary.LittleEndian.AppendUint32(append(slices.Clone(body), 11, 0, 0, 4), crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
	return zstd.EncodeTo([]byte("\x5e\x2a\x4d\x18\x04\x00\x00\x00HLA\x01"), body)
}

func TestNativeFormatIsPinned(t *testing.T) {
	want := sample().canonical(t)
	plain := records(t, []byte(want))
	if got := hex.EncodeToString(plain[:len(plain)-endRecordSize]); got != pinnedRecords {
		t.Fatalf("got %s", got)
	}
	if readBytes(t, nativeFile(plain[:len(plain)-endRecordSize])).canonical(t) != want {
		t.Error("a file made by the specification reads differently")
	}
}

func TestDamageToANativeFileIsNoticed(t *testing.T) {
	good := []byte(sample().canonical(t))
	for i := nativeHeaderSize - 1; i < len(good); i++ {
		if _, err := tryBytes(t, "a.hla", good[:i]); !errors.Is(err, oar.ErrTruncated) {
			t.Errorf("%d of %d bytes: %v", i, len(good), err)
		}
		flipped := slices.Clone(good)
		flipped[i] ^= 0x24
		if c, err := tryBytes(t, "a.hla", flipped); err == nil && c.canonical(t) != string(good) {
			t.Errorf("a change to byte %d went unnoticed", i)
		} else if i == nativeHeaderSize-1 && !errors.Is(err, oar.ErrVersion) {
			t.Errorf("a newer version: %v", err)
		}
	}
	if _, err := tryBytes(t, "a.hla", slices.Concat(good, good)); !errors.Is(err, oar.ErrCorrupt) {
		t.Errorf("two files joined: %v", err)
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	for _, name := range []string{"a.oar", "a.iar", "a.hla"} {
		path, c := filepath.Join(t.TempDir(), name), sample()
		check(t, os.WriteFile(path, []byte("old"), 0o600))
		for _, size := range []int64{1, 3} {
			w, err := archive.Create(path, c.manifest, archive.WriteOptions{})
			check(t, err)
			c.feed(w)
			_ = w.Asset(archive.Asset{Size: size}, strings.NewReader("ab"))
			err = w.Close()
			entries, _ := os.ReadDir(filepath.Dir(path))
			if data, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "stated") || string(data) != "old" || len(entries) != 1 {
				t.Errorf("%s: %v, with %d files and %.20q", name, err, len(entries), data)
			}
		}
	}
}

func TestWritersSayWhatTheyLeaveOut(t *testing.T) {
	for name, want := range map[string]string{
		"a.oar": "", "a.hla": "", "a.iar": "namespaces, terrains", "a.xml": "assets, namespaces, terrains, unknown entries",
		"a.r32": "assets, objects, unknown entries", "a.png": "assets, namespaces, unknown entries", "a.glb": "assets, namespaces, unknown entries",
	} {
		c, out := sample(), new(bytes.Buffer)
		w, err := archive.NewWriter(out, name, c.manifest, archive.WriteOptions{})
		check(t, err)
		c.feed(w)
		check(t, w.Close())
		var got []string
		for _, omission := range w.LeftOut() {
			got = append(got, omission.What)
		}
		if strings.Join(got, ", ") != want || out.Len() == 0 {
			t.Errorf("%s: %d bytes, without %q", name, out.Len(), got)
		}
	}
}

func checkOutcome(t *testing.T, data []byte) {
	c, err := tryBytes(t, "download", data)
	if _, typed := errors.AsType[*archive.Error](err); err != nil && (!typed || strings.Contains(err.Error(), "internal error")) {
		t.Fatal(err)
	}
	references := archive.References{}
	for _, linksets := range c.linksets {
		for _, l := range linksets {
			_ = references.AddLinkset(l) // a record may be damaged
		}
	}
	for a := range c.assets {
		references[a.ID] = true
	}
	_, err = references.Follow(c.open)
	check(t, err)
}

const coalesced = `<CoalescedObject><SceneObjectGroup offsetx="1"><SceneObjectGroup><RootPart><SceneObjectPart/></RootPart></SceneObjectGroup></SceneObjectGroup>
<SceneObjectGroup offsetx="4" offsetz="0,5"><SceneObjectGroup><SceneObjectPart><UUID>` + "00000000-0000-0000-0000-000000000001" +
	`</UUID></SceneObjectPart></SceneObjectGroup></SceneObjectGroup></CoalescedObject>`

func FuzzRead(f *testing.F) {
	for _, name := range []string{"a.hla", "a.xml", "a.ter"} {
		f.Add(sample().write(f, name, archive.WriteOptions{}))
	}
	f.Add([]byte(coalesced))
	f.Fuzz(checkOutcome)
}

func FuzzNativeRecords(f *testing.F) {
	c := sample()
	land, _ := c.first()
	land.Settings, land.Parcels, c.items = oar.DefaultSettings(), []*archive.Parcel{{}}, []*archive.Item{{Folder: "a/b"}}
	plain := records(f, []byte(c.canonical(f)))
	f.Add(plain[:len(plain)-endRecordSize])
	f.Fuzz(func(t *testing.T, body []byte) { checkOutcome(t, nativeFile(body)) })
}

func FuzzEntries(f *testing.F) {
	c := sample()
	c.folders = []archive.Folder{"é"}
	for _, name := range []string{"a.oar", "a.iar"} {
		for _, file := range fixture.Untar(f, c.write(f, name, archive.WriteOptions{})) {
			f.Add(file.Name, file.Content, name == "a.iar")
		}
	}
	f.Fuzz(func(t *testing.T, name, text string, inventory bool) {
		if strings.Contains(name, "\x00") || strings.HasSuffix(name, "/") {
			t.Skip("tar cannot hold a file of this name")
		}
		files := []fixture.File{{Name: "archive.xml", Content: `<archive major_version="0" minor_version="3"/>`}, {Name: name, Content: text}}
		if inventory {
			files = append(files, fixture.File{Name: "inventory/"})
		}
		checkOutcome(t, fixture.Tar(t, files...))
	})
}

// FuzzDocuments wants whatever can be read to be written, in a form that then stays the same.
func FuzzDocuments(f *testing.F) {
	f.Add("<General><BlockFly>1</BlockFly></General><Telehub><SpawnPoint>1</SpawnPoint></Telehub><x:y a='&#1;'>b<c/>\r</x:y>")
	f.Add("<Name>é</Name><UserLookAt>1,5, 2, 3</UserLookAt><ParcelAccessList><ParcelAccessEntry/></ParcelAccessList>")
	f.Fuzz(func(t *testing.T, inner string) {
		blobs := map[string][]byte{
			"settings.xml": []byte("<RegionSettings>" + inner + "</RegionSettings>"), "parcels/0": []byte("<LandData>" + inner + "</LandData>"),
		}
		var written []string
		for round := range 2 {
			land, err := archive.LandFromBlobs(blobs)
			if err != nil && round == 0 {
				return
			}
			check(t, err)
			blobs, err = land.Blobs()
			check(t, err)
			written = append(written, string(blobs["settings.xml"])+string(blobs["parcels/00000000.xml"]))
		}
		if written[0] != written[1] {
			t.Fatalf("%s\nbecame\n%s", written[0], written[1])
		}
	})
}
