package main

import (
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type archiveCounts struct {
	Kind                                             string
	Linksets, Parts, Assets, Parcels, Items, Regions int
}

func counted(t *testing.T, path string) archiveCounts {
	t.Helper()
	return reported[archiveCounts](t, "archive", "inspect", path)
}

// converted returns the path of a new file.
func converted(t *testing.T, in, name string, options ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), name)
	succeed(t, append([]string{"archive", "convert", in, out}, options...)...)
	return out
}

// findings runs a command that must find something, and returns its JSON list of that name.
func findings(t *testing.T, list string, arguments ...string) []map[string]any {
	t.Helper()
	var result map[string][]map[string]any
	got := try(t, append(arguments, "--json")...)
	if check(t, json.Unmarshal([]byte(got.stdout), &result)); got.status != 1 {
		t.Errorf("%v: exit %d", arguments, got.status)
	}
	return result[list]
}

func TestConvertKeepsEverything(t *testing.T) {
	for _, name := range []string{"rich.oar", "multi2x2.oar", "inventory.iar"} {
		in := shared(t, "archives/opensim/"+name)
		out := converted(t, converted(t, in, "a.hla"), name)
		oarcheck(t, "same", in, out)
		succeed(t, "archive", "diff", in, out)
		succeed(t, "archive", "check", out)
	}
}

func TestConvertSelects(t *testing.T) {
	const owner = "11111111-1111-4111-8111-111111111111"
	for _, c := range []struct {
		in, out, options string
		want             archiveCounts
	}{
		{"rich.oar", "a.xml", "", archiveCounts{"xml", 41, 60, 0, 0, 0, 1}},
		{"rich.oar", "a.iar", "", archiveCounts{"iar", 0, 0, 51, 0, 41, 0}},
		{"rich.oar", "a.ter", "", archiveCounts{"terrain", 0, 0, 0, 0, 0, 1}},
		{"rich.oar", "a.oar", "--no-objects --skip-assets", archiveCounts{"oar", 0, 0, 0, 4, 0, 1}},
		{"rich.oar", "a.oar", "--merge --noassets", archiveCounts{"oar", 41, 60, 0, 1, 0, 1}},
		{"rich.oar", "a.hla", "--displacement <32,16,5> --perm CT --estate-owner " + owner, archiveCounts{"hla", 40, 55, 10, 5, 0, 1}},
		{"multi2x2.oar", "a.oar", "--region R11", archiveCounts{"oar", 3, 6, 1, 2, 0, 1}},
		{"inventory.iar", "a.iar", "--item script", archiveCounts{"iar", 0, 0, 1, 0, 1, 0}},
		{"inventory.iar", "a.iar", "--excludefolder Oracle", archiveCounts{"iar", 0, 0, 0, 0, 0, 0}},
		{"inventory.iar", "a.oar", "--item mesh", archiveCounts{"oar", 1, 1, 2, 0, 0, 1}},
	} {
		if got := counted(t, converted(t, shared(t, "archives/opensim/"+c.in), c.out, strings.Fields(c.options)...)); got != c.want {
			t.Errorf("%s to %s %s: %+v, want %+v", c.in, c.out, c.options, got, c.want)
		}
	}
}

func TestConvertMergesIntoItsOutput(t *testing.T) {
	named := func(digit, name string) string { return object(digit, "<Name>"+name+"</Name>") }
	out := writeFile(t, "out.oar", pack(t, "archive.xml", manifest, "objects/a.xml", named("1", "old"), "objects/b.xml", named("2", "stays")))
	in := writeFile(t, "in.xml", []byte("<scene>"+named("1", "new")+named("3", "added")+"</scene>"))
	for _, step := range [][2]string{{"--merge", "old"}, {"--mergeReplaceObjects", "new"}} {
		succeed(t, "archive", "convert", in, out, "--merge", step[0])
		var names []string
		for _, part := range reported[struct{ Parts []struct{ Name string } }](t, "archive", "parts", out).Parts {
			names = append(names, part.Name)
		}
		if !slices.Equal(names, []string{step[1], "stays", "added"}) {
			t.Errorf("%s: %q", step[0], names)
		}
	}
}

