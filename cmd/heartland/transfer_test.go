package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// depot is the flags that reach a data folder or a live host.
type depot []string

func stoppedDepot(t *testing.T) depot { return depot{"--data", filepath.Join(t.TempDir(), "data")} }

// serve starts a host on a stopped depot.
func (d depot) serve(t *testing.T) (depot, *liveHost) {
	h := startHost(t, d...)
	return depot{"--host", h.url, "--token-file", filepath.Join(d[1], "admin.token")}, h
}

// inBothDepots runs a test on a stopped folder and on a live host, each with one empty region.
func inBothDepots(t *testing.T, test func(*testing.T, depot)) {
	for _, kind := range []string{"stopped", "live"} {
		t.Run(kind, func(t *testing.T) {
			d := stoppedDepot(t)
			d.take(t, writeFile(t, "Home.oar", pack(t, "archive.xml", manifest)))
			if kind == "live" {
				d, _ = d.serve(t)
			}
			test(t, d)
		})
	}
}

type importCounts struct {
	Added, Replaced, Skipped, Cropped int
	NewIDs                            int `json:"new_ids"`
}

func (d depot) take(t *testing.T, path string, options ...string) importCounts {
	t.Helper()
	return reported[struct{ Regions []importCounts }](t, slices.Concat([]string{"import", path}, d, options)...).Regions[0]
}

// give returns the path of a new export.
func (d depot) give(t *testing.T, name string, options ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), name)
	succeed(t, slices.Concat([]string{"export", out}, d, options)...)
	return out
}

func (d depot) refuses(t *testing.T, want string, arguments ...string) {
	t.Helper()
	if got := try(t, append(arguments, d...)...); got.status != 1 || !strings.Contains(got.stderr, want) {
		t.Errorf("%v: %+v, want exit 1 and %q", arguments, got, want)
	}
}

// holdings is what an archive of one region holds.
type holdings struct {
	*archive.Land
	objects []*linkset.Linkset
	assets  []uuid.UUID
}

func holdingsOf(t *testing.T, path string) (h holdings) {
	t.Helper()
	lands, handler := archive.Lands{}, archive.Handler{
		Linkset: func(_ *archive.Region, l *linkset.Linkset) error { h.objects = append(h.objects, l); return nil },
		Asset:   func(a archive.Asset, _ io.Reader) error { h.assets = append(h.assets, a.ID); return nil },
	}
	lands.Gather(&handler)
	read, err := archive.Read(t.Context(), path, handler)
	check(t, err)
	h.Land = lands[read.Regions[0]]
	return h
}

func (h holdings) labels() string {
	var labels []string
	for _, l := range h.objects {
		labels = append(labels, l.Name())
	}
	return strings.Join(slices.Sorted(slices.Values(labels)), " ")
}

func richArchive(t *testing.T) string { return shared(t, "archives/opensim/rich.oar") }

func TestEveryOARSurvivesADataFolder(t *testing.T) {
	for _, name := range append(slices.Sorted(maps.Keys(oneRegionArchives)), "opensim/multi2x2.oar") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in, d := shared(t, "archives/"+name), stoppedDepot(t)
			d.take(t, in)
			out := d.give(t, "out.oar", "--all")
			oarcheck(t, "same", in, out)
			oarcheck(t, "loadable", out)
		})
	}
}

func optionTable(t *testing.T, name string) (rows [][]string) {
	for _, line := range strings.Split(strings.TrimSpace(string(readFile(t, shared(t, "archives/opensim/options/"+name)))), "\n")[1:] {
		rows = append(rows, strings.Split(line, "\t"))
	}
	return rows
}

func cellNumbers(t *testing.T, cells []string) (numbers []float32) {
	for _, cell := range cells {
		number, err := strconv.ParseFloat(cell, 32)
		check(t, err)
		numbers = append(numbers, float32(number))
	}
	return numbers
}

