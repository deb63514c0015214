package client_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/formats/stream"
	"github.com/heartland-sim/heartland/host/client"
	"github.com/heartland-sim/heartland/region"
)

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// screen mirrors a view of a region that is stepped by hand.
type screen struct {
	client.World
	t      testing.TB
	view   *region.View
	viewer region.Viewer
	busy   bool
	frames [][]byte
}

func (s *screen) Ready() bool { return !s.busy }

func (s *screen) Send(frame []byte) {
	s.frames = append(s.frames, slices.Clone(frame))
	_, err := s.Apply(frame, time.Time{})
	ok(s.t, err)
}

func (s *screen) region() *client.Region { return slices.Collect(s.Regions())[0] }

type stage struct {
	*region.Region
	t testing.TB
}

func newStage(t testing.TB) stage {
	catalog := region.NewCatalog()
	ok(t, catalog.Add(region.MapNamespace{Name: "secret"}, region.MapNamespace{Name: "sign", Public: true}))
	r, err := region.New(region.Config{Hz: 10, Workers: 1, Catalog: catalog})
	ok(t, err)
	t.Cleanup(func() { ok(t, r.Close()) })
	return stage{r, t}
}

func (g stage) do(edit func(*region.Scene)) {
	ok(g.t, g.Edit(func(s *region.Scene) error { edit(s); return nil }))
}

func (g stage) steps(count int) {
	for range count {
		g.Step()
	}
}

func (g stage) add(template string, at mgl32.Vec3) (o region.Object) {
	ok(g.t, g.Edit(func(s *region.Scene) (err error) {
		o, err = s.Generate(region.Spec{Template: template, Overrides: region.Values{"world": {"position": at}}, Spawn: true, Persistent: true})
		return err
	}))
	return o
}

func (g stage) open(viewer region.Viewer) *screen {
	opened := &screen{t: g.t, viewer: viewer}
	viewer.Sink = opened
	ok(g.t, g.Edit(func(s *region.Scene) (err error) { opened.view, err = s.OpenView(viewer); return err }))
	return opened
}

var owners = []uuid.UUID{{1}, {2}}

// meddle makes one change of any kind. Many are refused, as for an object that has gone.
func meddle(s *region.Scene, random *rand.Rand, things *[]region.Object) {
	spot := mgl32.Vec3{256 * random.Float32(), 256 * random.Float32(), 22 + 5*random.Float32()}
	if len(*things) < 20 || random.IntN(8) == 0 {
		o, _ := s.Generate(region.Spec{Template: region.BoxTemplate, Overrides: region.Values{"world": {"position": spot}}, Spawn: true, Persistent: true})
		*things = append(*things, o)
		return
	}
	o, number := (*things)[random.IntN(len(*things))], random.IntN(1000)
	changes := []region.Values{
		{"world": {"position": spot}}, {"world": {"owner": owners[number%2]}}, {"world": {"label": fmt.Sprint("label ", number)}},
		{"world": {"scale": mgl32.Vec3{1, 1, 1 + float32(number%5)}}}, {"world": {"name": fmt.Sprint("name", number)}},
		{"world": {"visibility": 400 * (number % 2)}}, {"physics": {"physical": number%2 == 0}},
		{"physics": {"velocity": mgl32.Vec3{9, -9, 0}, "angular_velocity": mgl32.Vec3{0, 0, 1}}},
		{"secret": {"n": number}}, {"sign": {"n": number}}, {"light": {"radius": number}},
	}
	switch pick := random.IntN(len(changes) + 8); pick - len(changes) {
	case 0:
		_ = o.Despawn()
	case 1:
		_ = o.Unload()
	case 2:
		_ = o.ForceDelete()
	case 3:
		_ = o.Link((*things)[random.IntN(len(*things))])
	case 4, 5, 6, 7:
		_, _ = o.Load(), o.Spawn()
	default:
		_, _ = o.Set(changes[pick])
	}
}

