package region

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/heartland-sim/heartland/region/store"
)

// Unload despawns and saves the object and its descendants, and frees their memory. Their
// ids, names, places in the tree and relationships stay. Any that is not persistent is
// deleted instead. It is refused while an [Accessor] holds one of them.
func (o Object) Unload() error {
	if !o.Loaded() {
		return o.present()
	}
	if o.header().held {
		return failure(ErrConflict, "%s is an item: unload its holder", o)
	}
	if err := o.checkIdle(); err != nil {
		return err
	}
	for _, member := range slices.Backward(o.Family()) {
		if !member.Persistent() {
			member.destroy()
		}
	}
	return o.retire(func(member Object) error {
		r := o.region
		if r.saver.db == nil {
			l, err := member.capture()
			r.parked[member.Number()] = l
			return err
		}
		r.saver.fault = nil
		r.saver.collect(r)
		return r.saver.fault
	}, func(member Object) {
		member.disembody()
		member.region.unloaded.Add(member.entity)
		member.editHeader().stage = stageLive
	})
}

// checkIdle returns why the object's family cannot leave memory now.
func (o Object) checkIdle() error {
	r := o.region
	for _, member := range o.Family() {
		switch {
		case r.accessors.holds(member.entity):
			return failure(ErrConflict, "an accessor holds %s", member)
		case r.loads[member.entity] != nil || !member.live():
			return failure(ErrConflict, "%s is being created, loaded or deleted", member)
		}
	}
	return nil
}

// retire tells the loaded members of a family that they are leaving, has each kept, and only
// if all could be, takes them out of their namespaces.
func (o Object) retire(keep func(Object) error, release func(Object)) error {
	loaded := func() []Object {
		return slices.DeleteFunc(o.Family(), func(member Object) bool { return !member.Loaded() })
	}
	for _, member := range slices.Backward(loaded()) {
		member.fire(hookUnload, argument{})
		member.setSpawned(false)
		if member.Exists() {
			o.region.emit(Event{Kind: Unloaded, Object: member})
		}
	}
	leaving := loaded()
	for _, member := range leaving {
		if err := keep(member); err != nil {
			return err
		}
	}
	for _, member := range leaving {
		member.editHeader().stage = stageLeaving
	}
	for _, member := range slices.Backward(leaving) {
		member.leaveNamespaces(false)
		release(member)
	}
	return nil
}

// load is a read from the store that is under way.
type load struct {
	done chan struct{}
	err  error
}

// Load begins to bring an unloaded object back, with its unloaded ancestors and their
// descendants. It does not spawn them. The [Loaded] event follows in a later beat;
// [Region.Access] waits for it.
func (o Object) Load() error {
	err := o.present()
	if err == nil && !o.Loaded() {
		o.startLoad()
	}
	return err
}

func (o Object) startLoad() *load {
	r := o.region
	if running := r.loads[o.entity]; running != nil {
		return running
	}
	for parent := o.Parent(); !parent.IsZero() && !parent.Loaded(); parent = o.Parent() {
		o = parent
	}
	running, family := &load{done: make(chan struct{})}, slices.DeleteFunc(o.Family(), Object.Loaded)
	family = slices.DeleteFunc(family, func(member Object) bool { return r.loads[member.entity] != nil })
	for _, member := range family {
		r.loads[member.entity] = running
	}
	read := r.readUnloaded(family)
	r.background(func() func() {
		objects, err := read(context.Background())
		return func() {
			for _, member := range family {
				delete(r.loads, member.entity)
			}
			if running.err = err; err == nil {
				running.err = r.finishLoad(objects)
			}
			if running.err != nil {
				r.warn("an object could not be loaded", "object", o.id, "error", running.err)
			}
			close(running.done)
		}
	})
	return running
}

// readUnloaded returns a function that reads objects as they were unloaded, on any goroutine.
func (r *Region) readUnloaded(objects []Object) func(context.Context) ([]store.Object, error) {
	keys, parked := make([]int64, len(objects)), []store.Object{}
	for i, o := range objects {
		if keys[i] = o.Number(); r.saver.db == nil {
			parked = append(parked, store.Object{Key: keys[i], Linkset: new(*r.parked[keys[i]])})
		}
	}
	db, written := r.saver.db, r.saver.commit(r)
	return func(ctx context.Context) ([]store.Object, error) {
		if db == nil {
			return parked, nil
		}
		if err := written(ctx); errors.Is(err, ErrStore) || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		objects, err := db.Read(keys)
		return objects, storeFault(err)
	}
}

func (r *Region) finishLoad(objects []store.Object) error {
	objects = slices.DeleteFunc(objects, func(stored store.Object) bool { return r.directory.byKey[stored.Key].IsZero() })
	a, err := newAdoption(r, objects, adoptionOptions{persistent: true, stored: true})
	if err != nil {
		return storeFault(err)
	}
	for i := range a.arrivals {
		// The header in memory is the true one. Marking it saves that the object is loaded.
		next := &a.arrivals[i]
		next.object, next.saved, next.Unloaded, next.resave = r.object(r.directory.byKey[next.Key]), savedHeader{}, false, true
		delete(r.parked, next.Key)
	}
	a.advance(math.MaxInt)
	return nil
}
