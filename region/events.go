package region

import (
	"cmp"
	"slices"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/dirty"
	"github.com/heartland-sim/heartland/systems/perception"
)

// EventKind says what happened.
type EventKind uint8

// The kinds of event.
const (
	// Created is for a new object, and Loaded for one that came from a store or an archive.
	Created EventKind = iota
	Loaded
	// Deleted and Unloaded come while the object is still whole.
	Deleted
	Unloaded
	Spawned
	Despawned
	Renamed
	// PropertyChanged is for each key that [Object.Set] changed. [Scene.Watch] sees changes from any cause.
	PropertyChanged
	// Entered and Left are for each other object that comes into or goes out of a perceiver's view.
	Entered
	Left
	eventKinds
)

// Event is something that happened to an object.
type Event struct {
	Kind   EventKind
	Object Object
	// Other is what entered or left the view of Object. It may have been deleted.
	Other Object
	// Namespace and Key name a changed property. Old and New are its values, or the two names.
	Namespace, Key string
	Old, New       any
}

// listener is a plug-in's function. One that panics is dropped.
type listener[T any] struct {
	call    func(T)
	dropped bool
}

type listeners[T any] []*listener[T]

func (l *listeners[T]) add(call func(T)) (cancel func()) {
	added := &listener[T]{call: call}
	*l = append(*l, added)
	return func() { l.drop(added) }
}

// drop makes a new slice, since tell may be ranging over the old one.
func (l *listeners[T]) drop(gone *listener[T]) {
	gone.dropped = true
	*l = slices.DeleteFunc(slices.Clone(*l), func(other *listener[T]) bool { return other == gone })
}

func (l *listeners[T]) tell(r *Region, news T) {
	for _, each := range *l {
		if each.dropped {
			continue
		}
		if err := r.nested(func() error { each.call(news); return nil }); err != nil {
			r.logPanic("a listener panicked and was dropped", err)
			l.drop(each)
		}
	}
}

// On calls a listener, at once, for each event of a kind. Only the owner may cancel it.
func (s *Scene) On(kind EventKind, listener func(Event)) (cancel func()) {
	return s.owner().events[kind].add(listener)
}

// OnHeartbeat calls a listener in the behaviours phase of every beat, in order of registration.
func (s *Scene) OnHeartbeat(listener func(*Scene)) (cancel func()) {
	return s.owner().onHeartbeat.add(listener)
}

// OnChanges calls a listener at the end of every beat with what dirty tracking listed.
// The slice is valid during the call.
func (s *Scene) OnChanges(listener func([]dirty.Change)) (cancel func()) {
	return s.owner().onChanges.add(listener)
}

// OnBeat calls an observer with the report of every beat, valid during the call. It must not block.
func (s *Scene) OnBeat(observer func(*Beat)) (cancel func()) { return s.owner().onBeat.add(observer) }

func (r *Region) emit(event Event) { r.events[event.Kind].tell(r, event) }

// tellPerceivers hands this beat's perception events to behaviours and listeners. A perceiver
// is in its own view for the sake of its client, which is no news to either.
func (r *Region) tellPerceivers(events []perception.Event) {
	subscribed := len(r.events[Entered])+len(r.events[Left]) > 0
	for _, event := range events {
		if event.Object == event.Perceiver || !subscribed && !r.attentive.Has(event.Perceiver) {
			continue
		}
		perceiver, other := r.objectOrDeparted(event.Perceiver), r.objectOrDeparted(event.Object)
		perceiver.fire(hookPerceive, argument{other: other, flag: event.Entered})
		kind := Left
		if event.Entered {
			kind = Entered
		}
		r.emit(Event{Kind: kind, Object: perceiver, Other: other})
	}
}

func (r *Region) objectOrDeparted(e ecs.Entity) Object {
	if o := r.object(e); !o.IsZero() {
		return o
	}
	return Object{r, e, cmp.Or(r.directory.departed[e], r.directory.departedEarlier[e])}
}
