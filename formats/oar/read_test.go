package oar_test

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/terrain"
)

type inRegion[T any] struct {
	region *oar.Region
	value  T
}

// content is all that a handler receives.
type content struct {
	manifest *oar.Manifest
	linksets []inRegion[*linkset.Linkset]
	terrains []inRegion[*terrain.Heightmap]
	parcels  []inRegion[*oar.Parcel]
	settings []inRegion[*oar.Settings]
	assets   map[oar.Asset]string
	others   map[string]string
}

func collect[T any](into *[]inRegion[T]) func(*oar.Region, T) error {
	return func(region *oar.Region, value T) error {
		*into = append(*into, inRegion[T]{region, value})
		return nil
	}
}

func (c *content) handler() oar.Handler {
	c.assets, c.others = map[oar.Asset]string{}, map[string]string{}
	return oar.Handler{
		Manifest: func(m *oar.Manifest) error { c.manifest = m; return nil },
		Linkset:  collect(&c.linksets), Terrain: collect(&c.terrains),
		Parcel: collect(&c.parcels), Settings: collect(&c.settings),
		Asset: func(asset oar.Asset, r io.Reader) error {
			data, err := io.ReadAll(r)
			c.assets[asset] = string(data)
			return err
		},
		Other: func(entry oar.Entry, r io.Reader) error {
			data, err := io.ReadAll(r)
			c.others[entry.Name] = string(data)
			return err
		},
	}
}

func mustRead(t testing.TB, path string) *content {
	t.Helper()
	c := new(content)
	if _, err := oar.Read(t.Context(), path, c.handler()); err != nil {
		t.Fatal(err)
	}
	return c
}

func readBytes(ctx context.Context, data []byte, h oar.Handler) error {
	_, err := oar.ReadFrom(ctx, "region.oar", bytes.NewReader(data), int64(len(data)), h)
	return err
}

func object(name string) fixture.File {
	return fixture.File{
		Name:    "objects/" + name + ".xml",
		Content: "<SceneObjectGroup><SceneObjectPart><Name>" + name + "</Name></SceneObjectPart></SceneObjectGroup>",
	}
}

const assetID = "0a0b0c0d-1111-4222-8333-444455556666"

var (
	control = fixture.File{
		Name:    "archive.xml",
		Content: `<?xml version="1.0" encoding="utf-16"?>` + "\n" + `<archive major_version="0" minor_version="2"/>`,
	}
	small = []fixture.File{
		control,
		{Name: "assets/" + assetID + "_script.lsl", Content: "default {}\x00"},
		{Name: "heartland/archive.xml", Content: "not the control file"},
		{Name: "landdata/a.xml", Content: "<LandData><Name>Caf\u00e9&#x1;</Name><Bitmap>Ag==</Bitmap><Flags>-1</Flags><Odd/>" +
			"<UserLocation>&lt;1,5, 2, 3&gt;</UserLocation><ParcelAccessList><ParcelAccessEntry><AgentID>" + assetID +
			"</AgentID><AccessList>2</AccessList></ParcelAccessEntry></ParcelAccessList></LandData>"},
		object("._not litter"),
		object("a/long " + strings.Repeat("é", 60)),
		{Name: "settings/Isle.xml", Content: "\ufeff<RegionSettings><General><BlockFly>True</BlockFly><Odd/></General>" +
			"<Terrain><WaterHeight>12,5</WaterHeight></Terrain></RegionSettings>"},
		{Name: "terrains/Isle.raw", Content: "\x03\x04\x01\x02"},
	}
)

func TestSmallArchive(t *testing.T) {
	c := mustRead(t, fixture.Save(t, fixture.Gzip(t, fixture.Tar(t, small...))))
	id := uuid.MustParse(assetID)
	parcel, settings := c.parcels[0].value, c.settings[0].value
	for _, check := range []struct{ got, want any }{
		{*c.manifest.Regions[0], oar.Region{Name: "Isle", SizeX: 256, SizeY: 256}},
		{len(c.linksets), 2},
		{c.assets, map[oar.Asset]string{{ID: id, Type: 10, Suffix: "script.lsl", Size: 11}: "default {}\x00"}},
		{c.others, map[string]string{"heartland/archive.xml": "not the control file"}},
		{c.terrains[0].value.Samples, []float32{1, 2, 3, 4}},
		{*parcel, oar.Parcel{
			Name: "Café\x01", Bitmap: []byte{2}, Flags: 1<<32 - 1, UserLocation: mgl32.Vec3{1.5, 2, 3},
			AccessList: []oar.ParcelAccess{{AgentID: id, List: 2}}, Raw: []byte(small[3].Content),
		}},
		{[]any{settings.BlockFly, settings.WaterHeight, settings.AgentLimit, string(settings.Raw)}, []any{true, 12.5, 40, small[6].Content}},
	} {
		if !reflect.DeepEqual(check.got, check.want) {
			t.Errorf("got %+v, want %+v", check.got, check.want)
		}
	}
}

func renamed(prefix string, files []fixture.File) []fixture.File {
	files = slices.Clone(files)
	for i := range files {
		files[i].Name = prefix + files[i].Name
	}
	return files
}

