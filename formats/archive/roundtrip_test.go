package archive_test

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/formats/terrain"
)

func TestRealArchivesSurviveTheNativeFormat(t *testing.T) {
	paths, _ := filepath.Glob(fixture.Archive(t, "") + "/*/*")
	paths = slices.DeleteFunc(paths, func(path string) bool { return !slices.Contains([]string{".oar", ".iar", ".tgz"}, filepath.Ext(path)) })
	if len(paths) < 17 {
		t.Fatalf("only %d archives were found", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			native := mustRead(t, path).canonical(t)
			packed := readBytes(t, []byte(native)).write(t, strings.Replace(path, ".tgz", ".oar", 1), archive.WriteOptions{})
			out := fixture.Save(t, packed)
			fixture.Tool(t, "oarcheck", "same", path, out)
			fixture.Tool(t, "oarcheck", "loadable", out)
			if readBytes(t, packed).canonical(t) != native {
				t.Error("a second trip gives another native file")
			}
		})
	}
}

var (
	anyText = rapid.StringOfN(rapid.RuneFrom([]rune("ab ._/&<\"\r\n\x01é三")), 0, 12, -1)
	anyName = rapid.OneOf(anyText, rapid.Just(strings.Repeat("long/é", 40)))
)

func drawLinkset(t *rapid.T, id uuid.UUID) *linkset.Linkset {
	l := &linkset.Linkset{ID: id}
	if parts := rapid.IntRange(0, 3).Draw(t, "parts"); parts > 0 {
		part := linkset.Sphere(rapid.Float32Range(0.01, 64).Draw(t, "size"))
		part.Name = anyName.Draw(t, "name")
		l = linkset.New(id, mgl32.Vec3{rapid.Float32().Draw(t, "x"), 2, 3}, part, slices.Repeat([]linkset.Part{part}, parts-1)...)
	}
	if l.Despawned = rapid.Bool().Draw(t, "despawned"); rapid.Bool().Draw(t, "has namespaces") {
		l.Namespaces = []linkset.Namespace{{Name: "object", Data: property.Encode(property.Map{"name": anyText.Draw(t, "text")})}}
	}
	return l
}

func drawRegions(t *rapid.T) *content {
	var regions []*archive.Region
	for i := range rapid.IntRange(1, 3).Draw(t, "regions") {
		regions = append(regions, &archive.Region{Index: i, ID: uuid.UUID{byte(i)}, SizeX: 256, SizeY: 256, CellX: 2 * i, CellY: i})
		if regions[i].Dir = fmt.Sprint("dir", i); i == 0 && rapid.Bool().Draw(t, "unnamed folder") {
			regions[i].Dir = ""
		}
	}
	c := newContent(regions...)
	for i, r := range regions {
		if len(regions) > 1 {
			r.Dir = fmt.Sprint("dir", i)
		}
		r.Name = "R" + anyName.Draw(t, "region name")
		for n := range rapid.IntRange(0, 4).Draw(t, "linksets") {
			check(t, c.add(r, drawLinkset(t, uuid.UUID{1, byte(i), byte(n)})))
		}
		if rapid.Bool().Draw(t, "has land") {
			c.lands[r] = &archive.Land{
				Settings: oar.DefaultSettings(), Terrain: terrain.New(3, 3), Parcels: []*archive.Parcel{oar.NewParcel(uuid.UUID{2, byte(i)}, uuid.Nil, 256, 256)},
			}
		}
		c.others[archive.Entry{Name: "notes/a.txt", Size: 1, Region: r}] = fmt.Sprint(i)
	}
	data := anyText.Draw(t, "asset")
	c.assets[archive.Asset{ID: uuid.UUID{3}, Type: 7, Size: int64(len(data))}] = data
	return c
}

func repack(t *rapid.T, outer *testing.T, packed []byte) []byte {
	return fixture.Tar(outer, rapid.Permutation(fixture.Untar(outer, packed)).Draw(t, "order")...)
}

