package region

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/store"
)

// Departure is an object and its descendants, out of their region's memory and on their way
// to another. Their rows stay in the old store until [Scene.Forget], so they are never in neither.
type Departure struct {
	objects    []store.Object
	persistent []bool
}

// Depart takes the object and its descendants, all of which must be loaded, out of the
// region. They are told as if unloaded, and their relationships with those who stay end.
func (o Object) Depart() (*Departure, error) {
	if o.recorded() {
		defer o.note("Depart")()
	}
	everyone := func(Object) bool { return true }
	if err := cmp.Or(o.usable(), o.checkCanLeave(everyone)); err != nil {
		return nil, err
	}
	family, wasSpawned := o.Family(), map[Object]bool{}
	for _, member := range family {
		if wasSpawned[member] = member.Spawned(); !member.Loaded() {
			return nil, fmt.Errorf("%s: %w", member, ErrUnloaded)
		}
	}
	_ = o.SetParent(Object{}) // it is loaded
	for _, member := range family {
		member.endRelationships(false, func(tie Relationship) bool {
			_, going := wasSpawned[o.region.lookUp(tie.Other.ID())]
			return !going
		})
	}
	// As they stand now, spawned, in case a crash ends the journey here.
	o.region.saver.collect(o.region)
	leaving, values, err := o.retire(everyone)
	if err = cmp.Or(err, o.usable()); err != nil {
		return nil, err
	}
	d := &Departure{}
	for i, member := range leaving {
		values[i].Despawned = !wasSpawned[member]
		d.objects, d.persistent = append(d.objects, store.Object{Key: member.Number(), Linkset: values[i]}), append(d.persistent, member.Persistent())
	}
	release(leaving)
	for _, member := range slices.Backward(leaving) {
		member.remove()
	}
	return d, nil
}

// Arrive brings departed objects into the region, with the first at a position unless that is nil.
func (s *Scene) Arrive(d *Departure, position *mgl32.Vec3) (Object, error) {
	if s.recorded() {
		defer s.note("Arrive", d, position)()
	}
	r := s.owner()
	if position != nil {
		if err := CheckPosition(*position); err != nil {
			return Object{}, err
		}
	}
	objects := make([]store.Object, len(d.objects))
	for i, departed := range d.objects {
		if r.Has(departed.ID) {
			return Object{}, failure(ErrConflict, "the id %s is in use", departed.ID)
		}
		l := new(*departed.Linkset)
		if position != nil && len(l.Parts) > 0 {
			l.Position = position.Add(l.Position.Sub(d.objects[0].Position))
		}
		r.directory.lastKey++
		objects[i] = store.Object{Key: r.directory.lastKey, Linkset: withClock(l, r.clock)}
	}
	a, err := newAdoption(r, objects, adoptionOptions{})
	if err != nil {
		return Object{}, err
	}
	for i := range a.arrivals {
		a.arrivals[i].persistent = d.persistent[i]
	}
	a.advance(math.MaxInt)
	return r.lookUp(objects[0].ID), nil
}

// withClock moves the timers of an object from another region to a clock, and returns it.
func withClock(l *linkset.Linkset, clock time.Duration) *linkset.Linkset {
	for _, row := range l.Namespaces {
		if row.Name == behavioursName {
			setRow(l, linkset.Namespace{Name: behavioursName, Data: onClock(row.Data, clock)})
		}
	}
	return l
}

// Forget removes departed objects from the store of the region that they left.
func (s *Scene) Forget(d *Departure) {
	for i, departed := range d.objects {
		if saver := &s.owner().saver; saver.db != nil && d.persistent[i] {
			saver.batch.Changes = append(saver.batch.Changes, store.Change{Key: departed.Key, Erase: true})
		}
	}
}

// Discard removes the object and its descendants with no hooks or events. It is for the
// copy that a crash left behind of an object that had arrived elsewhere.
func (o Object) Discard() {
	if o.recorded() {
		defer o.note("Discard")()
	}
	if !o.Exists() {
		return
	}
	for _, member := range slices.Backward(o.Family()) {
		o.region.saver.erase(member)
		member.remove()
	}
}
