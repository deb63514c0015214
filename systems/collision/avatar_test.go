package collision

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

var footToCentre = v3{0, 0, component.AvatarHeight / 2}

func (s *scene) avatar(foot v3) ecs.Entity {
	return s.spawn(foot.Add(footToCentre), nil, s.Avatar, s.Footing, s.Awake, s.Velocity, s.AngularVelocity)
}

func (s *scene) foot(e ecs.Entity) v3 { return s.at(e).Sub(footToCentre) }

func (s *scene) steer(e ecs.Entity, x, y float32) { s.Avatar.Mut(e).Direction = mgl32.Vec2{x, y} }

// walker has found its feet, and is about to go east.
func (s *scene) walker(foot v3) ecs.Entity {
	e := s.avatar(foot)
	s.run(0.3)
	s.steer(e, 1, 0)
	return e
}

func TestGaitsHaveTheirSpeedsAtAnyRate(t *testing.T) {
	for _, hz := range []int{1, 11, 120} {
		for gait, want := range map[component.Gait]v3{component.Walk: {3.15}, component.Run: {5.12}, component.Fly: {12.6, 0, 16.4}} {
			s := newScene(t, options{hz: hz})
			e := s.avatar(v3{100, 100, level})
			s.step()
			s.Avatar.Set(e, component.Avatar{Direction: mgl32.Vec2{3, 0}, Climb: 1, Gait: gait})
			s.run(2)
			s.near("error of position", s.foot(e).Sub(v3{100, 100, level}).Sub(want.Mul(2)).Len(), 0, 0.01)
			s.near("error of velocity", s.velocity(e).Sub(want).Len(), 0, 0.01)
		}
	}
}

func TestAvatarJumpsAndLands(t *testing.T) {
	s := newScene(t, options{})
	floor := s.static(v3{100, 100, 30}, box(20, 20, 0.05))
	s.static(v3{105, 100, 32.6}, box(2, 2, 0.2))
	free, roofed := s.avatar(v3{100, 100, 300}), s.avatar(v3{105, 100, 30.1})
	s.run(9)
	for e, want := range map[ecs.Entity]float32{free: jumpSpeed * jumpSpeed / 2 / gravity, roofed: 0.565} {
		s.Avatar.Mut(e).Jump = true
		var highest float32
		for range 22 {
			s.step()
			highest = max(highest, s.foot(e)[2]-30.025)
		}
		s.near("height of the jump", highest, want, want/20)
		s.near("height after it", s.foot(e)[2], 30.025, 0.001)
		if got := *s.Footing.Get(e); !got.OnGround || got.On != floor {
			t.Errorf("footing %+v after a jump", got)
		}
	}
}

func TestAvatarClimbsStepsAndStairs(t *testing.T) {
	for height, climbs := range map[float32]bool{0.05: true, 0.3: true, 0.5: true, 0.65: false, 1.2: false} {
		s := newScene(t, options{})
		s.static(v3{110, 100, level + height/2}, box(16, 8, height))
		e := s.walker(v3{100, 100, level})
		s.run(2)
		if got := s.foot(e); climbs != (got[0] > 106.2) || climbs != (got[2] > level+height-0.001) || !climbs && got[0] > 101.8 {
			t.Errorf("at a step of %v m it got to %v", height, got)
		}
	}
	for _, gait := range []component.Gait{component.Walk, component.Run} {
		s := newScene(t, options{})
		stairs := []prim{box(20, 4, 0.1).at(16, 0, 4.95)}
		for i := range 20 {
			stairs = append(stairs, box(0.3, 4, 0.05).at(0.15+0.3*float32(i), 0, 0.225+0.25*float32(i)))
		}
		s.static(v3{102, 100, level}, stairs...)
		e := s.walker(v3{100, 100, level})
		s.Avatar.Mut(e).Gait = gait
		for _, want := range []float32{level + 5, level} {
			for range 33 {
				if s.step(); !s.Footing.Get(e).OnGround {
					t.Fatalf("it left the stairs at %v", s.foot(e))
				}
			}
			s.near("height", s.foot(e)[2], want, 0.001)
			s.steer(e, -1, 0)
		}
	}
}

