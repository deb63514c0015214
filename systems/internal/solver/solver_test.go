package solver

import (
	"math/rand/v2"
	"testing"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const step = 1.0 / 55

// backwards runs tasks in the opposite order, which must not matter.
type backwards bool

func (backwards) Count() int { return 1 }

func (b backwards) Each(tasks int, job func(task, worker int)) {
	for task := range tasks {
		if b {
			task = tasks - 1 - task
		}
		job(task, 0)
	}
}

// tangle is random bodies and contacts. Every tenth contact is with body 0, which
// so runs out of colours.
func tangle(bodies, count int, grounded bool) (*Solver, []Contact) {
	random := rand.New(rand.NewPCG(1, 2))
	vector := func() vec.V3 {
		return vec.V3{X: random.Float32() - 0.5, Y: random.Float32() - 0.5, Z: random.Float32() - 0.5}
	}
	s := New()
	for range bodies {
		inverse := 0.1 + random.Float32()
		s.Motions, s.Pushes = append(s.Motions, Motion{vector(), vector()}), append(s.Pushes, Motion{})
		s.Masses = append(s.Masses, Mass{Inverse: inverse, InverseInertia: vec.Mat3{
			X: vec.V3{X: 4 * inverse}, Y: vec.V3{Y: 5 * inverse}, Z: vec.V3{Z: 6 * inverse},
		}})
	}
	contacts := make([]Contact, count)
	for i := range contacts {
		c, normal := &contacts[i], vector()
		c.A = 1 + random.Int32N(int32(bodies-1))
		c.B, c.Normal, c.Offset = random.Int32N(c.A), normal.Scale(1/normal.Len()), vector()
		c.Friction, c.Count = float32(random.IntN(3))/2, 1+random.Int32N(4)
		if i%10 == 0 {
			c.B = 0
		} else if grounded && i%5 == 0 {
			c.B, c.Carrier = Immovable, Motion{vector(), vector()}
		}
		for k := range c.Count {
			c.Points[k] = Point{Anchor: vector(), Gap: 0.02 * vector().X, Impulse: 0.1 * random.Float32()}
		}
	}
	return s, contacts
}

func momentum(s *Solver) (sum vec.V3) {
	for i, m := range s.Motions {
		sum = sum.Plus(m.Linear, 1/s.Masses[i].Inverse)
	}
	return sum
}

func TestSolveKeepsMomentum(t *testing.T) {
	for _, count := range []int{50, 2000} {
		s, contacts := tangle(count, count, false)
		before := momentum(s)
		s.Solve([][]Contact{contacts}, step, backwards(false))
		if lost := momentum(s).Sub(before).Len(); !(lost < 0.001) {
			t.Errorf("%d contacts changed the momentum by %v", count, lost)
		}
	}
}

func TestSolveLetsGapsCloseAndNoMore(t *testing.T) {
	for _, count := range []int{20, 1000} {
		s, contacts := tangle(2*count, count, false)
		s.Solve([][]Contact{contacts}, step, backwards(false))
		var excess float32
		for _, c := range contacts {
			a, b := s.Motions[c.A], s.Motions[c.B]
			for _, p := range c.Points[:c.Count] {
				velocity := a.Linear.Add(a.Angular.Cross(p.Anchor)).Sub(b.Linear).Sub(b.Angular.Cross(p.Anchor.Add(c.Offset)))
				excess += max(-velocity.Dot(c.Normal)-max(p.Gap, 0)/step, 0)
				if p.Impulse < 0 {
					t.Fatalf("a point pulls with %v", p.Impulse)
				}
			}
		}
		if mean := excess / float32(count); !(mean < 0.005) {
			t.Errorf("%d contacts close %v m/s too fast on average", count, mean)
		}
	}
}

func wantSameResult(t *testing.T, order backwards, wide bool) {
	t.Helper()
	want, wantContacts := tangle(1000, 3000, true)
	got, gotContacts := tangle(1000, 3000, true)
	got.wide = wide
	want.Solve([][]Contact{wantContacts}, step, backwards(false))
	got.Solve([][]Contact{gotContacts}, step, order)
	for i := range want.Motions {
		if got.Motions[i] != want.Motions[i] || got.Pushes[i] != want.Pushes[i] {
			t.Fatalf("body %d has %v and %v, want %v and %v", i, got.Motions[i], got.Pushes[i], want.Motions[i], want.Pushes[i])
		}
	}
	for i := range wantContacts {
		if gotContacts[i] != wantContacts[i] {
			t.Fatalf("contact %d is %+v, want %+v", i, gotContacts[i], wantContacts[i])
		}
	}
}

func TestOrderOfTasksDoesNotMatter(t *testing.T) { wantSameResult(t, true, hasLanes) }
