package relay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/heartland-sim/heartland/region"
)

const (
	maxOutlets                = 1 << 16
	leastSilence, mostSilence = 100 * time.Millisecond, time.Minute
)

// outlet is the region's end of a relay, and the sink of its view. It has room for a frame only
// when the client has taken the last, so changes merge in the region as they do for a client there.
type outlet struct {
	view        *View
	frames      chan []byte
	sent, taken atomic.Uint32
	// silent counts the pulses since the other end was heard.
	silent atomic.Int32
}

func (o *outlet) Ready() bool { return o.sent.Load() == o.taken.Load() && len(o.frames) == 0 }

func (o *outlet) Send(frame []byte) {
	o.sent.Add(1)
	o.frames <- bytes.Clone(frame)
}

func (o *outlet) hear(m message) error {
	o.silent.Store(0)
	o.taken.Store(m.count)
	if m.kind == sayClose {
		o.view.Close()
	} else if len(m.body) > 0 {
		var now wish
		if err := json.Unmarshal(m.body, &now); err != nil {
			return err
		}
		o.view.Adjust(now.Camera, now.Rate)
	}
	return nil
}

func (x *Exchange) openOutlet(m message) error {
	var asked opening
	if err := json.Unmarshal(m.body, &asked); err != nil {
		return err
	} else if _, open := x.outlets.Load(m.relay); open {
		return nil
	} else if x.serving.Load() >= maxOutlets {
		_ = x.say(m.from, sayEnded, m.relay, 0, fmt.Appendf(nil, "a host relays at most %d views", maxOutlets)) // or silence ends it
		return nil
	}
	o := &outlet{frames: make(chan []byte, 1)}
	viewer := region.Viewer{Avatar: asked.Avatar, Roams: true, Camera: asked.Camera, Owners: asked.Owners, Rate: asked.Rate, Sink: o}
	o.view = x.Open(Place{asked.Region, x.node.ID()}, viewer, func() {})
	x.outlets.Store(m.relay, o)
	x.serving.Add(1)
	go func() {
		x.running.RLock()
		defer x.running.RUnlock()
		defer x.serving.Add(-1)
		defer x.outlets.Delete(m.relay)
		defer o.view.Close()
		err := o.push(min(max(asked.Silence, leastSilence), mostSilence), func(kind byte, count uint32, body []byte) error {
			return x.say(m.from, kind, m.relay, count, body)
		})
		_ = x.say(m.from, sayEnded, m.relay, 0, []byte(err.Error())) // or silence ends it
	}()
	return nil
}

// push sends frames until the relay ends, and returns why it has.
func (o *outlet) push(silence time.Duration, say func(kind byte, count uint32, body []byte) error) (err error) {
	pulse := time.NewTicker(silence / pulses)
	defer pulse.Stop()
	for count := uint32(0); err == nil; {
		select {
		case <-o.view.life.Done():
			if err := o.view.Err(); err != nil {
				return err
			}
			return errStopping
		case frame := <-o.frames:
			count++
			err = say(sayFrame, count, frame)
		case <-pulse.C:
			if err = say(sayAlive, count, nil); o.silent.Add(1) > pulses {
				return errLost
			}
		}
	}
	return err
}