func TestAvatarOnSlopes(t *testing.T) {
	for _, name := range []string{"ground", "box", "mesh"} {
		for degrees, climbs := range map[float64]bool{20: true, 45: true, 60: false, 80: false} {
			slope := math.Tan(degrees * math.Pi / 180)
			var o options
			if name == "ground" {
				o.ground = func(x, _ float64) float64 { return level + max(x-102, 0)*slope }
			}
			s := newScene(t, o)
			if ramp := box(100, 20, 0.002); name != "ground" {
				if name == "mesh" {
					ramp = s.sheet(40).sized(100, 20, 1)
				}
				s.static(v3{102, 100, level}, ramp.turned(-float32(degrees), v3{0, 1}))
			}
			placed := s.avatar(v3{105, 105, level + 3*float32(slope) + 2})
			e := s.walker(v3{100, 100, level})
			s.run(4)
			if got := s.foot(e); climbs != (got[0] > 112) || !climbs && got[2] > level+0.3 {
				t.Errorf("on %s at %v degrees it walked to %v", name, degrees, got)
			}
			before := s.foot(placed)
			s.run(3)
			if got := s.foot(placed); got != before || climbs && math.Abs(float64(got[0]-105)) > 0.2 || !climbs && got[2] > level+0.3 {
				t.Errorf("on %s at %v degrees it stood at %v and then %v", name, degrees, before, got)
			}
			s.wantAsleep(true, placed)
		}
	}
}

func TestAvatarPassesDoorwayAndCurtainButNotTheWall(t *testing.T) {
	s := newScene(t, options{})
	s.static(v3{105, 100, level + 1.5},
		s.primOf(linkset.KindBox, 0.6).sized(5, 4, 0.2).turned(90, v3{0, 1}),
		box(0.2, 4, 4).as(component.ShapeNone).at(0, 4, 0), box(0.2, 4, 4).at(0, 8, 0))
	passes := map[ecs.Entity]bool{}
	for y, want := range map[float32]bool{100: true, 98.4: false, 101.6: false, 104: true, 108: false} {
		e := s.avatar(v3{100, y, level})
		s.steer(e, 1, 0)
		passes[e] = want
	}
	s.run(4)
	for e, want := range passes {
		if got := s.foot(e); want && got[0] < 112 || !want && math.Abs(float64(got[0]-104.59)) > 0.01 {
			t.Errorf("an avatar got to %v; passing should be %v", got, want)
		}
	}
}

func TestAvatarSlidesAlongWallsAndStopsInCorners(t *testing.T) {
	s := newScene(t, options{})
	s.static(v3{102, 100, 25}, s.sheet(30).sized(20, 30, 1).turned(90, v3{0, 1}))
	s.static(v3{100, 110, 22}, box(10, 0.2, 4))
	e := s.walker(v3{101, 100, level})
	s.steer(e, 0.6, 0.8)
	s.run(2)
	s.near("progress along the wall", s.foot(e)[1]-100, 2*0.8*3.15, 0.02)
	s.run(3)
	s.near("distance from the corner", s.foot(e).Sub(v3{101.69, 109.59, level}).Len(), 0, 0.01)
}

func TestAvatarRidesPlatforms(t *testing.T) {
	for _, c := range []struct{ velocity, spin, want v3 }{
		{velocity: v3{8, 1}, want: v3{34, 4}}, {velocity: v3{0, 0, 6}, want: v3{2, 0, 24}},
		{velocity: v3{0, 0, -9}, want: v3{2, 0, -36}}, {spin: v3{0, 0, math.Pi * 5 / 8}, want: v3{0, 2}},
	} {
		s := newScene(t, options{})
		platform := s.mover(v3{100, 100, 100}, v3{}, box(6, 6, 0.2))
		e := s.avatar(v3{102, 100, 100.3})
		s.run(2)
		s.Velocity.Set(platform, c.velocity)
		s.AngularVelocity.Set(platform, c.spin)
		s.run(4)
		s.near("error of position", s.foot(e).Sub(v3{100, 100, 100.1}).Sub(c.want).Len(), 0, 0.01)
		s.near("error of facing", s.Rotation.Get(e).Rotate(v3{1}).Sub(s.Rotation.Get(platform).Rotate(v3{1})).Len(), 0, 0.01)
		if s.Footing.Get(e).On != platform {
			t.Errorf("footing %+v", *s.Footing.Get(e))
		}
	}
}

