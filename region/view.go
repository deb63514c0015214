package region

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region/internal/feed"
)

// DefaultViewRate is the bytes a second of a [Viewer] that sets none.
const DefaultViewRate = 256 << 10

// maxAllowance is the most that a view is sent in one beat, but for the last object in its frame.
const maxAllowance = 1 << 20

// ViewSink takes the frames of a view, in the format of package formats/stream. Its methods are
// called by one goroutine at a time, which serves all the region's views, so they must not wait.
type ViewSink interface {
	// Ready reports whether there is room for a frame. While there is none, changes are merged.
	Ready() bool
	// Send must copy the frame to keep it.
	Send(frame []byte)
}

// Camera looks from a point, which may lie outside the region. It is no object, and perceives
// nothing as far as the world is concerned.
type Camera struct {
	Eye mgl32.Vec3
	// Radius is in metres. Zero takes in the whole region.
	Radius float32
}

func (c Camera) check() error {
	return cmp.Or(inRange("eye", -maxCoordinate, maxCoordinate, c.Eye[:]...), inRange("radius", 0, maxCoordinate, c.Radius))
}

// Viewer asks for a view.
type Viewer struct {
	// Avatar is the spawned object whose perception to follow. If it is zero, Camera counts.
	Avatar uuid.UUID
	Camera Camera
	// Roams keeps an avatar's view open while the avatar is in another region. It then has what
	// would be perceived from Camera, unless that has no radius. Its frames have passage records.
	Roams bool
	// Owners is those whose objects' private namespaces are sent.
	Owners []uuid.UUID
	// Rate is the budget in bytes a second, and DefaultViewRate if unset.
	Rate int
	Sink ViewSink
}

// View is an open view. Any goroutine may call its methods.
type View struct {
	viewer feed.Viewer
	hz     float64
	// eye is zero for a camera, and for a roaming view while its avatar is away.
	eye ecs.Entity
	// roamer is nil unless the view roams.
	roamer *roamer
	ended  chan struct{}
}

// OpenView starts sending what a viewer sees, from the next beat, or soon if the region is paused.
// Views never change the world or its state hash.
func (s *Scene) OpenView(viewer Viewer) (*View, error) {
	r := s.owner()
	if viewer.Sink == nil || viewer.Rate < 0 {
		return nil, property.Errorf("", "a viewer needs a sink, and a rate that is not negative")
	}
	view := &View{hz: r.config.Hz, ended: make(chan struct{})}
	view.viewer.Sink, view.viewer.Owners = viewer.Sink, slices.Clone(viewer.Owners)
	view.SetRate(viewer.Rate)
	if viewer.Avatar != uuid.Nil && viewer.Roams {
		view.viewer.Roams, view.roamer = true, &roamer{avatar: viewer.Avatar}
	}
	if viewer.Avatar == uuid.Nil || viewer.Roams {
		if err := view.Aim(viewer.Camera); err != nil {
			return nil, err
		}
	} else if avatar := r.lookUp(viewer.Avatar); avatar.Spawned() && avatar.HasBody() {
		view.eye = avatar.entity
	} else {
		return nil, failure(ErrNotFound, "object %s is not in the world here", viewer.Avatar)
	}
	r.views.open(r, view)
	return view, nil
}

// Aim moves a view's camera.
func (v *View) Aim(camera Camera) error {
	if err := camera.check(); err != nil {
		return err
	} else if v.roamer != nil {
		v.roamer.aim.Store((*feed.Camera)(&camera))
	} else if v.eye.IsZero() {
		v.viewer.Camera.Store((*feed.Camera)(&camera))
	} else {
		return failure(ErrConflict, "the view follows an avatar, and has no camera")
	}
	return nil
}

// SetRate changes the budget, as [Viewer] has it.
func (v *View) SetRate(rate int) {
	v.viewer.Allowance.Store(int32(min(max(float64(cmp.Or(rate, DefaultViewRate))/v.hz, 1), maxAllowance)))
}

// Ended is closed once the view has been closed or, unless it roams, its avatar has left the
// world. It is not closed with the region: see [Region.Closed].
func (v *View) Ended() <-chan struct{} { return v.ended }

// Close ends the view. One more frame may be on its way to the sink.
func (v *View) Close() { v.viewer.Close() }
