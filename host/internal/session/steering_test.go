package session

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

func TestSteeringFollowsAnAvatarThatIsCrossing(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	r.addRegion("Fields")
	fields, err := r.host.Info("Fields")
	check(t, err)
	r.inTown("Ann", "50,50,22")
	_, id := r.player("Ann")
	r.in("Town", func(s *region.Scene) error {
		// These wait in the queue of the region that it leaves.
		r.Stage.Steer(play.Actor{Player: id}, region.Intent{Direction: mgl32.Vec2{1, 0}})
		r.Stage.Steer(play.Actor{Player: id}, region.Intent{Direction: mgl32.Vec2{0, 0.01}})
		avatar, _ := s.Find(id)
		_, err := avatar.Dispatch(region.Destination{Region: fields.ID, Host: hosting.Node(r.host).ID(), Position: mgl32.Vec3{9, 9, 22}})
		return err
	})
	r.await("it goes the last way that it was told", func() (steered bool) {
		r.in("Fields", func(s *region.Scene) error {
			avatar, _ := s.Find(id)
			direction, _ := avatar.Get("avatar", "direction")
			list, _ := direction.([]any)
			steered = len(list) == 2 && list[1] != 0.0
			return nil
		})
		return steered
	})
}