func TestMoversAndHeavyBodiesShoveASleepingAvatar(t *testing.T) {
	s := newScene(t, options{})
	a, b := s.avatar(v3{100, 100, level}), s.avatar(v3{100, 120, level})
	s.run(1)
	s.wantAsleep(true, a, b)
	walls := map[ecs.Entity]ecs.Entity{
		a: s.mover(v3{90, 100, 22}, v3{15}, box(0.05, 4, 4)), b: s.floater(v3{90, 120, 22.1}, v3{8}, box(1, 4, 4)),
	}
	s.run(3)
	for e, wall := range walls {
		s.near("lead on the wall", s.at(e)[0]-s.at(wall)[0], 0.6, 0.3)
	}
}

func TestAvatarPushesOnlyLightBodies(t *testing.T) {
	s := newScene(t, options{})
	light, heavy := s.body(v3{102, 100, 20.25}, cube(0.5)), s.body(v3{103, 110, 21}, cube(2))
	a, b := s.avatar(v3{100, 100, level}), s.avatar(v3{100, 110, level})
	s.run(2)
	s.steer(a, 1, 0)
	s.steer(b, 1, 0)
	s.run(3)
	if s.at(light)[0] < 107 || s.at(a)[0] < 106 || s.at(a)[0] > s.at(light)[0] {
		t.Errorf("the avatar is at %v and the light box at %v", s.at(a), s.at(light))
	}
	s.near("the heavy box's place", s.at(heavy)[0], 103, 0.001)
	s.near("the other avatar's place", s.at(b)[0], 101.69, 0.01)

	s.steer(b, 0, 0)
	thrown := s.floater(v3{95, 110, 21}, v3{20}, ball(0.3))
	s.run(1)
	s.near("where a thrown ball stopped", s.at(thrown)[0], 101.24, 0.02)
}

func TestAvatarsKeepApart(t *testing.T) {
	s := newScene(t, options{})
	var all []ecs.Entity
	for range 10 {
		all = append(all, s.avatar(v3{100, 100, level}))
	}
	s.run(3)
	for tick := range 55 {
		for i, e := range all {
			for _, other := range all[:i] {
				if distance := s.at(e).Sub(s.at(other)).Len(); distance < 0.55 {
					t.Fatalf("tick %d: two avatars are %v apart", tick, distance)
				}
			}
			toward := v3{100, 100}.Sub(s.at(e))
			s.steer(e, toward[0], toward[1])
		}
		s.step()
	}
}

func TestAvatarStopsAtTheEdge(t *testing.T) {
	s := newScene(t, options{})
	e := s.walker(v3{254, 100, level})
	s.run(2)
	s.near("place", s.at(e)[0], regionSize-component.AvatarRadius, 0.001)
	s.near("speed", s.velocity(e).Len(), 0, 0)
	s.near("count of the stopped", float32(len(s.system.Stopped())), 1, 0)
}

func TestStandingAvatarCostsNothingUntilDisturbed(t *testing.T) {
	s := newScene(t, options{})
	floor := s.static(v3{100, 100, 30}, box(4, 4, 1))
	e := s.avatar(v3{100, 100, 31})
	s.run(2)
	s.steer(e, 0, 0)
	if visited := s.system.Run(&s.tick); visited != 0 {
		t.Errorf("%d entities were visited", visited)
	}
	s.must(s.system.ApplyImpulse(e, v3{0, 0, 4 * avatarMass}, v3{}))
	s.run(0.4)
	s.near("height after a push", s.foot(e)[2], 31.3, 0.05)
	s.run(2)
	s.wantAsleep(true, e)
	s.World.Destroy(floor)
	s.run(2)
	s.near("height after its floor went", s.foot(e)[2], level, 0.001)

	s.Asleep.Remove(e)
	s.Awake.Remove(e)
	s.Kinematic.Add(e)
	s.Position.Set(e, v3{100, 100, 50})
	s.run(1)
	s.near("height while seated", s.at(e)[2], 50, 0)
	s.Kinematic.Remove(e)
	s.Awake.Add(e)
	s.run(3)
	s.near("height after standing up", s.foot(e)[2], level, 0.001)
}