// play returns the state hash after a run of random changes, which some may be watching.
func play(t *testing.T, seed uint64, watched bool) (hash uint64) {
	g, random, whim := newStage(t), rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2))
	avatar := g.add(region.AvatarTemplate, mgl32.Vec3{128, 128, 22})
	var things []region.Object
	var screens []*screen
	// Changes in the publish phase come after perception has run, and before the views have heard of it.
	meddling := true
	g.do(func(s *region.Scene) {
		s.On(region.Entered, func(region.Event) {
			if meddling {
				meddle(s, random, &things)
			}
		})
	})
	for tick := range 150 {
		if watched && tick%25 == 0 {
			viewer := region.Viewer{Owners: owners[:tick/25%3], Rate: 3000 << (tick / 25)}
			if tick%50 == 0 {
				viewer.Avatar = avatar.ID()
			}
			screens = append(screens, g.open(viewer))
		}
		for _, each := range screens {
			each.busy = whim.IntN(3) == 0
		}
		g.do(func(s *region.Scene) {
			for range random.IntN(12) {
				meddle(s, random, &things)
			}
			if tick%20 == 10 {
				ok(t, avatar.SetPosition(mgl32.Vec3{256 * random.Float32(), 256 * random.Float32(), 22}))
			}
		})
		g.Step()
	}
	meddling = false
	g.do(func(*region.Scene) {
		for _, o := range things {
			o.Freeze()
		}
	})
	for _, each := range screens {
		each.busy = false
	}
	g.steps(100)
	g.do(func(s *region.Scene) {
		hash = s.StateHash()
		for _, each := range screens {
			compare(t, s, avatar, each)
		}
	})
	return hash
}

func compare(t *testing.T, s *region.Scene, avatar region.Object, mirror *screen) {
	count := 0
	for o := range s.Objects(0) {
		copied, _ := mirror.Find(o.ID())
		if seen := o.Spawned() && (mirror.viewer.Avatar == uuid.Nil || avatar.Perceives(o)); seen != (copied != nil) {
			t.Fatalf("%s: in view %v, in the mirror %v", o, seen, copied != nil)
		} else if !seen {
			continue
		}
		count++
		values, err := o.Values()
		ok(t, err)
		parts, err := copied.Parts()
		ok(t, err)
		world, secret := values["world"], property.Map(nil)
		if slices.ContainsFunc(mirror.viewer.Owners, func(id uuid.UUID) bool { return fmt.Sprint(world["owner"]) == id.String() }) {
			secret = values["secret"]
		}
		got := fmt.Sprintln(copied.Name, copied.Label, copied.Owner, len(parts), parts[0].Scale, copied.Motion.Position, copied.Motion.Rotation, copied.Motion.Velocity,
			copied.Public["sign"], copied.Public["light"], copied.Private["secret"], copied.Public["secret"])
		want := fmt.Sprintln(o.Name(), world["label"], world["owner"], world["parts"], world["scale"], o.Position(), o.Rotation(), o.Velocity(),
			values["sign"], values["light"], secret, property.Map(nil))
		if got != want {
			t.Fatalf("%s:\n got %swant %s", o, got, want)
		}
	}
	if r := mirror.region(); r.Len() != count || !r.Settled {
		t.Fatalf("the mirror has %d objects, not %d; settled: %v", r.Len(), count, r.Settled)
	}
}

func TestMirrorsFollowAnyChangeAndLeaveTheWorldAlone(t *testing.T) {
	for seed := range uint64(12) {
		if watched, alone := play(t, seed, true), play(t, seed, false); watched != alone {
			t.Errorf("seed %d: the state hash is %x with views and %x without", seed, watched, alone)
		}
	}
}

func TestACameraSendsTheNearestFirstAndForgetsWhatItLeaves(t *testing.T) {
	g := newStage(t)
	for _, x := range rand.New(rand.NewPCG(1, 1)).Perm(200) {
		g.add(region.BoxTemplate, mgl32.Vec3{float32(x), 10, 30})
	}
	outside := mgl32.Vec3{-20, 10, 30}
	camera := g.open(region.Viewer{Camera: region.Camera{Eye: outside, Radius: 120}, Rate: 20_000})
	furthest := func() (x float32) {
		for o := range camera.region().Objects() {
			x = max(x, o.Motion.Position[0])
		}
		return x
	}
	for g.Step(); !camera.region().Loaded; g.Step() {
		if have := camera.region().Len(); furthest() != float32(have-1) {
			t.Fatalf("of the first %d objects one is at %v", have, furthest())
		}
	}
	if have := camera.region().Len(); have != 101 || len(camera.frames) < 5 {
		t.Fatalf("%d objects came in %d frames", have, len(camera.frames))
	}
	ok(t, camera.view.Aim(region.Camera{Eye: outside, Radius: 30}))
	if g.Step(); furthest() != 18 {
		t.Fatalf("the furthest is at %v, and should be within 38 m", furthest())
	}
}

