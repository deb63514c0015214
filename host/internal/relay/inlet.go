package relay

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

var (
	errSilent = errors.New("the host of its region does not answer")
	errLost   = errors.New("the link to the host of its region was broken")
)

// inlet is the connection's end of a relay. Frames build on each other, so a lost one ends it.
type inlet struct {
	sink     region.ViewSink
	received atomic.Uint32
	// silent counts the pulses since the other end was heard.
	silent atomic.Int32
	heard  chan struct{}
	failed chan error
}

func (in *inlet) hear(m message) {
	in.silent.Store(0)
	var err error
	switch received := in.received.Load(); {
	case m.kind == sayEnded:
		err = errors.New(string(m.body))
	case m.kind == sayFrame && m.count == received+1:
		in.sink.Send(m.body)
		in.received.Store(m.count)
		raise(in.heard) // the sink may have drained already
	case m.kind == sayFrame || m.count != received:
		err = errLost
	}
	if err != nil && len(in.failed) == 0 {
		in.failed <- err
	}
}

// pull runs a view of a region at another host.
func (x *Exchange) pull(v *View, place Place, viewer region.Viewer) error {
	id, in := uuid.New(), &inlet{sink: viewer.Sink, heard: v.nudged, failed: make(chan error, 1)}
	x.inlets.Store(id, in)
	defer x.inlets.Delete(id)
	defer func() { _ = x.say(place.Host, sayClose, id, 0, nil) }() // or silence ends it
	wished, taken := v.wish.Load(), uint32(0)
	err := x.say(place.Host, sayOpen, id, 0, inJSON(opening{*wished, place.Region, viewer.Avatar, viewer.Owners, x.silence}))
	pulse := time.NewTicker(x.silence / pulses)
	defer pulse.Stop()
	for err == nil {
		repeat, acknowledge := false, false
		var body []byte
		select {
		case <-v.life.Done():
			return nil
		case err := <-in.failed:
			return err
		case <-v.nudged:
		case <-pulse.C:
			if repeat = true; in.silent.Add(1) > pulses {
				return errSilent
			}
		}
		if received := in.received.Load(); received != taken && in.sink.Ready() {
			taken, acknowledge = received, true
		}
		if now := v.wish.Load(); now != wished || repeat {
			wished, body = now, inJSON(now)
		}
		if acknowledge || body != nil {
			err = x.say(place.Host, sayWish, id, taken, body)
		}
	}
	return err
}
