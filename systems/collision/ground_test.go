package collision

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
)

func crags(x, y float64) float64 { return level + 3*math.Sin(x*0.9)*math.Cos(y*1.3) + math.Mod(x*y, 2) }

func randomRotation(random *rand.Rand) mgl32.Quat {
	n := func() float32 { return float32(random.NormFloat64()) }
	return mgl32.Quat{W: n(), V: v3{n(), n(), n()}}.Normalize()
}

func TestNoneOfTenThousandBodiesEndsUnderTheHills(t *testing.T) {
	if skipUnderRace(t); testing.Short() {
		t.Skip("takes seconds")
	}
	s := newScene(t, options{ground: hills, workers: 2})
	bodies := s.scatter(10000)
	s.run(4)
	for _, e := range bodies {
		if s.clearance(e) < 0.2 {
			t.Fatalf("a body ended %v m above the ground at %v", s.clearance(e), s.at(e))
		}
	}
}

func TestDroppedBodiesSettleOnTheGround(t *testing.T) {
	skipUnderRace(t)
	for name, ground := range map[string]func(x, y float64) float64{"hills": hills, "crags": crags} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, options{ground: ground})
			random := rand.New(rand.NewPCG(7, 8))
			bodies := s.scatter(400)
			for _, e := range bodies {
				s.Position.Mut(e)[2] += 5
				s.Rotation.Set(e, randomRotation(random))
				s.Velocity.Set(e, v3{0, 0, -200 * random.Float32() * random.Float32()})
			}
			for range 110 {
				s.step()
				for _, e := range bodies {
					if s.clearance(e) < 0 {
						t.Fatalf("a body is under the ground at %v", s.at(e))
					}
				}
			}
			var awakeBoxes int
			for i, e := range bodies {
				if s.clearance(e) < 0.24 {
					t.Errorf("a body ended %v m above the ground at %v", s.clearance(e), s.at(e))
				}
				if i%2 == 0 && s.Awake.Has(e) {
					awakeBoxes++
				}
			}
			if awakeBoxes > 4 {
				t.Errorf("%d of 200 boxes are still awake", awakeBoxes)
			}
		})
	}
}

func TestBuriedBodiesComeUp(t *testing.T) {
	s := newScene(t, options{})
	bodies := map[ecs.Entity]float32{
		s.body(v3{50, 50, -40}, cube(1)): 0.5, s.body(v3{60, 50, 19.9}, ball(2)): 1, s.bot(v3{70, 50, 0}): 0.95,
		s.body(v3{80, 50, 10}, box(2, 2, 0.002)): 0.001, s.body(v3{90, 50, 10}, cube(1), box(3, 3, 1).at(0, 0, -1)): 1.5,
	}
	s.run(2)
	for e, want := range bodies {
		s.near("height", s.clearance(e), want, 0.005)
		s.wantAsleep(true, e)
	}
}

func TestLargeBodiesRestOnRidgesAndPeaks(t *testing.T) {
	s := newScene(t, options{ground: func(x, y float64) float64 {
		if x == 48 || x == 52 || (x == 98 || x == 102) && (y == 98 || y == 102) {
			return level + 2
		}
		return level
	}})
	plank, slab := s.body(v3{50, 50.5, 23}, box(9, 0.3, 0.2)), s.body(v3{100, 100, 23}, box(9, 9, 0.2))
	s.run(3)
	s.wantAsleep(true, plank, slab)
	s.near("the plank's height", s.at(plank)[2], level+2.1, 0.005)
	s.near("the slab's height", s.at(slab)[2], level+2.1, 0.005)
}

func TestLargeSlabSleepsOnAHilltop(t *testing.T) {
	s := newScene(t, options{ground: hills})
	e := s.body(v3{8 * math.Pi, 32 * math.Pi, 23}, box(12, 12, 0.5))
	s.run(20)
	s.wantAsleep(true, e)
	s.near("height", s.clearance(e), 0.25, 0.01)
}

func TestFastBodiesDoNotPassARidge(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, p := range []prim{ball(0.3), cube(0.3), box(2, 0.1, 0.3)} {
		for _, speed := range []float32{100, 1000} {
			s := newScene(t, options{ground: func(x, _ float64) float64 { return max(level, 220-200*math.Abs(x-100)) }})
			var bodies []ecs.Entity
			for i := range 60 {
				e := s.body(v3{70 + 20*random.Float32(), 10 + 4*float32(i), 25}, p)
				s.Solid.Remove(e)
				s.Rotation.Set(e, randomRotation(random))
				s.Velocity.Set(e, v3{speed, 0, 0})
				bodies = append(bodies, e)
			}
			s.run(0.5)
			for _, e := range bodies {
				if s.at(e)[0] > 100 || s.at(e)[2] > 200 {
					t.Errorf("%v at %v m/s passed to %v", p.Shape, speed, s.at(e))
				}
			}
		}
	}
}

func TestGroundHeight(t *testing.T) {
	s := newScene(t, options{ground: func(x, y float64) float64 { return x + 2*y }})
	for _, c := range []v3{{3, 4, 11}, {3.25, 4.5, 12.25}, {255.9, 0, 255}, {812, -5, 255}, {-1e30, 1e30, 510}} {
		s.near("height", s.system.GroundHeight(c[0], c[1]), c[2], 1e-4)
	}
}
