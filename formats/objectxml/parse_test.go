package objectxml

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"golang.org/x/text/encoding/unicode"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
)

func TestMain(m *testing.M) { fixture.RunSeeded(m) }

const sampleID = "0a0b0c0d-1111-4222-8333-444455556666"

func partXML(content string) string { return "<SceneObjectPart>" + content + "</SceneObjectPart>" }

func groupXML(content string) string { return "<SceneObjectGroup>" + content + "</SceneObjectGroup>" }

func lone(content string) string { return groupXML(partXML(content)) }

func parse(t testing.TB, document string) *linkset.Linkset {
	t.Helper()
	l, err := new(Parser).Parse([]byte(document))
	if err != nil {
		t.Fatalf("%v\nin %q", err, document)
	}
	return l
}

func write(t testing.TB, l *linkset.Linkset) string {
	t.Helper()
	document, err := Append(nil, l)
	if err != nil {
		t.Fatal(err)
	}
	return string(document)
}

var (
	sampleRoot = partXML("<UUID><UUID>" + sampleID + "</UUID></UUID><Name>Café &amp; co</Name>" +
		"<GroupPosition><X>1.5</X><Y>-2</Y><Z>3E-06</Z></GroupPosition>" +
		"<RotationOffset><X>0</X><Y>0</Y><Z>0.6</Z><W>0.8</W></RotationOffset><PassTouches>true</PassTouches>" +
		"<Shape><TextureEntry>AAECAwQF</TextureEntry><PathShearX>206</PathShearX></Shape>" +
		"<OwnerMask>-1</OwnerMask><Flags>Physics Scripted</Flags>")
	sampleChild = partXML("<LinkNum>2</LinkNum><OffsetPosition><X>1</X><Y>0</Y><Z>0</Z></OffsetPosition>")
	sample      = groupXML(sampleRoot + "<OtherParts>" + sampleChild + "</OtherParts>")
)

func TestSampleValues(t *testing.T) {
	l := parse(t, sample)
	root := l.Parts[0]
	details, err := root.Details()
	if err != nil || l.ID != uuid.MustParse(sampleID) || l.Name() != "Café & co" || l.Position != (mgl32.Vec3{1.5, -2, 3e-6}) ||
		l.Rotation != (mgl32.Quat{V: mgl32.Vec3{2: 0.6}, W: 0.8}) || root.Rotation != mgl32.QuatIdent() ||
		l.Flags != linkset.FlagPhysical || root.Flags != linkset.FlagScripted || root.Shape.PathShearX != -50 ||
		root.TextureEntry != "\x00\x01\x02\x03\x04\x05" || details.OwnerMask != math.MaxUint32 || !details.PassTouches ||
		len(l.Parts) != 2 || l.Parts[1].Offset != (mgl32.Vec3{1, 0, 0}) {
		t.Errorf("got %+v\n%+v, %v", l, details, err)
	}
}

func TestSpellingsReadAlike(t *testing.T) {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, mark).NewEncoder().String(sample + "\x00")
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	want := parse(t, sample)
	for name, document := range map[string]string{
		"original form":    groupXML("<RootPart>" + sampleRoot + "</RootPart><OtherParts><Part>" + sampleChild + "</Part></OtherParts>"),
		"unknown wrapper":  groupXML("<Prims>" + sampleRoot + sampleChild + "</Prims>"),
		"declaration":      "\ufeff<?xml version=\"1.0\" encoding=\"utf-16\"?>\r\n" + sample + "\n\x00",
		"indented":         replace("><", ">\r\n\t<"),
		"comments":         replace("><", "><!-- <a> --><", "Café", "Ca<!---->fé"),
		"spaces in tags":   replace("<Name>", "<Name >", "</Name>", "</Name\n>", ">1.5<", "> 1.5 <"),
		"CDATA":            replace("Café &amp; co", "<![CDATA[Café & co]]>"),
		"references":       replace("é &amp;", "&#233; &#x26;"),
		"Windows-1252":     replace("é", "\xe9"),
		"UTF-16":           utf16(unicode.LittleEndian, unicode.UseBOM),
		"unmarked UTF-16":  utf16(unicode.BigEndian, unicode.IgnoreBOM),
		"Guid":             replace("<UUID>"+sampleID+"</UUID>", "<Guid>"+strings.ToUpper(sampleID)+"</Guid>"),
		"bare id":          replace("<UUID>"+sampleID+"</UUID>", sampleID),
		"lower-case axes":  replace("<X>", "<x>", "</X>", "</x>", "<W>", "<w>", "</W>", "</w>"),
		"rotation order":   replace("<Z>0.6</Z><W>0.8</W>", "<W>0.8</W><Z>0.6</Z>"),
		"decimal comma":    replace("1.5", "1,5", "0.6", "0,6"),
		"bool":             replace("true", "TRUE"),
		"bool as a number": replace("true", "1"),
		"flag commas":      replace("Physics Scripted", "Physics, Scripted"),
		"flag number":      replace("Physics Scripted", "65"),
		"other signs":      replace(">206<", ">-50<", ">-1<", ">4294967295<"),
		"wrapped base64":   replace("AAECAwQF", "\n  AAEC\n  AwQF\n"),
		"empty colour":     replace("<Shape>", "<Color></Color><Shape>"),
		"bad namespace":    replace("<SceneObjectPart>", `<SceneObjectPart xmlns:xmlns:xsi='x'>`),
	} {
		if got := parse(t, document); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v\nwant %+v", name, got, want)
		}
	}
}

