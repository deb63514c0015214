package region_test

import (
	"log/slog"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/terrain"
	"github.com/heartland-sim/heartland/region"
)

type vector = mgl32.Vec3

var notANumber = float32(math.NaN())

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRegion(t *testing.T, config region.Config) *region.Region {
	t.Helper()
	if config.Logger == nil {
		config.Logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	}
	r, err := region.New(config)
	check(t, err)
	t.Cleanup(func() { check(t, r.Close()) })
	return r
}

func edit(t *testing.T, r *region.Region, change func(*region.Scene)) {
	t.Helper()
	check(t, r.Edit(func(s *region.Scene) error { change(s); return nil }))
}

func step(r *region.Region, beats int) {
	for range beats {
		r.Step()
	}
}

func TestBadConfigNamesTheCause(t *testing.T) {
	for want, config := range map[string]region.Config{
		"300 m":         {SizeX: 300},
		"8192 m":        {SizeY: 8192},
		"121 Hz":        {Hz: 121},
		"NaN Hz":        {Hz: math.NaN()},
		"-1 workers":    {Workers: -1},
		"has 0 samples": {Terrain: &terrain.Heightmap{Width: 2, Height: 2}},
	} {
		if _, err := region.New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want it to say %q", err, want)
		}
	}
}

func TestGroundIsLevelWhereTerrainHasNoHeight(t *testing.T) {
	land := terrain.New(256, 256)
	land.Samples[10*256+10] = notANumber
	edit(t, newRegion(t, region.Config{SizeX: 512, Terrain: land}), func(s *region.Scene) {
		if got := (vector{s.GroundHeight(5, 5), s.GroundHeight(10, 10), s.GroundHeight(400, 5)}); got != (vector{0, 21, 21}) {
			t.Errorf("heights = %v", got)
		}
	})
	if height := land.At(10, 10); height == height {
		t.Error("the terrain itself was changed")
	}
}
