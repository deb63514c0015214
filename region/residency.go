package region

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/store"
)

// Unload despawns and saves the object and its descendants, and frees their memory. Their
// ids, names, places in the tree and relationships stay. Any that is not persistent is
// deleted instead, with its own descendants. It is refused while an [Accessor] holds one of
// them, or one has a value that cannot be saved.
func (o Object) Unload() error {
	if o.recorded() {
		defer o.note("Unload")()
	}
	if !o.Loaded() {
		return o.present()
	}
	if o.header().held {
		return failure(ErrConflict, "%s is an item: unload its holder", o)
	}
	if err := o.checkCanLeave(Object.Persistent); err != nil {
		return err
	}
	r := o.region
	leaving, kept, err := o.retire(Object.Persistent)
	if err != nil {
		return err
	}
	for i, member := range leaving {
		r.behaviours.Mut(member.entity) // the hook that asks for this has not yet been marked
		if r.saver.db == nil {
			r.parked[member.Number()] = kept[i]
		}
	}
	r.saver.collect(r)
	_ = r.saver.retry(r) // the family's own rows have just been encoded
	release(leaving)
	for _, member := range leaving {
		member.disembody()
		r.unloaded.Add(member.entity)
		member.editHeader().stage = stageLive
	}
	for _, member := range leaving {
		if h := member.header(); h != nil && h.condemned {
			member.destroy()
		}
	}
	return nil
}

func (o Object) loadedFamily() []Object {
	return slices.DeleteFunc(o.Family(), func(member Object) bool { return !member.Loaded() })
}

// checkCanLeave returns why the object's family cannot leave memory, before any of it is told.
func (o Object) checkCanLeave(kept func(Object) bool) error {
	for _, member := range o.Family() {
		if member.header().retiring {
			return failure(ErrConflict, "%s is leaving already", member)
		}
		if err := member.checkIdle(); err != nil {
			return err
		}
		if member.Loaded() && kept(member) {
			if _, err := member.capture(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o Object) checkIdle() error {
	switch r := o.region; {
	case observed(r, r.accessors.holds(o.entity)):
		return failure(ErrConflict, "an accessor holds %s", o)
	case r.loads[o.entity] != nil || !o.live():
		return failure(ErrConflict, "%s is being created, loaded or deleted", o)
	}
	return nil
}

// retire deletes the members of a family that are not to be kept, tells the loaded ones that
// they are leaving, and returns those, parents first, with their last values.
func (o Object) retire(kept func(Object) bool) (leaving []Object, values []*linkset.Linkset, err error) {
	var told []Object
	defer func() {
		for _, member := range told {
			if member.Exists() {
				member.editHeader().retiring = false
			}
		}
	}()
	// In rounds, since hooks may add to the family or change what is kept.
	for round := 0; ; round++ {
		leaving = o.loadedFamily()
		due := slices.DeleteFunc(slices.Clone(leaving), func(member Object) bool { return member.header().retiring && kept(member) })
		if len(due) == 0 {
			break
		} else if round == maxGenerationDepth {
			return nil, nil, failure(ErrConflict, "hooks keep adding to the family of %s", o)
		}
		for _, member := range due {
			member.editHeader().retiring = true
		}
		told = append(told, due...)
		for _, member := range slices.Backward(due) {
			if !kept(member) {
				member.destroy()
			}
		}
		for _, member := range slices.Backward(due) {
			member.announceLeaving()
		}
	}
	for _, member := range leaving {
		l, err := member.capture()
		if err = cmp.Or(member.checkIdle(), err); err != nil {
			return nil, nil, err
		}
		values = append(values, l)
	}
	return leaving, values, nil
}

func (o Object) announceLeaving() {
	o.fire(hookUnload, argument{})
	if o.setSpawned(false); o.live() {
		o.region.emit(Event{Kind: Unloaded, Object: o})
	}
}

// release takes retired objects out of their namespaces, children first.
func release(leaving []Object) {
	for _, member := range leaving {
		member.editHeader().stage = stageKept
	}
	for _, member := range slices.Backward(leaving) {
		member.leaveNamespaces(false)
	}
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
	if o.recorded() {
		defer o.note("Load")()
	}
	for parent := o.Parent(); !parent.IsZero() && !parent.Loaded(); parent = o.Parent() {
		o = parent
	}
	running, family := &load{done: make(chan struct{})}, slices.DeleteFunc(o.Family(), Object.Loaded)
	family = slices.DeleteFunc(family, func(member Object) bool { return r.loads[member.entity] != nil })
	for _, member := range family {
		r.loads[member.entity] = running
	}
	if r.journal.replaying { // the recording has what was read
		return running
	}
	read := r.readUnloaded(family)
	r.background(func() func() {
		objects, err := read(context.Background())
		return func() {
			if running.err = cmp.Or(err, (inputs{r}).EndLoad(family, objects, err == nil)); running.err != nil {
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
	db, written := r.saver.db, r.saver.commitSoon()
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

// EndLoad takes what was read for a family.
func (in inputs) EndLoad(family []Object, objects []store.Object, read bool) error {
	if in.recorded() {
		defer in.note("EndLoad", family, objects, read)()
	}
	for _, member := range family {
		delete(in.region.loads, member.entity)
	}
	if !read {
		return nil
	}
	return in.region.finishLoad(family, objects)
}

func (r *Region) finishLoad(family []Object, objects []store.Object) error {
	objects = slices.DeleteFunc(objects, func(stored store.Object) bool { return r.directory.byKey[stored.Key].IsZero() })
	if family = slices.DeleteFunc(family, func(member Object) bool { return !member.Exists() }); len(objects) < len(family) {
		return storeFault(errors.New("the rows of an unloaded object are missing"))
	}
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
