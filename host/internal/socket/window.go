package socket

import (
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/stream"
	"github.com/heartland-sim/heartland/host/internal/relay"
	"github.com/heartland-sim/heartland/region"
)

// window is a connection's view of one region, and its sink.
type window struct {
	seam  *seam
	place relay.Place
	// view is set under the connection's mutex, which also guards queued: its frames that are not yet written.
	view   *relay.View
	queued int

	// The watcher alone uses these. request is nil unless it is a camera's.
	request *cameraRequest
	camera  region.Camera
	rate    int
	aimed   time.Time

	// The seam's mutex guards the rest.
	begun, shut bool
	header      stream.Header
	region      stream.Region
	received    time.Time
	// travellers has the ownership number of each object in view that has changed regions, and ids their handles.
	travellers map[uuid.UUID]uint32
	ids        map[uint32]uuid.UUID
	// aliases has the client's handle for each of the region's that a stand-in still had when it was given out again.
	aliases map[uint32]uint32
	// All that had arrived in the region by the seam's frame number told has been sent. mark is the next such frame.
	told, mark uint64
	markTick   uint32
}

func (w *window) Ready() bool {
	c := w.seam.connection
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if w.queued > 0 {
		c.server.merged.Inc()
	}
	return w.queued == 0
}

func (w *window) Send(frame []byte) { w.seam.pass(w, frame) }

// advance notes a frame. One that was on its way may know nothing of an arrival, so it takes a
// later one to show that nothing more will enter: one that is settled, or under load, a second's worth.
func (w *window) advance(header stream.Header, number uint64) {
	w.begun, w.header, w.received = true, header, time.Now()
	if header.Flags&stream.Loaded == 0 {
		return
	}
	if beats := header.Tick - w.markTick; w.mark == 0 || beats >= 2 && (header.Flags&stream.Settled != 0 || float32(beats) >= w.region.Hz) {
		w.told, w.mark, w.markTick = w.mark, number, header.Tick
	}
}
