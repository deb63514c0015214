package socket

import (
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/stream"
	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/region"
)

const (
	// cameraRate is a camera's bytes a second.
	cameraRate = 16 << 20
	// retryInterval is for an avatar that was missed, as when a region's queue was full.
	retryInterval = time.Second
	adminRole     = "admin"
)

// window is one view of a connection, and its sink.
type window struct {
	*connection
	view   *region.View
	region *region.Region
	// avatar is zero for a camera.
	avatar uuid.UUID
	owners []uuid.UUID
	// The connection's mutex guards these.
	begun, shut bool
}

func (w *window) Ready() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.worldFrames > 0 {
		w.server.merged.Inc()
	}
	return w.worldFrames == 0
}

func (w *window) Send(frame []byte) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.shut {
		w.begun = true
		w.queueWorld(frame)
	}
}

func (w *window) close() {
	w.view.Close()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.shut = true; w.begun {
		w.queueWorld(stream.Header{Flags: stream.Ended, Region: w.region.ID()}.Append(nil))
	}
}

// watcher keeps a connection's view on its camera if it has one, and else on its avatar.
type watcher struct {
	*connection
	// window is nil while there is nothing to see.
	window   *window
	followed uuid.UUID
}

func (c *connection) watch() {
	w := watcher{connection: c}
	defer func() { w.shutWindow(); w.follow(uuid.Nil) }()
	for {
		var ended, closed <-chan struct{}
		var retry <-chan time.Time
		if w.window != nil {
			ended, closed = w.window.view.Ended(), w.window.region.Closed()
		} else if w.followed != uuid.Nil {
			retry = time.After(retryInterval)
		}
		select {
		case <-c.life.Done():
			return
		case <-c.redirected:
		case <-retry:
		case <-ended:
			w.shutWindow()
		case <-closed:
			if w.window.avatar == uuid.Nil { // or the camera would load an instance again
				w.refuseCamera(nil, errors.New("its region has closed"))
			}
			w.shutWindow()
		}
		w.redirect()
	}
}

func (w *watcher) shutWindow() {
	if w.window != nil {
		w.window.close()
		w.window = nil
	}
}

func (w *watcher) follow(avatar uuid.UUID) {
	if avatar != w.followed {
		w.server.config.Avatars.move(w.redirected, w.followed, avatar)
		w.followed = avatar
	}
}

func (w *watcher) redirect() {
	w.mutex.Lock()
	state, camera := w.state, w.camera
	w.mutex.Unlock()
	if w.follow(state.Current); w.window != nil && !slices.Equal(w.window.owners, state.Owners) {
		w.shutWindow()
	}
	if camera != nil {
		err := w.aim(camera, state)
		if err == nil {
			return
		}
		w.refuseCamera(camera, err)
	}
	if w.window != nil && (w.window.avatar != state.Current || state.Current == uuid.Nil) {
		w.shutWindow()
	}
	if w.window != nil || state.Current == uuid.Nil {
		return
	}
	for _, r := range w.server.config.Regions.Loaded() {
		if r.Has(state.Current) && w.open(r, region.Viewer{Avatar: state.Current, Owners: state.Owners, Rate: w.server.config.Rate}) == nil {
			return
		}
	}
}

func (w *watcher) aim(request *cameraRequest, state link.State) error {
	if state.Role != adminRole {
		return errors.New("only an admin may use it")
	}
	r, err := w.server.config.Regions.Region(w.life, request.Region)
	if err != nil {
		return err
	}
	camera := region.Camera{Eye: request.Eye, Radius: request.Radius}
	if w.window != nil && w.window.region == r && w.window.avatar == uuid.Nil {
		return w.window.view.Aim(camera)
	}
	w.shutWindow()
	return w.open(r, region.Viewer{Camera: camera, Owners: state.Owners, Rate: cameraRate})
}

// refuseCamera puts the camera away, unless a request has come since the one named.
func (w *watcher) refuseCamera(request *cameraRequest, cause error) {
	w.mutex.Lock()
	if request == nil || w.camera == request {
		w.camera = nil
	}
	w.mutex.Unlock()
	w.Write(link.Output{Message: &link.Message{Text: "The camera is off: " + cause.Error(), Topic: "camera", Context: "stderr"}})
}

func (w *watcher) open(r *region.Region, viewer region.Viewer) error {
	opened := &window{connection: w.connection, region: r, avatar: viewer.Avatar, owners: viewer.Owners}
	viewer.Sink = opened
	err := r.Do(w.life, func(s *region.Scene) (err error) {
		opened.view, err = s.OpenView(viewer)
		return err
	})
	if err == nil {
		w.window = opened
	}
	return err
}
