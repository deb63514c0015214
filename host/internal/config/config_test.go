package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/spf13/pflag"

	"github.com/heartland-sim/heartland/host/internal/hosting"
)

const someID = "11111111-2222-3333-4444-555555555555"

func testFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	flags.String(Flag, "", "a `file`")
	flags.String("data", "here", "a `folder`")
	flags.String("listen", "", "an `address`")
	flags.StringArray("templates", nil, "a `path`")
	flags.StringSlice("allow-host", nil, "a `name`")
	flags.StringToString("budget", nil, "budgets")
	flags.Float64("hz", 11, "a rate")
	flags.Uint64("seed", 1, "a seed")
	flags.Bool("fast", false, "hurry")
	flags.Duration("save-interval", 0, "a time")
	return flags
}

// load works in a folder of its own, on a file in sub.
func load(t *testing.T, text string, arguments ...string) (*File, *pflag.FlagSet, Layout, error) {
	t.Chdir(t.TempDir())
	flags, layout, path := testFlags(), Layout{}, filepath.Join("sub", "c")
	if err := errors.Join(flags.Parse(arguments), os.Mkdir("sub", 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	file, err := Load(path, flags, func(string) bool { return false }, &layout)
	return file, flags, layout, err
}

func wantRegions(t *testing.T, got Layout, want ...hosting.Placement) {
	t.Helper()
	for i := range want {
		want[i].Source = filepath.FromSlash(want[i].Source)
	}
	if !reflect.DeepEqual(got.Regions, want) {
		t.Errorf("got %+v, want %+v", got.Regions, want)
	}
}

func TestKeysAreFlags(t *testing.T) {
	file, flags, layout, err := load(t, `data = "../d"
listen = "a:1"
hz = 20
seed = 7
save_interval = "5s"
fast = true
templates = ["a,b", "c"]
allow-host = "x"
[budget]
collision.solve = "2ms"
[[region]]
name = "A"
id = "`+someID+`"
size = ["512", 256]
[[region]]
name = "B"
position = [0, 1]
hz = 45.5
`, "--hz", "30")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"data": "d", "listen": "a:1", "hz": "30", "seed": "7", "save-interval": "5s", "fast": "true",
		"templates": `["sub/a,b",sub/c]`, "allow-host": "[x]", "budget": "[collision.solve=2ms]",
	} {
		if got := flags.Lookup(name); filepath.ToSlash(got.Value.String()) != want || !got.Changed {
			t.Errorf("%s is %s, want %s", name, got.Value, want)
		}
	}
	wantRegions(t, layout,
		hosting.Placement{Name: "A", ID: uuid.MustParse(someID), SizeX: 512, SizeY: 256, Source: "sub/c:11"},
		hosting.Placement{Name: "B", CellY: 1, SizeX: 256, SizeY: 256, Hz: 45.5, Source: "sub/c:15"})
	if got := filepath.ToSlash(fmt.Sprint(file.Locate(errors.New("--seed is odd")), file.Locate(errors.New("--hz is odd")))); got != "sub/c:4: --seed is odd --hz is odd" {
		t.Error(got)
	}
}

func TestRegionsINIAsPeopleSaveIt(t *testing.T) {
	const text = "; Regions\n[Café Island #2] ; main\nRegionUUID = \"" + someID + "\"\nLocation = \"1000, 1001\" ; x,y\nSizeX = 600 # odd\nSizeY = 768\nInternalPort = 9000\n" +
		"\t[b]\nlocation=1002,1001;east\nSomeModule = a=b\n"
	wide := "\xff\xfe"
	for _, r := range text {
		wide += string([]byte{byte(r), 0})
	}
	for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), wide} {
		_, _, layout, err := load(t, saved)
		if err != nil || len(layout.Warnings) != 1 {
			t.Fatal(err, layout.Warnings)
		}
		wantRegions(t, layout,
			hosting.Placement{Name: "Café Island #2", ID: uuid.MustParse(someID), CellX: 1000, CellY: 1001, SizeX: 512, SizeY: 512, Source: "sub/c:2"},
			hosting.Placement{Name: "b", CellX: 1002, CellY: 1001, SizeX: 256, SizeY: 256, Source: "sub/c:8"})
	}
	var layout Layout
	if err := errors.Join(os.Rename("sub/c", "sub/A.INI"), os.WriteFile("sub/Regions.ini.example", []byte(text), 0o600), layout.AddINI("sub")); err != nil || len(layout.Regions) != 2 {
		t.Error(err, layout)
	}
}

