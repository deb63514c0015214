package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// transforms reads the ten numbers of each row of a table, from the fourth column on, by id.
func transforms(t *testing.T, table string) map[string][]float64 {
	rows := map[string][]float64{}
	for _, line := range strings.Split(strings.TrimSuffix(table, "\n"), "\n")[1:] {
		cells := strings.Split(line, "\t")
		if cells[1] == "temporary" || cells[1] == "keyframed moving" { // not saved, or saved later
			continue
		}
		for _, cell := range cells[2:13] {
			number, err := strconv.ParseFloat(cell, 64)
			check(t, err)
			rows[cells[0]] = append(rows[cells[0]], number)
		}
	}
	return rows
}

func agree(t *testing.T, name string, got, want map[string][]float64) {
	t.Helper()
	near := func(a, b float64) bool { return math.Abs(a-b) <= 0.001 }
	for id, row := range want {
		flipped := slices.Clone(row)
		for i := 4; i < 8; i++ {
			flipped[i] = -row[i]
		}
		if !slices.EqualFunc(got[id], row, near) && !slices.EqualFunc(got[id], flipped, near) {
			t.Errorf("%s, part %s: %v, want %v", name, id, got[id], row)
		}
	}
}

func TestPartsAgreeWithTheIndependentChecker(t *testing.T) {
	for name := range oneRegionArchives {
		path := shared(t, "archives/"+name)
		ours, theirs := succeed(t, "archive", "parts", path), oarcheck(t, "parts", path)
		agree(t, name, transforms(t, ours), transforms(t, theirs))
		header, _, _ := strings.Cut(theirs, "\n")
		if !strings.HasPrefix(ours, header) || strings.Count(ours, "\n") != strings.Count(theirs, "\n") {
			t.Errorf("%s: the header or the number of rows differs", name)
		}
	}
}

func TestPartsAgreeWithOpenSimulator(t *testing.T) {
	for _, name := range []string{"rich", "var512", "multi2x2"} {
		path := shared(t, "archives/opensim/"+name+".oar")
		want := transforms(t, string(readFile(t, strings.TrimSuffix(path, "oar")+"tsv")))
		if agree(t, name, transforms(t, succeed(t, "archive", "parts", path)), want); len(want) < 6 {
			t.Errorf("%s: only %d rows were compared", name, len(want))
		}
	}
}

func TestInspect(t *testing.T) {
	type inspection struct {
		Kind, Version                             string
		Linksets, Parts, Assets, Parcels, Regions int
	}
	for name, want := range map[string]inspection{
		"public/fullnet.oar":   {"oar", "0.8", 8, 93, 94, 1, 1},
		"opensim/multi2x2.oar": {"oar", "1.0", 12, 24, 1, 8, 4},
	} {
		if got := reported[inspection](t, "archive", "inspect", shared(t, "archives/"+name)); got != want {
			t.Errorf("%s: %+v, want %+v", name, got, want)
		}
	}
}

// pack makes an OAR from names and contents, in turn.
func pack(t *testing.T, entries ...string) []byte {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	archive := tar.NewWriter(packed)
	for entry := range slices.Chunk(entries, 2) {
		check(t, archive.WriteHeader(&tar.Header{Name: entry[0], Size: int64(len(entry[1]))}))
		_, err := archive.Write([]byte(entry[1]))
		check(t, err)
	}
	check(t, archive.Close())
	check(t, packed.Close())
	return out.Bytes()
}

const manifest = `<archive major_version="0" minor_version="8"/>`

func object(digit, fields string) string {
	return "<SceneObjectGroup><SceneObjectPart><UUID>" + strings.Repeat(digit, 8) + "-0000-4000-8000-000000000000</UUID>" +
		"<Scale><X>1</X><Y>1</Y><Z>1</Z></Scale>" + fields + "</SceneObjectPart></SceneObjectGroup>"
}

func TestBadFileGivesOneLine(t *testing.T) {
	good := pack(t, "archive.xml", manifest, "objects/a.xml", object("1", ""))
	flipped := slices.Clone(good)
	flipped[len(flipped)-6] ^= 1
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "missing.oar"):      "no such file",
		writeFile(t, "empty.oar", nil):                 "empty",
		writeFile(t, "cut.oar", good[:len(good)-20]):   "cut short",
		writeFile(t, "flipped.oar", flipped):           "corrupt",
		writeFile(t, "text.oar", []byte("Dear diary")): "not a",
		writeFile(t, "future.oar", pack(t, "archive.xml", `<archive major_version="2" minor_version="0"/>`)):             "version",
		writeFile(t, "object.oar", pack(t, "archive.xml", manifest, "objects/\x1b[2J\n.xml", object("1", "<Material>"))): `objects/\x1b[2J\n.xml`,
	} {
		for _, command := range [][]string{{"run", "--ticks", "1"}, {"archive", "inspect"}, {"archive", "parts"}} {
			got := try(t, append(command, path)...)
			if got.status != 1 || got.stdout != "" || strings.Count(got.stderr, "\n") != 1 ||
				!strings.Contains(got.stderr, filepath.Base(path)) || !strings.Contains(got.stderr, want) {
				t.Errorf("%v %s: %+v, want one line with %q", command, filepath.Base(path), got, want)
			}
		}
	}
}

func TestOrderOfEntriesChangesNothing(t *testing.T) {
	a, b := object("1", "<Flags>Physics</Flags>"), object("2", "<Flags>Physics</Flags>")
	hash := func(entries ...string) string {
		return reported[summary](t, "run", writeFile(t, "x.oar", pack(t, entries...)), "--ephemeral", "--ticks", "5", "--fast").StateHash
	}
	if hash("archive.xml", manifest, "objects/a.xml", a, "objects/b.xml", b) != hash("./objects/b.xml", b, "./objects/a.xml", a, "./archive.xml", manifest) {
		t.Error("the hashes differ")
	}
}

func TestUnusableValuesAreKeptAndNamed(t *testing.T) {
	path := writeFile(t, "odd.oar", pack(t, "archive.xml", manifest, "settings/\x1b[31m\xff.xml", "<RegionSettings/>",
		"objects/a.xml", object("1", "<Name>&#x1b;[2J\ttab</Name><Flags>Physics</Flags><GroupPosition><X>NaN</X><Y>1</Y><Z>INF</Z></GroupPosition>"),
		"objects/twin.xml", object("1", "")))
	got := try(t, "run", path, "--ephemeral", "--ticks", "20", "--fast")
	if got.status != 0 || !strings.Contains(got.stdout, "2 linksets") || !strings.Contains(got.stderr, "field=position") || !strings.Contains(got.stderr, "new_ids=1 repaired=1") {
		t.Errorf("%+v", got)
	}
	all := got.stdout + got.stderr + succeed(t, "archive", "parts", path) + succeed(t, "archive", "parts", path, "--json") + succeed(t, "archive", "inspect", path)
	if strings.Contains(all, "\x1b") || !strings.Contains(all, `\x1b[2J\ttab`) {
		t.Errorf("a name did not stay text:\n%q", all)
	}
}
