package collision

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
)

func TestSameStateAtAnyWorkerCount(t *testing.T) {
	var want uint64
	counts := []int{1, 2, 8}
	if testing.Short() {
		counts = counts[:2]
	}
	for _, workers := range counts {
		s := newScene(t, options{ground: hills, workers: workers})
		s.build(100)
		s.traffic(100, true)
		s.scatter(150)
		pile := s.pile(490, 7)
		s.body(v3{120, 120, 32}, box(3, 0.3, 0.3), ball(1).at(1.5, 0, 0), ball(1).at(-1.5, 0, 0))
		for i, p := range slices.Repeat(s.assortment(), 4) {
			s.ReportsContacts.Add(s.body(v3{118 + float32(i%4), 118 + float32(i/8), 30 + float32(i%8)}, p.sized(0.9, 0.7, 0.8)))
			s.static(v3{110 + float32(i), 116, 22}, p.sized(1, 2, 3))
		}
		for i := range 300 {
			s.steer(s.avatar(v3{110 + float32(i%20), 100 + float32(i/20), 23}), 0.1, 1)
		}
		s.heap(100, v3{140, 140, 24}, boxOrBall)
		s.trigger(v3{120, 115, 22}, cube(6))
		s.mover(v3{112, 120, 22}, v3{3, 0, 0}, box(0.5, 3, 6))
		s.run(1.5)
		s.World.Destroy(pile[0])
		events := fnv.New64a()
		for range 6 {
			s.step()
			if workers == 2 { // asking must change nothing
				_, _ = s.system.Overlap(Probe{Kind: component.ShapeBox, Size: v3{1, 1, 1}, Position: s.at(pile[1])}, Filter{}, nil)
			}
			fmt.Fprint(events, s.system.Contacts(), s.system.Visits())
		}
		if got := s.World.Hash() ^ events.Sum64(); workers == 1 {
			want = got
		} else if got != want {
			t.Errorf("the hash is %x with %d workers and %x with one", got, workers, want)
		}
	}
}

func TestSteadyTickAllocatesNothing(t *testing.T) {
	skipUnderRace(t)
	s := newScene(t, options{workers: 3})
	s.build(50)
	var movers, kicked []ecs.Entity
	for i := range 400 {
		x, y := 20+4*float32(i%20), 20+4*float32(i/20)
		s.static(v3{x, y, level + 0.1}, box(2, 2, 0.2), cube(0.2).at(1, 1, 0.2))
		kicked = append(kicked, s.body(v3{x, y, level + 0.45}, boxOrBall(i)))
		movers = append(movers, s.mover(v3{x, y, level + 3}, v3{0.5, 0, 0}, cube(1)))
	}
	for i := range 300 { // one island, large enough to be coloured
		kicked = append(kicked, s.body(v3{150 + 0.51*float32(i%20), 150 + 0.51*float32(i/20), level + 0.25}, cube(0.5)))
	}
	var walkers []ecs.Entity
	s.static(v3{200, 50, level + 0.2}, s.sheet(20).sized(40, 40, 1))
	s.trigger(v3{200, 50, level}, box(30, 1, 4))
	for i, p := range s.assortment()[2:7] {
		kicked = append(kicked, s.body(v3{190 + 3*float32(i), 40, level + 0.5}, p.sized(1, 1, 0.5)))
		walkers = append(walkers, s.avatar(v3{190 + 3*float32(i), 48, level + 0.2}))
		s.ReportsContacts.Add(kicked[len(kicked)-1])
	}
	var slept, woke int
	heading := float32(1)
	cycle := func() {
		for _, e := range kicked {
			s.Velocity.Set(e, v3{0, 0, 0.9})
		}
		for _, e := range movers {
			s.Velocity.Set(e, s.velocity(e).Mul(-1))
		}
		for _, e := range walkers {
			s.steer(e, 0, heading)
		}
		heading = -heading
		s.step()
		_, _, _ = s.system.Ray(v3{180, 40, 21}, v3{220, 40, 19}, Filter{})
		_, _, _ = s.system.Sweep(Probe{Kind: component.ShapeCapsule, Size: v3{1, 1, 2}, Position: v3{200, 45, 30}}, v3{200, 45, 0}, Filter{})
		woke = s.system.Stats().AwakeBodies
		s.run(1)
		slept = woke - s.system.Stats().AwakeBodies
	}
	for range 6 {
		cycle()
	}
	// On one processor, so that the runtime allocates nothing to park a worker.
	least := testing.AllocsPerRun(1, cycle)
	for n := 0; n < 10 && least > 0; n++ { // a list may still reach a new high-water mark
		least = testing.AllocsPerRun(1, cycle)
	}
	if least > 0 || woke != len(kicked) || slept != len(kicked) {
		t.Errorf("%v allocations while %d bodies woke and %d slept, want none while all %d do", least, woke, slept, len(kicked))
	}
}