func TestRepackedArchivesReadAlike(t *testing.T) {
	plain := fixture.Tar(t, small...)
	packed := fixture.Gzip(t, plain)
	controlLast := append(slices.Clone(small[1:]), control)
	litter := []fixture.File{
		{Name: "._isle", Content: "\x00\x05\x16\x07...."}, {Name: "isle/"},
		{Name: "isle/objects/._a.xml", Content: "\x00\x05\x16\x07...."}, {Name: "isle/terrains/.DS_Store", Content: "x"},
	}
	want := mustRead(t, fixture.Save(t, packed))
	for name, path := range map[string]string{
		"plain tar":        fixture.Save(t, plain),
		"gzipped twice":    fixture.Save(t, fixture.Gzip(t, packed)),
		"two members":      fixture.Save(t, append(fixture.Gzip(t, plain[:700]), fixture.Gzip(t, plain[700:])...)),
		"no end marker":    fixture.Save(t, fixture.Gzip(t, plain[:len(plain)-1024])),
		"padded":           fixture.Save(t, append(slices.Clone(packed), make([]byte, 999)...)),
		"control last":     fixture.Save(t, fixture.Tar(t, controlLast...)),
		"PAX and ./":       fixture.Save(t, fixture.TarAs(t, tar.FormatPAX, renamed("./", append([]fixture.File{{}}, small...))...)),
		"wrapped on macOS": fixture.Save(t, fixture.Tar(t, append(litter, renamed("isle/", controlLast)...)...)),
		"folder":           fixture.Folder(t, small...),
		"wrapped folder":   fixture.Folder(t, append(litter, renamed("isle/", small)...)...),
	} {
		if got := mustRead(t, path); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v\nwant %+v", name, got, want)
		}
	}
}

func TestRegionsOfAGrid(t *testing.T) {
	c := mustRead(t, fixture.Save(t, fixture.Tar(t,
		renamed("regions/2_2_North_Bay/", []fixture.File{object("boat")})[0],
		fixture.File{Name: "archive.xml", Content: `<archive major_version="1" minor_version="0"><regions>
			<row><region><dir>1_1_A</dir></region></row>
			<row><region/><region><id>` + assetID + `</id><dir>2_2_North_Bay</dir><size_in_meters>512,768</size_in_meters></region></row>
			</regions></archive>`},
	)))
	want := oar.Region{
		Index: 1, ID: uuid.MustParse(assetID), Name: "North Bay", Dir: "2_2_North_Bay", SizeX: 512, SizeY: 768, CellX: 1, CellY: 1,
	}
	if got := c.linksets[0].region; len(c.manifest.Regions) != 2 || got != c.manifest.Regions[1] || *got != want {
		t.Errorf("got %+v", got)
	}
}

// crowded holds enough objects to use every batch several times, with assets and a huge object among them.
func crowded(t *testing.T) (packed []byte, objects int) {
	files := []fixture.File{control}
	for ; objects < 20000; objects++ {
		files = append(files, object(fmt.Sprint(objects)))
		if objects == 9000 {
			files[len(files)-1].Content += strings.Repeat(" ", 9<<20)
			files = append(files, small[1])
		}
	}
	return fixture.Tar(t, files...), objects
}

func TestOrderAndProgress(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	packed, objects := crowded(t)
	var seen, assetAt int
	var progress []int64
	err := readBytes(t.Context(), packed, oar.Handler{
		Linkset: func(_ *oar.Region, l *linkset.Linkset) error {
			if seen++; l.Name() != fmt.Sprint(seen-1) {
				return fmt.Errorf("object %s came in place %d", l.Name(), seen)
			}
			return nil
		},
		Asset:    func(oar.Asset, io.Reader) error { assetAt = seen; return nil },
		Progress: func(done, _ int64) { progress = append(progress, done) },
	})
	if err != nil || seen != objects || assetAt != 9001 ||
		len(progress) < 3 || !slices.IsSorted(progress) || progress[len(progress)-1] != int64(len(packed)) {
		t.Errorf("%v, with %d objects, the asset after %d and progress %v", err, seen, assetAt, progress)
	}
}

func TestStoppingEarly(t *testing.T) {
	packed, _ := crowded(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	err := readBytes(ctx, packed, oar.Handler{Linkset: func(*oar.Region, *linkset.Linkset) error { calls++; cancel(); return nil }})
	if !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("cancelling gave %v after %d calls", err, calls)
	}
	full := errors.New("disk full")
	for _, h := range []oar.Handler{
		{Linkset: func(*oar.Region, *linkset.Linkset) error { return full }},
		{Asset: func(oar.Asset, io.Reader) error { return full }},
	} {
		if err := readBytes(t.Context(), packed, h); !errors.Is(err, full) || err.Error() != full.Error() {
			t.Errorf("a handler's error became %v", err)
		}
	}
}

func TestBadEntriesCanBeSkipped(t *testing.T) {
	var c content
	var skipped []string
	h := c.handler()
	h.BadEntry = func(e *oar.Error) error { skipped = append(skipped, e.Entry); return nil }
	packed := fixture.Tar(t, control, fixture.File{Name: "objects/bad.xml"}, fixture.File{Name: "landdata/bad.xml"}, object("good"))
	if err := readBytes(t.Context(), packed, h); err != nil || len(c.linksets) != 1 ||
		!slices.Equal(skipped, []string{"objects/bad.xml", "landdata/bad.xml"}) {
		t.Errorf("%v, with %d linksets and %q skipped", err, len(c.linksets), skipped)
	}
}

func BenchmarkRead(b *testing.B) {
	path := filepath.Join(b.TempDir(), "synthetic.oar")
	const prims = 20000
	fixture.Tool(b, "synthoar", path, "--prims", fmt.Sprint(prims))
	packed, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if err := readBytes(b.Context(), packed, new(content).handler()); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*prims), "ns/part")
}
