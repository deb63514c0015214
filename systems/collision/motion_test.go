package collision

import (
	"fmt"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

func TestFreeFallAtAnyRate(t *testing.T) {
	for _, hz := range []int{1, 7, 11, 45, 60, 120} {
		for _, scale := range []float32{1, 0.25, -1} {
			s := newScene(t, options{hz: hz})
			e := s.body(v3{100, 100, 200}, cube(0.5))
			s.Body.Mut(e).GravityScale = scale
			s.run(1)
			s.near(fmt.Sprint("fall at ", hz, " Hz"), 200-s.at(e)[2], 4.9*scale, 0.002)
			s.near("speed", s.velocity(e)[2], -9.8*scale, 0.002)
		}
	}
}

func TestCollisionsKeepMomentum(t *testing.T) {
	for name, form := range map[string]func(float32) prim{"balls": ball, "boxes": cube} {
		for _, bounce := range []float32{0, 0.7, 1} {
			t.Run(fmt.Sprint(name, bounce), func(t *testing.T) {
				s := newScene(t, options{})
				light := s.floater(v3{100, 100, 50}, v3{8, 0, 0}, form(1).made(0.5, bounce))
				heavy := s.floater(v3{110, 100, 50}, v3{}, form(1).made(0.5, 1).dense(3000))
				s.run(1)
				s.wantAsleep(true, heavy)
				s.run(1)
				s.near("momentum", s.velocity(light)[0]+3*s.velocity(heavy)[0], 8, 0.01)
				s.near("parting speed", s.velocity(heavy)[0]-s.velocity(light)[0], 8*bounce, 0.08)
			})
		}
	}
}

func TestGlancingBlowKeepsMomentumAndSpinsTheTarget(t *testing.T) {
	s := newScene(t, options{})
	a := s.floater(v3{100, 100.8, 50}, v3{5, 0, 0}, ball(1))
	b := s.floater(v3{103, 100, 50}, v3{}, box(0.5, 2, 0.5))
	s.run(1)
	massA, massB := float32(10*math.Pi/6), float32(5)
	momentum := s.velocity(a).Mul(massA).Add(s.velocity(b).Mul(massB))
	s.near("change of momentum", momentum.Sub(v3{5 * massA, 0, 0}).Len(), 0, 0.05)
	if spin := s.AngularVelocity.Get(b)[2]; spin > -1 {
		t.Errorf("the bar spins at %v, want clockwise", spin)
	}
}

func TestBounceHeight(t *testing.T) {
	for _, p := range []prim{ball(0.5), cube(0.5)} {
		for _, drop := range []float32{1, 2.3, 10} {
			s := newScene(t, options{hz: 55})
			s.static(v3{100, 100, 49.5}, box(10, 10, 1).made(0.5, 0.9))
			e := s.body(v3{100, 100, 50.25 + drop}, p.made(0.5, 0.8))
			for n := 0; s.velocity(e)[2] <= 0 && n < 200; n++ {
				s.step()
			}
			for s.velocity(e)[2] > 0 {
				s.step()
			}
			want := drop * 0.72 * 0.72
			s.near("bounce", s.at(e)[2]-50.25, want, 0.02*want)
		}
	}
}

func TestSlopes(t *testing.T) {
	const angle = 0.5
	sin, cos := float32(math.Sin(angle)), float32(math.Cos(angle))
	for name, c := range map[string]struct {
		prim         prim
		acceleration float32
	}{
		"slides": {cube(0.5).made(0.3, 0), gravity * (sin - 0.3*cos)},
		"glides": {cube(0.5).made(0, 0), gravity * sin},
		"sticks": {cube(0.5).made(1.2, 0), 0},
		"rolls":  {ball(0.5).made(1, 0), gravity * sin * 5 / 7},
	} {
		for _, ramp := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ramp=", ramp), func(t *testing.T) {
				tilt, normal, start := mgl32.QuatRotate(angle, v3{0, 1, 0}), v3{sin, 0, cos}, v3{100, 100.3, 200}
				s := newScene(t, options{ground: func(x, _ float64) float64 { return 200 - (x-100)*math.Tan(angle) }})
				if ramp {
					start[2] += 50
					s.Rotation.Set(s.static(start.Sub(normal.Mul(0.5)), box(60, 10, 1).made(groundFriction, 0)), tilt)
				}
				start = start.Add(normal.Mul(0.25))
				e := s.body(start, c.prim)
				s.Rotation.Set(e, tilt)
				s.run(2)
				s.near("distance", s.at(e).Sub(start).Len(), 2*c.acceleration, 0.06*c.acceleration+0.005)
			})
		}
	}
}

