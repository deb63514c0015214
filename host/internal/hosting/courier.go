package hosting

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
)

const (
	// A courier waits between attempts, twice as long each time.
	shortestPause, longestPause = 10 * time.Millisecond, time.Second
	// deliveryParts keeps one delivery's command to a small part of a beat.
	deliveryParts = 1000
)

// courier empties one region's outbox. The region alone knows what is unsettled: the courier
// asks it again for each attempt, so nothing is lost with the courier.
type courier struct {
	host *Host
	// life ends when the region shuts.
	life context.Context
	work sync.WaitGroup

	mutex sync.Mutex
	// region is set as it opens.
	region *region.Region
	// lanes has the destinations that a goroutine is serving, and whether it must look again.
	// That of the zero id carries notices.
	lanes map[uuid.UUID]bool
	// journeys has the unsettled hand-overs by number.
	journeys map[uint64]*journey
	// lockstep, while it is set, carries what goes to its members.
	lockstep *lockstep

	// beat is when the last beat ended. Only the heartbeat uses it.
	beat time.Time
}

// journey is what the host knows of a hand-over.
type journey struct {
	object, to uuid.UUID
	began      time.Time
	// settled is closed once refusal is known.
	settled chan struct{}
	refusal string
}

func (c *courier) setUp(s *region.Scene) {
	c.region, c.lanes, c.journeys = s.Region(), map[uuid.UUID]bool{}, map[uint64]*journey{}
	s.OnBeat(func(*region.Beat) { c.beat = time.Now() })
	s.OnCrossing(c.observe)
	watchBeyond(c, s)
	if len(s.Notices()) > 0 {
		c.observe(region.Crossing{Kind: region.Severed})
	}
}

func (c *courier) observe(step region.Crossing) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch tally := &c.host.tally; {
	case step.Kind == region.Severed:
		c.wake(uuid.Nil)
	case !step.Lead:
	case step.Kind == region.Arrived:
		tally.arrived.Add(1)
	case step.Kind == region.Departing:
		c.journeys[step.Number] = &journey{object: step.Object.ID(), to: step.Region, began: time.Now(), settled: make(chan struct{})}
		if !c.lockstep.has(step.Region) {
			c.wake(step.Region)
		}
	default:
		j := c.journeys[step.Number]
		delete(c.journeys, step.Number)
		tally.settle(step.Kind == region.Departed, time.Since(j.began))
		j.refusal = step.Refusal
		close(j.settled)
	}
}

// wake needs the mutex.
func (c *courier) wake(to uuid.UUID) {
	_, served := c.lanes[to]
	if c.lanes[to] = true; !served && c.life.Err() == nil {
		c.work.Go(func() { c.serve(to) })
	}
}

// serve keeps trying until nothing is left for a destination.
func (c *courier) serve(to uuid.UUID) {
	select {
	case <-c.host.opened: // or a region that is still to load would be taken for deleted
	case <-c.life.Done():
	}
	doubts := map[uint64]int{}
	for pause := shortestPause; c.life.Err() == nil && c.takeUp(to); {
		for more := true; more && c.life.Err() == nil; {
			var err error
			if to == uuid.Nil {
				more, err = c.carryNotices(doubts)
			} else if more, err = c.carry(to); err != nil {
				c.host.tally.retries.Add(1)
			}
			if err == nil {
				pause = shortestPause
				continue
			}
			if pause == longestPause && to != uuid.Nil && c.life.Err() == nil && c.host.chatter.Allow() {
				c.host.logger.Warn("objects are held until another region answers", "region", c.region.Name(), "to", to, "cause", err)
			}
			grid.Sleep(c.life, pause)
			more, pause = true, min(2*pause, longestPause)
		}
	}
}

// takeUp reports whether a lane has been woken since it last asked, and otherwise ends it.
func (c *courier) takeUp(to uuid.UUID) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	woken := c.lanes[to]
	if c.lanes[to] = false; !woken {
		delete(c.lanes, to)
	}
	return woken
}

// carry makes one attempt at one delivery, and reports whether there was one. All that have
// left since the last share its two commits.
func (c *courier) carry(to uuid.UUID) (carried bool, err error) {
	var p parcel
	err = c.region.Commit(c.life, func(s *region.Scene) error {
		p.Delivery, p.shelf = s.Outbox(to, deliveryParts), s.Shelf()
		return nil
	})
	if err != nil || len(p.Handovers) == 0 {
		return false, err
	}
	c.mutex.Lock()
	for _, h := range p.Handovers {
		var left time.Time
		if j := c.journeys[h.Number]; j != nil && c.lockstep == nil {
			left = j.began
		}
		p.Left = append(p.Left, left)
	}
	c.mutex.Unlock()
	verdicts, err := c.host.deliver(c.life, &p)
	if err != nil {
		return true, err
	}
	c.host.settling.RLock()
	defer c.host.settling.RUnlock()
	return true, c.region.Do(c.life, func(s *region.Scene) error { s.Settle(to, verdicts); return nil })
}

// unsettled lists the journeys under way, in no order.
func (c *courier) unsettled() (all []*journey) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, j := range c.journeys {
		all = append(all, j)
	}
	return all
}

// await waits for a journey's end, for as long as it is reasonable to keep a caller.
func (c *courier) await(ctx context.Context, j *journey) error {
	patience, check := time.After(transitPatience), time.NewTicker(10*shortestPause)
	defer check.Stop()
	for {
		select {
		case <-j.settled:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-c.life.Done():
			return region.ErrClosed
		case <-patience:
			return failure(region.ErrInTransit, "object %s is held in %q until the region that it is bound for answers", j.object, c.region.Name())
		case <-check.C:
			err := c.region.Health()
			if to := c.host.runningByID(j.to); to != nil {
				err = errors.Join(err, to.Health())
			}
			if err != nil {
				return failure(err, "object %s is held in %q until saving works again: %v", j.object, c.region.Name(), err)
			}
		}
	}
}

// finishJourneys waits for the hand-overs within this host that its last run left unsettled.
func (h *Host) finishJourneys(ctx context.Context) {
	for _, e := range h.snapshot() {
		if e.running == nil {
			continue
		}
		for _, j := range e.running.courier.unsettled() {
			if _, err := h.Info(j.to.String()); err == nil && e.running.courier.await(ctx, j) != nil {
				break // they stay held, and the courier keeps trying
			}
		}
	}
}
