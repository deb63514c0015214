package region_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/heartland-sim/heartland/region"
)

const sampleTemplates = `[types.ghost]
perceives = true
collides = false

[namespaces.lore]
transient = ["mood"]
public = true
[templates.wisp]
allow_empty_name = true
world = { type = "ghost", label = "Irrlicht ✨", scale = [0.1, 0.2, 0.3] }
lore = { mood = "shy", born = 1999-01-02, age = 3 }
behaviours.wander.speed = 0.7

[[templates.wisp.inventory.items]]
template = "box"
equipped = true

[templates.marsh.instance]
size = 512
objects = [{ template = "wisp", overrides.world.position = [1, 2, 3] }]
`

// rewriteTemplates reads a file into a new catalog and writes the catalog out.
func rewriteTemplates(content []byte) (string, error) {
	file, err := region.ParseTemplates("beasts.toml", content)
	if err != nil {
		return "", err
	}
	catalog, written := region.NewCatalog(), new(strings.Builder)
	if err := catalog.AddFiles([]*region.TemplateFile{file}); err != nil {
		return "", err
	}
	err = catalog.WriteTemplates(written)
	return written.String(), err
}

func TestTemplateFilesReadAlikeHoweverSaved(t *testing.T) {
	g, plain := &rig{t: t}, []byte(sampleTemplates)
	want := rigMust(rewriteTemplates(plain))
	g.mentions(want, "Irrlicht ✨", "[types.ghost]", "transient = ['mood']", "public = true", "speed = 0.7\n", "allow_empty_name = true", "[templates.base]")
	for _, content := range [][]byte{
		[]byte(want),
		append([]byte("\xef\xbb\xbf"), plain...),
		bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n")),
		bytes.ReplaceAll(plain, []byte("\n"), []byte("\r")),
		rigMust(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(plain)),
		rigMust(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(plain)),
	} {
		g.same(rigMust(rewriteTemplates(content)), want)
	}
}

func TestTemplateMistakeNamesFileLineAndKey(t *testing.T) {
	for _, mistake := range []struct{ right, wrong, line, key string }{
		{"collides = false", "", "1", "types.ghost"},
		{"transient =", "transeint =", "6", "namespaces.lore.transeint"},
		{"allow_empty_name = true", "allow_empty_name = 1", "9", "templates.wisp.allow_empty_name"},
		{"0.2,", `"wide",`, "10", "templates.wisp.world.scale[1]"},
		{"0.2,", "nan,", "10", "templates.wisp.world.scale[1]"},
		{`type = "ghost"`, `type = "goat"`, "10", "templates.wisp.world.type"},
		{"speed = 0.7", "speed = -1", "12", "templates.wisp.behaviours.wander.speed"},
		{"speed = 0.7", "speed = fast", "12", "speed"},
		{"equipped = true", "equipped = true\nequipped = false", "17", "equipped"},
		{"[templates.marsh.instance]", "[types.ghost]", "18", "ghost"},
		{`template = "box"`, `template = "crate"`, "15", "templates.wisp.inventory.items[0].template"},
		{"size = 512", "size = 500", "19", "templates.marsh.instance.size"},
		{"[1, 2, 3]", "[1, 2]", "20", "world.position"},
	} {
		t.Run(mistake.wrong, func(t *testing.T) {
			_, err := rewriteTemplates([]byte(strings.Replace(sampleTemplates, mistake.right, mistake.wrong, 1)))
			(&rig{t: t}).mentions(err, "beasts.toml:"+mistake.line+": ", mistake.key)
		})
	}
}

func FuzzTemplateFile(f *testing.F) {
	f.Add([]byte(sampleTemplates))
	f.Add([]byte("\xff\xfe[\x00a\x00"))
	f.Add([]byte("templates.a.b.c = [[{d = 1e300}], 07:32:00]"))
	located := regexp.MustCompile(`^beasts\.toml:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, content []byte) {
		written, err := rewriteTemplates(content)
		if err != nil {
			if !located.MatchString(err.Error()) {
				t.Fatalf("the error has no place: %v", err)
			}
		} else if again, err := rewriteTemplates([]byte(written)); err != nil || again != written {
			t.Fatalf("%s\nwas read back as\n%s\n%v", written, again, err)
		}
	})
}
