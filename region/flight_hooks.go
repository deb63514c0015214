package region

import (
	"math/rand/v2"
	"time"
)

const (
	// A beat times one hook for each such part of its period, and of any more, a random sample.
	// Timing a cheap hook would otherwise double its cost.
	periodPerTimedHook = 500 * time.Microsecond
	// An object whose hook took this long is a suspect, and always timed, for the next beats.
	slowHook     = 100 * time.Microsecond
	suspectBeats = 1024
)

// hookClock times the hooks of behaviours. A hook is not charged for those that it sets off.
type hookClock struct {
	on    bool
	epoch time.Time
	times []hookTime
	// inner is the time of the hooks that the one in hand has set off.
	inner time.Duration
	// odds is how many hooks the one in hand stands for: 0 outside any, and -1 if it is not timed.
	odds int

	allowance, skip int
	// calls counts this beat's outermost hooks, and lastCalls the last beat's.
	calls, lastCalls int
	// suspects has a bit for each entity index, folded: one set for these beats and one for those before.
	suspects [2][32]uint64
	beats    int
}

type hookTime struct {
	object    Object
	behaviour string
	system    *label
	cost      time.Duration
}

func (h *hookClock) init(period time.Duration) {
	h.epoch, h.allowance = time.Now(), int(period/periodPerTimedHook)
}

func (h *hookClock) run(o Object, behaviour string, system *label, hook func() error) error {
	if !h.on || h.odds < 0 {
		return hook()
	}
	outerOdds, index := h.odds, o.entity.Index()
	word, bit := index/64%uint32(len(h.suspects[0])), uint64(1)<<(index%64)
	if outerOdds == 0 {
		h.calls++
		switch {
		case (h.suspects[0][word]|h.suspects[1][word])&bit != 0:
			h.odds = 1
		case h.skip > 0:
			h.skip, h.odds = h.skip-1, -1
			err := hook()
			h.odds = 0
			return err
		default:
			h.odds = 1 + max(h.calls, h.lastCalls)/h.allowance
			h.skip = rand.IntN(2*h.odds - 1) // not the region's source, which this must not disturb
		}
	}
	outerInner, start := h.inner, time.Since(h.epoch)
	h.inner = 0
	err := hook()
	whole := time.Since(h.epoch) - start
	if whole >= slowHook {
		h.suspects[0][word] |= bit
	}
	cost := whole - h.inner
	if cost < slowHook {
		cost *= time.Duration(h.odds)
	}
	// The limit is for hooks that set off very many others.
	if cost >= slowHook || len(h.times) < 16*h.allowance {
		h.times = append(h.times, hookTime{o, behaviour, system, cost})
	}
	h.inner, h.odds = outerInner+whole, outerOdds
	return err
}

// take ends a beat. Its result lasts until the next hook.
func (h *hookClock) take() []hookTime {
	if h.beats++; h.beats%suspectBeats == 0 {
		h.suspects = [2][32]uint64{1: h.suspects[0]}
	}
	times := h.times
	h.times, h.inner, h.calls, h.lastCalls = times[:0], 0, 0, h.calls
	return times
}
