package region_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/formats/terrain"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/systems/collision"
)

var (
	metreCube    = vector{1, 1, 1}
	physicalKeys = property.Map{"physical": true}
	floatingKeys = property.Map{"physical": true, "buoyancy": 1}
)

const standInWarning = "a stand-in takes the place"

func hollowBox(size vector) linkset.Part {
	part := linkset.Box(size)
	part.Shape.ProfileHollow = 40000
	return part
}

func (y *yard) ray(from, to vector) (hit region.Hit, found bool) {
	y.t.Helper()
	y.serving(func(ctx context.Context) {
		check(y.t, y.Await(ctx, y.Do, func(s *region.Scene) (err error) {
			hit, found, err = s.Ray(from, to, collision.Filter{NoTerrain: true})
			return err
		}))
	})
	return hit, found
}

func TestMissingMeshGetsAStandInAndOneWarningWhenWanted(t *testing.T) {
	y := newYard(t, region.Config{})
	for i, shapeType := range []string{"prim", "convex", "prim"} {
		y.generate(region.BoxTemplate, fmt.Sprint("mesh ", i), vector{50 + 3*float32(i), 50, 22}, region.Values{
			"world": {"mesh": uuid.UUID{7}.String(), "scale": vector{2, 2, 2}}, "physics": {"shape_type": shapeType},
		})
	}
	if y.run(2); y.log.Len() > 0 {
		t.Errorf("a shape that nothing is near was built: %s", &y.log)
	}
	y.box("crate", vector{53, 50, 25}, metreCube, physicalKeys)
	y.run(4)
	y.wantAt("crate", vector{53, 50, 23.5}, 0.05)
	if count := strings.Count(y.log.String(), standInWarning); count != 1 {
		t.Errorf("%d warnings: %s", count, &y.log)
	}
}

func TestMeshThatComesLaterReplacesItsStandIn(t *testing.T) {
	depths := func(y *yard) (all []float32) {
		y.nameByLabel("mesh")
		for _, offset := range []vector{{}, {0.45, 0.7, 0}, {-0.45, 0.7, 0}, {0.45, -0.7, 0}} {
			at := y.at("mesh").Add(offset)
			hit, _ := y.ray(at.Add(vector{2: 5}), at.Sub(vector{2: 5}))
			all = append(all, hit.Distance)
		}
		return all
	}
	whole, late := newYard(t, region.Config{}), newYard(t, region.Config{})
	whole.load(yardArchive(t, "rich.oar"), archive.LoadOptions{})
	late.load(yardArchive(t, "rich-noassets.oar"), archive.LoadOptions{})
	standIn := depths(late)
	late.load(yardArchive(t, "rich.oar"), archive.LoadOptions{Merge: true})
	late.run(0.1)
	if got, want := depths(late), depths(whole); !slices.Equal(got, want) || slices.Equal(standIn, want) {
		t.Errorf("the stand-in is %v deep and then %v; the mesh is %v", standIn, got, want)
	}
}

func TestBuiltShapesRepeatWithAnyWorkers(t *testing.T) {
	hash := func(workers int) (hash uint64) {
		y := newYard(t, region.Config{Workers: workers})
		for i := range 30 {
			name, at := fmt.Sprint("ring ", i), vector{50 + float32(i%3), 50 + float32(i%2)/3, 22 + float32(i)}
			y.generate(region.BoxTemplate, name, at, region.Values{"world": {"shape": []string{"torus", "prism", "tube"}[i%3], "scale": metreCube}, "physics": {"physical": i > 2}})
		}
		y.generate(region.BotTemplate, "bot", vector{48, 50, 22}, nil)
		if y.run(4); y.at("ring 29")[2] > 30 {
			t.Errorf("the last body is still at %v", y.at("ring 29"))
		}
		edit(t, y.Region, func(s *region.Scene) { hash = s.StateHash() })
		return hash
	}
	if one, two, five := hash(1), hash(2), hash(5); one != two || one != five {
		t.Errorf("the hashes are %x, %x and %x", one, two, five)
	}
}

