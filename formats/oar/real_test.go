package oar_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/objectxml"
)

var realArchives = []struct {
	name, version           string
	linksets, parts, assets int
}{
	{"opensim/empty.oar", "0.8", 0, 0, 0},
	{"opensim/rich.oar", "0.8", 41, 60, 10},
	{"opensim/rich-noassets.oar", "0.8", 41, 60, 0},
	{"opensim/var512.oar", "0.8", 3, 6, 1},
	{"opensim/multi2x2.oar", "1.0", 12, 24, 1},
	{"public/aurora-genesis.oar", "0.3", 128, 271, 12},
	{"public/aurora-sandbox.oar", "1.0", 2, 2, 4},
	{"public/fullnet-jan.oar", "1.0", 0, 0, 4},
	{"public/fullnet.oar", "0.8", 8, 93, 94},
	{"public/moses-default.oar", "0.7", 0, 0, 0},
	{"public/penrose.oar", "0.8", 1, 1, 10},
	{"public/sandbox-1x1.tgz", "0.8", 14, 50, 19},
}

type placedPart struct {
	linkset *linkset.Linkset
	index   int
	region  *oar.Region
}

func (c *content) partsByID() map[string]placedPart {
	parts := map[string]placedPart{}
	for _, l := range c.linksets {
		for i := range l.value.Parts {
			parts[l.value.Parts[i].ID.String()] = placedPart{l.value, i, l.region}
		}
	}
	return parts
}

func number(t *testing.T, text string) float32 {
	t.Helper()
	f, err := strconv.ParseFloat(text, 32)
	if err != nil {
		t.Fatal(err)
	}
	return float32(f)
}

// checkTransform compares with a table whose position columns are prefix+"x" and so on.
func checkTransform(t *testing.T, got placedPart, row map[string]string, prefix string) {
	t.Helper()
	vector := func(prefix string) mgl32.Vec3 {
		return mgl32.Vec3{number(t, row[prefix+"x"]), number(t, row[prefix+"y"]), number(t, row[prefix+"z"])}
	}
	if got.linkset == nil {
		t.Fatalf("part %s is missing", row["uuid"])
	}
	part := &got.linkset.Parts[got.index]
	position, rotation := got.linkset.WorldTransform(got.index)
	wanted := mgl32.Quat{V: vector("q"), W: number(t, row["qw"])}
	const millimetre = 0.001
	if position.Sub(vector(prefix)).Len() > millimetre || part.Scale.Sub(vector("s")).Len() > millimetre ||
		min(rotation.Sub(wanted).Len(), rotation.Add(wanted).Len()) > 1e-4 ||
		fmt.Sprint(part.LinkNum) != row["link"] || got.linkset.ID.String() != row["root"]+row["root_uuid"] {
		t.Errorf("got %v, %v and %+v\nwant %v", position, rotation, part, row)
	}
}

func TestRealArchivesAgreeWithAnIndependentReader(t *testing.T) {
	for _, want := range realArchives {
		t.Run(want.name, func(t *testing.T) {
			t.Parallel()
			path := fixture.Archive(t, want.name)
			c := mustRead(t, path)
			parts := c.partsByID()
			if c.manifest.Version() != want.version || len(c.linksets) != want.linksets || len(parts) != want.parts ||
				len(c.assets) != want.assets || len(c.terrains) != len(c.manifest.Regions) || len(c.settings) != len(c.terrains) {
				t.Errorf("got version %s, %d linksets, %d parts, %d assets, %d terrains, %d settings; want %+v",
					c.manifest.Version(), len(c.linksets), len(parts), len(c.assets), len(c.terrains), len(c.settings), want)
			}
			for _, row := range fixture.Table(fixture.Tool(t, "oarcheck", "parts", path)) {
				checkTransform(t, parts[row["uuid"]], row, "")
			}
		})
	}
}

func TestRealArchivesAgreeWithOpenSimulatorsTables(t *testing.T) {
	for _, name := range []string{"opensim/rich", "opensim/var512", "opensim/multi2x2"} {
		t.Run(name, func(t *testing.T) {
			c := mustRead(t, fixture.Archive(t, name+".oar"))
			table := func(suffix string) []map[string]string { return fixture.Table(string(fixture.Read(t, name+suffix))) }
			checkPartTable(t, c, table(".tsv"))
			checkParcelTable(t, c, table(".parcels.tsv"))
			checkTerrainTable(t, c, table(".terrain.tsv"))
		})
	}
}

