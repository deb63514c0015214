package region

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/objectxml"
	"github.com/heartland-sim/heartland/formats/property"
)

// MaxParts is the most parts in one linkset.
const MaxParts = objectxml.MaxParts

// Link adds the parts of other objects to this one, where they stand, and renumbers them.
// The others cease to be objects: they are deleted, with their namespaces, and their
// children and items become this one's.
func (o Object) Link(others ...Object) error {
	if o.recorded() {
		defer o.note("Link", others)()
	}
	if err := o.embodied(); err != nil {
		return err
	}
	linked := o.simulated().Clone()
	inverse := linked.Rotation.Conjugate()
	linked.Parts = inLinkOrder(linked.Parts)
	for i, other := range others {
		if err := cmp.Or(o.sameRegion(other), other.embodied()); err != nil {
			return err
		}
		if slices.Contains(others[:i], other) || slices.Contains(other.Family(), o) {
			return failure(ErrConflict, "%s is named twice, or is the object itself or its ancestor", other)
		}
		source := other.simulated().Clone()
		source.Parts = inLinkOrder(source.Parts)
		for at, part := range source.Parts {
			position, rotation := source.WorldTransform(at)
			part.Offset, part.Rotation = inverse.Rotate(position.Sub(linked.Position)), inverse.Mul(rotation).Normalize()
			linked.Parts = append(linked.Parts, part)
		}
	}
	if err := renumber(linked); err != nil {
		return err
	}
	if err := o.Reshape(linked); err != nil {
		return err
	}
	for _, other := range others {
		for _, child := range other.Children() {
			if child.Parent() != other || !o.Loaded() { // a listener has been at work
				continue
			}
			if child.attachTo(o); child.header().held {
				_ = o.Hold(child, child.header().equipped) // both are loaded
				child.followHolder()
			}
		}
		other.destroy()
	}
	return nil
}

// Unlink makes an object of each named part, where it stands, and renumbers the rest. With
// no ids it frees every child. The object keeps its root, so naming the root makes one new
// linkset of the parts that would have stayed. The new objects have the ids of their roots, and its type.
func (o Object) Unlink(parts ...uuid.UUID) (freed []Object, err error) {
	if o.recorded() {
		defer o.note("Unlink", parts)()
	}
	if err := o.embodied(); err != nil {
		return nil, err
	}
	whole := o.simulated().Clone()
	whole.Parts = inLinkOrder(whole.Parts)
	for _, id := range parts {
		if !slices.ContainsFunc(whole.Parts, func(p linkset.Part) bool { return p.ID == id }) {
			return nil, property.Errorf("parts", "%s has no part %s", o, id)
		}
	}
	groups, rest := [][]int{{0}}, []int{}
	for at := 1; at < len(whole.Parts); at++ {
		if len(parts) == 0 || slices.Contains(parts, whole.Parts[at].ID) {
			groups = append(groups, []int{at})
		} else {
			rest = append(rest, at)
		}
	}
	if !slices.Contains(parts, o.id) {
		groups[0] = append(groups[0], rest...)
	} else if len(rest) > 0 {
		groups = append(groups, rest)
	}
	pieces := make([]*linkset.Linkset, len(groups))
	for i, group := range groups {
		if pieces[i], err = piece(whole, group); err != nil {
			return nil, err
		}
	}
	if err := o.Reshape(pieces[0]); err != nil {
		return nil, err
	}
	return o.addPieces(pieces[1:]), nil
}

func (o Object) addPieces(pieces []*linkset.Linkset) (added []Object) {
	r, spawned := o.region, o.Spawned()
	for _, l := range pieces {
		if l.ID == uuid.Nil || !r.lookUp(l.ID).IsZero() {
			l.ID = r.scene.NewID()
			l.Parts[0].ID = l.ID
		}
		piece := r.enter(l, header{key: r.nextKey("")})
		kind := o.traits()
		kind.Materials = nil // they were the old root's
		piece.reembody(l, kind, false)
		piece.attachTo(o.Parent())
		added = append(added, piece)
	}
	r.complete(added, o.Persistent())
	for _, piece := range added {
		piece.setSpawned(spawned)
	}
	return added
}

// piece is a linkset of some parts of a whole, with the first of them as its root.
func piece(whole *linkset.Linkset, group []int) (*linkset.Linkset, error) {
	l := *whole
	l.Parts = nil
	if root := group[0]; root != 0 {
		l = linkset.Linkset{ID: whole.Parts[root].ID, Flags: whole.Flags, Buoyancy: whole.Buoyancy, AxisLocks: whole.AxisLocks}
		l.Position, l.Rotation = whole.WorldTransform(root)
		l.Rotation = l.Rotation.Normalize()
	}
	for _, at := range group {
		part := whole.Parts[at]
		if group[0] != 0 {
			position, rotation := whole.WorldTransform(at)
			inverse := l.Rotation.Conjugate()
			part.Offset, part.Rotation = inverse.Rotate(position.Sub(l.Position)), inverse.Mul(rotation).Normalize()
		}
		l.Parts = append(l.Parts, part)
	}
	root := &l.Parts[0]
	root.Offset, root.Rotation = mgl32.Vec3{}, mgl32.QuatIdent()
	if root.PhysicsShape == linkset.PhysicsNone {
		root.PhysicsShape = linkset.PhysicsPrim
	}
	return &l, renumber(&l)
}

// inLinkOrder sorts the children in place, since files often have them in another order.
func inLinkOrder(parts []linkset.Part) []linkset.Part {
	slices.SortStableFunc(parts[1:], func(a, b linkset.Part) int { return cmp.Compare(a.LinkNum, b.LinkNum) })
	return parts
}

// renumber also drops each part's copies of values that belonged to its old linkset.
func renumber(l *linkset.Linkset) error {
	for i := range l.Parts {
		l.Parts[i].LinkNum = int32(i + 1)
		l.Parts[i].Flags &^= linkset.LinksetFlags
	}
	if len(l.Parts) == 1 {
		l.Parts[0].LinkNum = 0
	}
	return editDetails(l.Parts, func(details *linkset.Details) { details.Shadowed = linkset.Shadowed{} })
}