func TestCollisionAndTriggerHooks(t *testing.T) {
	var told []string
	y := newYard(t, region.Config{}, &region.Behaviour[struct{}]{
		Name: "witness",
		Collision: func(self region.Self, _ *struct{}, c region.Collision) {
			told = append(told, fmt.Sprintf("%s touches %q %v", self.Name(), c.Other.Name(), c.Started))
			if up := c.Normal[2]; c.Started && (c.Speed < 2 || self.Name() == "crate" && up < 0.9 || self.Name() == "shelf" && up > -0.9) {
				t.Errorf("%s: %+v", self.Name(), c)
			}
		},
		Trigger: func(self region.Self, _ *struct{}, visitor region.Object, entered bool) {
			told = append(told, fmt.Sprint(self.Name(), " has ", visitor.Name(), " ", entered))
		},
	})
	y.box("crate", vector{50, 50, 35}, metreCube, property.Map{"physical": true, "restitution": 0})
	y.box("gate", vector{50, 50, 30}, vector{4, 4, 1}, property.Map{"volume_detect": true})
	y.box("shelf", vector{50, 50, 25}, vector{4, 4, 1}, nil)
	for _, name := range []string{"crate", "gate", "shelf"} {
		y.set(name, region.Values{"behaviours": {"witness": true}})
	}
	y.restart()
	y.run(3)
	y.with("shelf", region.Object.ForceDelete)
	y.run(2)
	slices.Sort(told[2:4])
	if want := []string{
		"gate has crate true", "gate has crate false", `crate touches "shelf" true`, `shelf touches "crate" true`, `crate touches "" false`, `crate touches "" true`,
	}; !slices.Equal(told, want) {
		t.Errorf("the hooks were told %q", told)
	}
}

func TestForcesAgreeWithClosedForms(t *testing.T) {
	// A metre cube weighs 10, and its inertia is 10/6.
	for _, c := range []struct {
		physics        property.Map
		act            func(region.Object) error
		velocity, spin vector
	}{
		{physics: property.Map{"force": vector{20, 0, 0}}, velocity: vector{2, 0, 0}},
		{physics: property.Map{"torque": vector{0, 0, 5}}, spin: vector{0, 0, 3}},
		{physics: property.Map{"torque": vector{5, 0, 5}, "locked_axes": []bool{true, false, false}}, spin: vector{0, 0, 3}},
		{physics: property.Map{"buoyancy": 0.5}, velocity: vector{0, 0, -4.9}},
		{physics: property.Map{"buoyancy": 0, "gravity": 2}, velocity: vector{0, 0, -19.6}},
		{act: func(o region.Object) error { return o.Push(vector{0, 30, 0}, vector{5, 0, 0}) }, velocity: vector{0, 3, 0}, spin: vector{3, 0, 0}},
		{act: func(o region.Object) error { return o.PushAt(vector{0, 10, 0}, vector{50.5, 50, 100}) }, velocity: vector{0, 1, 0}, spin: vector{0, 0, 3}},
	} {
		y := newYard(t, region.Config{})
		y.box("crate", vector{50, 50, 100}, metreCube, floatingKeys)
		if y.set("crate", region.Values{"physics": c.physics}); c.act != nil {
			y.with("crate", c.act)
		}
		y.restart()
		y.run(1)
		if got := y.state("crate"); got.Velocity.Sub(c.velocity).Len() > 0.02 || got.AngularVelocity.Sub(c.spin).Len() > 0.02 {
			t.Errorf("%+v: the velocity is %v and the spin %v", c, got.Velocity, got.AngularVelocity)
		}
	}
}

