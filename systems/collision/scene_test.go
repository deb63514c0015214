package collision

import (
	"math"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/vec"
	"github.com/heartland-sim/heartland/systems/kinematics"
)

const (
	regionSize = 256
	level      = 20 // the height of flat ground
)

type v3 = mgl32.Vec3

// scene is a region with only kinematics and collision, stepped by hand.
type scene struct {
	*component.Tables
	tb         testing.TB
	system     *System
	tick       systems.Tick
	kinematics *kinematics.System
	// catalogue holds geometry by number. Unless withheld, it is provided a tick after it is wanted.
	catalogue []*Geometry
	withheld  bool
}

type options struct {
	ground      func(x, y float64) float64
	hz, workers int
	noSleep     bool
}

func hills(x, y float64) float64 { return level + 2*math.Sin(x/16)*math.Cos(y/16) }

func newScene(tb testing.TB, o options) *scene {
	heights := make([]float32, regionSize*regionSize)
	for i := range heights {
		heights[i] = level
		if o.ground != nil {
			heights[i] = float32(o.ground(float64(i%regionSize), float64(i/regionSize)))
		}
	}
	if o.hz == 0 {
		o.hz = 11
	}
	world := ecs.NewWorld()
	s := &scene{Tables: component.Register(world), tb: tb}
	s.system = New(s.Tables, Config{Width: regionSize, Depth: regionSize, Heights: heights, NoSleep: o.noSleep})
	s.tick = systems.Tick{Step: 1 / float32(o.hz), Workers: systems.NewWorkers(o.workers), Changes: ecs.NewBuffer(world)}
	s.kinematics = kinematics.New(s.Tables)
	tb.Cleanup(s.tick.Workers.Close)
	return s
}

func (s *scene) step() {
	if !s.withheld {
		s.provide()
	}
	s.moveKinematics()
	s.collide()
}

func (s *scene) moveKinematics() { s.kinematics.Run(&s.tick) }

func (s *scene) collide() {
	s.tick.Number++
	s.system.Run(&s.tick)
	if err := s.tick.Changes.Apply(); err != nil {
		s.tb.Fatal(err)
	}
}

func (s *scene) run(seconds float32) {
	for range int(seconds/s.tick.Step + 0.5) {
		s.step()
	}
}

// skipUnderRace is for long tests that the race detector would only slow down.
func skipUnderRace(t *testing.T) {
	t.Helper()
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("too slow under the race detector")
	}
}

type prim struct {
	component.Local
	component.Shape
	component.Surface
}

func box(x, y, z float32) prim {
	return prim{
		component.Local{Rotation: mgl32.QuatIdent()},
		component.Shape{Kind: component.ShapeBox, Size: v3{x, y, z}},
		component.Surface{Friction: 0.6, Density: 1000},
	}
}

func cube(size float32) prim { return box(size, size, size) }

func ball(diameter float32) prim {
	p := cube(diameter)
	p.Kind = component.ShapeSphere
	return p
}

func (p prim) at(x, y, z float32) prim { p.Position = v3{x, y, z}; return p }
func (p prim) dense(d float32) prim    { p.Density = d; return p }
func (p prim) made(friction, restitution float32) prim {
	p.Friction, p.Restitution = friction, restitution
	return p
}

func (s *scene) spawn(at v3, prims []prim, more ...ecs.Kind) ecs.Entity {
	e := s.World.Create(append(more, s.Position, s.Rotation, s.Bounds, s.Spawned, s.Solid, s.PartOf.AsParent())...)
	s.Position.Set(e, at)
	s.Rotation.Set(e, mgl32.QuatIdent())
	parts, err := s.PartOf.CreateChildren(e, len(prims), s.Local, s.Shape, s.Surface)
	if err != nil {
		s.tb.Fatal(err)
	}
	for i, p := range prims {
		s.Local.In(parts)[i], s.Shape.In(parts)[i], s.Surface.In(parts)[i] = p.Local, p.Shape, p.Surface
	}
	s.Refit(e)
	return e
}

func (s *scene) static(at v3, prims ...prim) ecs.Entity { return s.spawn(at, prims) }

func (s *scene) mover(at, velocity v3, prims ...prim) ecs.Entity {
	e := s.spawn(at, prims, s.Kinematic, s.Velocity, s.AngularVelocity)
	s.Velocity.Set(e, velocity)
	return e
}

func (s *scene) body(at v3, prims ...prim) ecs.Entity {
	e := s.spawn(at, prims, s.Body, s.Awake, s.Velocity, s.AngularVelocity)
	s.Body.Set(e, component.Body{GravityScale: 1})
	return e
}

// floater is a body with no weight.
func (s *scene) floater(at, velocity v3, prims ...prim) ecs.Entity {
	e := s.body(at, prims...)
	s.Body.Set(e, component.Body{})
	s.Velocity.Set(e, velocity)
	return e
}

func (s *scene) bot(at v3) ecs.Entity {
	e := s.body(at, box(0.45, 0.6, 1.9).made(0, 0))
	s.Body.Mut(e).Locked = allAxes
	return e
}

func (s *scene) walk(bot ecs.Entity, x, y float32) {
	v := s.Velocity.Mut(bot)
	v[0], v[1] = x, y
}

func (s *scene) at(e ecs.Entity) v3       { return *s.Position.Get(e) }
func (s *scene) velocity(e ecs.Entity) v3 { return *s.Velocity.Get(e) }

func (s *scene) clearance(e ecs.Entity) float32 {
	p := s.at(e)
	return p[2] - s.system.GroundHeight(p[0], p[1])
}

func (s *scene) near(what string, got, want, tolerance float32) {
	s.tb.Helper()
	if !(vec.Abs(got-want) <= tolerance) {
		s.tb.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func (s *scene) wantAsleep(want bool, bodies ...ecs.Entity) {
	s.tb.Helper()
	for _, e := range bodies {
		if s.Asleep.Has(e) != want || s.Awake.Has(e) == want {
			s.tb.Fatalf("body %v at %v, moving at %v: asleep is %v, want %v", e, s.at(e), s.velocity(e), s.Asleep.Has(e), want)
		}
	}
}
