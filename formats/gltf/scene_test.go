package gltf

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/terrain"
)

func written(t testing.TB, s *Scene) []byte {
	t.Helper()
	var file bytes.Buffer
	if n, err := s.WriteTo(&file); err != nil || n != int64(file.Len()) {
		t.Fatalf("wrote %d of %d bytes: %v", n, file.Len(), err)
	}
	return file.Bytes()
}

func readBack(t *testing.T, s *Scene) *document {
	t.Helper()
	file, d := written(t, s), new(document)
	if err := json.Unmarshal(file[20:][:binary.LittleEndian.Uint32(file[12:])], d); err != nil {
		t.Fatal(err)
	}
	return d
}

type drawn struct {
	position, scale mgl32.Vec3
	rotation        mgl32.Quat
}

// flatten finds the pose in glTF's world of each node that has a mesh.
func flatten(d *document, index int, parent drawn, into map[string]drawn) {
	n := d.Nodes[index]
	own := drawn{parent.position.Add(parent.rotation.Rotate(n.Translation)), n.Scale, parent.rotation}
	if r := n.Rotation; r != [4]float32{} {
		own.rotation = parent.rotation.Mul(mgl32.Quat{W: r[3], V: mgl32.Vec3{r[0], r[1], r[2]}})
	}
	if n.Mesh != nil {
		into[n.Name] = own
	}
	for _, child := range n.Children {
		flatten(d, child, own, into)
	}
}

func TestPartsStandWhereOpenSimulatorPutThem(t *testing.T) {
	nodes := map[string]drawn{}
	flatten(readBack(t, archiveScene(t, fixture.Archive(t, "opensim/rich.oar"), nil)), 0, drawn{rotation: mgl32.QuatIdent()}, nodes)
	yUp := func(v mgl32.Vec3) mgl32.Vec3 { return mgl32.Vec3{v[0], v[2], -v[1]} }
	for _, row := range fixture.Table(string(fixture.Read(t, "opensim/rich.tsv"))) {
		name := strings.ReplaceAll(row["name"], `\\`, `\`)
		if name == "temporary" || name == "keyframed moving" {
			continue
		}
		number := func(column string) float32 { v, _ := strconv.ParseFloat(row[column], 32); return float32(v) }
		vector := func(of string) mgl32.Vec3 { return mgl32.Vec3{number(of + "x"), number(of + "y"), number(of + "z")} }
		got, probe := nodes[name], mgl32.Vec3{1, 2, 3}
		turned := mgl32.Quat{W: number("qw"), V: vector("q")}.Rotate(probe)
		if got.position.Sub(yUp(vector("p"))).Len() > 0.01 || got.rotation.Rotate(probe).Sub(yUp(turned)).Len() > 0.001 || got.scale != vector("s") {
			t.Errorf("%q is %+v, want %v", name, got, row)
		}
	}
}

func TestEqualShapesAreStoredOnce(t *testing.T) {
	s := NewScene(Options{})
	// Other textures, then a face 2 that is half-transparent and dark red.
	for i, entry := range []string{"", strings.Repeat("t", 16) + "\x00\x00\x00\x00\x00\x00", strings.Repeat("t", 16) + "\x00\x00\x00\x00\x00\x04\x7f\xff\xff\x7f\x00"} {
		box := linkset.Box(mgl32.Vec3{1, 2, float32(i + 1)})
		box.TextureEntry = entry
		s.AddLinkset(mgl32.Vec3{256, 0, 0}, linkset.New(uuid.UUID{byte(i)}, mgl32.Vec3{1, 2, 3}, box))
	}
	s.AddLinkset(mgl32.Vec3{}, &linkset.Linkset{})
	d := readBack(t, s)
	if len(d.Nodes) != 4 || len(d.Meshes) != 2 || len(d.Accessors) != 6*3 || len(d.Materials) != 2 || *d.Nodes[1].Mesh != *d.Nodes[2].Mesh {
		t.Fatalf("%d nodes, %d meshes, %d accessors, %d materials", len(d.Nodes), len(d.Meshes), len(d.Accessors), len(d.Materials))
	}
	red := d.Materials[d.Meshes[*d.Nodes[3].Mesh].Primitives[2].Material]
	if mgl32.Vec4(red.PBR.BaseColor).Sub(mgl32.Vec4{0.2159, 0, 0, 0.502}).Len() > 1e-3 || red.AlphaMode != "BLEND" {
		t.Errorf("face 2 is %+v", red)
	}
	if d.Nodes[1].Translation != (mgl32.Vec3{257, 2, 3}) {
		t.Errorf("the offset gave %v", d.Nodes[1].Translation)
	}
	if first := written(t, s); !bytes.Equal(first, written(t, s)) {
		t.Error("two writes differ")
	}
}

func TestWarnings(t *testing.T) {
	for name, want := range map[string][]error{
		"rich.oar":          {geometry.ErrSculpt},
		"rich-noassets.oar": {geometry.ErrSculpt, fs.ErrNotExist},
	} {
		var got []error
		written(t, archiveScene(t, fixture.Archive(t, "opensim/"+name), func(err error) { got = append(got, err) }))
		if len(got) != len(want) || slices.ContainsFunc(want, func(cause error) bool { return !errors.Is(errors.Join(got...), cause) }) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	count := 0
	if written(t, awkwardScene(func(error) { count++ })); count != 3 {
		t.Errorf("%d warnings of bad numbers, want 3", count)
	}
}

func TestTerrainFacesUpAndReachesItsEdges(t *testing.T) {
	for width, vertices := range map[int]int{3: 4 * 3, 4097: 1367 * 2} {
		heights := terrain.New(width, 2)
		heights.Samples[len(heights.Samples)-1] = 7
		s := ground{heights: heights}.surface()
		if last := s.Positions[len(s.Positions)-1]; len(s.Positions) != vertices || last != (mgl32.Vec3{float32(width), 2, 7}) {
			t.Errorf("width %d: %d vertices, the last at %v", width, len(s.Positions), last)
		}
		area := float32(0)
		for _, c := range s.Triangles {
			area += s.Positions[c[1]].Sub(s.Positions[c[0]]).Cross(s.Positions[c[2]].Sub(s.Positions[c[0]]))[2] / 2
		}
		if area != float32(2*width) {
			t.Errorf("width %d: %v square metres face up", width, area)
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	r, w := io.Pipe()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	if n, err := awkwardScene(nil).WriteTo(w); n != 0 || !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %d, %v", n, err)
	}
}

func BenchmarkHundredThousandPrims(b *testing.B) {
	for b.Loop() {
		s := NewScene(Options{})
		for i := range 100_000 {
			shape := linkset.NewShape(linkset.Kind(i % 7))
			shape.ProfileHollow = uint16(i % 40 * 1000)
			s.AddLinkset(mgl32.Vec3{}, linkset.New(uuid.Nil, mgl32.Vec3{float32(i) / 400, 1, 2}, linkset.NewPart(shape, mgl32.Vec3{1, 2, 3})))
		}
		if _, err := s.WriteTo(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
