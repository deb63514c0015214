package region

import (
	"cmp"
	"slices"

	"github.com/heartland-sim/heartland/formats/property"
)

// MaxRelationships is how many relationships one object may have.
const MaxRelationships = 4096

// Relationship ties an object to another, which has the same tie back. It lasts when they are in different regions.
type Relationship struct {
	Kind  string       `json:"kind"`
	Other property.Ref `json:"other"`
}

// RelationshipChange is what each side is told. An unloaded side is told when it is loaded.
type RelationshipChange struct {
	Relationship
	Added bool
	// OtherDeleted says that the relationship ended because the other side was deleted.
	OtherDeleted bool
}

// Relationships returns the object's relationships, oldest first. Do not change the slice.
func (o Object) Relationships() []Relationship {
	if h := o.header(); h != nil {
		return h.relationships
	}
	return nil
}

// Relate ties two objects, loaded or not, if they are not so tied already.
func (o Object) Relate(kind string, other Object) error {
	if o.recorded() {
		defer o.note("Relate", kind, other)()
	}
	if err := cmp.Or(o.sameRegion(other), o.settled(), other.settled(), property.At("kind", checkName("relationship", kind))); err != nil {
		return err
	}
	switch {
	case o == other:
		return failure(ErrConflict, "an object cannot be related to itself")
	case slices.Contains(o.Relationships(), Relationship{kind, other.Ref()}):
		return nil
	case max(len(o.Relationships()), len(other.Relationships())) >= MaxRelationships:
		return failure(ErrConflict, "an object has at most %d relationships", MaxRelationships)
	}
	o.changeTie(RelationshipChange{Relationship: Relationship{kind, other.Ref()}, Added: true})
	return nil
}

// Unrelate ends a relationship.
func (o Object) Unrelate(kind string, other Object) error {
	return o.EndRelationship(Relationship{kind, other.Ref()})
}

// EndRelationship is Unrelate by id, so the other side may be in another region.
func (o Object) EndRelationship(tie Relationship) error {
	if o.recorded() {
		defer o.note("EndRelationship", tie)()
	}
	if err := o.settled(); err != nil {
		return err
	}
	if !slices.Contains(o.Relationships(), tie) {
		return failure(ErrNotFound, "there is no relationship %.80q with object %s", tie.Kind, tie.Other.ID())
	}
	o.changeTie(RelationshipChange{Relationship: tie})
	return nil
}

// changeTie changes both sides before it tells either. A side that is not here is sent a notice.
func (o Object) changeTie(mine RelationshipChange) {
	other, theirs := o.region.lookUp(mine.Other.ID()), mine
	theirs.Other = o.Ref()
	o.record(mine)
	if other.settled() == nil {
		other.record(theirs)
	} else {
		other = Object{}
		o.noteAbroad(false)
		o.post(mine.Other.ID(), theirs)
	}
	if !mine.OtherDeleted {
		o.tell(mine)
	}
	other.tell(theirs)
}

func (o Object) record(change RelationshipChange) {
	h := o.editHeader()
	if change.Added {
		h.relationships = append(slices.Clip(h.relationships), change.Relationship)
	} else {
		h.relationships = slices.DeleteFunc(slices.Clone(h.relationships), func(r Relationship) bool { return r == change.Relationship })
	}
}

func (o Object) tell(change RelationshipChange) {
	if o.Loaded() {
		o.fire(hookRelationship, argument{relationship: change})
	} else if o.Exists() {
		h := o.editHeader()
		h.news = append(slices.Clip(h.news[max(len(h.news)-MaxRelationships+1, 0):]), change)
	}
}

// endRelationships ends those for which ends is true.
func (o Object) endRelationships(deleted bool, ends func(Relationship) bool) {
	for _, tie := range o.Relationships() {
		// An earlier hook may have ended this one.
		if ends(tie) && slices.Contains(o.Relationships(), tie) {
			o.changeTie(RelationshipChange{Relationship: tie, OtherDeleted: deleted})
		}
	}
}