func TestWalkingCrowdAllocatesNothing(t *testing.T) {
	skipUnderRace(t)
	step := town(t)
	for range 100 {
		step()
	}
	if got := testing.AllocsPerRun(1, func() {
		for range 40 {
			step()
		}
	}); got > 0 {
		t.Errorf("%v allocations in 40 ticks", got)
	}
}

func (s *scene) wantSane(bodies []ecs.Entity) {
	s.tb.Helper()
	for _, e := range bodies {
		sum := s.at(e).Len() + s.velocity(e).Len() + s.AngularVelocity.Get(e).Len()
		if !(sum < 1e6) || !(math.Abs(float64(s.Rotation.Get(e).Len()-1)) < 1e-4) || s.clearance(e) < -0.001 {
			s.tb.Fatalf("body %v is at %v, turned %v, moving at %v", e, s.at(e), *s.Rotation.Get(e), s.velocity(e))
		}
	}
}

func TestExtremesStayFinite(t *testing.T) {
	skipUnderRace(t)
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 9))
		between := func(low, high float64) float32 { return float32(low * math.Pow(high/low, random.Float64())) }
		direction := func() v3 { return randomRotation(random).V }
		size := func() float32 { return between(component.MinSize, component.MaxSize) }
		s := newScene(t, options{ground: crags})
		var bodies []ecs.Entity
		kinds := s.assortment()
		for i := range 30 {
			prims := []prim{box(size(), size(), size()).dense(between(1e-3, 1e7)).made(between(0.01, 255), random.Float32())}
			if seed%2 == 1 {
				prims[0].Kind, prims[0].Geometry = kinds[i%7].Kind, kinds[i%7].Geometry
			}
			if i%5 == 0 {
				prims[0] = ball(size() / 4).dense(0)
			} else if i%7 == 0 {
				prims = append(prims, cube(component.MinSize).at(size(), 0, 0))
			}
			at := v3{128, 128, 30}.Add(direction().Mul(between(0.01, 10)))
			var e ecs.Entity
			if i%6 == 1 {
				e = s.mover(at, v3{}, prims...)
			} else {
				e = s.body(at, prims...)
				bodies = append(bodies, e)
			}
			s.Rotation.Set(e, randomRotation(random))
			s.Velocity.Set(e, direction().Mul(between(0.1, 1000)))
			s.AngularVelocity.Set(e, direction().Mul(between(0.1, 1000)))
		}
		bodies = append(bodies, s.avatar(v3{128, 128, 35}))
		s.static(v3{1e30, -1e30, 1e30}, cube(1))
		s.body(v3{-1e30, 1e30, 0}, cube(1))
		s.Velocity.Set(bodies[0], v3{3e38, 3e38, 0})
		for range 11 {
			s.step()
			s.wantSane(bodies)
		}
	}
}

func TestHeavyBodyOnALightOne(t *testing.T) {
	for _, ratio := range []float32{10, 100, 1e6} {
		s := newScene(t, options{})
		light := s.body(v3{100, 100, level + 0.5}, cube(1).dense(1))
		heavy := s.body(v3{100, 100, level + 1.5}, cube(1).dense(ratio))
		s.run(5)
		s.wantSane([]ecs.Entity{light, heavy})
		if ratio <= 100 {
			s.near("the heavy body's height", s.clearance(heavy), 1.5, 0.01)
			s.wantAsleep(true, light, heavy)
		}
	}
}