func TestSteadyMotionIsPredictedAndNotSent(t *testing.T) {
	g := newStage(t)
	o, camera := g.add(region.BoxTemplate, mgl32.Vec3{10, 10, 30}), g.open(region.Viewer{})
	g.do(func(*region.Scene) {
		_, err := o.Set(region.Values{"physics": {"velocity": mgl32.Vec3{2, 0, 0}, "angular_velocity": mgl32.Vec3{0, 0, 1}}})
		ok(t, err)
	})
	g.steps(55)
	copied, r := camera.Find(o.ID())
	at, turn := r.Pose(copied, time.Time{}.Add(time.Duration(55-r.Tick)*g.Period()))
	g.do(func(*region.Scene) {
		if copied.Motion.Tick != 1 || len(camera.frames) != 6 || at.Sub(o.Position()).Len() > 0.001 || turn.Sub(o.Rotation()).Len() > 0.001 {
			t.Errorf("from beat %d and %d frames it is predicted at %v, %v, and is at %v, %v", copied.Motion.Tick, len(camera.frames), at, turn, o.Position(), o.Rotation())
		}
	})
}

func TestTheRegionIsDescribedAgainWhenItChanges(t *testing.T) {
	g := newStage(t)
	camera := g.open(region.Viewer{})
	g.steps(3)
	want := stream.Region{Name: "Region", Size: [2]int32{256, 256}, Hz: 10, WaterHeight: 20, TerrainRevision: 1}
	if got := camera.region().Region; got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	g.do(func(s *region.Scene) {
		settings := s.Settings()
		settings.WaterHeight = 5
		ok(t, s.SetSettings(settings))
		ok(t, s.SetHeights(3, 3, 1, []float32{40}))
	})
	g.steps(3)
	if want.WaterHeight, want.TerrainRevision = 5, 2; camera.region().Region != want {
		t.Fatalf("got %+v, want %+v", camera.region().Region, want)
	}
}

type discard struct{ frames int }

func (*discard) Ready() bool   { return true }
func (d *discard) Send([]byte) { d.frames++ }

func TestASteadyBeatWithViewsAllocatesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("the short tests run under the race detector, which allocates")
	}
	g, sink := newStage(t), new(discard)
	var movers []region.Object
	for i := range 20 {
		movers = append(movers, g.add(region.AvatarTemplate, mgl32.Vec3{float32(10 * i), 100, 22}))
		g.do(func(s *region.Scene) {
			_, err := s.OpenView(region.Viewer{Avatar: movers[i].ID(), Sink: sink})
			ok(t, err)
		})
	}
	g.do(func(s *region.Scene) {
		s.OnHeartbeat(func(s *region.Scene) {
			for i, o := range movers {
				_ = o.SetPosition(mgl32.Vec3{float32((10*i + 7*i*int(s.Tick()%8)) % 250), 100, 22})
			}
		})
	})
	g.steps(200)
	if sink.frames = 0; testing.AllocsPerRun(50, func() { g.Step() }) > 0 || sink.frames < 1000 {
		t.Errorf("a beat allocates, or only %d frames were sent", sink.frames)
	}
}

func FuzzApply(f *testing.F) {
	g := newStage(f)
	o, camera := g.add(region.AvatarTemplate, mgl32.Vec3{10, 10, 30}), g.open(region.Viewer{})
	g.do(func(*region.Scene) { _, _ = o.Set(region.Values{"light": {}}) })
	g.steps(2)
	f.Add(camera.frames[0], camera.frames[1])
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var w client.World
		_, _ = w.Apply(first, time.Time{})
		if _, err := w.Apply(second, time.Time{}); err != nil {
			return
		}
		for r := range w.Regions() {
			for o := range r.Objects() {
				r.Pose(o, time.Time{})
				_, _ = o.Parts()
			}
			if r.Len() > len(first)+len(second) {
				t.Fatalf("%d objects came from nowhere", r.Len())
			}
		}
	})
}
