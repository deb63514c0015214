package stage

import (
	"cmp"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// trip is what is left of a walk. It has no target, which would be wrong beyond a border.
type trip struct {
	Course, Last mgl32.Vec3
	Speed        float32
	// Near is how close is close enough, and Stalled the seconds for which it has got nowhere.
	Near, Stalled float32
}

// How a trip ends.
const (
	tripArrived = "You have arrived."
	tripBlocked = "Something is in the way."
)

const tripName = "travel"

var travel = &region.Behaviour[trip]{
	Name:   tripName,
	Create: func(self region.Self, _ *trip) { self.SubscribeTick() },
	Tick: func(self region.Self, t *trip) {
		const patience, longestStride = 2, 64
		at, seconds := self.Position(), float32(self.Scene().Region().Period().Seconds())
		stride := at.Sub(t.Last)
		if stride.Len() > longestStride { // into another region
			stride = self.Velocity().Mul(seconds)
		}
		if !flying(self.Object) {
			stride[2], t.Course[2] = 0, 0
		}
		before := t.Course.Len()
		t.Course, t.Last, t.Stalled = t.Course.Sub(stride), at, t.Stalled+seconds
		if before-t.Course.Len() > 0.1*seconds {
			t.Stalled = 0
		}
		switch {
		case t.Course.Len() <= t.Near:
			finishTrip(self.Object, tripArrived)
		case t.Stalled > patience:
			finishTrip(self.Object, tripBlocked)
		default:
			_ = self.Steer(at.Add(t.Course), t.Speed, 300*time.Millisecond) // a stall ends it
		}
	},
}

func finishTrip(avatar region.Object, outcome string) {
	_, _ = avatar.Set(region.Values{"behaviours": {tripName: nil}, players.Name: {"trip": outcome}})
	_ = avatar.Intend(region.Intent{})
}

func startTrip(avatar region.Object, course mgl32.Vec3, speed, near float32) error {
	_, err := avatar.Set(region.Values{
		"behaviours": {tripName: trip{Course: course, Last: avatar.Position(), Speed: speed, Near: near}},
		players.Name: {"trip": ""},
	})
	return cmp.Or(avatar.Stand(), err)
}

func endTrip(avatar region.Object) error {
	if !hasKey(avatar, "behaviours", tripName) {
		return nil
	}
	return travel.Detach(avatar)
}

// reportTrip tells a player how its walk ended.
func (s *Stage) reportTrip(event region.Event) {
	if outcome, _ := event.New.(string); event.Namespace == players.Name && event.Key == "trip" && outcome != "" {
		go s.office.Send(play.Message{To: play.Destination{Players: []uuid.UUID{event.Object.ID()}}, Topic: play.TopicNotice, Context: play.Sight, Text: outcome})
	}
}
