package region

import (
	"cmp"
	"fmt"
	"slices"
)

// Parent returns the object's parent, or the zero Object if it hangs from the region itself.
func (o Object) Parent() Object {
	if !o.Exists() {
		return Object{}
	}
	return o.region.object(o.region.tree.Parent(o.entity))
}

// Children returns the object's children in the order they were created.
func (o Object) Children() (children []Object) {
	if !o.Exists() {
		return nil
	}
	for child := range o.region.tree.Children(o.entity) {
		children = append(children, o.region.object(child))
	}
	// The order of attachment is not saved, and this one is.
	slices.SortFunc(children, func(a, b Object) int { return cmp.Compare(a.Number(), b.Number()) })
	return children
}

// Family returns the object and its descendants, parents first.
func (o Object) Family() []Object {
	if !o.Exists() {
		return nil
	}
	family := []Object{o}
	for i := 0; i < len(family); i++ {
		family = append(family, family[i].Children()...)
	}
	return family
}

// SetParent makes the object a child of another, or with the zero Object, of the region.
// A child is deleted and unloaded with its parent, and does not move with it. An item stops being one.
func (o Object) SetParent(parent Object) error {
	if o.recorded() {
		defer o.note("SetParent", parent)()
	}
	if err := o.changeable(); err != nil {
		return err
	}
	if !parent.IsZero() {
		if err := o.sameRegion(parent); err != nil {
			return err
		}
		if err := parent.changeable(); err != nil {
			return fmt.Errorf("parent: %w", err)
		}
		for above := parent; !above.IsZero(); above = above.Parent() {
			if above == o {
				return failure(ErrConflict, "an object cannot be its own ancestor")
			}
		}
	}
	o.setHeld(false, false)
	o.attachTo(parent)
	return nil
}

func (o Object) attachTo(parent Object) {
	if o.region.tree.Attach(o.entity, parent.entity) != nil {
		o.region.tree.Detach(o.entity)
	}
	o.editHeader()
}

func (o Object) sameRegion(other Object) error {
	if other.region != o.region {
		return failure(ErrConflict, "%s and %s are not in the same region", o, other)
	}
	return nil
}
