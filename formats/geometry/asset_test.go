package geometry

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
)

type members = map[string]any

// rawLLSD is written as it is.
type rawLLSD string

func appendLLSD(out []byte, value any) []byte {
	counted := func(mark byte, n int) []byte { return binary.BigEndian.AppendUint32(append(out, mark), uint32(n)) }
	switch v := value.(type) {
	case rawLLSD:
		return append(out, v...)
	case int:
		return counted('i', v)
	case float64:
		return binary.BigEndian.AppendUint64(append(out, 'r'), math.Float64bits(v))
	case []byte:
		return append(counted('b', len(v)), v...)
	case []any:
		out = counted('[', len(v))
		for _, item := range v {
			out = appendLLSD(out, item)
		}
		return append(out, ']')
	case members:
		out = counted('{', len(v))
		for _, name := range slices.Sorted(maps.Keys(v)) {
			out = appendLLSD(append(counted('k', len(name)), name...), v[name])
		}
		return append(out, '}')
	}
	return append(out, '!')
}

func packAsset(t testing.TB, blocks members) []byte {
	t.Helper()
	header, body := members{}, new(bytes.Buffer)
	for _, name := range slices.Sorted(maps.Keys(blocks)) {
		start := body.Len()
		w, _ := zlib.NewWriterLevel(body, zlib.BestSpeed)
		if _, err := w.Write(appendLLSD(nil, blocks[name])); errors.Join(err, w.Close()) != nil {
			t.Fatal("cannot compress")
		}
		header[name] = members{"offset": start, "size": body.Len() - start}
	}
	return append(appendLLSD(nil, header), body.Bytes()...)
}

func packed(numbers ...uint16) (out []byte) {
	for _, n := range numbers {
		out = binary.LittleEndian.AppendUint16(out, n)
	}
	return out
}

// tetrahedron fills a sixth of its domain.
var tetrahedron = packed(0, 0, 0, 65535, 0, 0, 0, 65535, 0, 0, 0, 65535)

func tetrahedronFace(height float64) members {
	return members{
		"Position":       tetrahedron,
		"PositionDomain": members{"Min": []any{0, 0, 0}, "Max": []any{1, 1, height}},
		"TriangleList":   packed(0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3),
	}
}

func fullAsset() members {
	return members{
		"high_lod":     []any{members{"NoGeometry": rawLLSD("1")}, tetrahedronFace(6)},
		"low_lod":      []any{tetrahedronFace(12)},
		"physics_mesh": []any{tetrahedronFace(3)},
		"physics_convex": members{
			"BoundingVerts": append(packed(65535, 65535, 65535), tetrahedron...),
			"HullList":      []byte{4, 0},
			"Positions":     bytes.Repeat(tetrahedron, 65),
		},
	}
}

func serve(data []byte) Opener {
	return func(uuid.UUID) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
}

var meshKey = prim(linkset.KindMesh)

func TestLevelsOfDetail(t *testing.T) {
	open := serve(packAsset(t, fullAsset()))
	for detail, want := range []struct {
		volume float64
		face   uint8
	}{High: {1, 1}, Medium: {1, 1}, Low: {2, 0}, Lowest: {2, 0}} {
		mesh, err := Tessellate(meshKey, Detail(detail), open)
		if err != nil || !near(mesh.signedVolume(), want.volume, 1e-6) || mesh.Faces[0] != want.face {
			t.Errorf("detail %d: volume %v, face %d, %v", detail, mesh.signedVolume(), mesh.Faces[0], err)
		}
	}
	mirrored, err := Tessellate(prim(linkset.KindMesh, func(s *shape) { s.SculptType |= sculptMirror }), High, open)
	if err != nil || mirrored.Vertices[1][0] != -1 || mirrored.signedVolume() <= 0 {
		t.Errorf("mirrored: %v, %v", mirrored, err)
	}
}

func TestWhatAMeshCollidesAs(t *testing.T) {
	for _, c := range []struct {
		physics linkset.PhysicsShape
		without []string
		pieces  int
		mesh    bool
		volume  float64
	}{
		{linkset.PhysicsPrim, nil, 2, true, 0.5},
		{linkset.PhysicsPrim, []string{"physics_mesh"}, 2, false, 1.0 / 3},
		{linkset.PhysicsPrim, []string{"physics_mesh", "physics_convex"}, 1, true, 1},
		{linkset.PhysicsConvex, nil, 1, false, 0.5},
		{linkset.PhysicsConvex, []string{"physics_mesh", "physics_convex"}, 1, false, 1},
	} {
		blocks := fullAsset()
		maps.DeleteFunc(blocks, func(name string, _ any) bool { return slices.Contains(c.without, name) })
		got, err := NewCollider(meshKey, c.physics, serve(packAsset(t, blocks)))
		if err != nil || len(got.Pieces) != c.pieces || (got.Mesh != nil) != c.mesh || !near(float64(got.Volume), c.volume, 1e-4) {
			t.Errorf("%+v: %d pieces, mesh %v, volume %v, %v", c, len(got.Pieces), got.Mesh != nil, got.Volume, err)
		}
	}
}

