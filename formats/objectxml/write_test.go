package objectxml

import (
	"encoding/base64"
	"reflect"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// drawPart fills every field at random, then brings into range those that a reader would.
func drawPart(t *rapid.T, link int32) linkset.Part {
	part, details := linkset.Sphere(1), linkset.DefaultDetails()
	fixture.Fill(t, &part)
	fixture.Fill(t, &details)
	part.LinkNum, part.Rotation = link, drawRotation(t)
	part.PhysicsShape = rapid.SampledFrom([]linkset.PhysicsShape{linkset.PhysicsPrim, linkset.PhysicsConvex}).Draw(t, "physics")
	part.Density = rapid.Float32Range(1, 22587).Draw(t, "density")
	for _, value := range []*float32{&part.Friction, &part.Restitution, &part.GravityModifier} {
		*value = rapid.Float32Range(0, 1).Draw(t, "factor")
	}
	details.DynAttrs, details.Vehicle, details.PhysicsInertia = drawXML(t), drawXML(t), drawXML(t)
	details.Extra, details.ShapeExtra = drawExtra(t), drawExtra(t)
	for i := range details.Inventory {
		details.Inventory[i].Extra = drawExtra(t)
	}
	if link == 1 {
		details.Shadowed = linkset.Shadowed{Position: details.Shadowed.Position}
	}
	part.Cold = details.Record()
	return part
}

func drawRotation(t *rapid.T) mgl32.Quat {
	return mgl32.QuatRotate(rapid.Float32Range(-3, 3).Draw(t, "angle"), mgl32.Vec3{0, 0.6, 0.8})
}

func drawXML(t *rapid.T) string {
	return rapid.SampledFrom([]string{"", "<a/>", `<a b="&lt;"> <c>&#x1;é</c></a><d><![CDATA[<]]></d>`}).Draw(t, "xml")
}

func drawExtra(t *rapid.T) linkset.Extra {
	return linkset.Extra{Elements: drawXML(t), Attributes: rapid.SampledFrom([]string{"", ` a="1" b='">'`}).Draw(t, "attributes")}
}

func drawLinkset(t *rapid.T) *linkset.Linkset {
	var drawn linkset.Linkset
	var details linkset.GroupDetails
	fixture.Fill(t, &drawn)
	fixture.Fill(t, &details)
	details.ScriptStates, details.Extra, details.WrapperExtra = drawXML(t), drawExtra(t), drawExtra(t)
	drawn.Parts = []linkset.Part{drawPart(t, 1)}
	for link := range rapid.Int32Range(0, 2).Draw(t, "children") {
		drawn.Parts = append(drawn.Parts, drawPart(t, link+2))
	}
	drawn.Parts = linkset.New(drawn.ID, drawn.Position, drawn.Parts[0], drawn.Parts[1:]...).Parts
	drawn.Rotation, drawn.Flags, drawn.Cold = drawRotation(t), drawn.Flags&linkset.LinksetFlags, details.Record()
	drawn.Despawned, drawn.Namespaces, drawn.Future = false, nil, "" // XML has no place for these
	drawn.Position[2] = 1234.5                                       // a child's equal copy of the position is not kept
	return &drawn
}

func TestAnyLinksetSurvivesWritingAndReading(t *testing.T) {
	var p Parser
	rapid.Check(t, func(t *rapid.T) {
		want := drawLinkset(t)
		document, err := Append(nil, want)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := p.Parse(document); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, %v\nwant %#v", got, err, want)
		}
	})
}

var packedMesh = "<ExtraParams>" + base64.StdEncoding.EncodeToString([]byte("\x01\x30\x00\x11\x00\x00\x000123456789abcdef\x05")) + "</ExtraParams>"

