package account

import (
	"fmt"
	"hash/maphash"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
)

// limits are each host's own.
type limits struct {
	registrations, logins, sourceFailures, nameFailures, requests *limiter
	familiar                                                      *familiar
}

func newLimits(now func() time.Time) limits {
	limit := func(burst int, every time.Duration, what string) *limiter {
		return &limiter{what: what, burst: burst, every: every, now: now, start: now(), seed: maphash.MakeSeed()}
	}
	return limits{
		registrations:  limit(50, time.Minute, "registrations from your address"),
		logins:         limit(200, 200*time.Millisecond, "logins from your address"),
		sourceFailures: limit(20, 10*time.Second, "failed logins from your address"),
		nameFailures:   limit(10, 10*time.Second, "failed logins for that name"),
		requests:       limit(500, 20*time.Millisecond, "requests from your account"),
		familiar:       &familiar{seed: maphash.MakeSeed()},
	}
}

// CountRequest refuses a user who makes too many calls to the API.
func (a *Accounts) CountRequest(user uuid.UUID) error { return a.limits.requests.take(string(user[:])) }

// ChargeWork counts a request that kept a heartbeat busy as so many that the user can have only a tenth of its time.
func (a *Accounts) ChargeWork(user uuid.UUID, busy time.Duration) {
	_ = a.limits.requests.spend(string(user[:]), 10*busy) // the next request is refused
}

// familiar remembers the sources that have known a user's present password, in a table of fixed size.
type familiar struct {
	seed  maphash.Seed
	slots [1 << 16]atomic.Uint64
}

func (f *familiar) slot(user User, source string) (slot *atomic.Uint64, mark uint64) {
	mark = maphash.String(f.seed, fmt.Sprint(user.ID, " ", user.PasswordSet.UnixNano(), " ", source))
	return &f.slots[mark%uint64(len(f.slots))], mark
}

func (f *familiar) add(user User, source string) {
	slot, mark := f.slot(user, source)
	slot.Store(mark)
}

func (f *familiar) has(user User, source string) bool {
	slot, mark := f.slot(user, source)
	return slot.Load() == mark
}

// limiter allows each key a burst, and then one event every so often. Keys share a fixed
// number of slots by a secret hash, so that new keys neither use memory nor push old ones out.
type limiter struct {
	what  string
	burst int
	every time.Duration
	now   func() time.Time
	start time.Time
	seed  maphash.Seed

	mutex sync.Mutex
	// rested is when, after start, each slot has its whole burst again.
	rested [1 << 15]time.Duration
}

func (l *limiter) check(key string) error { return l.spend(key, 0) }
func (l *limiter) take(key string) error  { return l.spend(key, l.every) }

func (l *limiter) spend(key string, price time.Duration) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now, rested := l.now().Sub(l.start), &l.rested[maphash.String(l.seed, key)%uint64(len(l.rested))]
	if wait := *rested - now - time.Duration(l.burst-1)*l.every; wait > 0 {
		return errorf(ErrLimited, "too many %s: try again in %s", l.what, (wait + time.Second - 1).Truncate(time.Second))
	}
	*rested = max(*rested, now) + price
	return nil
}

// network is a source without its port. One IPv6 subscriber has a whole /64.
func network(source string) string {
	address, err := netip.ParseAddr(source)
	if withPort, portErr := netip.ParseAddrPort(source); portErr == nil {
		address = withPort.Addr()
	} else if err != nil {
		return source
	}
	if address = address.Unmap(); address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