func TestTinyAndHugeBodiesRest(t *testing.T) {
	s := newScene(t, options{})
	s.static(v3{812, 100, 3000}, cube(256))
	for e, want := range map[ecs.Entity]float32{
		s.body(v3{10, 10, 21}, cube(0.001)): level + 0.0005, s.body(v3{12, 10, 21}, ball(0.001)): level + 0.0005,
		s.body(v3{812, 100, 3130}, cube(1)): 3128.5, s.body(v3{880, 100, 3300}, box(100, 100, 256)): 3256,
	} {
		s.run(4)
		s.near("height", s.at(e)[2], want, 0.0005+want/1e6)
		s.wantAsleep(true, e)
	}
}

// Every pair whose boxes overlap during a step must be found, whatever was edited before.
func TestPairsAgreeWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	s := newScene(t, options{})
	point := func() v3 { return v3{100 + 12*random.Float32(), 100 + 12*random.Float32(), level + 8*random.Float32()} }
	var all []ecs.Entity
	var checked int
	for range 150 {
		for range 4 {
			p, velocity := box(0.2+random.Float32(), 0.2+random.Float32(), 0.5), randomRotation(random).V.Mul(6)
			i := random.IntN(len(all) + 1)
			switch action := random.IntN(8); {
			case action == 0:
				all = append(all, s.static(point(), p, p.at(1, 0, 0)))
			case action == 1:
				all = append(all, s.mover(point(), velocity.Mul(0.2), p))
			case action < 4 || i == len(all):
				all = append(all, s.body(point(), p))
			case action == 4:
				s.World.Destroy(all[i])
			case action == 5:
				s.Position.Set(all[i], point())
			case action == 6:
				s.Velocity.Set(all[i], velocity)
			case !s.Solid.Remove(all[i]):
				s.Solid.Add(all[i])
			}
		}
		s.step()
		checked += s.checkPairs(all)
	}
	if checked < 1000 {
		t.Errorf("only %d pairs overlapped", checked)
	}
}

// checkPairs looks at the last step of the tick.
func (s *scene) checkPairs(all []ecs.Entity) (checked int) {
	system := s.system
	found := map[[2]ecs.Entity]bool{}
	stepped := map[ecs.Entity]*body{}
	for i := range system.bodies {
		b := &system.bodies[i]
		stepped[b.entity] = b
		for _, p := range system.chunks[i/chunkSize].pairs[b.pairsFrom:b.pairsTo] {
			var other ecs.Entity
			if p.state == awake {
				other = system.bodies[p.id].entity
			} else {
				other = system.index.proxies[p.id].entity
			}
			if found[[2]ecs.Entity{other, b.entity}] || found[[2]ecs.Entity{b.entity, other}] || !s.Solid.Has(other) {
				s.tb.Fatalf("the pair of %v and %v is there twice, or is not solid", b.entity, other)
			}
			found[[2]ecs.Entity{b.entity, other}] = true
		}
	}
	for e, b := range stepped {
		for _, other := range all {
			if other == e || !s.Solid.Has(e) || !s.Solid.Has(other) {
				continue
			}
			box := system.bounds(other)
			if o := stepped[other]; o != nil {
				box = o.swept
			}
			if b.asleep || !box.Overlaps(&b.swept) {
				continue
			}
			if checked++; !found[[2]ecs.Entity{e, other}] && !found[[2]ecs.Entity{other, e}] {
				s.tb.Fatalf("tick %d: no pair for %v and %v", s.tick.Number, e, other)
			}
		}
	}
	return checked
}

func TestPartsAreReadOnlyNearBodies(t *testing.T) {
	s := newScene(t, options{})
	s.build(200)
	var floor []prim
	for i := range 255 {
		floor = append(floor, box(1, 1, 0.2).at(float32(i%16), float32(i/16), 0))
	}
	s.static(v3{100, 100, 30}, floor...)
	e := s.body(v3{107.5, 107.5, 31}, cube(1))
	s.run(1)
	s.near("height", s.at(e)[2], 30.6, 0.005)
	s.near("linksets read", float32(len(s.system.colliders.borrowed)), 1, 0)
	s.run(5)
	s.near("linksets kept after the body slept", float32(len(s.system.colliders.borrowed)), 0, 0)
}
