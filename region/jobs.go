package region

import (
	"slices"
)

// jobs is work that runs beside the heartbeat. Its results enter in the commands phase, or
// sooner while the region is idle.
type jobs struct {
	running []*job
	// finished wakes an idle region.
	finished chan struct{}
}

type job struct {
	done   chan struct{}
	finish func()
}

// background runs work on a goroutine of its own, and what it returns on the owner.
func (r *Region) background(work func() (finish func())) {
	if r.journal.replaying { // the recording has the result
		return
	}
	started := &job{done: make(chan struct{})}
	r.jobs.running = append(r.jobs.running, started)
	go func() {
		started.finish = work()
		close(started.done)
		select {
		case r.jobs.finished <- struct{}{}:
		default:
		}
	}()
}

func (j *jobs) wait() {
	for _, running := range j.running {
		<-running.done
	}
}

func (j *job) ready() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// collectJobs takes results in the order that their jobs began, where the run must repeat.
func (s *Scene) collectJobs() {
	r := s.owner()
	// Those that a result starts wait for the next beat.
	for at, left := 0, len(r.jobs.running); left > 0; left-- {
		next := r.jobs.running[at]
		if !next.ready() {
			if at++; r.repeatable {
				return
			}
			continue
		}
		r.jobs.running = slices.Delete(r.jobs.running, at, at+1)
		next.finish()
		r.endCommand()
	}
}