func TestStackOfTenStandsAndSleeps(t *testing.T) {
	skipUnderRace(t)
	for _, noSleep := range []bool{false, true} {
		s := newScene(t, options{noSleep: noSleep})
		var stack []ecs.Entity
		for i := range 10 {
			e := s.body(v3{100 + 0.02*float32(i%3), 100 - 0.02*float32(i%2), level + 0.26 + 0.51*float32(i)}, cube(0.5).made(0.6, 0.5))
			s.Rotation.Set(e, mgl32.QuatRotate(0.2*float32(i%4), v3{0, 0, 1}))
			stack = append(stack, e)
		}
		s.run(3)
		s.wantAsleep(!noSleep, stack...)
		s.run(57)
		s.near("height of the top", s.at(stack[9])[2], level+4.75, 0.03)
		s.near("drift of the top", s.at(stack[9]).Sub(v3{100, 99.98, 0}).Vec2().Len(), 0, 0.03)
		s.near("speed of the top", s.velocity(stack[9]).Len(), 0, stillSpeed)
	}
}

func TestFastBodiesDoNotPassAThinWall(t *testing.T) {
	for _, p := range []prim{ball(0.1), cube(0.1)} {
		for _, speed := range []float32{10, 100, 1000} {
			for _, start := range []float32{90, 91.7, 93.2, 95.3, 97.9, 99.1} {
				s := newScene(t, options{})
				if start < 92 {
					s.static(v3{100, 100, 50}, box(0.05, 200, 50))
				} else {
					s.mover(v3{100, 100, 50}, v3{}, box(0.05, 200, 50))
				}
				e := s.floater(v3{start, 100, 50}, v3{speed, speed / 10, 0}, p)
				s.Rotation.Set(e, mgl32.QuatRotate(start, v3{1, 2, 3}.Normalize()))
				s.run(max(0.2, 20/speed))
				if s.at(e)[0] > 100 {
					t.Errorf("shape %v at %v m/s from %v passed to %v", p.Kind, speed, start, s.at(e))
				}
			}
		}
	}
}

func TestStruckBodyDoesNotPassAThinWall(t *testing.T) {
	s := newScene(t, options{})
	s.static(v3{100, 100, 50}, box(0.05, 10, 10))
	target := s.floater(v3{99.5, 100, 50}, v3{}, ball(0.1))
	bullet := s.floater(v3{90.2, 100, 50}, v3{100, 0, 0}, ball(0.1).dense(20000))
	s.run(1)
	if s.at(target)[0] > 100 || s.at(bullet)[0] > 100 {
		t.Errorf("the target is at %v and the bullet at %v, want both before the wall", s.at(target), s.at(bullet))
	}
}

func TestFastBodyMissesWhatItPasses(t *testing.T) {
	for _, p := range []prim{ball(0.5), cube(0.5)} {
		s := newScene(t, options{})
		s.static(v3{100, 100.8, 50}, cube(1))
		s.static(v3{110, 99.2, 50}, ball(1))
		e := s.floater(v3{90, 100, 50}, v3{100, 0, 0}, p)
		s.run(1)
		s.near("change of velocity", s.velocity(e).Sub(v3{100, 0, 0}).Len(), 0, 0.001)
	}
}

func TestNothingSnagsOnSeams(t *testing.T) {
	for _, height := range []float32{level, 3000} {
		for _, p := range []prim{ball(0.5), cube(0.5)} {
			for _, speed := range []float32{0.5, 3, 20} {
				s := newScene(t, options{})
				for x := 0; x < 50 && height != level; x++ {
					s.static(v3{100 + float32(x), 100, height - 0.1}, box(1, 30, 0.2))
				}
				e := s.body(v3{100, 100, height + 0.25}, p.made(0, 0))
				s.Velocity.Set(e, v3{speed, speed / 4, 0})
				s.run(2)
				s.near(fmt.Sprint("change of velocity of shape ", p.Kind, " at ", speed, " m/s, ", height, " m up"),
					s.velocity(e).Sub(v3{speed, speed / 4, 0}).Len(), 0, 0.01+0.002*speed)
			}
		}
	}
}

