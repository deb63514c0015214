package perception

// sightings has a bit for each item of a run of the grid: whether the pair was in view, and whether it is.
type sightings struct{ was, now uint32 }

// The vector kernels give the same bits as these twins.

func siftObjectsPlainly(run []object, was, now *viewpoint) (s sightings) {
	for j := range run {
		s.note(j, was.sees(&run[j].outline), now.sees(&run[j].outline))
	}
	return s
}

func siftEyesPlainly(run []eye, was, now *outline) (s sightings) {
	for j := range run {
		s.note(j, run[j].was.sees(was), run[j].now.sees(now))
	}
	return s
}

func (s *sightings) note(index int, was, now bool) {
	if was {
		s.was |= 1 << index
	}
	if now {
		s.now |= 1 << index
	}
}
