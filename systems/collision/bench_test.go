package collision

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/heartland-sim/heartland/ecs"
)

// circulate times collision alone while movers go back and forth.
func (s *scene) circulate(b *testing.B, movers []ecs.Entity) {
	s.run(3)
	b.ResetTimer()
	for n := range b.N {
		b.StopTimer()
		for i := 0; n%100 == 99 && i < len(movers); i++ {
			s.Velocity.Set(movers[i], s.velocity(movers[i]).Mul(-1))
		}
		s.moveKinematics()
		b.StartTimer()
		s.collide()
	}
}

func BenchmarkStill(b *testing.B) {
	for _, prims := range []int{1000, 1000000} {
		b.Run(fmt.Sprint("prims=", prims), func(b *testing.B) {
			s := newScene(b, options{workers: 2, noSleep: true})
			s.build(prims / 10)
			s.traffic(100, true)
			s.scatter(100)
			s.run(3)
			for b.Loop() {
				s.step()
			}
		})
	}
}

func BenchmarkFirstTick(b *testing.B) {
	const prims = 100000
	var before, after runtime.MemStats
	for range b.N {
		b.StopTimer()
		s := newScene(b, options{})
		s.build(prims / 10)
		runtime.GC()
		runtime.ReadMemStats(&before)
		b.StartTimer()
		s.step()
		b.StopTimer()
		runtime.GC()
		runtime.ReadMemStats(&after)
		runtime.KeepAlive(s)
	}
	b.ReportMetric(float64(after.HeapAlloc-before.HeapAlloc)/prims, "B/prim")
}

func BenchmarkSolidMovers(b *testing.B) {
	s := newScene(b, options{workers: 2})
	s.scatter(2000)
	s.circulate(b, s.traffic(20000, true))
}

// town returns a tick of 1,000 avatars walking among 15,000 prims, a fifth of them hollow or rings.
func town(tb testing.TB) (step func()) {
	s, random := newScene(tb, options{ground: hills, workers: 1}), rand.New(rand.NewPCG(1, 2))
	place := func() v3 {
		x, y := 256*random.Float32(), 256*random.Float32()
		return v3{x, y, s.system.GroundHeight(x, y)}
	}
	all := s.assortment()
	kinds := append(slices.Repeat(all[:1], 5), all[1], all[3], all[3], all[6], all[7])
	for range 1500 {
		var prims []prim
		for _, p := range kinds {
			p = p.sized(0.3+2*random.Float32(), 0.3+2*random.Float32(), 0.3+2*random.Float32()).turned(360*random.Float32(), v3{0, 0, 1})
			prims = append(prims, p.at(4*random.Float32()-2, 4*random.Float32()-2, 6*random.Float32()))
		}
		s.static(place(), prims...)
	}
	var avatars []ecs.Entity
	for range 1000 {
		avatars = append(avatars, s.avatar(place()))
	}
	s.run(2)
	return func() {
		for i := int(s.tick.Number % 40); i < len(avatars); i += 40 {
			sin, cos := math.Sincos(2 * math.Pi * random.Float64())
			s.steer(avatars[i], float32(sin), float32(cos))
		}
		s.step()
	}
}

func BenchmarkAvatars(b *testing.B) {
	step := town(b)
	for b.Loop() {
		step()
	}
}

func BenchmarkAtOnePoint(b *testing.B) {
	s := newScene(b, options{workers: 1})
	for i := range 5000 {
		s.body(v3{100, 100, 21}, boxOrBall(i))
	}
	for b.Loop() {
		s.step()
	}
}

func BenchmarkPhantomMovers(b *testing.B) {
	s := newScene(b, options{workers: 2})
	s.circulate(b, s.traffic(100000, false))
}
