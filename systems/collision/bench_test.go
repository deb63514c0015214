//go:build unix

package collision

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/heartland-sim/heartland/ecs"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// benchmarkBodies times simulated seconds 1 to 6.
func benchmarkBodies(b *testing.B, fill func(*scene) []ecs.Entity) {
	const ticks = 55
	for _, workers := range []int{1, 2} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			var mean, worst, contacts float64
			var cpu time.Duration
			for range b.N {
				b.StopTimer()
				s := newScene(b, options{ground: hills, workers: workers, noSleep: true})
				bodies := fill(s)
				s.run(1)
				cpu -= cpuTime(b)
				b.StartTimer()
				for range ticks {
					s.step()
					stats := s.system.Stats()
					mean, worst = mean+float64(stats.MeanPenetration), max(worst, float64(stats.WorstPenetration))
					contacts += float64(stats.Contacts)
				}
				b.StopTimer()
				cpu += cpuTime(b)
				for _, e := range bodies {
					if s.clearance(e) < 0.15 {
						b.Fatalf("a body is in the ground at %v", s.at(e))
					}
				}
			}
			total := float64(b.N * ticks)
			if mean/total > 0.02 {
				b.Errorf("the mean penetration is %v m", mean/total)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/total, "ms/tick")
			b.ReportMetric(cpu.Seconds()*1000/total, "cpu-ms/tick")
			b.ReportMetric(1000*mean/total, "mean-mm")
			b.ReportMetric(1000*worst, "worst-mm")
			b.ReportMetric(contacts/total, "contacts")
		})
	}
}

func BenchmarkScatter(b *testing.B) {
	benchmarkBodies(b, func(s *scene) []ecs.Entity { return s.scatter(10000) })
}

func BenchmarkPile(b *testing.B) {
	benchmarkBodies(b, func(s *scene) []ecs.Entity { return s.pile(10000, 32) })
}

// BenchmarkDrop times the first five seconds of 5,000 wooden bodies falling on flat ground.
func BenchmarkDrop(b *testing.B) {
	const ticks = 55
	for range b.N {
		b.StopTimer()
		s, random := newScene(b, options{}), rand.New(rand.NewPCG(1, 2))
		for i := range 5000 {
			p := boxOrBall(i).made(0.6, 0.5)
			p.Size = p.Size.Mul(1 + random.Float32())
			e := s.body(v3{16 + 3.15*float32(i%71), 16 + 3.15*float32(i/71), level + 5 + 20*random.Float32()}, p)
			s.Rotation.Set(e, randomRotation(random))
		}
		b.StartTimer()
		for range ticks {
			s.step()
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*ticks), "ms/tick")
}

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

// BenchmarkAvatars walks 1,000 among 15,000 prims, a fifth of them hollow or rings.
func BenchmarkAvatars(b *testing.B) {
	s, random := newScene(b, options{ground: hills, workers: 1}), rand.New(rand.NewPCG(1, 2))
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
	for b.Loop() {
		for i := int(s.tick.Number % 40); i < len(avatars); i += 40 {
			sin, cos := math.Sincos(2 * math.Pi * random.Float64())
			s.steer(avatars[i], float32(sin), float32(cos))
		}
		s.step()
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
