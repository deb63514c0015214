package region

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/systems/component"
)

// sitLift raises a sitter's centre above a sit target, as OpenSimulator does.
const sitLift = 0.4

// Sit seats an avatar on the first free sit target of an object, in link order, or on top of
// the root of one that has none. It rides along until it stands or the seat leaves the world.
func (o Object) Sit(seat Object) error {
	if o.recorded() {
		defer o.note("Sit", seat)()
	}
	return o.sit(seat, uuid.Nil)
}

func (o Object) sit(seat Object, onlyPart uuid.UUID) error {
	if err := cmp.Or(o.checkAvatar(), o.settled(), o.sameRegion(seat)); err != nil {
		return err
	}
	r := o.region
	if seat.InTransit() {
		return ErrInTransit
	} else if !seat.Spawned() || r.avatars.Has(seat.entity) || seat.header().held || o.header().held {
		return failure(ErrConflict, "a seat must be in the world, and not an avatar or an item")
	}
	sitters := slices.DeleteFunc(seat.Sitters(), func(other Object) bool { return other == o })
	for _, place := range sitTargets(seat.simulated().Clone(), o.simulated().Parts[0].Scale[2]) {
		taken := func(other Object) bool { return r.avatars.Get(other.entity).SeatPart.ID() == place.part }
		if slices.ContainsFunc(sitters, taken) || onlyPart != uuid.Nil && onlyPart != place.part {
			continue
		}
		r.sitters[seat.entity] = append(sitters, o)
		put(r.avatars, o.entity, avatarState{r.avatars.Get(o.entity).Gait, seat.Ref(), property.Ref(place.part)}, true)
		o.mount(seat, true, place.Local)
		return nil
	}
	return failure(ErrConflict, "%s has no free seat", seat)
}

type sitTarget struct {
	part uuid.UUID
	component.Local
}

func sitTargets(l *linkset.Linkset, sitterHeight float32) (targets []sitTarget) {
	for _, part := range inLinkOrder(l.Parts) {
		details, _ := part.Details() // a damaged record has no sit target
		offset, turn := details.SitTargetPosition, details.SitTargetOrientation
		check := rangeCheck{repair: true}
		check.vector("", &offset, -maxOffset, maxOffset)
		if check.rotation("", &turn); offset != (mgl32.Vec3{}) || turn != mgl32.QuatIdent() {
			offset[2] += sitLift
			place := component.Local{Position: part.Offset.Add(part.Rotation.Rotate(offset)), Rotation: part.Rotation.Mul(turn).Normalize()}
			targets = append(targets, sitTarget{part.ID, place})
		}
	}
	if len(targets) == 0 {
		above := mgl32.Vec3{0, 0, l.Parts[0].Scale[2]/2 + sitterHeight/4}
		targets = append(targets, sitTarget{l.ID, component.Local{Position: above, Rotation: mgl32.QuatIdent()}})
	}
	return targets
}

// Stand gets an avatar up from its seat, upright and a little above where it sat.
func (o Object) Stand() error {
	if o.recorded() {
		defer o.note("Stand")()
	}
	err := cmp.Or(o.checkAvatar(), o.settled())
	if err == nil {
		o.stand()
	}
	return err
}

func (o Object) stand() {
	r := o.region
	state := *r.avatars.Get(o.entity)
	put(r.avatars, o.entity, avatarState{Gait: state.Gait}, true)
	if state.Seat == (property.Ref{}) || !r.tables.Mount.Has(o.entity) {
		return
	}
	forward := o.Rotation().Rotate(mgl32.Vec3{1, 0, 0})
	r.tables.Rotation.Set(o.entity, mgl32.QuatRotate(float32(math.Atan2(float64(forward[1]), float64(forward[0]))), mgl32.Vec3{0, 0, 1}))
	r.tables.Position.Mut(o.entity)[2] += r.tables.Avatar.Get(o.entity).Height / 3
	o.mount(Object{}, false, component.Local{})
}

// Sitters lists the avatars that sit on the object.
func (o Object) Sitters() (sitters []Object) {
	if !o.Exists() {
		return nil
	}
	for _, sitter := range o.region.sitters[o.entity] {
		if state := o.region.avatars.Get(sitter.entity); state != nil && state.Seat == o.Ref() {
			sitters = append(sitters, sitter)
		}
	}
	return sitters
}

// unseatAll is for an object that leaves the world: it stands up, and so do those on it.
func (o Object) unseatAll() {
	for _, sitter := range append(o.Sitters(), o) {
		if o.region.avatars.Has(sitter.entity) {
			_ = sitter.Stand()
		}
	}
	delete(o.region.sitters, o.entity)
}