func TestCompoundTurnsAboutItsCentreOfMass(t *testing.T) {
	s := newScene(t, options{})
	curtain := cube(3).at(0, 5, 0)
	curtain.Kind = component.ShapeNone
	e := s.floater(v3{100, 100, 50}, v3{}, cube(1), cube(1).at(4, 0, 0).dense(3000), curtain)
	s.AngularVelocity.Set(e, v3{0, 0, math.Pi})
	s.run(1)
	s.near("distance from the far side of the centre", s.at(e).Sub(v3{106, 100, 50}).Len(), 0, 0.005)

	c := s.system.bodies[0].collider
	s.near("mass", 1/c.inverseMass, 40, 0.001)
	s.near("moment about Z", 1/c.inverseInertia.Z.Z, 40.0/6+10*9+30*1, 0.1)
}

func TestTableRestsOnItsLegsOverAnObstacle(t *testing.T) {
	s := newScene(t, options{})
	s.static(v3{100, 100, level + 0.25}, cube(0.5))
	table := []prim{box(2, 2, 0.1)}
	for _, corner := range [][2]float32{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}} {
		table = append(table, box(0.1, 0.1, 1).at(0.9*corner[0], 0.9*corner[1], -0.55))
	}
	e := s.body(v3{100, 100, level + 2}, table...)
	top := s.body(v3{100.3, 100, level + 3}, cube(0.4))
	s.run(3)
	s.wantAsleep(true, e, top)
	s.near("the table's height", s.clearance(e), 1.05, 0.005)
	s.near("the box's height", s.clearance(top), 1.3, 0.01)
}

func TestLockedAxes(t *testing.T) {
	s := newScene(t, options{ground: hills})
	e := s.body(v3{100, 100, 24}, box(1, 0.5, 2), cube(0.5).at(1, 1, 1))
	s.Body.Mut(e).Locked = component.AxisX | component.AxisY
	s.AngularVelocity.Set(e, v3{1, 2, 3})
	s.run(3)
	q := s.Rotation.Get(e)
	if q.V[0] != 0 || q.V[1] != 0 || vec.Abs(q.V[2]) < 0.1 {
		t.Errorf("the rotation is %v, want one about Z alone", *q)
	}
}

func TestBotWalksOverHillsAndAlongAWall(t *testing.T) {
	s := newScene(t, options{ground: hills})
	s.static(v3{120, 128, 20}, box(1, 256, 30))
	bot := s.bot(v3{100, 50, 24})
	s.run(1)
	for range 220 {
		s.walk(bot, 2.2, 2.2)
		s.step()
		s.near("height", s.clearance(bot), 0.98, 0.04)
	}
	s.near("x", s.at(bot)[0], 119.5-0.225, 0.01)
	s.near("y", s.at(bot)[1], 94, 1)
	if *s.Rotation.Get(bot) != mgl32.QuatIdent() {
		t.Errorf("the bot turned to %v", *s.Rotation.Get(bot))
	}
}

func TestBotSlidesAlongAWallOfManyPrims(t *testing.T) {
	for _, speed := range []float32{0.7, 2.2, 5} {
		s := newScene(t, options{})
		for y := range 60 {
			s.static(v3{120, 50 + float32(y), 25}, box(0.2, 1, 4))
			s.static(v3{119, 50 + float32(y), 23}, box(2, 1, 0.2))
		}
		bot := s.bot(v3{119.6, 51, 24.05})
		for range 110 {
			s.walk(bot, speed, speed)
			s.step()
		}
		s.near("distance from its place", s.at(bot).Sub(v3{119.675, 51 + 10*speed, 24.05}).Len(), 0, 0.02)
	}
}

func TestPhantomsAndBodiesWithoutShape(t *testing.T) {
	s := newScene(t, options{})
	nothing := cube(1)
	nothing.Kind = component.ShapeNone
	s.Solid.Remove(s.static(v3{100, 100, 25}, box(5, 5, 1)))
	s.Solid.Remove(s.mover(v3{100, 100, 24}, v3{}, box(5, 5, 1)))
	s.static(v3{100, 100, 23}, nothing)
	s.static(v3{110, 100, 25}, box(5, 5, 1))
	solid, ghost, shapeless := s.body(v3{100, 100, 30}, cube(1)), s.body(v3{110, 100, 30}, cube(1)), s.body(v3{111, 100, 30}, nothing)
	under := s.body(v3{110, 100, level + 0.5}, cube(1))
	s.Solid.Remove(ghost)
	s.run(4)
	s.wantAsleep(true, solid, ghost, shapeless, under)
	s.near("the solid body's height", s.clearance(solid), 0.5, 0.005)
	s.near("the phantom body's height", s.clearance(ghost), 0.5, 0.005)
	s.near("the shapeless body's height", s.clearance(shapeless), standInRadius, 0.005)
}

