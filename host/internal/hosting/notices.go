package hosting

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
)

// What a host can say of a notice.
const (
	noticeUnknown = iota // it has no such object
	noticeLater
	noticeTaken
)

const (
	maxNotices = 1000
	// An object that no host has in this many rounds is gone, and not just moving between them.
	maxDoubts = 8
)

var errUndelivered = errors.New("some notices are not yet delivered")

// carryNotices is carry for notices. It counts, by number, the rounds in which nobody had the object.
func (c *courier) carryNotices(doubts map[uint64]int) (carried bool, err error) {
	var notices []region.Notice
	if err := c.region.Commit(c.life, func(s *region.Scene) error { notices = s.Notices(); return nil }); err != nil || len(notices) == 0 {
		return false, err
	}
	done := c.host.announce(c.life, notices, doubts)
	if err = c.region.Do(c.life, func(s *region.Scene) error { s.DropNotices(done); return nil }); err == nil && len(done) < len(notices) {
		err = errUndelivered
	}
	return true, err
}

// announce offers notices to every host, and returns the numbers of those that are done with.
func (h *Host) announce(ctx context.Context, notices []region.Notice, doubts map[uint64]int) (done []uint64) {
	for ; len(notices) > 0; notices = notices[min(len(notices), maxNotices):] {
		some := notices[:min(len(notices), maxNotices)]
		best, _ := h.takeNotices(ctx, some)
		limited, cancel := context.WithTimeout(ctx, answerTimeout)
		for _, reply := range grid.CallOthers[[]int](limited, h.node, noticeKind, some) {
			for i := range best {
				if reply.Err != nil || len(reply.Answer) != len(best) {
					best[i] = max(best[i], noticeLater)
				} else {
					best[i] = max(best[i], reply.Answer[i])
				}
			}
		}
		cancel()
		for i, n := range some {
			// A folder that is run away from its grid cannot tell that an object is gone.
			if best[i] == noticeUnknown && (!h.node.Embedded() || h.value(hostSpace, joinedKey) == "") {
				doubts[n.Number]++
			}
			if best[i] == noticeTaken || doubts[n.Number] >= maxDoubts {
				done = append(done, n.Number)
				delete(doubts, n.Number)
			}
		}
	}
	return done
}

func (h *Host) takeNotices(ctx context.Context, notices []region.Notice) (results []int, _ error) {
	for _, n := range notices {
		r, err := h.Locate(ctx, n.To)
		if err == nil {
			err = r.Commit(ctx, func(s *region.Scene) error {
				o, err := s.Find(n.To)
				if err != nil {
					return region.ErrInTransit
				}
				return o.Notify(n.Change)
			})
		}
		switch {
		case err == nil:
			results = append(results, noticeTaken)
		case h.life.Err() == nil && (errors.Is(err, region.ErrNotFound) || errors.Is(err, region.ErrGone)):
			results = append(results, noticeUnknown)
		default:
			results = append(results, noticeLater)
		}
	}
	return results, nil
}

// announceLater delivers the notices of a deleted region, for as long as the host runs.
func (h *Host) announceLater(notices []region.Notice) {
	h.work.Go(func() {
		doubts := map[uint64]int{}
		for pause := time.Duration(0); len(notices) > 0 && grid.Sleep(h.life, pause); pause = longestPause {
			for _, number := range h.announce(h.life, notices, doubts) {
				notices = slices.DeleteFunc(notices, func(n region.Notice) bool { return n.Number == number })
			}
		}
	})
}