func TestABrokenAssetGivesABoxAndSaysWhy(t *testing.T) {
	level := func(block any) []byte { return packAsset(t, members{"high_lod": block}) }
	good := level([]any{tetrahedronFace(1)})
	for want, data := range map[string][]byte{
		"cut short":       nil,
		"not a map":       []byte("1"),
		"beyond the end":  good[:len(good)-1],
		"checksum":        append(slices.Clone(good[:len(good)-1]), ^good[len(good)-1]),
		"no triangles":    level([]any{}),
		"32 MiB":          level(make([]byte, maxBlockSize)),
		"levels":          level(rawLLSD(strings.Repeat("[\x00\x00\x00\x01", 1000))),
		"values":          level(rawLLSD("[\xff\xff\xff\xff" + strings.Repeat("!", 1<<17))),
		"65 faces":        level(make([]any, maxAssetFaces+1)),
		"vertex 4 of 4":   level([]any{members{"Position": tetrahedron, "TriangleList": packed(0, 1, 4)}}),
		"bounds":          level([]any{tetrahedronFace(math.NaN())}),
		"over the limits": level([]any{members{"Position": make([]byte, tripleSize*(maxAssetVertices+1))}}),
	} {
		mesh, meshErr := Tessellate(meshKey, High, serve(data))
		collider, err := NewCollider(meshKey, linkset.PhysicsPrim, serve(data))
		if meshErr == nil || err == nil || !strings.Contains(meshErr.Error(), want) || len(mesh.Triangles) != 12 || collider.Primitive != Box {
			t.Errorf("%s: got %v and %v", want, meshErr, err)
		}
	}
	for want, counts := range map[string][]byte{"more points": {5}, "257 hulls": make([]byte, 257)} {
		data := packAsset(t, members{"physics_convex": members{"HullList": counts, "Positions": tetrahedron}})
		if _, err := NewCollider(meshKey, linkset.PhysicsPrim, serve(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
	if _, err := Tessellate(meshKey, High, nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no assets: got %v", err)
	}
}

func realMeshes(t testing.TB) (files []fixture.File) {
	t.Helper()
	for _, archive := range []string{"opensim/rich.oar", "opensim/inventory.iar", "public/cars.iar", "public/cubebot.iar"} {
		for _, file := range fixture.Untar(t, fixture.Read(t, archive)) {
			if strings.HasSuffix(file.Name, ".llmesh") {
				files = append(files, file)
			}
		}
	}
	if len(files) != 15 {
		t.Fatalf("found %d meshes, want 15", len(files))
	}
	return files
}

func TestRealMeshes(t *testing.T) {
	for _, file := range realMeshes(t) {
		open := serve([]byte(file.Content))
		for detail := range Lowest + 1 {
			mesh, err := Tessellate(meshKey, detail, open)
			if err != nil {
				t.Fatalf("%s: %v", file.Name, err)
			}
			checkMesh(t, mesh, 0.87)
		}
		for _, physics := range []linkset.PhysicsShape{linkset.PhysicsPrim, linkset.PhysicsConvex} {
			collider, err := NewCollider(meshKey, physics, open)
			if err != nil {
				t.Fatalf("%s: %v", file.Name, err)
			}
			checkCollider(t, collider)
		}
	}
}

func checkAnyAsset(t *testing.T, data []byte) {
	mesh, _ := Tessellate(meshKey, Low, serve(data))
	checkMesh(t, mesh, 2*maxAssetCoordinate)
	for _, surface := range mesh.Surfaces() {
		for _, normal := range surface.Normals {
			if !near(float64(normal.Len()), 1, 1e-4) {
				t.Fatalf("normal %v", normal)
			}
		}
	}
	collider, _ := NewCollider(meshKey, linkset.PhysicsPrim, serve(data))
	checkCollider(t, collider)
}

func FuzzAsset(f *testing.F) {
	f.Add(packAsset(f, fullAsset()))
	f.Fuzz(checkAnyAsset)
}

// FuzzAssetBlock works inside the compression, whose checksum stops nearly all of FuzzAsset's changes.
func FuzzAssetBlock(f *testing.F) {
	f.Add(appendLLSD(nil, fullAsset()["high_lod"]))
	f.Add(appendLLSD(nil, fullAsset()["physics_convex"]))
	f.Fuzz(func(t *testing.T, block []byte) {
		checkAnyAsset(t, packAsset(t, members{"high_lod": rawLLSD(block), "physics_convex": rawLLSD(block)}))
	})
}