func TestMoversCarryAndPush(t *testing.T) {
	s := newScene(t, options{})
	lift := s.mover(v3{50, 50, 30}, v3{1, 0, 1}, box(4, 4, 0.2))
	rider := s.body(v3{50, 50, 30.35}, cube(0.5))
	s.Velocity.Set(rider, v3{1, 0, 1})
	s.AngularVelocity.Set(s.mover(v3{100, 100, 30}, v3{}, box(10, 10, 0.2)), v3{0, 0, math.Pi / 10})
	turner := s.body(v3{103, 100, 30.35}, cube(0.5))
	plough := s.mover(v3{150, 150, level + 1}, v3{2, 0, 0}, box(0.2, 4, 2))
	crate := s.body(v3{160, 150, level + 0.25}, cube(0.5))
	s.run(3)
	s.wantAsleep(true, crate)
	s.run(7)
	s.near("the rider's distance from its place", s.at(rider).Sub(s.at(lift)).Sub(v3{0, 0, 0.35}).Len(), 0, 0.02)
	s.near("the distance from half a turn", s.at(turner).Sub(v3{97, 100, 30.35}).Len(), 0, 0.15)
	s.near("the crate's lead", s.at(crate)[0]-s.at(plough)[0], 0.35, 0.02)
}

func TestRubberBodiesInABinGainNoEnergy(t *testing.T) {
	s := newScene(t, options{})
	s.static(v3{100, 100, 29.5}, box(4, 4, 1).made(0.9, 0.95),
		box(1, 4, 40).at(-1.5, 0, 0).made(0.9, 0.95), box(1, 4, 40).at(1.5, 0, 0).made(0.9, 0.95),
		box(4, 1, 40).at(0, -1.5, 0).made(0.9, 0.95), box(4, 1, 40).at(0, 1.5, 0).made(0.9, 0.95))
	var bodies []ecs.Entity
	for i := range 54 {
		at := v3{99.4 + 0.58*float32(i%3) + 0.01*float32(i%5), 99.4 + 0.58*float32(i/3%3) + 0.01*float32(i%4), 32 + 0.7*float32(i/9)}
		bodies = append(bodies, s.body(at, boxOrBall(i).made(0.9, 0.95)))
	}
	energy := func() (sum float32) {
		for i, e := range bodies {
			sum += []float32{1, math.Pi / 6}[i%2] * (gravity*(s.at(e)[2]-30) + s.velocity(e).LenSqr()/2)
		}
		return sum
	}
	start := energy()
	for range 110 {
		if s.step(); energy() > 1.01*start {
			t.Fatalf("the energy rose from %v to %v by tick %d", start, energy(), s.tick.Number)
		}
	}
	s.wantAsleep(true, bodies...)
}

func TestWallOfBoxesStandsAndSleeps(t *testing.T) {
	skipUnderRace(t)
	s := newScene(t, options{})
	var wall []ecs.Entity
	for i := range 300 {
		course := i / 30
		wall = append(wall, s.body(v3{100 + 0.51*float32(i%30), 100 + 0.01*float32(i%7%3), level + 0.26 + 0.51*float32(course)}, cube(0.5)))
	}
	s.run(6)
	s.wantAsleep(true, wall...)
	s.near("height of the top", s.at(wall[299])[2], level+4.75, 0.02)
}

func TestStruckBodyDoesNotPassALighterOne(t *testing.T) {
	for _, offset := range []float32{0, 0.3} {
		s := newScene(t, options{})
		s.floater(v3{90.2, 100, 50}, v3{100, 0, 0}, cube(0.5).dense(20000))
		struck := s.floater(v3{99, 100, 50}, v3{}, cube(0.5))
		light := s.floater(v3{99.8, 100 + offset, 50}, v3{}, ball(0.2))
		s.run(0.5)
		if s.at(light)[0] < s.at(struck)[0] && offset == 0 || s.velocity(light).Len() < 20 {
			t.Errorf("the light body is at %v, moving at %v, and the struck one at %v", s.at(light), s.velocity(light), s.at(struck))
		}
	}
}