func TestImportPlacesAsOpenSimulatorDoes(t *testing.T) {
	for name, options := range map[string]string{
		"displacement": "--displacement <32,16,5>", "rotation90": "--rotation 90", "bounding": "--bounding-origin 32,16,0 --bounding-size 128,144,100",
	} {
		d := stoppedDepot(t)
		d.take(t, richArchive(t), strings.Fields(options)...)
		got, rows := holdingsOf(t, d.give(t, "out.hla")), optionTable(t, name+".tsv")
		for _, l := range got.objects {
			for i, part := range l.Parts {
				position, rotation := l.WorldTransform(i)
				at := slices.IndexFunc(rows, func(row []string) bool {
					v := cellNumbers(t, row[3:10])
					placed := position.Sub(mgl32.Vec3(v[:3])).Len() < 0.001 && mgl32.Abs(rotation.Dot(mgl32.Quat{V: mgl32.Vec3(v[3:6]), W: v[6]})) > 0.99999
					return row[1] == strings.ReplaceAll(part.Name, `\`, `\\`) && (placed || part.Name == "keyframed moving")
				})
				if at < 0 {
					t.Fatalf("%s: %q at %v is in no row", name, part.Name, position)
				}
				rows = slices.Delete(rows, at, at+1)
			}
		}
		if len(rows) > 0 {
			t.Errorf("%s: no part matches %v", name, rows)
		}
		for _, row := range optionTable(t, name+".terrain.tsv") {
			if v := cellNumbers(t, row[1:]); mgl32.Abs(got.Terrain.At(int(v[0]), int(v[1]))-v[2]) > 0.001 {
				t.Errorf("%s: the height differs from %v", name, row)
			}
		}
		parcels := optionTable(t, name+".parcels.tsv")
		for _, p := range got.Parcels {
			if len(got.Parcels) != len(parcels) || !slices.ContainsFunc(parcels, func(row []string) bool { return row[2]+row[3] == fmt.Sprint(p.Name, p.BitmapArea()) }) {
				t.Errorf("%s: the parcel %q of %d m² is not in %v", name, p.Name, p.BitmapArea(), parcels)
			}
		}
	}
}

func labelledArchive(t *testing.T, parcel string, digitsAndLabels ...string) string {
	entries := []string{"archive.xml", manifest, "landdata/a.xml", "<LandData><Name>" + parcel + "</Name><Bitmap>" + strings.Repeat("/", 682) + "8=</Bitmap></LandData>"}
	for _, each := range digitsAndLabels {
		entries = append(entries, "objects/"+each+".xml", object(each[:1], "<Name>"+each+"</Name>"))
	}
	return writeFile(t, "a.oar", pack(t, entries...))
}

func TestImportModesChangeOnlyWhatTheyShould(t *testing.T) {
	first, second := labelledArchive(t, "first", "1a", "2a"), labelledArchive(t, "second", "2b", "3b")
	damaged := writeFile(t, "bad.oar", pack(t, "archive.xml", manifest, "objects/a.xml", object("4", "<Name>4c</Name>"), "objects/b.xml", object("5", "<Material>x</Material>")))
	inBothDepots(t, func(t *testing.T, d depot) {
		for _, step := range []struct {
			file, options  string
			counts         importCounts
			labels, parcel string
		}{
			{first, "", importCounts{Added: 2}, "1a 2a", "first"},
			{second, "--replace --dry-run", importCounts{Added: 2, Replaced: 2}, "1a 2a", "first"},
			{second, "--merge", importCounts{Added: 1, Skipped: 1}, "1a 2a 3b", "first"},
			{second, "--merge --mergeReplaceObjects", importCounts{Added: 2, Replaced: 2}, "1a 2b 3b", "first"},
			{second, "--replace --no-objects", importCounts{Skipped: 2}, "1a 2b 3b", "second"},
			{first, "", importCounts{Added: 2, NewIDs: 2}, "1a 1a 2a 2b 3b", "second"},
			{first, "--merge --merge-parcels", importCounts{Skipped: 2}, "1a 1a 2a 2b 3b", "first"},
			{second, "--replace", importCounts{Added: 2, Replaced: 5}, "2b 3b", "second"},
			{damaged, "--skip-bad", importCounts{Added: 1}, "2b 3b 4c", "second"},
		} {
			counts := d.take(t, step.file, strings.Fields(step.options)...)
			if got := holdingsOf(t, d.give(t, "out.hla")); counts != step.counts || got.labels() != step.labels || len(got.Parcels) != 1 || got.Parcels[0].Name != step.parcel {
				t.Fatalf("%+v: %+v, leaving %q on the parcel %q", step, counts, got.labels(), got.Parcels[0].Name)
			}
		}
		before, whole := d.give(t, "before.hla"), readFile(t, richArchive(t))
		d.refuses(t, `bad.oar: entry "objects/b.xml"`, "import", damaged, "--replace")
		d.refuses(t, "cut short", "import", writeFile(t, "cut.oar", whole[:len(whole)-4]), "--replace")
		d.refuses(t, "crop", "import", shared(t, "archives/opensim/var512.oar"), "--replace")
		d.refuses(t, "no region", "import", first, "--region", "Atlantis")
		d.refuses(t, "item", "import", shared(t, "archives/opensim/inventory.iar"), "--item", "mesh", "--replace")
		d.take(t, richArchive(t), "--replace", "--dry-run")
		if text := succeed(t, append([]string{"import", damaged, "--skip-bad", "--dry-run"}, d...)...); !strings.Contains(text, "objects/b.xml") {
			t.Errorf("--skip-bad does not list what it leaves out:\n%s", text)
		}
		succeed(t, "archive", "diff", before, d.give(t, "after.hla"))
	})
}

func TestCropTakesTheCornerOfALargerArchive(t *testing.T) {
	in, d := shared(t, "archives/opensim/var512.oar"), stoppedDepot(t)
	d.take(t, richArchive(t))
	source := holdingsOf(t, in)
	all := len(source.objects)
	source.objects = slices.DeleteFunc(source.objects, func(l *linkset.Linkset) bool { return max(l.Position[0], l.Position[1]) >= 256 })
	counts := d.take(t, in, "--replace", "--crop")
	got := holdingsOf(t, d.give(t, "out.oar"))
	if counts.Cropped == 0 || counts.Cropped != all-len(source.objects) || got.labels() != source.labels() ||
		got.Terrain.Width != 256 || got.Terrain.At(200, 100) != source.Terrain.At(200, 100) {
		t.Errorf("%+v, leaving %q", counts, got.labels())
	}
}

func TestPartialExportsCarryOnlyTheirAssets(t *testing.T) {
	const alice, bob, estate = "aaaaaaaa-0000-4000-8000-000000000000", "bbbbbbbb-0000-4000-8000-000000000000", "eeeeeeee-0000-4000-8000-000000000000"
	asset := func(digit string) string { return strings.Repeat(digit, 8) + "-1111-4000-8000-000000000000" }
	thing := func(digit, owner, y, everyone string) string {
		return object(digit, "<Name>"+digit+"</Name><CreatorID>"+owner+"</CreatorID><OwnerID>"+owner+"</OwnerID><EveryoneMask>"+everyone+"</EveryoneMask>"+
			"<SoundID>"+asset(digit)+"</SoundID><GroupPosition><X>9</X><Y>"+y+"</Y><Z>30</Z></GroupPosition>")
	}
	in := writeFile(t, "a.oar", pack(t, "archive.xml", manifest,
		"objects/1.xml", thing("1", alice, "10", "32768"), "objects/2.xml", thing("2", bob, "20", "0"), "objects/3.xml", thing("3", bob, "200", "0"),
		"objects/6.xml", thing("6", estate, "5", "0"),
		"landdata/a.xml", "<LandData><Name>South</Name><OwnerID>"+estate+"</OwnerID><Bitmap>"+strings.Repeat("/", 256)+strings.Repeat("A", 427)+"=</Bitmap></LandData>",
		"assets/"+asset("1")+"_sound.ogg", "1", "assets/"+asset("2")+"_script.lsl", `llPlaySound("`+asset("4")+`", 1);`,
		"assets/"+asset("3")+"_sound.ogg", "3", "assets/"+asset("4")+"_sound.ogg", "4", "assets/"+asset("5")+"_sound.ogg", "unused"))
	inBothDepots(t, func(t *testing.T, d depot) {
		d.take(t, in)
		for _, c := range []struct {
			options, labels, assets string
			land                    bool
		}{
			{"--id 22222222-0000-4000-8000-000000000000", "2", "24", false},
			{"--owner " + bob, "2 3", "234", false},
			{"--parcel South", "1 2 6", "124", false},
			{"--box 0,15,0,20,256,50", "2 3", "234", false},
			{"--owner " + bob + " --parcel South", "2", "24", false},
			{"--perm CT", "1 6", "1", true},
			{"--noassets", "1 2 3 6", "", true},
			{"--publish", "1 2 3 6", "12345", true},
			{"", "1 2 3 6", "12345", true},
		} {
			got, assets := holdingsOf(t, d.give(t, "out.oar", strings.Fields(c.options)...)), ""
			for _, id := range got.assets {
				assets += id.String()[:1]
			}
			details, err := got.objects[0].Parts[0].Details()
			check(t, err)
			published := c.options == "--publish"
			if got.labels() != c.labels || assets != c.assets || (got.Terrain != nil) != c.land || (details.OwnerID == uuid.Nil) != published ||
				c.land && slices.ContainsFunc(got.Parcels, func(p *archive.Parcel) bool { return p.OwnerID != uuid.Nil }) == published {
				t.Errorf("%+v: objects %q, assets %q, owner %v", c, got.labels(), assets, details.OwnerID)
			}
		}
		folder := t.TempDir()
		d.refuses(t, "no object matches", "export", filepath.Join(folder, "a.oar"), "--owner", uuid.Max.String())
		d.refuses(t, alice, "export", filepath.Join(folder, "a.oar"), "--id", "22222222-0000-4000-8000-000000000000", "--id", alice)
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Errorf("a failed export left %v", left)
		}
	})
}

func TestImportTakesItemsTerrainsXMLAndFolders(t *testing.T) {
	inventory, terrain := shared(t, "archives/opensim/inventory.iar"), shared(t, "archives/public/nextgen-one.r32")
	inBothDepots(t, func(t *testing.T, d depot) {
		d.refuses(t, "name one of its 7 items", "import", inventory)
		d.take(t, inventory, "--item", "mesh", "--at", "10,20,30")
		d.take(t, inventory, "--item", "mesh", "--at", "10,20,30")
		got := holdingsOf(t, d.give(t, "out.oar"))
		if got.labels() != "mesh mesh" || got.objects[1].Position != (mgl32.Vec3{10, 20, 30}) || got.objects[0].ID == got.objects[1].ID || len(got.assets) != 2 {
			t.Errorf("rezzing twice gave %q and %d assets", got.labels(), len(got.assets))
		}
		d.take(t, terrain, "--replace")
		if !bytes.Equal(readFile(t, d.give(t, "out.r32")), readFile(t, terrain)) {
			t.Error("the terrain differs")
		}
		d.take(t, writeFile(t, "thing.xml", []byte(object("1", "<Name>loose</Name>"))))
		if got := holdingsOf(t, d.give(t, "out.hla")).labels(); got != "loose mesh mesh" {
			t.Errorf("after a terrain and an object there are %q", got)
		}

		in := shared(t, "archives/public/penrose.oar")
		d.take(t, unpackedCopy(t, in), "--region", "Unpacked", "--create")
		oarcheck(t, "same", in, d.give(t, "out.oar", "--region", "Unpacked"))
		d.refuses(t, "--all", "export", filepath.Join(t.TempDir(), "out.oar"))
	})
}

func unpackedCopy(t *testing.T, path string) (folder string) {
	unzipped, err := gzip.NewReader(bytes.NewReader(readFile(t, path)))
	check(t, err)
	folder = t.TempDir()
	entries := tar.NewReader(unzipped)
	for header, err := entries.Next(); err == nil; header, err = entries.Next() {
		if header.Typeflag == tar.TypeReg {
			data, err := io.ReadAll(entries)
			check(t, err)
			check(t, os.MkdirAll(filepath.Join(folder, filepath.Dir(header.Name)), 0o700))
			check(t, os.WriteFile(filepath.Join(folder, header.Name), data, 0o600))
		}
	}
	return folder
}

func TestKillInMidImportLeavesAllOrNothing(t *testing.T) {
	const count = 6000
	large := filepath.Join(t.TempDir(), "large.hla")
	place := &archive.Region{SizeX: 256, SizeY: 256}
	writer, err := archive.Create(large, &archive.Manifest{Regions: []*archive.Region{place}}, archive.WriteOptions{})
	check(t, err)
	for i := range count {
		box := linkset.Box(mgl32.Vec3{1, 1, 1})
		check(t, writer.Linkset(place, linkset.New(uuid.NewSHA1(uuid.Nil, fmt.Append(nil, i)), mgl32.Vec3{float32(i % 256), float32(i / 256), 30}, box, slices.Repeat([]linkset.Part{box}, 9)...)))
	}
	check(t, writer.Close())

	// Each round lets the region's files grow further before the kill, and the last lets it finish.
	for _, growth := range []int64{1, 100 << 10, 1 << 20, math.MaxInt32} {
		d := stoppedDepot(t)
		d.take(t, labelledArchive(t, "old", "1a"))
		size := func() (total int64) {
			files, _ := filepath.Glob(filepath.Join(d[1], "regions", "*"))
			for _, file := range files {
				if info, err := os.Stat(file); err == nil {
					total += info.Size()
				}
			}
			return total
		}
		live, h := d.serve(t)
		start, client := size(), program(t, append([]string{"import", large, "--replace"}, live...)...)
		check(t, client.Start())
		ended := make(chan error, 1)
		go func() { ended <- client.Wait() }()
		for len(ended) == 0 && size() < start+growth {
			time.Sleep(time.Millisecond)
		}
		h.stop(os.Kill)
		acknowledged, got := <-ended == nil, holdingsOf(t, d.give(t, "out.hla"))
		if all, nothing := len(got.objects) == count, len(got.objects) == 1 && got.labels() == "1a"; !all && (acknowledged || !nothing) {
			t.Errorf("killed after %d bytes: %d objects, acknowledged: %v", growth, len(got.objects), acknowledged)
		}
		if left, _ := filepath.Glob(filepath.Join(d[1], ".transfers", "*")); len(left) > 0 {
			t.Errorf("the upload stayed: %v", left)
		}
	}
}