func TestAvatarWaitsForGeometry(t *testing.T) {
	s := newScene(t, options{})
	s.withheld = true
	s.static(v3{100, 100, 30}, s.hullCube().sized(4, 4, 1))
	e := s.avatar(v3{100, 100, 40})
	s.run(3)
	if got := s.foot(e)[2]; got < 30.5 || s.Footing.Get(e).OnGround {
		t.Fatalf("it did not wait, and is at %v", got)
	}
	s.withheld = false
	s.run(1)
	s.near("height", s.foot(e)[2], 30.5, 0.001)
}

func TestAvatarsNeverLeaveAClutteredRoom(t *testing.T) {
	skipUnderRace(t)
	for seed := range uint64(6) {
		s, random := newScene(t, options{hz: []int{11, 3, 45}[seed%3]}), rand.New(rand.NewPCG(seed, 1))
		centre := v3{100, 100, 50}
		within := func(reach float32) v3 { return centre.Add(randomRotation(random).V.Mul(reach)) }
		wall := []prim{box(13, 13, 0.02), s.sheet(9).sized(13, 13, 1)}[seed%2]
		for _, side := range []float32{-6, 6} {
			s.static(centre, wall.at(0, 0, side), wall.turned(90, v3{1}).at(0, side, 0), wall.turned(90, v3{0, 1}).at(side, 0, 0))
		}
		for _, p := range s.assortment() {
			p = p.sized(0.3+2*random.Float32(), 0.3+2*random.Float32(), 0.3+2*random.Float32())
			s.Rotation.Set(s.static(within(5).Sub(v3{0, 0, 2}), p), randomRotation(random))
			s.body(within(4), p)
		}
		var avatars []ecs.Entity
		for range 12 {
			avatars = append(avatars, s.avatar(within(3.5)))
		}
		for range int(30 / s.tick.Step) {
			for _, e := range avatars {
				if heading := randomRotation(random).V.Mul(2); random.Float32() < s.tick.Step {
					s.Avatar.Set(e, component.Avatar{Direction: heading.Vec2(), Climb: heading[2], Gait: component.Gait(random.IntN(3)), Jump: random.IntN(2) == 0})
				}
			}
			s.step()
			for _, e := range avatars {
				if !vec.From(s.at(e).Sub(centre)).Within(5.75) {
					t.Fatalf("seed %d, tick %d: an avatar is at %v", seed, s.tick.Number, s.at(e))
				}
			}
		}
	}
}

func TestAvatarGetsOutOfWhatItIsPutIn(t *testing.T) {
	s := newScene(t, options{})
	s.static(v3{100, 100, level + 1}, box(0.2, 8, 4))
	s.static(v3{120, 100, level + 1}, box(0.2, 8, 4).at(0.3, 0, 0), box(0.2, 8, 4).at(-0.3, 0, 0), box(4, 8, 1).at(0, 0, 1))
	pushed, trapped := s.avatar(v3{100.05, 100, level}), s.avatar(v3{120, 100, level})
	s.run(1)
	s.steer(trapped, 1, 0)
	s.run(3)
	s.near("place beside the wall", s.at(pushed)[0], 100.41, 0.01)
	if s.at(trapped)[0] < 124 {
		t.Errorf("the trapped avatar is at %v", s.at(trapped))
	}
}

func TestAvatarJumpsOutOfACleftButNotOffTheAir(t *testing.T) {
	for _, hz := range []int{11, 120} {
		s := newScene(t, options{hz: hz})
		s.static(v3{100, 100, 30}, box(8, 8, 0.1).turned(70, v3{0, 1}), box(8, 8, 0.1).turned(-70, v3{0, 1}))
		wedged, falling := s.avatar(v3{100, 100, 33}), s.avatar(v3{50, 50, 200})
		for range 3 * hz {
			s.Avatar.Mut(falling).Jump = true
			s.step()
		}
		s.near("the fall", 200-s.foot(falling)[2], gravity*9/2, 0.05)
		s.near("speed in the cleft", s.velocity(wedged).Len(), 0, 0.1)
		before := s.at(wedged)[2]
		s.Avatar.Mut(wedged).Jump = true
		s.run(0.55)
		s.near("height of the jump", s.at(wedged)[2]-before, 1.54, 0.1)
	}
}