func TestQueriesWaitForTrueShapes(t *testing.T) {
	y := newYard(t, region.Config{})
	y.add("well", vector{50, 50, 30}, hollowBox(vector{10, 10, 2}))
	edit(t, y.Region, func(s *region.Scene) {
		if _, _, err := s.Ray(vector{50, 50, 40}, vector{50, 50, 0}, collision.Filter{}); !errors.Is(err, region.ErrNotReady) {
			t.Errorf("the first ray gave %v", err)
		}
	})
	if hit, found := y.ray(vector{50, 50, 40}, vector{50, 50, 0}); found {
		t.Errorf("a ray down the hole met %+v", hit)
	}
	y.with("well", func(well region.Object) error {
		s := well.Scene()
		ball, err := region.NewProbe("sphere", metreCube, vector{50, 50, 30}, mgl32.Quat{})
		check(t, err)
		rim, _, badRay := s.Ray(vector{54.5, 50, 40}, vector{54.5, 50, 0}, collision.Filter{})
		side, _, badSweep := s.Sweep(ball, vector{60, 50, 30}, collision.Filter{})
		floor, found, badDrop := s.Sweep(ball, vector{50, 50, 0}, collision.Filter{})
		inHole, badOverlap := s.Overlap(ball, collision.Filter{})
		ball.Position[0] = 54
		onWall, err := s.Overlap(ball, collision.Filter{})
		if distances := (vector{rim.Distance, side.Distance, floor.Distance}); distances.Sub(vector{9, 3.5, 8.5}).Len() > 0.02 || rim.Object != well ||
			rim.Part != well.ID() || side.Object != well || !found || !floor.Object.IsZero() || len(inHole) != 0 || len(onWall) != 1 {
			t.Errorf("ray %+v, sweeps %+v and %+v, overlaps %v and %v", rim, side, floor, inHole, onWall)
		}
		return errors.Join(err, badRay, badSweep, badDrop, badOverlap)
	})
}

func TestTerrainEditsWakeBodiesAndLast(t *testing.T) {
	y := newYard(t, region.Config{})
	y.box("crate", vector{32, 32, 21.5}, metreCube, physicalKeys)
	y.run(2)
	want := slices.Repeat([]float32{yardGround}, 256*256)
	for _, pit := range [][3]int{{28, 28, 8}, {253, 253, 3}} {
		x, south, side := pit[0], pit[1], pit[2]
		heights := make([]float32, side*side)
		for i := range heights {
			heights[i] = 15 + float32(i)/7000
			want[(south+i/side)*256+x+i%side] = heights[i]
		}
		edit(t, y.Region, func(s *region.Scene) { check(t, s.SetHeights(x, south, side, heights)) })
	}
	y.run(3)
	y.restart()
	y.run(1)
	y.wantAt("crate", vector{32, 32, 15.5}, 0.1)
	_, err := archive.Read(t.Context(), y.export("a.oar"), archive.Handler{Terrain: func(_ *archive.Region, got *terrain.Heightmap) error {
		if slices.Equal(got.Samples, want) {
			want = nil
		}
		return nil
	}})
	if err != nil || want != nil {
		t.Errorf("the exported terrain differs: %v", err)
	}
}

func TestTemporaryObjectsExpireUnlessSatOn(t *testing.T) {
	y := newYard(t, region.Config{})
	y.box("spark", vector{50, 50, 22}, metreCube, property.Map{"temporary": true})
	y.box("stool", vector{60, 50, 22}, metreCube, property.Map{"temporary": true})
	y.avatar("ann", vector{62, 50, yardGround})
	y.with("ann", func(o region.Object) error { return o.Sit(o.Scene().Named("stool")) })
	if y.run(59); y.state("spark") == nil {
		t.Error("it expired early")
	}
	if y.run(2); y.state("spark") != nil || y.state("stool") == nil {
		t.Error("after a minute the spark should be gone and the stool there")
	}
	y.with("ann", region.Object.Stand)
	if y.run(0.1); y.state("stool") != nil {
		t.Error("the empty stool stayed")
	}
}

func TestEdgeStopsOrKills(t *testing.T) {
	y := newYard(t, region.Config{})
	for i, name := range []string{"mover", "body", "doomed mover", "doomed body"} {
		y.box(name, vector{250, 10 + 10*float32(i), 50}, metreCube, property.Map{"physical": i%2 == 1, "buoyancy": 1, "die_at_edge": i > 1, "velocity": vector{10, 0, 0}})
	}
	y.run(1)
	y.restart()
	y.wantAt("mover", vector{255.5, 10, 50}, 0.01)
	y.wantAt("body", vector{255.5, 20, 50}, 0.01)
	if y.state("doomed mover") != nil || y.state("doomed body") != nil {
		t.Error("an object outlived the edge")
	}
}

