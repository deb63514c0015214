package region_test

import (
	"math"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/region"
)

var (
	pathStart  = vector{50, 50, 50}
	pathFrames = []region.Frame{{Move: vector{4, 0, 0}, Seconds: 2}, {Move: vector{0, 0, 3}, Turn: mgl32.QuatRotate(1, vector{0, 0, 1}), Seconds: 1}}
)

func yardWithLift(t *testing.T, mode region.PathMode) *yard {
	y := newYard(t, region.Config{})
	y.box("lift", pathStart, metreCube, nil)
	y.with("lift", func(o region.Object) error { return o.Play(mode, pathFrames...) })
	return y
}

func TestPathModes(t *testing.T) {
	// The offsets and the turn after 1, 4 and 7 seconds.
	for mode, want := range map[region.PathMode][3]mgl32.Vec4{
		region.Once:     {{2, 0, 0, 0}, {4, 0, 3, 1}, {4, 0, 3, 1}},
		region.Reverse:  {{0, 0, -3, -1}, {-4, 0, -3, -1}, {-4, 0, -3, -1}},
		region.Loop:     {{2, 0, 0, 0}, {6, 0, 3, 1}, {10, 0, 6, 2}},
		region.PingPong: {{2, 0, 0, 0}, {4, 0, 0, 0}, {2, 0, 0, 0}},
	} {
		t.Run(string(mode), func(t *testing.T) {
			y := yardWithLift(t, mode)
			for i, seconds := range []float64{1, 3, 3} {
				y.run(seconds)
				y.wantAt("lift", pathStart.Add(want[i].Vec3()), 0.001)
				if got := y.state("lift").Rotation; got.Sub(mgl32.QuatRotate(want[i][3], vector{0, 0, 1})).Len() > 0.002 {
					t.Errorf("the rotation is %v, want a turn of %v", got, want[i][3])
				}
			}
		})
	}
}

func TestPathGoesAlongWhenMovedAndWaitsWhenPaused(t *testing.T) {
	y := yardWithLift(t, region.Once)
	y.run(1)
	y.with("lift", func(o region.Object) error { return o.SetPosition(vector{102, 100, 50}) })
	y.set("lift", region.Values{"path": {"running": false}})
	y.restart()
	y.run(5)
	y.wantAt("lift", vector{102, 100, 50}, 0)
	y.set("lift", region.Values{"path": {"running": true}})
	y.run(1)
	y.with("lift", func(o region.Object) error { return o.SetPosition(o.Position().Add(vector{0, 10, 0})) })
	y.run(2)
	y.wantAt("lift", vector{104, 110, 53}, 0.001)

	y.with("lift", func(o region.Object) error { return o.MoveTo(pathStart, 1500*time.Millisecond) })
	y.run(2)
	if y.wantAt("lift", pathStart, 0.001); y.state("lift").Velocity != (vector{}) {
		t.Error("it has not come to rest")
	}
}

func TestPathDoesNotDriftOverRestartsAndArchives(t *testing.T) {
	y := yardWithLift(t, region.PingPong)
	for range 11 {
		step(y.Region, 60)
		y.restart()
	}
	y.wantAt("lift", pathStart, 0.001)
	y.run(1)
	elsewhere := newYard(t, region.Config{})
	elsewhere.load(y.export("a.oar"), archive.LoadOptions{})
	elsewhere.run(5)
	elsewhere.wantAt("lift", pathStart, 0.001)
}

func TestImportedSpinAndKeyframesRun(t *testing.T) {
	const lift, top = "keyframed moving", "spinning"
	path := yardArchive(t, "rich.oar")
	y, original := newYard(t, region.Config{}), yardObjects(t, path)
	y.load(path, archive.LoadOptions{})
	y.nameByLabel(lift, top)
	y.run(1)
	spin := original[top].AngularVelocity
	want := mgl32.QuatRotate(spin.Len(), spin.Normalize()).Mul(original[top].Rotation)
	if got := y.state(top).Rotation; spin.Len() < 0.1 || math.Abs(float64(got.Dot(want))) < 0.9999 {
		t.Errorf("after a second at %v the rotation is %v, want %v", spin, got, want)
	}
	for _, slack := range []float32{0, 0.0001} { // a restart keeps the pose in mid-path, so going back rounds
		was, got := original[lift], yardObjects(t, y.export("a.oar"))[lift]
		if y.at(lift).Sub(was.Position).Len() < 0.2 {
			t.Errorf("the lift is still at %v", y.at(lift))
		}
		if got.Keyframes != was.Keyframes || got.Position.Sub(was.Position).Len() > slack || got.Rotation.Sub(was.Rotation).Len() > slack {
			t.Errorf("it came in at %v and went out at %v; its bytes are equal: %v", was.Position, got.Position, got.Keyframes == was.Keyframes)
		}
		y.restart()
		y.run(0.5)
	}
	y.with(lift, func(o region.Object) error { return o.MoveTo(pathStart, time.Second) })
	y.run(2)
	if got := yardObjects(t, y.export("a.oar"))[lift]; got.Keyframes != "" || got.Position.Sub(pathStart).Len() > 0.001 {
		t.Errorf("after an edit it went out at %v with %d bytes", got.Position, len(got.Keyframes))
	}
}
