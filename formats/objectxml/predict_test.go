package objectxml

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// outcome describes a parse exactly: unlike ==, it tells NaN and negative zero apart correctly.
func outcome(all []*linkset.Linkset, err error) string {
	text := fmt.Sprint(err)
	for _, l := range all {
		text += fmt.Sprintf("\n%#v", *l)
	}
	return text
}

func checkPrediction(t interface{ Fatalf(string, ...any) }, assisted *Parser, document []byte) {
	got, want := outcome(assisted.ParseAll(document)), outcome((&Parser{unassisted: true}).ParseAll(document))
	if got != want {
		t.Fatalf("prediction gives %s\na full read gives %s\nfor %q", got, want, document)
	}
}

var (
	ownElements = []string{
		"<Name>a</Name>", "<Name>b</Name>", "<Name/>", "<Text>t</Text>", "<Text>u</Text>", "<Material>1</Material>",
		"<Friction>0.1</Friction>", "<Density>5</Density>", "<LinkNum>3</LinkNum>", "<LocalId>1</LocalId>",
		"<UUID>" + sampleID + "</UUID>", "<FolderID/>", "<Odd>1</Odd>", "<Odd>2</Odd>", "<Other/>", "\n", "<!---->",
		"<Velocity><X>-0</X><Y>1</Y><Z>0</Z></Velocity>", "<Velocity><X>0</X><Y>1</Y><Z>0</Z></Velocity>",
		"<GroupPosition><X>1</X><Y>1</Y><Z>0</Z></GroupPosition>", "<Scale><X>1</X><Y>1</Y><Z>1</Z></Scale>",
		"<Color/>", "<Color><R>1</R></Color>", "<Flags>JointLP2P</Flags>", "<VolumeDetectActive>0</VolumeDetectActive>",
		"<TaskInventory/>", "<TaskInventory><TaskInventoryItem/></TaskInventory>", "<Density>0</Density>",
		`<Text a="1"/>`, "<LinkNum>x</LinkNum>", "<Shape/>",
	}
	shapeElements = []string{
		"<ProfileCurve>1</ProfileCurve>", "<ProfileShape>Square</ProfileShape>", "<PathEnd>1</PathEnd>", "<PathEnd>x</PathEnd>",
		"<Odd/>", "<Name>n</Name>", "<Scale><X>2</X><Y>2</Y><Z>2</Z></Scale>", "<LightRadius>2</LightRadius>", " ",
	}
)

// mutate inserts or deletes an element or two, since prediction works on parts that are alike.
func mutate(t *rapid.T, elements, choices []string) []string {
	for range rapid.IntRange(0, 2).Draw(t, "edits") {
		at := rapid.IntRange(0, len(elements)).Draw(t, "at")
		if at < len(elements) && rapid.Bool().Draw(t, "delete") {
			elements = slices.Delete(elements, at, at+1)
		}
		if len(elements) < 4 && rapid.Bool().Draw(t, "insert") {
			elements = slices.Insert(elements, at, rapid.SampledFrom(choices).Draw(t, "element"))
		}
	}
	return elements
}

func TestPredictionAgreesWithAFullRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var p Parser
		var before, shape, after []string
		for range 25 {
			parts := ""
			for range rapid.IntRange(1, 3).Draw(t, "parts") {
				before, shape, after = mutate(t, before, ownElements), mutate(t, shape, shapeElements), mutate(t, after, ownElements)
				parts += partXML(strings.Join(slices.Concat(before, []string{"<Shape>"}, shape, []string{"</Shape>"}, after), ""))
			}
			checkPrediction(t, &p, []byte(groupXML(parts)))
		}
	})
}

func realObjects(t testing.TB, archive string) (documents [][]byte) {
	for _, file := range fixture.Untar(t, fixture.Read(t, archive)) {
		if strings.HasPrefix(file.Name, "objects/") ||
			strings.HasSuffix(file.Name, "_object.xml") && !strings.Contains(file.Content, "<CoalescedObject") {
			documents = append(documents, []byte(file.Content))
		}
	}
	return documents
}

var realArchives = []string{
	"opensim/rich.oar", "public/aurora-genesis.oar", "public/fullnet.oar", "public/sandbox-1x1.tgz",
	"public/cars.iar", "public/diva-objects-2010.iar", "public/lk-jewelry.iar",
}

func TestRealObjectsAndObjectAssets(t *testing.T) {
	var p Parser
	for _, archive := range realArchives {
		for _, document := range realObjects(t, archive) {
			checkPrediction(t, &p, document)
			if written := write(t, parse(t, string(document))); write(t, parse(t, written)) != written {
				t.Errorf("an object of %s changes when read and written again", archive)
			}
		}
	}
}

func TestCommonPrefix(t *testing.T) {
	a := bytes.Repeat([]byte("x"), 500)
	for n := range a {
		b := slices.Clone(a)
		b[n] = 'y'
		if differing, shorter := commonPrefix(a, b), commonPrefix(a, a[:n]); differing != n || shorter != n {
			t.Fatalf("got %d and %d, want %d", differing, shorter, n)
		}
	}
}

func checkFloat(t interface{ Fatalf(string, ...any) }, text string) {
	got, n := plainFloat([]byte(text))
	want, err := strconv.ParseFloat(text[:n], 32)
	if n > 0 && (err != nil || math.Float32bits(got) != math.Float32bits(float32(want))) {
		t.Fatalf("%q gives %v, but strconv gives %v, %v", text[:n], got, want, err)
	}
}

func TestPlainFloatHasStrconvsBits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The hard cases lie close to halfway between two float32s.
		f := rapid.Float32Range(-5000, 5000).Draw(t, "f")
		for range 50 {
			next := math.Nextafter32(f, math.MaxFloat32)
			for decimals := range 15 {
				checkFloat(t, strconv.FormatFloat((float64(f)+float64(next))/2, 'f', decimals, 64))
			}
			f = next
		}
	})
}

func FuzzPlainFloat(f *testing.F) {
	for _, text := range []string{"-0", "1.", ".5", "16777217", "0.1e3", "-"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkFloat(t, text) })
}

// FuzzParse wants no panic, the same result with and without prediction, and XML that is stable
// under reading and writing.
func FuzzParse(f *testing.F) {
	f.Add(sample, "<scene>"+sample+"</scene>")
	f.Add(lone(strings.Join(ownElements[2:20], "")), lone("<Shape>"+strings.Join(shapeElements, "")+"</Shape>"))
	for _, c := range interpreted {
		f.Add(lone(c.before+c.after), lone(c.before+c.kept+c.after))
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		var p Parser
		checkPrediction(t, &p, []byte(first))
		checkPrediction(t, &p, []byte(second))
		if l, err := p.Parse([]byte(second)); err == nil {
			if written := write(t, l); write(t, parse(t, written)) != written {
				t.Fatalf("%q\nchanges to\n%q", written, write(t, parse(t, written)))
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, archive := range realArchives[:4] {
		documents := realObjects(b, archive)
		for _, unassisted := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/predicted=%v", archive, !unassisted), func(b *testing.B) {
				p := Parser{unassisted: unassisted}
				b.SetBytes(int64(len(bytes.Join(documents, nil))))
				for b.Loop() {
					for _, document := range documents {
						if _, err := p.Parse(document); err != nil {
							b.Fatal(err)
						}
					}
				}
			})
		}
	}
}
