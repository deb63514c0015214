package gltf

import (
	"bytes"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/terrain"
)

func archiveScene(t testing.TB, path string, warn func(error)) *Scene {
	t.Helper()
	assets := map[uuid.UUID][]byte{}
	s := NewScene(Options{Warn: warn, Open: func(id uuid.UUID) (io.ReadCloser, error) {
		if assets[id] == nil {
			return nil, fs.ErrNotExist
		}
		return io.NopCloser(bytes.NewReader(assets[id])), nil
	}})
	corner := func(r *oar.Region) mgl32.Vec3 { return mgl32.Vec3{float32(256 * r.CellX), float32(256 * r.CellY), 0} }
	_, err := oar.Read(t.Context(), path, oar.Handler{
		Linkset: func(r *oar.Region, l *linkset.Linkset) error { s.AddLinkset(corner(r), l); return nil },
		Terrain: func(r *oar.Region, h *terrain.Heightmap) error { s.AddTerrain(corner(r), h); return nil },
		Settings: func(r *oar.Region, settings *oar.Settings) error {
			s.AddWater(corner(r), r.SizeX, r.SizeY, float32(settings.WaterHeight))
			return nil
		},
		Asset: func(a oar.Asset, r io.Reader) (err error) { assets[a.ID], err = io.ReadAll(r); return err },
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// awkwardScene has one linkset, one terrain and one water with numbers that glTF cannot hold.
func awkwardScene(warn func(error)) *Scene {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	s := NewScene(Options{Warn: warn})
	root := linkset.Box(mgl32.Vec3{nan, 0, -inf})
	root.Name = "\x00\xff\"\u2028"
	var children []linkset.Part
	for kind := range linkset.KindRing + 1 {
		sliver := linkset.NewShape(kind)
		sliver.PathBegin, sliver.ProfileEnd, sliver.ProfileHollow, sliver.PathScaleX, sliver.PathScaleY = 65535, 65535, 65535, 255, 255
		children = append(children, linkset.NewPart(sliver, mgl32.Vec3{3e38, 1e-40, 1}).At(mgl32.Vec3{inf, 0, 0}))
	}
	for _, kind := range []linkset.Kind{linkset.KindTree, linkset.KindGrass} {
		children = append(children, linkset.Part{Shape: linkset.NewShape(kind)})
	}
	s.AddLinkset(mgl32.Vec3{}, linkset.New(uuid.UUID{1}, mgl32.Vec3{nan, 1, 1}, root, children...))
	s.AddTerrain(mgl32.Vec3{}, &terrain.Heightmap{Width: 2, Height: 2, Samples: []float32{nan, inf, 3e38, -1e9}})
	s.AddTerrain(mgl32.Vec3{}, terrain.New(0, 0))
	s.AddWater(mgl32.Vec3{}, 0, 256, nan)
	return s
}

func TestKhronosValidatorFindsNoFault(t *testing.T) {
	modules := os.Getenv("GLTF_VALIDATOR")
	if modules == "" {
		const advice = "set GLTF_VALIDATOR to a node_modules folder that holds the npm package gltf-validator"
		if os.Getenv("CI") != "" {
			t.Fatal(advice)
		}
		t.Skip(advice)
	}
	scenes := map[string]*Scene{"nothing": NewScene(Options{}), "awkward": awkwardScene(nil)}
	archives, err := filepath.Glob(filepath.Join(fixture.Shared(t, "archives"), "*", "*.oar"))
	if err != nil || len(archives) == 0 {
		t.Fatal("no archives: ", err)
	}
	archives = append(archives, fixture.Archive(t, "public/sandbox-1x1.tgz"))
	if testing.Short() {
		archives = []string{fixture.Archive(t, "opensim/rich.oar")}
	}
	for _, path := range archives {
		scenes[filepath.Base(path)] = archiveScene(t, path, nil)
	}
	folder, arguments := t.TempDir(), []string{filepath.Join("testdata", "validate.js"), modules}
	for name, scene := range scenes {
		path := filepath.Join(folder, name+".glb")
		if err := os.WriteFile(path, written(t, scene), 0o600); err != nil {
			t.Fatal(err)
		}
		arguments = append(arguments, path)
	}
	if report, err := exec.CommandContext(t.Context(), "node", arguments...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, report)
	}
}
