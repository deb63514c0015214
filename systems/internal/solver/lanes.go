package solver

// lanes is how many constraints a vector kernel takes at once. They must share no
// body and have the same number of points. The kernels round exactly as relax and
// push do, so a result does not depend on the processor. Builds in which the
// compiler fuses those methods' multiplications and additions always have AVX2.
const lanes = 8

// bundle is the bodies of a kernel's constraints, and what it reports of each.
type bundle struct {
	a, b     [lanes]*Motion
	energies [lanes]float32
}

func (s *Solver) runLanes(stage stage, constraints *[lanes]constraint, made *progress) {
	motions := s.Motions
	if stage == pushing {
		motions = s.Pushes
	}
	var still Motion
	var bodies bundle
	for i := range constraints {
		bodies.a[i], bodies.b[i] = constraints[i].pair(motions, &still)
	}
	first, points := constraints[0].first, constraints[0].points
	rows := s.large.rows[first : first+lanes*rowCount(points)]
	if stage == pushing {
		pushLanes(constraints, &rows[0], len(rows)/lanes, &bodies)
		return
	}
	relaxLanes(constraints, &rows[0], len(rows)/lanes, &bodies, s.large.momentum)
	for i := range constraints {
		made.add(bodies.energies[i], constraints[i].inverseA+constraints[i].inverseB)
	}
}
