package region

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// ErrInTransit refuses a change to an object that is held on its way to another region. It is an [ErrConflict].
var ErrInTransit = failure(ErrConflict, "the object is in transit to another region")

// CrossingKind is a step of a hand-over. docs/grid.md has the protocol.
type CrossingKind uint8

// The steps. After Departing comes either Departed or Returned.
const (
	// Departing says that the object is held from now on: in view, still, and closed to changes.
	// It comes again for what is still held when the region is next opened.
	Departing CrossingKind = iota
	// Departed says that the other region has it. It comes just before the held copy goes.
	Departed
	// Returned says that the other region refused it, and it runs here again.
	Returned
	// Arrived says that it has come from the other region, and runs here.
	Arrived
	// Severed says that a relationship with an object elsewhere has ended, so there is a new [Notice].
	Severed
)

// Crossing is a step of one object's hand-over, over an edge or by teleport.
type Crossing struct {
	Kind   CrossingKind
	Object Object
	// Lead is false for what goes along with another: a rider, an item or a child.
	Lead bool
	// Region is the other one. Host is its host, for all but an arrival.
	Region, Host uuid.UUID
	// Number is the hand-over's, in the region that sent it.
	Number uint64
	// Edge says that it passed an edge. Shift then turns the old region's positions into the new one's.
	Edge  bool
	Shift mgl32.Vec3
	// Refusal says why it was returned.
	Refusal string
}

// OnCrossing calls a listener for each step of each object that leaves or arrives. Only the owner may cancel it.
func (s *Scene) OnCrossing(listener func(Crossing)) (cancel func()) {
	return s.owner().border.listeners.add(listener)
}

// OnHandover has a function asked about each hand-over to this region. An error refuses it.
func (s *Scene) OnHandover(admit func(*Handover) error) {
	b := &s.owner().border
	b.guards = append(b.guards, admit)
}

// InTransit reports whether the object is held until another region has taken or refused it.
func (o Object) InTransit() bool { return o.Exists() && o.region.border.held[o.id] != nil }

// Ownership counts the times that the object has changed regions.
func (o Object) Ownership() uint64 {
	if !o.Exists() {
		return 0
	}
	return o.region.border.passports[o.id].Ownership
}

// Destination is where a hand-over goes.
type Destination struct {
	// Host is where the region was last known to be.
	Region, Host uuid.UUID
	Position     mgl32.Vec3
	// Points, if set, replace the leader's restore points when it arrives.
	Points *[]RestorePoint
}

// Handover is an object and all that goes with it, as plain data that never changes.
type Handover struct {
	// Number rises with each hand-over that a region sends.
	Number uint64
	To     Destination
	// Origin is the point of the old region that comes to be at To.Position.
	Origin mgl32.Vec3
	Edge   bool
	// Travellers has the leader first.
	Travellers []Traveller
	// Elapsed is how far the receiver advances the leader. Whoever carries it sets it.
	Elapsed time.Duration
}

// Traveller is one object of a [Handover].
type Traveller struct {
	Linkset    *linkset.Linkset `json:"-"`
	Persistent bool
	// Ownership is the number that it will have. First is the region that first sent it, which
	// tells it from a twin that another import of one archive has made.
	Ownership uint64
	First     uuid.UUID
	// Life is what is left of a temporary object's, or 0 if that is not known.
	Life time.Duration `json:",omitzero"`
	// Stride is an avatar's.
	Stride *Stride
}

// Stride is what an avatar is doing, which is not saved with it.
type Stride struct {
	Direction mgl32.Vec2
	Climb     float32
	OnGround  bool
	// Beat is how long its last step took.
	Beat time.Duration
}

// Delivery is the oldest hand-overs that one region has for another.
type Delivery struct {
	From uuid.UUID
	// Handovers are in order of number. All before the first are settled.
	Handovers []Handover
}

// Verdict is a receiver's answer to a hand-over. It never changes.
type Verdict struct {
	Number uint64
	// Refusal is empty if it was accepted.
	Refusal string `json:",omitempty"`
}
