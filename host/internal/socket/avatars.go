package socket

import (
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/systems/dirty"
)

// Avatars tells connections when the avatars that they follow are spawned. The zero value is ready.
type Avatars struct {
	// followers has a []signal for each id, which is replaced and never changed, so that a heartbeat takes no lock.
	followers sync.Map
	mutex     sync.Mutex
}

// SetUp is for each region as it opens.
func (a *Avatars) SetUp(s *region.Scene) error {
	s.OnChanges(func(changes []dirty.Change) {
		for _, change := range changes {
			if change.Aspects == dirty.Appeared && s.Tables().Sight.Has(change.Entity) {
				for _, follower := range a.following(s.ObjectAt(change.Entity).ID()) {
					follower.raise()
				}
			}
		}
	})
	return nil
}

func (a *Avatars) following(id uuid.UUID) []signal {
	found, _ := a.followers.Load(id)
	followers, _ := found.([]signal)
	return followers
}

// move has a signal raised for one id in place of another. The zero id is none.
func (a *Avatars) move(follower signal, from, to uuid.UUID) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if rest := slices.DeleteFunc(slices.Clone(a.following(from)), func(other signal) bool { return other == follower }); len(rest) > 0 {
		a.followers.Store(from, rest)
	} else {
		a.followers.Delete(from)
	}
	if to != uuid.Nil {
		a.followers.Store(to, append(slices.Clip(a.following(to)), follower))
	}
}