func TestRegionsSurviveAnOARInAnyOrder(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		want := drawRegions(t)
		got := readBytes(t, repack(t, outer, want.write(t, "a.oar", archive.WriteOptions{Workers: 1})))
		for i, r := range want.manifest.Regions {
			if other := got.manifest.Regions[i]; *other != *r || !reflect.DeepEqual(got.linksets[other], want.linksets[r]) {
				t.Fatalf("got %+v with %+v\nwant %+v with %+v", other, got.linksets[other], r, want.linksets[r])
			}
		}
		if got.canonical(t) != want.canonical(t) {
			t.Fatal("the native files differ")
		}
	})
}

func TestInventoriesSurviveAnIARInAnyOrder(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		want, folder := newContent(), archive.Folder("")
		for n := range byte(rapid.IntRange(1, 4).Draw(t, "depth")) {
			item := new(archive.Item)
			fixture.Fill(t, item)
			item.Folder, item.ID, item.Raw = folder, uuid.UUID{1, n}, nil
			folder = folder.Child(anyName.Draw(t, "folder"), uuid.UUID{2, n})
			want.items, want.folders = append(want.items, item), append(want.folders, folder)
		}
		got := readBytes(t, repack(t, outer, want.write(t, "a.iar", archive.WriteOptions{Workers: 1})))
		for _, item := range got.items {
			item.Raw = nil
		}
		// Untar drops the entries of folders, so the innermost, which is empty, is gone.
		if !reflect.DeepEqual(got.items, want.items) || !slices.Equal(got.folders, want.folders[:len(want.folders)-1]) {
			t.Fatalf("got %q with %+v\nwant %q with %+v", got.folders, got.items, want.folders, want.items)
		}
	})
}

func TestLandSurvivesBlobs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := &archive.Land{Settings: oar.DefaultSettings(), Parcels: []*archive.Parcel{{}}, Terrain: terrain.New(2, 3), RegionExtra: "<region />"}
		fixture.Fill(t, want.Settings)
		fixture.Fill(t, want.Parcels[0])
		want.Settings.Raw, want.Parcels[0].Raw, want.Terrain.Samples[4] = nil, nil, rapid.Float32().Draw(t, "height")
		blobs, err := want.Blobs()
		check(t, err)
		got, err := archive.LandFromBlobs(blobs)
		check(t, err)
		again, err := got.Blobs()
		got.Settings.Raw, got.Parcels[0].Raw = nil, nil
		if err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(again, blobs) {
			t.Fatalf("%v: got %+v, %+v\nwant %+v, %+v", err, got.Settings, got.Parcels[0], want.Settings, want.Parcels[0])
		}
	})
}

func TestEditsWinAndUnknownElementsStay(t *testing.T) {
	settings, err := oar.ParseSettings([]byte(`<RegionSettings><Odd a="é"/><Terrain><WaterHeight>1,5</WaterHeight></Terrain></RegionSettings>`))
	check(t, err)
	parcel, err := oar.ParseParcel([]byte(`<LandData><Name>a</Name><PassHours>2</PassHours><ParcelAccessList>` +
		`<ParcelAccessEntry><Odd>3</Odd></ParcelAccessEntry></ParcelAccessList></LandData>`))
	check(t, err)
	settings.BlockFly, settings.SpawnPoints, parcel.Name, parcel.AccessList[0].List = true, []string{"1,2,3"}, "b", 2
	c := newContent(&archive.Region{SizeX: 256, SizeY: 256, Extra: "<region><odd>4</odd></region>"})
	c.manifest.Extra = "<archive><creation_info><by>me</by></creation_info><odd>5</odd></archive>"
	c.lands[c.manifest.Regions[0]] = &archive.Land{Settings: settings, Parcels: []*archive.Parcel{parcel}}
	packed := c.write(t, "a.oar", archive.WriteOptions{})
	fixture.Tool(t, "oarcheck", "loadable", fixture.Save(t, packed))
	land, _ := readBytes(t, packed).first()
	text := string(land.Settings.Raw) + string(land.Parcels[0].Raw) + land.ManifestExtra + land.RegionExtra
	for _, want := range []string{
		`<Odd a="&#xE9;" />`, ">1.5<", "<BlockFly>True<", "<SpawnPoint>1,2,3<", "<Name>b<", "<PassHours>2<", "<Odd>3<", "<AccessList>2<",
		"<odd>4<", "<odd>5<", "<creation_info><by>me<",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%s is not in\n%s", want, text)
		}
	}
}

