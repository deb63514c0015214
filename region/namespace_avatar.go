package region

import (
	"cmp"
	"math"
	"reflect"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/systems/component"
)

// Gait is how an avatar travels.
type Gait string

// The gaits.
const (
	Walk Gait = "walk"
	Run  Gait = "run"
	Fly  Gait = "fly"
)

var gaits = map[Gait]component.Gait{Walk: component.Walk, Run: component.Run, Fly: component.Fly}

// Intent is what an avatar wants to do, until it is told otherwise.
type Intent struct {
	// Direction is along the region's X and Y. A length of 1 or more is the gait's full speed.
	Direction mgl32.Vec2
	// Climb is the share of full speed at which to fly up, from -1 to 1.
	Climb float32
	// Gait stays as it is if unset.
	Gait Gait
	// Jump asks for one jump.
	Jump bool
}

// avatarState is what is saved of an avatar. What it is doing is not: it comes back standing still.
type avatarState struct {
	Gait Gait
	Seat property.Ref
	// SeatPart is the part whose sit target it has taken.
	SeatPart property.Ref
}

// avatarValues is the keys of avatar. An object in it is moved by the capsule controller,
// with the width world.scale[1] and the height world.scale[2].
type avatarValues struct {
	Intent
	Seat *property.Ref
	// These cannot be set.
	OnGround   bool
	StandingOn *property.Ref
}

type avatarNamespace struct{}

func (avatarNamespace) needs() []string           { return []string{worldName} }
func (avatarNamespace) column(r *Region) ecs.Kind { return r.avatars }
func (avatarNamespace) has(o Object) bool         { return !o.IsZero() && o.region.avatars.Has(o.entity) }

func refOrNil(ref property.Ref) *property.Ref {
	if ref == (property.Ref{}) {
		return nil
	}
	return &ref
}

func (n avatarNamespace) read(o Object) avatarValues {
	if !n.has(o) {
		return avatarValues{Intent: Intent{Gait: Walk}}
	}
	c, state := o.region.tables, o.region.avatars.Get(o.entity)
	wish, footing := c.Avatar.Get(o.entity), c.Footing.Get(o.entity)
	return avatarValues{
		Intent{wish.Direction, wish.Climb, state.Gait, wish.Jump}, refOrNil(state.Seat),
		footing.OnGround, refOrNil(o.region.object(footing.On).Ref()),
	}
}

func (n avatarNamespace) values(o Object) (property.Map, error) {
	return marshalMap(property.Marshal, n.read(o))
}

func (n avatarNamespace) prepare(d *draft, values property.Map) error {
	was := n.read(d.object)
	now := was
	if err := property.Unmarshal(values, &now); err != nil {
		return err
	}
	if now.OnGround != was.OnGround || !reflect.DeepEqual(now.StandingOn, was.StandingOn) {
		return property.Errorf("", "on_ground and standing_on cannot be set")
	}
	d.then(func(o Object) error {
		if !n.has(o) {
			n.restore(o, nil)
		}
		if err := o.Intend(now.Intent); err != nil || reflect.DeepEqual(now.Seat, was.Seat) {
			return err
		} else if now.Seat == nil {
			return o.Stand()
		}
		seat, err := o.Scene().Find(now.Seat.ID())
		if err != nil {
			return property.At("avatar.seat", err)
		}
		return o.Sit(seat)
	})
	return now.check()
}

func (i Intent) check() error {
	if _, known := gaits[i.Gait]; !known && i.Gait != "" {
		return property.Errorf("gait", "choose from walk, run, fly")
	}
	return cmp.Or(inRange("direction", -maxRate, maxRate, i.Direction[:]...), inRange("climb", -1, 1, i.Climb))
}

func (avatarNamespace) stored(o Object) (property.Map, error) {
	return marshalMap(property.Marshal, o.region.avatars.Get(o.entity))
}

func (avatarNamespace) restore(o Object, values property.Map) {
	if !o.HasBody() {
		return
	}
	var state avatarState
	restoreState(o, avatarName, &state, values)
	if _, known := gaits[state.Gait]; !known {
		state.Gait = Walk
	}
	o.region.avatars.Add(o.entity, state)
	o.restate()
}

func (avatarNamespace) loaded(o Object, _ property.Map) {
	if state := o.region.avatars.Get(o.entity); state != nil && state.Seat != (property.Ref{}) {
		if o.sit(o.region.lookUp(state.Seat.ID()), state.SeatPart.ID()) != nil {
			_ = o.Stand() // it is an avatar
		}
	}
}

func (avatarNamespace) leave(o Object, _ bool) {
	o.region.avatars.Remove(o.entity)
	o.restate()
}

// fitAvatar gives the controller its components, and the capsule the root part's size.
func (o Object) fitAvatar(l *linkset.Linkset, gait Gait) {
	c := o.region.tables
	var wish component.Avatar
	if current := c.Avatar.Get(o.entity); current != nil {
		wish = *current
	} else {
		c.Footing.Add(o.entity, component.Footing{})
	}
	const smallest, largest = 0.1, 10
	scale := l.Parts[0].Scale
	wish.Radius, wish.Gait = min(max(scale[1], smallest), largest)/2, gaits[gait]
	wish.Height = min(max(scale[2], 2*wish.Radius), largest)
	put(c.Avatar, o.entity, wish, true)
}

func (o Object) checkAvatar() error {
	if err := o.usable(); err != nil || o.region.avatars.Has(o.entity) {
		return err
	}
	return failure(ErrConflict, "%s is not in the namespace %q", o, avatarName)
}

// Intend tells an avatar what to do, and turns it to face that way.
func (o Object) Intend(intent Intent) error {
	if o.recorded() {
		defer o.note("Intend", intent)()
	}
	if err := cmp.Or(o.checkAvatar(), o.settled(), intent.check()); err != nil {
		return err
	}
	c, state := o.region.tables, *o.region.avatars.Get(o.entity)
	state.Gait = cmp.Or(intent.Gait, state.Gait)
	put(o.region.avatars, o.entity, state, true)
	wish := *c.Avatar.Get(o.entity)
	if intent.Direction != wish.Direction && intent.Direction != (mgl32.Vec2{}) && !c.Mount.Has(o.entity) {
		sin, cos := math.Sincos(math.Atan2(float64(intent.Direction[1]), float64(intent.Direction[0])) / 2)
		c.Rotation.Set(o.entity, mgl32.Quat{W: float32(cos), V: mgl32.Vec3{0, 0, float32(sin)}})
	}
	wish.Direction, wish.Climb, wish.Gait, wish.Jump = intent.Direction, intent.Climb, gaits[state.Gait], intent.Jump
	put(c.Avatar, o.entity, wish, true)
	return nil
}

// walkAt has an avatar go as near to a velocity as its gaits allow.
func (o Object) walkAt(velocity mgl32.Vec3) error {
	intent, full := Intent{Gait: Walk}, float32(component.WalkSpeed)
	if !o.grounded() {
		intent.Gait, full, intent.Climb = Fly, component.FlySpeed, min(max(velocity[2]/component.ClimbSpeed, -1), 1)
	} else if velocity.Len() > 1.01*component.WalkSpeed {
		intent.Gait, full = Run, component.RunSpeed
	}
	intent.Direction = velocity.Vec2().Mul(1 / full)
	return o.Intend(intent)
}