func TestConvertRefusesAndLeavesNothing(t *testing.T) {
	bad := writeFile(t, "bad.xml", []byte("<scene>"+object("1", "<Material>x</Material>")+object("2", "")+"</scene>"))
	large, folder := shared(t, "archives/opensim/var512.oar"), t.TempDir()
	for _, c := range []struct {
		in, out, options, want string
		status                 int
	}{
		{bad, "a.oar", "", "Material", 1},
		{bad, "a.r32", "--skip-bad", "no terrain", 1},
		{large, "a.oar", "--region-size 256", "--crop", 1},
		{large, "a.oar", "--region Atlantis", "no region", 1},
		{large, "a.zip", "", ".hla", 2},
		{large, "a.oar", "--displacement 1,2", "three numbers", 2},
		{large, "a.oar", "--map-owner x", "OLD=NEW", 2},
	} {
		got := try(t, append([]string{"archive", "convert", c.in, filepath.Join(folder, c.out)}, strings.Fields(c.options)...)...)
		if left, _ := os.ReadDir(folder); got.status != c.status || !strings.Contains(got.stderr, c.want) || len(left) > 0 {
			t.Errorf("%+v: %+v, leaving %v", c, got, left)
		}
	}
	out := filepath.Join(folder, "a.oar")
	if text := succeed(t, "archive", "convert", bad, out, "--skip-bad"); !strings.Contains(text, "object 1") || counted(t, out).Linksets != 1 {
		t.Errorf("--skip-bad said %q", text)
	}
}

func TestMapShowsEveryRegion(t *testing.T) {
	file, err := os.Open(converted(t, shared(t, "archives/opensim/multi2x2.oar"), "map.png"))
	check(t, err)
	defer func() { check(t, file.Close()) }()
	picture, err := png.Decode(file)
	check(t, err)
	if r, g, b, _ := picture.At(500, 10).RGBA(); picture.Bounds().Dx() != 512 || picture.Bounds().Dy() != 512 || r == g && g == b {
		t.Errorf("a map of %v has the colour %d %d %d", picture.Bounds(), r, g, b)
	}
}

func TestCheckFindsEachProblem(t *testing.T) {
	path := writeFile(t, "a.oar", pack(t, "archive.xml", manifest,
		"objects/a.xml", object("1", "<Name>far</Name><GroupPosition><X>812</X><Y>1</Y><Z>1</Z></GroupPosition><SoundID>77777777-0000-4000-8000-000000000000</SoundID>"),
		"objects/b.xml", object("1", "<Velocity><X>NaN</X><Y>1</Y><Z>1</Z></Velocity><SoundID>89556747-24cb-43ed-920b-47caed15465f</SoundID>"),
		"objects/c.xml", "<", "terrains/a.r32", "1234"))
	var kinds []string
	for _, problem := range findings(t, "problems", "archive", "check", path) {
		kinds = append(kinds, problem["kind"].(string))
		if users, _ := json.Marshal(problem["objects"]); problem["kind"] == "missing asset" && !strings.Contains(string(users), "far") {
			t.Errorf("the asset is used by %s", users)
		}
	}
	if want := "bad land, bad value, duplicate id, missing asset, out of bounds, unreadable entry"; strings.Join(kinds, ", ") != want {
		t.Errorf("found %q", kinds)
	}
}

func TestDiffNamesObjectAndField(t *testing.T) {
	a := writeFile(t, "a.oar", pack(t, "archive.xml", manifest, "objects/a.xml", object("1", "<Text>a</Text>"), "objects/b.xml", object("2", ""),
		"landdata/a.xml", "<LandData><PassHours>1</PassHours></LandData>"))
	b := writeFile(t, "b.oar", pack(t, "archive.xml", manifest, "objects/a.xml", object("1", "<Text>b</Text>"), "objects/b.xml", object("3", ""),
		"landdata/a.xml", "<LandData><PassHours>2</PassHours></LandData>"))
	var got []string
	for _, d := range findings(t, "differences", "archive", "diff", a, b) {
		field, _ := d["field"].(string)
		after, _ := d["after"].(string)
		got = append(got, strings.TrimSpace(d["change"].(string)+" "+d["id"].(string)[:1]+" "+field+" "+after))
	}
	if want := []string{"changed 1 root.Text b", "removed 2", "added 3", "changed 0 PassHours 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