func checkPartTable(t *testing.T, c *content, rows []map[string]string) {
	parts := c.partsByID()
	for _, row := range rows {
		if row["name"] == "temporary" || row["name"] == "keyframed moving" {
			continue // never saved, and moved before the save
		}
		got := parts[row["uuid"]]
		checkTransform(t, got, row, "p")
		l, part := got.linkset, &got.linkset.Parts[got.index]
		details, err := part.Details()
		if err != nil || strings.ReplaceAll(part.Name, `\`, `\\`) != row["name"] || got.region.Name != row["region"] ||
			fmt.Sprint(len(details.Inventory)) != row["items"] || l.Physical() != strings.Contains(row["flags"], "Physics") ||
			l.Phantom() != strings.Contains(row["flags"], "Phantom") || l.VolumeDetect() != strings.Contains(row["flags"], "VolumeDetect") {
			t.Errorf("got %+v in %s, %v\nwant %v", part, got.region.Name, err, row)
		}
		// The sample shapes are named after their kinds.
		for kind := linkset.KindBox; kind <= linkset.KindMesh; kind++ {
			if word, _, _ := strings.Cut(part.Name, " "); word == kind.String() && part.Shape.Kind() != kind {
				t.Errorf("%q is classified as %v", part.Name, part.Shape.Kind())
			}
		}
	}
}

func checkParcelTable(t *testing.T, c *content, rows []map[string]string) {
	found := map[string]*oar.Parcel{}
	for _, p := range c.parcels {
		found[fmt.Sprint(p.region.Name, "/", p.value.LocalID)] = p.value
	}
	if len(found) != len(rows) {
		t.Errorf("got %d parcels, want %d", len(found), len(rows))
	}
	for _, row := range rows {
		p := found[row["region"]+"/"+row["local_id"]]
		var x, y int
		if _, err := fmt.Sscanf(row["aabb_min"], "<%d, %d,", &x, &y); err != nil {
			t.Fatal(err)
		}
		size := c.manifest.Regions[0].SizeX
		if p == nil || p.Name != row["name"] || fmt.Sprint(p.BitmapArea()) != row["area"] ||
			p.LocalID > 1 && (!p.Contains(x, y, size) || p.Contains(x-1, y, size) || p.Contains(x, y-1, size)) {
			t.Errorf("parcel %v is missing or differs", row)
		}
	}
}

func checkTerrainTable(t *testing.T, c *content, rows []map[string]string) {
	for _, row := range rows {
		got := math.NaN()
		for _, ground := range c.terrains {
			if ground.region.Name == row["region"] {
				got = float64(ground.value.At(int(number(t, row["x"])), int(number(t, row["y"]))))
			}
		}
		if !(math.Abs(got-float64(number(t, row["height"]))) <= 0.001) {
			t.Errorf("got height %v, want %v", got, row)
		}
	}
}

// rewrite packs an archive again with every object as this module writes it.
func rewrite(t *testing.T, path string, files []fixture.File) string {
	var rewritten []fixture.File
	linksets := mustRead(t, path).linksets
	for i, file := range files {
		if strings.Contains(file.Name, "objects/") {
			document, err := objectxml.Append(nil, linksets[0].value)
			if err != nil {
				t.Fatal(err)
			}
			folder, _, _ := strings.Cut(file.Name, "objects/")
			file, linksets = fixture.File{Name: fmt.Sprintf("%sobjects/%d.xml", folder, i), Content: string(document)}, linksets[1:]
		}
		if file.Name == "archive.xml" {
			rewritten = append([]fixture.File{file}, rewritten...)
		} else {
			rewritten = append(rewritten, file)
		}
	}
	return fixture.Save(t, fixture.Gzip(t, fixture.Tar(t, rewritten...)))
}

func TestNothingIsLostInWritingObjectsBack(t *testing.T) {
	check := func(t *testing.T, packed []byte) {
		t.Parallel()
		path := fixture.Save(t, packed)
		rewritten := rewrite(t, path, fixture.Untar(t, packed))
		fixture.Tool(t, "oarcheck", "same", path, rewritten)
		fixture.Tool(t, "oarcheck", "loadable", rewritten)
	}
	for _, archive := range realArchives {
		t.Run(archive.name, func(t *testing.T) { check(t, fixture.Read(t, archive.name)) })
	}
	t.Run("Halcyon, and object assets since 2010", func(t *testing.T) {
		files := []fixture.File{control, {Name: "objects/halcyon.xml", Content: string(fixture.Read(t, "public/halcyon-xml2.xml"))}}
		for _, name := range []string{"public/diva-objects-2010.iar", "public/cubebot.iar", "opensim/inventory.iar"} {
			for _, file := range fixture.Untar(t, fixture.Read(t, name)) {
				if strings.HasSuffix(file.Name, "_object.xml") && !strings.Contains(file.Content, "<CoalescedObject") {
					files = append(files, fixture.File{Name: "objects/" + file.Name, Content: file.Content})
				}
			}
		}
		check(t, fixture.Gzip(t, fixture.Tar(t, files...)))
	})
}