func TestFreezeStopsAllButAvatars(t *testing.T) {
	y := newYard(t, region.Config{})
	y.box("body", vector{10, 10, 90}, metreCube, physicalKeys)
	y.box("mover", vector{20, 10, 90}, metreCube, property.Map{"velocity": vector{1, 0, 0}, "angular_velocity": vector{0, 0, 1}, "acceleration": vector{0, 1, 0}})
	y.box("lift", vector{30, 10, 90}, metreCube, nil)
	y.with("lift", func(o region.Object) error { return o.Play(region.Loop, region.Frame{Move: vector{2: 1}, Seconds: 1}) })
	y.box("wall", vector{40, 10, 90}, metreCube, nil)
	y.avatar("ann", vector{50, 10, yardGround})
	y.run(1)
	before := map[string]*linkset.Linkset{}
	for name, want := range map[string]bool{"body": true, "mover": true, "lift": true, "wall": false, "ann": false} {
		y.with(name, func(o region.Object) error {
			if before[name] = o.Linkset(); o.Freeze() != want || o.Freeze() {
				t.Errorf("freezing %s should change it once: %v", name, want)
			}
			return nil
		})
	}
	y.run(1)
	y.restart()
	y.run(1)
	for name, was := range before {
		if now := y.state(name); name != "ann" && (now.Position != was.Position || !now.Rotation.ApproxEqual(was.Rotation)) {
			t.Errorf("%s went on from %v to %v", name, was.Position, now.Position)
		}
	}
}

func TestUnusableNumbersAreRefused(t *testing.T) {
	y := newYard(t, region.Config{})
	y.box("crate", vector{50, 50, 30}, metreCube, physicalKeys)
	y.avatar("ann", vector{60, 50, yardGround})
	edit(t, y.Region, func(s *region.Scene) {
		crate, ann, before := s.Named("crate"), s.Named("ann"), s.StateHash()
		for _, bad := range []float32{notANumber, float32(math.Inf(1)), -3e38} {
			v, second := vector{1, bad, 1}, func(_ any, err error) error { return err }
			_, _, ray := s.Ray(v, vector{}, collision.Filter{})
			faults := map[string]error{
				"SetPosition": crate.SetPosition(v), "SetVelocity": crate.SetVelocity(v), "MoveTo": crate.MoveTo(v, 1e9), "Ray": ray,
				"Push": crate.Push(v, vector{}), "Push angular": crate.Push(vector{}, v), "PushAt": crate.PushAt(metreCube, v),
				"Steer": crate.Steer(v, 1, 0), "Steer speed": ann.Steer(metreCube, bad, 0), "SetHeights": s.SetHeights(0, 0, 3, v[:]),
				"Play": crate.Play(region.Once, region.Frame{Seconds: bad}), "Intend": ann.Intend(region.Intent{Direction: v.Vec2()}),
				"probe size":     second(region.NewProbe("box", v, metreCube, mgl32.Quat{})),
				"probe position": second(region.NewProbe("box", metreCube, v, mgl32.Quat{})),
				"probe rotation": second(region.NewProbe("box", metreCube, metreCube, mgl32.Quat{V: v})),
				"wander":         region.Wander.Attach(ann, region.WanderState{Speed: 1, Home: v}),
				"patrol":         region.Patrol.Attach(ann, region.PatrolState{Points: []vector{v}}),
			}
			for _, key := range []string{"velocity", "angular_velocity", "acceleration", "force", "torque"} {
				faults[key] = second(crate.Set(region.Values{"physics": {key: v}}))
			}
			for _, key := range []string{"buoyancy", "gravity", "density", "friction", "restitution"} {
				faults[key] = second(crate.Set(region.Values{"physics": {key: bad}}))
			}
			for name, err := range faults {
				if !errors.As(err, new(*property.Error)) {
					t.Errorf("%s with %v: %v", name, bad, err)
				}
			}
		}
		if s.StateHash() != before {
			t.Error("a refusal changed something")
		}
		if err := (region.Object{}).Steer(metreCube, 1, 0); !errors.Is(err, region.ErrGone) {
			t.Errorf("steering no object: %v", err)
		}
	})
}