func TestAwkwardValues(t *testing.T) {
	l := parse(t, lone("<Name> a\r\nb&#x1;&#0; </Name><Velocity><X>-∞</X><Y>NaN</Y><Z>-0</Z></Velocity>"))
	for _, l := range []*linkset.Linkset{l, parse(t, write(t, l))} {
		if v := l.Velocity; l.Name() != " a\r\nb\x01\x00 " || !math.IsInf(float64(v[0]), -1) ||
			!math.IsNaN(float64(v[1])) || !math.Signbit(float64(v[2])) {
			t.Errorf("got %q moving at %v", l.Name(), v)
		}
	}
}

func TestSceneDump(t *testing.T) {
	var p Parser
	all, err := p.ParseAll([]byte("<scene>\n" + sample + lone("") + "</scene>"))
	if err != nil || len(all) != 2 || !reflect.DeepEqual(all[0], parse(t, sample)) {
		t.Fatalf("got %d linksets, %v", len(all), err)
	}
	if all, err = p.ParseAll(fixture.Read(t, "opensim/rich.xml2")); err != nil {
		t.Fatal(err)
	}
	parts := 0
	for _, l := range all {
		parts += len(l.Parts)
	}
	if parts < 60 || parts > 61 { // the temporary object may be in a dump
		t.Errorf("the dump has %d parts", parts)
	}
}

func TestResultsDoNotAliasTheInput(t *testing.T) {
	document := groupXML(sampleRoot + "<StartStr>go</StartStr><Odd>x</Odd>")
	data := []byte(document)
	l, err := new(Parser).Parse(data)
	clear(data)
	if err != nil || !reflect.DeepEqual(l, parse(t, document)) {
		t.Errorf("got %+v, %v", l, err)
	}
}

func TestErrorsNameElementAndCause(t *testing.T) {
	for _, c := range []struct{ document, element, cause string }{
		{"", "", "empty"},
		{"{}", "", "not XML"},
		{"<!DOCTYPE x>" + sample, "", "not the start of an element"},
		{sample + sample, "", "more after the root"},
		{"<LandData/>", "LandData", "expected a SceneObjectGroup"},
		{groupXML("<OtherParts/>"), "SceneObjectGroup", "no SceneObjectPart"},
		{lone("<LinkNum/>"), "LinkNum", "not a whole number"},
		{lone("<Material>256</Material>"), "Material", "from 0 to 255"},
		{lone("<Flags>Fast\x1b</Flags>"), "Flags", `"Fast\x1b" is not a flag`},
		{lone("<Scale><X>1,000.5</X><Y>1</Y><Z>1</Z></Scale>"), "Scale", `"1,000.5" is not a number`},
		{lone("<Scale><X>1</X></Scale>"), "Scale", "three elements"},
		{lone("<Name>a & b</Name>"), "Name", "write & as &amp;"},
		{lone("<Name>a</Text>"), "Name", `its end tag is "</Text>"`},
		{lone("stray"), "SceneObjectPart", "stands where an element should"},
		{lone(strings.Repeat("<a>", MaxDepth+1)), "a", "over a limit"},
		{lone("<a" + strings.Repeat(` b=""`, mostAttributeBytes) + "/>"), "a", "over a limit"},
		{lone(strings.Repeat("<a/>", MaxChildren+2)), "SceneObjectPart", "over a limit"},
		{groupXML(strings.Repeat("<SceneObjectPart/>", MaxParts+1)), "SceneObjectPart", "over a limit"},
	} {
		_, err := new(Parser).Parse([]byte(c.document))
		if e, ok := errors.AsType[*Error](err); !ok || e.Element != c.element || !strings.Contains(e.Error(), c.cause) {
			t.Errorf("%.60q: got %v, want %q in %q", c.document, err, c.cause, c.element)
		}
	}
}

func TestEveryTruncationFails(t *testing.T) {
	var p Parser
	document := write(t, parse(t, sample))
	for n := range len(document) {
		if _, err := p.Parse([]byte(document[:n])); err == nil {
			t.Fatalf("the first %d bytes were accepted", n)
		}
	}
}
