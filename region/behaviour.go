package region

import (
	"fmt"

	"github.com/heartland-sim/heartland/formats/property"
)

// Behaviour is named Go code with a saved state S for each object that has it. S is a
// struct, saved as a [Namespace] is. A behaviour is attached by the key of its name in the
// namespace "behaviours", whose value is a map of state, true for the default state, or nil
// to detach it. Only Name must be set.
//
// For a new object the order is PreCreate, the caller's adjustments, Create, PostCreate,
// AllCreated; for a loaded one it is PreCreate, PostCreate, AllCreated. Deletion asks
// ShouldDelete and then calls Destroy. A hook that panics is logged, and the behaviour is
// disabled on that object until the object is next loaded or the behaviour next set.
type Behaviour[S any] struct {
	Name    string
	Default S
	// Check refuses a state that comes from a template, an override or a Set.
	Check func(state *S) error

	PreCreate func(self Self, state *S)
	// Create runs once in an object's life, never on load. Tick subscriptions and timers
	// are saved, so this is the place to start them.
	Create     func(self Self, state *S)
	PostCreate func(self Self, state *S, loaded bool)
	// AllCreated runs once everything created or loaded with the object has had PostCreate.
	AllCreated func(self Self, state *S)
	// ShouldDelete delays a requested deletion by returning false. It is asked again each beat.
	ShouldDelete func(self Self, state *S) bool
	// Destroy runs on deletion and on detaching, and Unload on unloading.
	Destroy, Unload func(self Self, state *S)

	// Tick runs in each beat while the behaviour is subscribed; see [Self.SubscribeTick].
	Tick    func(self Self, state *S)
	Timer   func(self Self, state *S, name string)
	Message func(self Self, state *S, message Message)
	// Perceive runs when another object enters or leaves this one's view.
	Perceive func(self Self, state *S, other Object, entered bool)
	// PerceiveBeyond is Perceive for the objects of neighbouring regions, which a host looks at about four times a second.
	PerceiveBeyond func(self Self, state *S, other Distant, entered bool)
	Relationship   func(self Self, state *S, change RelationshipChange)
	// Collision runs when the object starts or stops touching another, or the terrain.
	Collision func(self Self, state *S, collision Collision)
	// Trigger runs on a volume-detect object when a body or an avatar enters or leaves it.
	Trigger func(self Self, state *S, visitor Object, entered bool)
}

type hook uint8

const (
	hookPreCreate hook = iota
	hookCreate
	hookPostCreate
	hookAllCreated
	hookShouldDelete
	hookDestroy
	hookUnload
	hookTick
	hookTimer
	hookMessage
	hookPerceive
	hookRelationship
	hookCollision
	hookTrigger
	hookBeyond
	hooks
)

// argument is what any hook takes besides its state. It is passed by value so as not to allocate.
type argument struct {
	flag         bool
	name         string
	other        Object
	message      *Message
	relationship RelationshipChange
	collision    *Collision
	distant      *Distant
}

// behaviourSpec is a Behaviour without its type. A state is a pointer to S.
type behaviourSpec struct {
	// hooks return false only to delay a deletion.
	hooks   [hooks]func(Self, any, argument) bool
	prepare func(current any, values property.Map) (commit func(state any) any, err error)
	restore func(o Object, values property.Map) (state any, leftovers property.Map)
}

// Attach gives an object the behaviour with a state, or replaces the state it has.
func (b *Behaviour[S]) Attach(o Object, state S) error {
	_, err := o.Set(Values{behavioursName: {b.Name: state}})
	return err
}

// Detach takes the behaviour from an object.
func (b *Behaviour[S]) Detach(o Object) error {
	_, err := o.Set(Values{behavioursName: {b.Name: nil}})
	return err
}

// State returns an object's state, for reading and writing, or nil if it lacks the behaviour.
func (b *Behaviour[S]) State(o Object) *S {
	a := o.attachment(b.Name)
	if a == nil {
		return nil
	}
	a.edit(o)
	state, _ := a.state.(*S)
	return state
}

func (b *Behaviour[S]) define(d *definitions) error {
	if err := checkState(b.Default); err != nil {
		return fmt.Errorf("behaviour %q: %w", b.Name, err)
	}
	spec := &behaviourSpec{prepare: b.prepare, restore: func(o Object, values property.Map) (any, property.Map) {
		state := freshState(b.Default)
		return &state, restoreState(o, b.Name, &state, values)
	}}
	for h, call := range map[hook]func(Self, *S){
		hookPreCreate: b.PreCreate, hookCreate: b.Create, hookAllCreated: b.AllCreated,
		hookDestroy: b.Destroy, hookUnload: b.Unload, hookTick: b.Tick,
	} {
		offer(spec, h, call != nil, func(self Self, state *S, _ argument) { call(self, state) })
	}
	offer(spec, hookPostCreate, b.PostCreate != nil, func(self Self, state *S, a argument) { b.PostCreate(self, state, a.flag) })
	offer(spec, hookTimer, b.Timer != nil, func(self Self, state *S, a argument) { b.Timer(self, state, a.name) })
	offer(spec, hookMessage, b.Message != nil, func(self Self, state *S, a argument) { b.Message(self, state, *a.message) })
	offer(spec, hookPerceive, b.Perceive != nil, func(self Self, state *S, a argument) { b.Perceive(self, state, a.other, a.flag) })
	offer(spec, hookRelationship, b.Relationship != nil, func(self Self, state *S, a argument) { b.Relationship(self, state, a.relationship) })
	offer(spec, hookCollision, b.Collision != nil, func(self Self, state *S, a argument) { b.Collision(self, state, *a.collision) })
	offer(spec, hookTrigger, b.Trigger != nil, func(self Self, state *S, a argument) { b.Trigger(self, state, a.other, a.flag) })
	offer(spec, hookBeyond, b.PerceiveBeyond != nil, func(self Self, state *S, a argument) { b.PerceiveBeyond(self, state, *a.distant, a.flag) })
	if b.ShouldDelete != nil {
		spec.hooks[hookShouldDelete] = func(self Self, state any, _ argument) bool { return b.ShouldDelete(self, state.(*S)) }
	}
	return defineOnce(d.behaviours, "behaviour", b.Name, spec)
}

func offer[S any](spec *behaviourSpec, h hook, defined bool, call func(Self, *S, argument)) {
	if defined {
		spec.hooks[h] = func(self Self, state any, a argument) bool {
			call(self, state.(*S), a)
			return true
		}
	}
}

// prepare returns a commit that writes through the old pointer, which a running hook may hold.
func (b *Behaviour[S]) prepare(current any, values property.Map) (func(any) any, error) {
	var next S
	if state, ok := current.(*S); ok {
		next = *state
	} else {
		next = freshState(b.Default)
	}
	return func(current any) any {
		state, ok := current.(*S)
		if !ok {
			state = new(S)
		}
		*state = next
		return state
	}, setState(&next, values, b.Check)
}
