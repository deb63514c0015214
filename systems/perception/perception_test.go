package perception_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/stage"
	"github.com/heartland-sim/heartland/systems/kinematics"
	"github.com/heartland-sim/heartland/systems/perception"
)

type vector = mgl32.Vec3

type pair struct{ perceiver, object ecs.Entity }

// scramble is a world in which anything may happen to any object in any tick.
type scramble struct {
	*stage.Stage
	random   *rand.Rand
	entities []ecs.Entity
}

func (s *scramble) among(values ...float32) float32 { return values[s.random.IntN(len(values))] }

func (s *scramble) within(limit float32) vector {
	at := func() float32 { return (2*s.random.Float32() - 1) * limit }
	return vector{at(), at(), at()}
}

func (s *scramble) place() vector {
	return s.within(s.among(40, 130, 130, 700)).Add(vector{128, 128, s.among(0, 0, 0, 3000)})
}

func (s *scramble) change(e ecs.Entity) {
	switch s.random.IntN(12) {
	case 0:
		s.Position.Set(e, s.place())
	case 1:
		s.Rotation.Set(e, mgl32.QuatRotate(s.random.Float32()*6, s.within(1).Normalize()))
	case 2:
		size := s.among(0.1, 0.5, 5, 128)
		s.Bounds.Set(e, component.Bounds{Center: s.within(size), Half: vector{size, s.among(0.1, size), 0.1}})
	case 3, 4, 5:
		s.Move(e, s.within(s.among(0, 3, 40)), s.within(s.among(0, 0.1, 3)))
	case 6:
		s.Kinematic.Remove(e)
	case 7, 8:
		s.Sight.Add(e, s.among(0, 5, 64, 64, 512))
	case 9:
		s.Visibility.Add(e, s.among(0, 30, 300, 5000))
	case 10:
		_ = s.Sight.Remove(e) || s.Visibility.Remove(e)
	default:
		_ = s.Spawned.Remove(e) || s.Spawned.Add(e)
	}
}

func (s *scramble) stir() {
	for range s.random.IntN(12) {
		i := s.random.IntN(len(s.entities))
		if s.random.IntN(8) == 0 {
			s.World.Destroy(s.entities[i])
			s.entities[i] = s.Static(s.place())
		}
		for range s.random.IntN(4) {
			s.change(s.entities[i])
		}
	}
}

func newScramble(t *testing.T, seed uint64, workers, objects int) *scramble {
	s := &scramble{Stage: stage.New(t, workers), random: rand.New(rand.NewPCG(seed, 0))}
	for i := range objects {
		s.entities = append(s.entities, s.Static(s.place()))
		for range 4 {
			s.change(s.entities[i])
		}
	}
	return s
}

// distance works out the bounds from the eight corners, apart from the product's own way.
func (s *scramble) distance(from vector, e ecs.Entity) float64 {
	bounds := s.Bounds.Get(e)
	var corners [3][]float64
	for corner := range 8 {
		local := bounds.Center
		for axis := range 3 {
			local[axis] += bounds.Half[axis] * float32(corner>>axis&1*2-1)
		}
		for axis, at := range s.Position.Get(e).Add(s.Rotation.Get(e).Rotate(local)).Sub(from) {
			corners[axis] = append(corners[axis], float64(at))
		}
	}
	sum := 0.0
	for _, along := range corners {
		gap := max(slices.Min(along), -slices.Max(along), 0)
		sum += gap * gap
	}
	return math.Sqrt(sum)
}

func (s *scramble) checkContract(t *testing.T, system *perception.System, known map[pair]bool) {
	accounted := 0
	for _, perceiver := range s.entities {
		for _, object := range s.entities {
			knows := known[pair{perceiver, object}]
			if knows != system.Knows(perceiver, object) {
				t.Fatalf("tick %d: Knows disagrees with the events", s.Tick.Number)
			}
			if !s.Sight.Has(perceiver) || !s.Spawned.Has(perceiver) || !s.Spawned.Has(object) {
				continue
			}
			radius := float64(*s.Sight.Get(perceiver))
			if visibility := s.Visibility.Get(object); visibility != nil {
				radius = max(radius, float64(*visibility))
			}
			distance := s.distance(*s.Position.Get(perceiver), object)
			if distance <= radius && !knows || distance > 1.25*radius+16 && knows {
				t.Fatalf("tick %d: radius %v, distance %v, known: %v", s.Tick.Number, radius, distance, knows)
			}
			if knows {
				accounted++
			}
		}
	}
	if accounted != len(known) {
		t.Fatalf("tick %d: %d pairs with a blind, despawned or dead side never left", s.Tick.Number, len(known)-accounted)
	}
}

