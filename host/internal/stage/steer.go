package stage

import (
	"cmp"
	"errors"
	"time"

	"github.com/heartland-sim/heartland/host/internal/permit"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// steerPause is how long an intent waits before it looks again for an avatar that is crossing.
const steerPause = 10 * time.Millisecond

// steering is an intent on its way to an avatar. A client sends only changes, so the last must not be lost.
type steering struct {
	stage  *Stage
	actor  play.Actor
	intent region.Intent
}

// SteerHere is Steer for an avatar of this host, and reports whether there is one.
func (s *Stage) SteerHere(actor play.Actor, intent region.Intent) bool {
	w := &steering{s, actor, intent}
	w.stage.steeringOrder.Lock()
	defer w.stage.steeringOrder.Unlock()
	w.stage.unapplied.Store(w.actor.Player, w)
	return w.submit()
}

func (w *steering) submit() (here bool) {
	r := w.stage.regionOf(w.actor.Player)
	if r == nil {
		w.stage.unapplied.Delete(w.actor.Player)
		return false
	}
	if err := r.Submit(w.apply); errors.Is(err, region.ErrQueueFull) {
		time.AfterFunc(steerPause, w.follow)
	} else if err != nil {
		w.stage.unapplied.Delete(w.actor.Player)
	}
	return true
}

func (w *steering) apply(scene *region.Scene) {
	avatar, err := scene.Find(w.actor.Player)
	if err != nil && w.stage.regionOf(w.actor.Player) != scene.Region() || avatar.InTransit() {
		time.AfterFunc(steerPause, w.follow)
		return
	}
	if w.stage.unapplied.CompareAndDelete(w.actor.Player, w); !avatar.Spawned() {
		return
	}
	intent := w.intent
	if intent.Gait == region.Fly && permit.Fly(scene, permit.Of(w.actor), avatar.Position()) != nil {
		intent.Gait = region.Walk
	}
	_ = cmp.Or(endTrip(avatar), avatar.Intend(intent)) // one out of range is ignored
}

// follow tries again wherever the avatar is now, unless there has been a later steering.
func (w *steering) follow() {
	w.stage.steeringOrder.Lock()
	latest, _ := w.stage.unapplied.Load(w.actor.Player)
	gone := latest == w && !w.submit()
	w.stage.steeringOrder.Unlock()
	if peers := w.stage.peers; gone && !peers.Alone() {
		peers.Steer(w.actor, w.intent)
	}
}
