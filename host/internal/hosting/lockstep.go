package hosting

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

// lockstep makes a run of a set number of ticks repeat exactly, though objects cross. Its members
// beat together, and between beats each delivery is made in turn.
type lockstep struct {
	members []*running
	// period is the longest of theirs, or 0 in a fast run.
	period time.Duration

	mutex  sync.Mutex
	active int
	// waiting has a function for each member that has ended its beat, which lets it go on.
	waiting []func()
	due     time.Time
}

// formLockstep takes the regions that have a neighbour on this host. It needs the host's mutex.
func (h *Host) formLockstep() {
	l, directory := &lockstep{due: time.Now()}, h.node.Directory()
	for _, e := range h.entries {
		listed, found := directory.Region(e.record.ID)
		for _, n := range directory.Neighbours(listed) {
			if found && n.Host == listed.Host && !slices.Contains(l.members, e.running) {
				l.members = append(l.members, e.running)
			}
		}
	}
	for _, r := range l.members {
		if l.active++; !h.config.Run.Fast {
			l.period = max(l.period, r.Period())
		}
		r.courier.mutex.Lock()
		r.courier.lockstep = l
		r.courier.mutex.Unlock()
	}
}

func (l *lockstep) has(id uuid.UUID) bool {
	return l != nil && slices.ContainsFunc(l.members, func(r *running) bool { return r.ID() == id })
}

// run is a member's heartbeat.
func (l *lockstep) run(ctx context.Context, r *running, options region.RunOptions) {
	for done := uint64(0); done < options.Ticks && ctx.Err() == nil; done++ {
		r.Resume()
		r.Run(ctx, region.RunOptions{Ticks: 1, Fast: true})
		r.Pause()
		between, goOn := context.WithCancel(ctx)
		l.update(func() { l.waiting = append(l.waiting, goOn) })
		r.Run(between, options) // for commands alone
		goOn()
	}
	c := r.courier
	c.mutex.Lock()
	c.lockstep = nil
	for _, j := range c.journeys {
		c.wake(j.to)
	}
	c.mutex.Unlock()
	l.update(func() { l.active-- })
}

func (l *lockstep) update(change func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if change(); len(l.waiting) > 0 && len(l.waiting) >= l.active {
		if l.due = l.due.Add(l.period); l.due.Before(time.Now()) {
			l.due = time.Now()
		}
		go l.exchange(l.waiting, l.due)
		l.waiting = nil
	}
}

func (l *lockstep) exchange(waiting []func(), due time.Time) {
	for _, from := range l.members {
		bound := map[uuid.UUID]bool{}
		for _, j := range from.courier.unsettled() {
			bound[j.to] = true
		}
		for _, to := range l.members {
			for more := bound[to.ID()]; more; {
				carried, err := from.courier.carry(to.ID())
				more = carried && err == nil // what fails is tried after the next beat
			}
		}
	}
	time.Sleep(time.Until(due))
	for _, goOn := range waiting {
		goOn()
	}
}
