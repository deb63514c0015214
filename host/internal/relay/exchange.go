// Package relay opens views of regions at any host of a grid. One at this host feeds its sink
// directly, and one at another comes over NATS. docs/protocol.md describes the messages.
package relay

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

// Place is a region or an instance, and its host.
type Place struct{ Region, Host uuid.UUID }

// Exchange is one host's end of all relays. It is safe for concurrent use.
type Exchange struct {
	host *hosting.Host
	node *grid.Node
	// silence is how long the other end of a relay may say nothing.
	silence time.Duration
	life    context.Context
	end     context.CancelFunc
	cancels []func()
	// running is read-locked for each view and outlet.
	running sync.RWMutex

	// inlets has an *inlet, and outlets an *outlet, for each relay's id.
	inlets, outlets sync.Map
	serving         atomic.Int64
}

// New also serves the other hosts, until Close. A relay ends when its other end has been silent
// for a while, which is the grid's default lease if unset.
func New(h *hosting.Host, silence time.Duration) (*Exchange, error) {
	x := &Exchange{host: h, node: hosting.Node(h), silence: cmp.Or(silence, grid.DefaultLease)}
	x.life, x.end = context.WithCancel(context.Background())
	if x.node.Embedded() {
		return x, nil
	}
	stopFinding, err := grid.Serve(x.node, kindFind, x.findHere)
	if err != nil {
		return nil, err
	}
	stopHearing, err := x.node.Subscribe(subject(x.node.ID()), func(_ string, payload []byte) error { return x.hear(payload) })
	if err != nil {
		stopFinding()
		return nil, err
	}
	x.cancels = []func(){stopFinding, stopHearing}
	return x, nil
}

// Close ends every view, and returns when the other hosts have been told.
func (x *Exchange) Close() {
	for _, cancel := range x.cancels {
		cancel()
	}
	x.end()
	x.running.Lock()
	defer x.running.Unlock()
}

// Directory is the grid as this host knows it.
func (x *Exchange) Directory() *grid.Directory { return x.node.Directory() }

// Serving counts the views that this host is relaying to others.
func (x *Exchange) Serving() int { return int(x.serving.Load()) }

// View is a camera's, or one that roams with an avatar.
type View struct {
	life   context.Context
	close  context.CancelFunc
	remote bool
	// wish is what it should have now, and nudged says that this or the sink's room has changed.
	wish   atomic.Pointer[wish]
	nudged chan struct{}
	ended  chan struct{}
	err    error
}

type wish struct {
	Camera region.Camera
	Rate   int
}

var (
	errClosed   = errors.New("its region has closed")
	errStopping = errors.New("the host of its region is stopping")
)

// Open does not wait: a failure ends the view, as all else does. onEnd is called then, and must not wait.
func (x *Exchange) Open(place Place, viewer region.Viewer, onEnd func()) *View {
	v := &View{remote: place.Host != x.node.ID(), nudged: make(chan struct{}, 1), ended: make(chan struct{})}
	v.life, v.close = context.WithCancel(x.life)
	v.wish.Store(&wish{viewer.Camera, viewer.Rate})
	run := x.pull
	if !v.remote {
		run = x.watch
	}
	go func() {
		x.running.RLock()
		defer x.running.RUnlock()
		v.err = cmp.Or(run(v, place, viewer), errStopping)
		close(v.ended)
		v.close()
		onEnd()
	}()
	return v
}

// Adjust changes the camera and the budget. A camera that the region refuses ends the view.
func (v *View) Adjust(camera region.Camera, rate int) {
	v.wish.Store(&wish{camera, rate})
	raise(v.nudged)
}

// Drained must be called whenever the sink has become ready again.
func (v *View) Drained() {
	if v.remote {
		raise(v.nudged)
	}
}

// Close ends the view. One more frame may be on its way to the sink.
func (v *View) Close() { v.close() }

// Err is nil until the view has ended, and then says why.
func (v *View) Err() error {
	select {
	case <-v.ended:
		return v.err
	default:
		return nil
	}
}

func raise(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// watch runs a view of a region at this host.
func (x *Exchange) watch(v *View, place Place, viewer region.Viewer) error {
	var view *region.View
	r, err := x.host.Region(v.life, place.Region.String())
	if err == nil {
		err = r.Do(v.life, func(s *region.Scene) (err error) {
			view, err = s.OpenView(viewer)
			return err
		})
	}
	if err != nil {
		return err
	}
	defer view.Close()
	for err == nil {
		select {
		case <-v.life.Done():
			return nil
		case <-r.Closed():
			return errClosed
		case <-v.nudged:
			now := v.wish.Load()
			view.SetRate(now.Rate)
			err = view.Aim(now.Camera)
		}
	}
	return err
}
