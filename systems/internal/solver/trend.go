package solver

// Gauss-Seidel alone is too slow to stop a tall stack from swaying. So after each
// pass the impulses are carried further in the direction that they have been
// taking: the nonsmooth nonlinear conjugate gradient method of Silcowitz-Hansen,
// Niebe and Erleben (2010). Motions are linear in impulses, so the bodies follow
// trends of their own, which is cheaper than applying each row's.

// trend is how the passes have been changing a body's motion.
type trend struct {
	before, heading Motion
	listed          bool
}

// progress is the size of one pass's corrections.
type progress struct {
	energy  float32
	worstSq float32 // the square of the largest change of speed
}

func (p *progress) add(energy, inverseMass float32) {
	p.energy += energy
	if speedSq := energy * inverseMass; speedSq > p.worstSq {
		p.worstSq = speedSq
	}
}

func (p *progress) settled(contacts int) bool {
	limit := settled / float32(min(contacts, 16))
	return p.worstSq < limit*limit
}

// momentum is how much of the trend to follow. A pass that did worse than the last ends the trend.
func (p *progress) momentum(last float32) float32 {
	if p.energy < last {
		return p.energy / last
	}
	return 0
}

func (s *Solver) enlist(bodies []int32, body int32) []int32 {
	if body == Immovable || s.trends[body].listed {
		return bodies
	}
	s.trends[body].listed = true
	return append(bodies, body)
}

func (s *Solver) startTrends(bodies []int32) {
	for _, body := range bodies {
		s.trends[body].before = s.Motions[body]
	}
}

func (s *Solver) followTrends(bodies []int32, momentum float32) {
	for _, body := range bodies {
		t, m := &s.trends[body], &s.Motions[body]
		m.Linear, m.Angular = m.Linear.Plus(t.heading.Linear, momentum), m.Angular.Plus(t.heading.Angular, momentum)
		t.heading.Linear, t.heading.Angular = m.Linear.Sub(t.before.Linear), m.Angular.Sub(t.before.Angular)
		t.before = *m
	}
}

// follow does for a row what followTrends did for its bodies, and returns its impulse.
func (r *row) follow(momentum float32) float32 {
	ahead := momentum * r.heading
	r.heading = ahead + r.change
	return r.impulse + ahead
}