// interpreted lists XML that the model cannot hold as it is, and what it must be taken to mean.
var interpreted = []struct {
	before, kept, after string
	holds               func(*linkset.Linkset, *linkset.Part) bool
}{
	{"", "<Density>0</Density>", "", func(_ *linkset.Linkset, p *linkset.Part) bool { return p.Density == 1000 }},
	{"<Material>6</Material>", "<Friction>-1</Friction>", "", func(_ *linkset.Linkset, p *linkset.Part) bool {
		return p.Friction == 0.9 && p.Restitution == 0.95
	}},
	{"", "<PhysicsShapeType>1</PhysicsShapeType>", "", func(_ *linkset.Linkset, p *linkset.Part) bool { return p.Collides() }},
	{"", "<RotationOffset><X>0</X><Y>0</Y><Z>2</Z><W>0</W></RotationOffset>", "", func(l *linkset.Linkset, _ *linkset.Part) bool {
		return l.Rotation == mgl32.Quat{V: mgl32.Vec3{2: 1}}
	}},
	{"", "<Flags>None</Flags>", "<VolumeDetectActive>true</VolumeDetectActive>", func(l *linkset.Linkset, _ *linkset.Part) bool {
		return l.VolumeDetect() && l.Phantom()
	}},
	{"", "<Name>a</Name><Name>b</Name>", "", func(_ *linkset.Linkset, p *linkset.Part) bool { return p.Name == "b" }},
	{"", `<Name lang="en">a<b/></Name>`, "", func(_ *linkset.Linkset, p *linkset.Part) bool { return p.Name == "a" }},
	{"", "<UUID><UUID>nonsense</UUID></UUID>", "", func(_ *linkset.Linkset, p *linkset.Part) bool { return p.ID == [16]byte{} }},
	{"<Shape>", "<PathBegin>-5</PathBegin>", "</Shape>", func(_ *linkset.Linkset, p *linkset.Part) bool { return p.Shape.PathBegin == 0 }},
	{"<Shape>", "<ProfileCurve>17</ProfileCurve>", "<ProfileShape>HalfCircle</ProfileShape></Shape>",
		func(_ *linkset.Linkset, p *linkset.Part) bool { return p.Shape.ProfileCurve == 21 }},
	{"<Shape>", "<Scale><X>1</X><Y>2</Y><Z>3</Z></Scale>", "</Shape>", func(_ *linkset.Linkset, p *linkset.Part) bool {
		return p.Scale == mgl32.Vec3{1, 2, 3}
	}},
	{"<Shape>", packedMesh, "</Shape>", func(_ *linkset.Linkset, p *linkset.Part) bool { return p.Shape.Kind() == linkset.KindMesh }},
	{"<TaskInventory><TaskInventoryItem>", "<InvType>x</InvType>", "</TaskInventoryItem></TaskInventory>",
		func(_ *linkset.Linkset, p *linkset.Part) bool {
			details, err := p.Details()
			return err == nil && len(details.Inventory) == 1
		}},
}

func TestInterpretedValuesGoOutAsTheyCameIn(t *testing.T) {
	for _, c := range interpreted {
		l := parse(t, lone(c.before+c.kept+c.after))
		written := write(t, l)
		again := parse(t, written)
		if !c.holds(l, &l.Parts[0]) || !c.holds(again, &again.Parts[0]) || !strings.Contains(written, c.kept) {
			t.Errorf("%s was read as %+v and written as %s", c.kept, l, written)
		}
	}
}

func TestAnEditOverridesTheOriginal(t *testing.T) {
	l := parse(t, lone("<Density>0</Density><Shape><Scale><X>1</X><Y>2</Y><Z>3</Z></Scale></Shape>"))
	l.Parts[0].Density, l.Parts[0].Scale = 50, mgl32.Vec3{4, 5, 6}
	if got := parse(t, write(t, l)).Parts[0]; got.Density != 50 || got.Scale != (mgl32.Vec3{4, 5, 6}) {
		t.Errorf("got %+v", got)
	}
}

func TestAnElementOverridesExtraParams(t *testing.T) {
	l := parse(t, lone("<Shape>"+packedMesh+"</Shape>"))
	l.Parts[0].Shape.SculptType = 2
	if got := parse(t, write(t, l)).Parts[0].Shape; got.Kind() != linkset.KindSculpt {
		t.Errorf("got %+v", got)
	}
}

func TestChildrenFollowAMovedLinksetButNotItsSpin(t *testing.T) {
	l := parse(t, sample)
	l.Position, l.AngularVelocity = mgl32.Vec3{7, 8, 9}, mgl32.Vec3{4, 4, 4}
	written := write(t, l)
	if strings.Count(written, "<GroupPosition><X>7</X>") != 2 || strings.Count(written, "<AngularVelocity><X>4</X>") != 1 {
		t.Errorf("got %s", written)
	}
}

func TestAppendRefusesABrokenLinkset(t *testing.T) {
	for _, l := range []*linkset.Linkset{{}, {Parts: []linkset.Part{{Cold: "\xff"}}}} {
		if buf, err := Append([]byte("kept"), l); err == nil || string(buf) != "kept" {
			t.Errorf("got %q, %v", buf, err)
		}
	}
}