func TestFaultsHaveTheirLine(t *testing.T) {
	const a = "[[region]]\nname = 'A'\n"
	for text, want := range map[string]string{
		"\nhertz = 3":            "2: hertz: there is no such key",
		"config = 'other'":       "1: config: there is no such key",
		"\n\nhz = ":              "3: ",
		"hz = 'quick'":           "1: hz: wants a number",
		"hz = [1, 2]":            "1: hz: wants a number",
		"seed = 1.5":             "1: seed: wants a whole number",
		"seed = -1":              "1: seed: \"-1\" is out of range",
		"fast = 1":               "1: fast: wants true or false",
		"listen = 9000":          "1: listen: wants text",
		"save-interval = 2":      "1: save-interval: wants a time",
		"[budget]\n\na = [1]":    "3: budget.a: wants one value",
		"[region]\nname = 'A'":   "1: region: start each region with [[region]]",
		"[[regions]]":            "1: regions: there is no such key: write [[region]]",
		"\n[[region]]":           "2: region[0]: needs a name",
		"[[region]]\nname = '.'": "2: region[0].name: wants a name",
		a + "size = 300":         "3: region[0].size: wants metres",
		a + "position = [1]":     "3: region[0].position: wants [x, y]",
		a + "position = [-1, 0]": "3: region[0].position: wants [x, y]",
		a + "hz = nan":           "3: region[0].hz: wants a number from 1 to 120",
		a + "id = 7":             "3: region[0].id: wants a UUID",
		a + "location = [1, 1]":  "3: region[0].location: there is no such key",
		a + "seed = 2":           "3: region[0].seed: this key is the host's",

		"save-interval = '1s'\nsave_interval = '2s'":                     "2: save_interval: it is given twice",
		a + "[[region]]\nname = 'a'\nposition = [5, 5]":                  `3: the region "a" has the name of "A" (sub/c:1)`,
		a + "size = 512\n[[region]]\nname = 'B'\nposition = [1, 1]":      `4: the region "B" at 1,1 overlaps "A" (sub/c:1)`,
		"[A]\nLocation = 1,1\n[B]\nLocation = 0,0\nSizeX=512\nSizeY=512": `3: the region "B" at 0,0 overlaps "A"`,
		"[A]\nLocation = 1;1":                 "2: Location: wants x,y",
		"[A]\nLocation = 1,1\nLocation = 2,2": "3: Location has another value at sub/c:2",
		"[A]\nLocation = 1,1\nSizeX = big":    "3: SizeX: wants metres",
		"[A]\nLocation = 1,1\n[B\n":           `3: "[B" is neither`,
		"[A]\nRegionUUID = 12":                "2: RegionUUID: wants a UUID",
		"[A]\nRegionUUID = " + someID:         `1: the region "A" has no Location`,
		strings.Repeat("#", MaxFileSize+1):    "1: the file is larger",
	} {
		if _, _, _, err := load(t, text); !strings.HasPrefix(filepath.ToSlash(fmt.Sprint(err)), "sub/c:"+want) {
			t.Errorf("%.80q: got %v, want %s", text, err, want)
		}
	}
}

func TestTheExampleLoadsWithEveryKeySwitchedOn(t *testing.T) {
	example := Example(testFlags(), uuid.New(), "data")
	for text, want := range map[string][2]int{example: {1, 1}, regexp.MustCompile(`(?m)^# ([a-z-]+ = |\[\[)`).ReplaceAllString(example, "$1"): {9, 2}} {
		if file, _, layout, err := load(t, text); err != nil || [2]int{len(file.keys), len(layout.Regions)} != want {
			t.Errorf("got %+v, %v, %v from\n%s", file, layout, err, text)
		}
	}
}