func TestContractHoldsAgainstBruteForce(t *testing.T) {
	for seed := range uint64(8) {
		s := newScramble(t, seed, 2, 50)
		mover, system := kinematics.New(s.Tables), perception.New(s.Tables, 256)
		known, leaves := map[pair]bool{}, 0
		for range 150 {
			s.stir()
			s.Step(mover, system)
			heard := map[pair]bool{}
			for _, event := range system.Events() {
				key := pair{event.Perceiver, event.Object}
				if known[key] == event.Entered || heard[key] {
					t.Fatalf("seed %d, tick %d: %+v is out of turn", seed, s.Tick.Number, event)
				}
				if heard[key], known[key] = true, true; !event.Entered {
					delete(known, key)
					leaves++
				}
			}
			s.checkContract(t, system, known)
		}
		if leaves < 500 {
			t.Errorf("seed %d made only %d leaves, too few to show anything", seed, leaves)
		}
	}
}

// Head-on at every phase is the case that uses up both slacks at once.
func TestContractHoldsHeadOn(t *testing.T) {
	for offset := range 40 {
		s := &scramble{Stage: stage.New(t, 1)}
		mover, system := kinematics.New(s.Tables), perception.New(s.Tables, 256)
		eye := s.Move(s.Static(vector{0, 9, 9}), vector{2, 0, 0}, vector{})
		speck := s.Move(s.Static(vector{90 + float32(offset)*0.7, 9, 9}), vector{-1.3, 0, 0}, vector{})
		s.Sight.Add(eye, 32)
		s.Bounds.Set(speck, component.Bounds{})
		for range 700 {
			s.Step(mover, system)
			distance, knows := s.distance(*s.Position.Get(eye), speck), system.Knows(eye, speck)
			if distance <= 32 && !knows || distance > 56 && knows {
				t.Fatalf("distance %v, known: %v", distance, knows)
			}
		}
	}
}

func TestEventsAreTheSameWithAnyWorkers(t *testing.T) {
	record := func(workers int) (events []perception.Event) {
		s := newScramble(t, 9, workers, 600)
		mover, system := kinematics.New(s.Tables), perception.New(s.Tables, 256)
		for range 30 {
			s.stir()
			s.Step(mover, system)
			events = append(events, system.Events()...)
		}
		return events
	}
	if one := record(1); len(one) == 0 || !slices.Equal(one, record(8)) {
		t.Error("the events differ")
	}
}

func TestSwayingAtTheLimitSendsNothing(t *testing.T) {
	s := stage.New(t, 1)
	mover, system := kinematics.New(s.Tables), perception.New(s.Tables, 256)
	s.Sight.Add(s.Static(vector{}), 64)
	var swayers []ecs.Entity
	for x := range 40 {
		swayers = append(swayers, s.Move(s.Static(vector{60 + float32(x)}), vector{}, vector{}))
	}
	s.Step(mover, system)
	for tick := range 50 {
		for _, e := range swayers {
			s.Velocity.Set(e, vector{float32(tick%2*40 - 20)})
		}
		if s.Step(mover, system); len(system.Events()) > 0 {
			t.Fatalf("tick %d has events %v", tick, system.Events())
		}
	}
}

func TestWhatIsAtRestIsNotVisited(t *testing.T) {
	s := stage.New(t, 1)
	system := perception.New(s.Tables, 256)
	for x := range 100 {
		s.Sight.Add(s.Static(vector{float32(x)}), 64)
	}
	s.Step(system)
	if visited := system.Run(&s.Tick); visited != 0 {
		t.Errorf("visited %d", visited)
	}
}
