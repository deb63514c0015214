package region

import (
	"github.com/heartland-sim/heartland/systems/dirty"
	"github.com/heartland-sim/heartland/systems/perception"
)

type listeners struct {
	heartbeat []func(*Scene)
	publish   []func(*Scene, []dirty.Change, []perception.Event)
	beat      []func(*Beat)
}

// OnHeartbeat calls a listener in the behaviours phase of every beat, in order of registration.
func (s *Scene) OnHeartbeat(listener func(*Scene)) {
	l := &s.owner().listeners
	l.heartbeat = append(l.heartbeat, listener)
}

// OnPublish calls a listener at the end of every beat with that beat's changes and
// perception events. The slices are valid during the call.
func (s *Scene) OnPublish(listener func(*Scene, []dirty.Change, []perception.Event)) {
	l := &s.owner().listeners
	l.publish = append(l.publish, listener)
}

// OnBeat calls an observer on the owner with the report of every beat. The report is
// valid during the call, which must not block.
func (s *Scene) OnBeat(observer func(*Beat)) {
	l := &s.owner().listeners
	l.beat = append(l.beat, observer)
}

func (r *Region) runBehaviours() int {
	for _, listener := range r.listeners.heartbeat {
		listener(&r.scene)
	}
	return len(r.listeners.heartbeat)
}

func (r *Region) publish() int {
	changes, events := r.dirty.Changes(), r.perception.Events()
	for _, listener := range r.listeners.publish {
		listener(&r.scene, changes, events)
	}
	return len(changes) + len(events)
}
