package region

import "time"

// flight gathers the measurements of the beat in hand.
type flight struct{}

func (*flight) close() {}

// queued notes how long a command waited.
func (*flight) queued(time.Duration) {}

// sent notes what was handed to viewers.
func (*flight) sent(_, _ int) {}

// shedding is 0 while the region keeps up, and higher when distant updates are to come less often.
func (*flight) shedding() int { return 0 }

// timeBehaviour runs one hook of a behaviour.
func (*flight) timeBehaviour(_ Object, _ string, hook func() error) error { return hook() }

func (*flight) mark(string) {}
