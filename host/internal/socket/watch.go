package socket

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/host/internal/relay"
	"github.com/heartland-sim/heartland/region"
)

const (
	// cameraRate is a camera's bytes a second.
	cameraRate = 16 << 20
	// retryInterval is for an avatar that was missed, and for a view that has failed.
	retryInterval = time.Second
	adminRole     = "admin"
)

// watcher keeps a connection's windows on its camera if it has one, and else around its avatar.
type watcher struct {
	*connection
	seam *seam
	// windows and failed, which has when a view last ended by itself, go by region.
	windows map[uuid.UUID]*window
	failed  map[uuid.UUID]time.Time
	// followed is the avatar, and owners those whose private namespaces the windows have.
	followed uuid.UUID
	owners   []uuid.UUID
	// missed is when the avatar was first seen to be on its way, or zero.
	missed       time.Time
	surroundings surroundings
}

func (c *connection) watch() {
	w := watcher{connection: c, seam: &seam{connection: c}, windows: map[uuid.UUID]*window{}, failed: map[uuid.UUID]time.Time{}}
	defer func() { w.shutAllBut(uuid.Nil); w.follow(uuid.Nil) }()
	timer := time.NewTimer(retryInterval)
	defer timer.Stop()
	for {
		select {
		case <-c.life.Done():
			return
		case <-c.redirected:
		case <-timer.C:
		}
		timer.Reset(w.redirect())
	}
}

func (w *watcher) open(place relay.Place, viewer region.Viewer) *window {
	opened := &window{place: place, camera: viewer.Camera, rate: viewer.Rate}
	viewer.Sink, viewer.Owners, viewer.Roams = opened, w.owners, true
	w.windows[place.Region] = opened
	w.seam.add(opened, viewer.Avatar)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	opened.view = w.server.config.Views.Open(place, viewer, w.redirected.raise)
	return opened
}

func (w *watcher) shut(open *window) {
	open.view.Close()
	w.seam.remove(open)
	delete(w.windows, open.place.Region)
}

func (w *watcher) shutAllBut(kept uuid.UUID) {
	for id, open := range w.windows {
		if id != kept {
			w.shut(open)
		}
	}
}

func (w *watcher) follow(avatar uuid.UUID) {
	if avatar != w.followed {
		w.server.config.Avatars.move(w.redirected, w.followed, avatar)
		w.followed = avatar
	}
}

// cameraWindow is nil unless there is one, and then it is the only window.
func (w *watcher) cameraWindow() *window {
	for _, open := range w.windows {
		if open.request != nil {
			return open
		}
	}
	return nil
}

// redirect brings the windows up to date, and returns when to do so again.
func (w *watcher) redirect() time.Duration {
	maps.DeleteFunc(w.failed, func(_ uuid.UUID, when time.Time) bool { return time.Since(when) >= retryInterval })
	for id, open := range w.windows {
		if err := open.view.Err(); err != nil {
			if w.shut(open); open.request != nil {
				w.refuseCamera(open.request, err)
			} else {
				w.failed[id] = time.Now()
			}
		}
	}
	w.mutex.Lock()
	state, camera := w.state, w.camera
	w.mutex.Unlock()
	if !slices.Equal(w.owners, state.Owners) || w.followed != state.Current && w.cameraWindow() == nil {
		w.shutAllBut(uuid.Nil)
	}
	w.follow(state.Current)
	if w.owners = state.Owners; camera != nil {
		err := w.aim(camera, state)
		if err == nil {
			return time.Hour
		}
		w.refuseCamera(camera, err)
	}
	if open := w.cameraWindow(); open != nil {
		w.shut(open)
	}
	if w.followed == uuid.Nil {
		return time.Hour
	}
	b := w.seam.bearings()
	if b.home == nil {
		w.search(b.bound)
		return retryInterval
	}
	w.missed = time.Time{}
	return w.surround(b)
}

// search opens a window where the avatar is. While that is on its way to a region, the rest stay.
func (w *watcher) search(bound uuid.UUID) {
	if w.missed.IsZero() {
		w.missed = time.Now()
	}
	awaited := bound != uuid.Nil && time.Since(w.missed) < retryInterval
	if awaited && w.windows[bound] != nil {
		return
	}
	place, found := w.server.config.Views.FindAvatar(w.life, w.followed)
	if b := w.seam.bearings(); b.home != nil || b.bound != bound { // a frame has come meanwhile, and raised the signal
		return
	}
	if bound == uuid.Nil || !found && !awaited {
		w.shutAllBut(place.Region)
	}
	if _, failed := w.failed[place.Region]; found && !failed && w.windows[place.Region] == nil {
		home, others := shares(w.server.config.Rate, len(w.windows))
		for _, open := range w.windows {
			open.adjust(open.camera, others)
		}
		w.open(place, region.Viewer{Avatar: w.followed, Rate: home})
	}
}

func (w *watcher) aim(request *cameraRequest, state link.State) error {
	if state.Role != adminRole {
		return errors.New("only an admin may use it")
	}
	camera, open := region.Camera{Eye: request.Eye, Radius: request.Radius}, w.cameraWindow()
	if open == nil || open.request.Region != request.Region {
		place, err := w.server.config.Views.FindRegion(w.life, request.Region)
		if err != nil {
			return err
		} else if open == nil || open.place != place {
			w.shutAllBut(uuid.Nil)
			open = w.open(place, region.Viewer{Camera: camera, Rate: cameraRate})
		}
	}
	open.request = request
	open.view.Adjust(camera, cameraRate)
	return nil
}

// refuseCamera puts the camera away, unless a request has come since the one named.
func (w *watcher) refuseCamera(request *cameraRequest, cause error) {
	w.mutex.Lock()
	if w.camera == request {
		w.camera = nil
	}
	w.mutex.Unlock()
	w.Write(link.Output{Message: &link.Message{Text: "The camera is off: " + cause.Error(), Topic: "camera", Context: "stderr"}})
}
