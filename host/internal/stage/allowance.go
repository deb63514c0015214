package stage

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/google/uuid"
)

// A user's commands may keep heartbeats busy for one part in workShare of the time, after a burst.
const workShare, workBurst = 10, 100 * time.Millisecond

// allowance paces users by what their commands cost, which grows with what stands around them.
type allowance struct {
	mutex sync.Mutex
	// rested is when each user has its whole burst again.
	rested map[uuid.UUID]time.Time
}

func (a *allowance) wait(ctx context.Context, user uuid.UUID) error {
	for {
		a.mutex.Lock()
		early := time.Until(a.rested[user].Add(-workShare * workBurst))
		a.mutex.Unlock()
		if early <= 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(early):
		}
	}
}

// charge is for work that has just ended.
func (a *allowance) charge(user uuid.UUID, began time.Time) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	from := a.rested[user]
	if from.Before(began) {
		from = began
	}
	a.rested[user] = from.Add(workShare * time.Since(began))
}

func (a *allowance) forgetRested() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	maps.DeleteFunc(a.rested, func(_ uuid.UUID, rested time.Time) bool { return time.Until(rested) <= 0 })
}
