package region

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/uuid"
)

// Notice tells an object in another region that one of its relationships has ended. The region
// keeps it until [Scene.DropNotices].
type Notice struct {
	Number uint64
	To     uuid.UUID
	Change RelationshipChange
}

// Notices lists those that are not yet delivered, oldest first.
func (s *Scene) Notices() []Notice {
	return slices.SortedFunc(maps.Values(s.owner().border.notices), func(a, b Notice) int { return cmp.Compare(a.Number, b.Number) })
}

// DropNotices forgets those of some numbers.
func (s *Scene) DropNotices(numbers []uint64) {
	if s.recorded() {
		defer s.note("DropNotices", numbers)()
	}
	for _, number := range numbers {
		delete(s.owner().border.notices, number)
		s.region.saver.putValue(noticeSpace, numberText(number), "")
	}
}

// Notify delivers a notice's change. A second copy does nothing.
func (o Object) Notify(change RelationshipChange) error {
	if o.recorded() {
		defer o.note("Notify", change)()
	}
	if err := o.settled(); err != nil || change.Added || !slices.Contains(o.Relationships(), change.Relationship) {
		return err
	}
	o.record(change)
	o.noteAbroad(false)
	o.tell(change)
	return nil
}

func (o Object) post(to uuid.UUID, change RelationshipChange) {
	r := o.region
	n := Notice{r.nextNumber(), to, change}
	r.border.notices[n.Number] = n
	r.keep(noticeSpace, numberText(n.Number), n)
	r.border.listeners.tell(r, Crossing{Kind: Severed, Object: o, Number: n.Number})
}

// noteAbroad brings the list in the object's passport up to date, and with both, those of its partners here.
func (o Object) noteAbroad(both bool) {
	if !o.Exists() {
		return
	}
	b := &o.region.border
	var abroad []uuid.UUID
	for _, tie := range o.Relationships() {
		other := o.region.lookUp(tie.Other.ID())
		if b.held[other.id] != b.held[o.id] || !slices.Contains(other.Relationships(), Relationship{tie.Kind, o.Ref()}) {
			abroad = append(abroad, tie.Other.ID())
		}
		if both {
			other.noteAbroad(false)
		}
	}
	if p := b.passports[o.id]; !slices.Equal(p.Abroad, abroad) {
		p.Abroad = abroad
		b.passports[o.id] = p
		o.keepPassport()
	}
}
