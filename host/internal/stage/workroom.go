package stage

import (
	"context"
	"errors"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

// workroomPrefix names the template of workrooms, if a host has one, and with a dash starts their names.
const workroomPrefix = "workroom"

var workroomLanding = mgl32.Vec3{region.CellSize / 2, region.CellSize / 2, archive.FlatHeight + 1}

// Workroom names a user's private instance. It goes by the id, since a name may be used again.
func Workroom(user uuid.UUID) string { return workroomPrefix + "-" + user.String() }

// WorkroomOwner returns the user whose workroom a region is, if it is one.
func WorkroomOwner(name string) (user uuid.UUID, private bool) {
	text, prefixed := strings.CutPrefix(strings.ToLower(name), workroomPrefix+"-")
	user, err := uuid.Parse(text)
	return user, prefixed && err == nil
}

// Title is a region's name as a user is to see it.
func Title(name string, user uuid.UUID) string {
	if owner, private := WorkroomOwner(name); private && owner == user {
		return "workroom"
	} else if private {
		return "a private room"
	}
	return name
}

// openWorkroom makes a user's workroom if there is none, and keeps the next sweep from unloading it.
func (s *Stage) openWorkroom(ctx context.Context, user uuid.UUID) error {
	s.workrooms.Lock()
	defer s.workrooms.Unlock()
	r, err := s.host.Region(ctx, Workroom(user))
	if errors.Is(err, region.ErrNotFound) {
		plan := hosting.NewRegion{Name: Workroom(user), Instance: true, Persistent: true, Build: func(scene *region.Scene) error {
			parcel := *scene.Parcels()[0]
			parcel.Name, parcel.OwnerID = "Workroom", user
			scene.SetEstateOwner(user)
			return scene.SetParcel(parcel)
		}}
		if _, custom := s.host.Catalog().Template(workroomPrefix); custom {
			plan.Template = workroomPrefix
		}
		_, err = s.host.Create(ctx, plan)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if v := s.regions[r]; v != nil {
		v.vacant = false
	}
	return err
}

func (s *Stage) closeWorkroom(ctx context.Context, r *region.Region) {
	s.workrooms.Lock()
	defer s.workrooms.Unlock()
	s.mutex.Lock()
	v, due := s.regions[r], false
	if v != nil {
		due, v.vacant = v.vacant && v.players == 0, v.players == 0
	}
	s.mutex.Unlock()
	info, err := s.host.Info(r.Name())
	if !due || err != nil || !info.Instance {
		return
	}
	if !info.Persistent { // on a host that keeps nothing, unloading would delete it
		s.rest(r, v)
		return
	}
	if err := s.host.Unload(ctx, r.Name()); err != nil && ctx.Err() == nil && !errors.Is(err, region.ErrConflict) {
		s.logger.Warn("an empty workroom could not be unloaded", "region", r.Name(), "error", err)
	}
}

// rest stops the beats of a workroom until someone comes.
func (s *Stage) rest(r *region.Region, v *venue) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if v.resting = v.players == 0; v.resting {
		r.Pause()
	}
}