func TestStaleRidersDoNoHarm(t *testing.T) {
	c := newContent(&archive.Region{SizeX: 256, SizeY: 256, Name: "Café"})
	c.lands[c.manifest.Regions[0]].Settings = oar.DefaultSettings()
	for i, name := range []string{"edited", "deleted"} {
		l := linkset.New(uuid.UUID{byte(i + 1)}, mgl32.Vec3{}, linkset.Sphere(1))
		l.Parts[0].Name, l.Namespaces = name, []linkset.Namespace{{Name: "n", Data: property.Encode(nil)}}
		check(t, c.add(c.manifest.Regions[0], l))
	}
	files := slices.DeleteFunc(fixture.Untar(t, c.write(t, "a.oar", archive.WriteOptions{})), func(f fixture.File) bool {
		return strings.HasPrefix(f.Name, "objects/deleted")
	})
	for i := range files {
		files[i].Name, files[i].Content = strings.Replace(files[i].Name, "Caf?", "Inn", 1), strings.Replace(files[i].Content, ">edited<", ">new<", 1)
	}
	got := readBytes(t, fixture.Tar(t, files...))
	if _, all := got.first(); len(all) != 1 || all[uuid.UUID{1}].Name() != "new" || len(all[uuid.UUID{1}].Namespaces) != 1 || got.manifest.Regions[0].Name != "Inn" {
		t.Errorf("after editing: %+v in %+v", all, got.manifest.Regions[0])
	}
	files = slices.DeleteFunc(files, func(f fixture.File) bool { return strings.HasPrefix(f.Name, "heartland/") })
	if _, all := readBytes(t, fixture.Tar(t, files...)).first(); len(all) != 1 || all[uuid.UUID{1}].Cold != "" {
		t.Errorf("without riders: %+v", all)
	}
}

func TestWorkersDoNotChangeTheBytes(t *testing.T) {
	c := newContent(&archive.Region{SizeX: 256, SizeY: 256})
	check(t, c.add(c.manifest.Regions[0], linkset.New(uuid.UUID{1}, mgl32.Vec3{}, linkset.Sphere(1), make([]linkset.Part, 1500)...)))
	large := strings.Repeat("more than the spool keeps in memory ", 300_000)
	c.assets[archive.Asset{Type: 7, Suffix: "notecard.txt", Size: int64(len(large))}] = large
	for _, name := range []string{"a.oar", "a.hla", "a.iar"} {
		one, many := c.write(t, name, archive.WriteOptions{Workers: 1}), c.write(t, name, archive.WriteOptions{Workers: 5})
		if _, content, err := readBytes(t, many).open(uuid.Nil); !bytes.Equal(one, many) || err != nil {
			t.Errorf("%s: %d and %d bytes, %v", name, len(one), len(many), err)
		} else if data, _ := io.ReadAll(content); string(data) != large {
			t.Errorf("%s: the asset changed", name)
		}
	}
}

func TestTerrainFilesComeOutAsTheyWentIn(t *testing.T) {
	for _, name := range []string{"futebol.raw", "homeworldz-plateau.raw", "nextgen-one.r32", "vpgsim-9.png"} {
		data := fixture.Read(t, "public/"+name)
		c := readBytes(t, readBytes(t, []byte(readBytes(t, data).canonical(t))).write(t, "a.oar", archive.WriteOptions{}))
		land, _ := c.first()
		if !bytes.Equal(c.write(t, name, archive.WriteOptions{Heightmap: true}), data) {
			t.Errorf("%s changed", name)
		}
		land.Terrain.Samples[0]++
		for extension, tolerance := range map[string]float64{".r32": 0, ".ter": 0.002, ".raw": 0.25, ".png": 0.26} {
			for i, height := range land.Terrain.Samples {
				land.Terrain.Samples[i] = min(max(height, 0), 128)
			}
			file, err := land.Terrain.Encode(extension)
			if loss := land.Terrain.Loss(file); err != nil || loss > tolerance || land.Terrain.File().Extension != ".r32" {
				t.Errorf("%s, edited, as %s: off by %v, %v", name, extension, loss, err)
			}
		}
	}
}
