package region

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
)

// Accessor is a counted hold on a loaded object, which keeps it from being unloaded. It is
// a small value; taking and releasing one allocates nothing. All its methods but Object may
// be called on any goroutine.
type Accessor struct {
	region     *Region
	slot       int32
	generation uint32
}

// AccessorInfo describes an accessor that has not been released.
type AccessorInfo struct {
	Object     uuid.UUID `json:"object"`
	References int       `json:"references"`
	// Tick and Caller say when and where it was taken.
	Tick   uint64 `json:"tick"`
	Caller string `json:"caller"`
}

type accessorPool struct {
	mutex sync.Mutex
	slots []accessorSlot
	free  []int32
	held  map[ecs.Entity]int
}

type accessorSlot struct {
	object     Object
	generation uint32
	references int
	tick       uint64
	caller     [1]uintptr
}

// Access takes an accessor. For an unloaded object it starts loading and returns [ErrNotReady].
func (s *Scene) Access(id uuid.UUID) (Accessor, error) {
	accessor, _, err := s.access(id, 0)
	return accessor, err
}

// access notes caller, or if that is 0, the caller of Access.
func (s *Scene) access(id uuid.UUID, caller uintptr) (Accessor, *load, error) {
	o, err := s.Find(id)
	if err != nil {
		return Accessor{}, nil, err
	}
	if !o.Loaded() {
		return Accessor{}, o.startLoad(), ErrNotReady
	}
	if o.header().stage == stageKept {
		return Accessor{}, nil, ErrNotReady
	}
	p := &s.region.accessors
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.free) == 0 {
		p.free, p.slots = append(p.free, int32(len(p.slots))), append(p.slots, accessorSlot{})
	}
	if p.held == nil {
		p.held = map[ecs.Entity]int{}
	}
	at := p.free[len(p.free)-1]
	slot := &p.slots[at]
	*slot = accessorSlot{o, slot.generation, 1, s.Tick(), [1]uintptr{caller}}
	if caller == 0 {
		runtime.Callers(3, slot.caller[:])
	}
	p.free = p.free[:len(p.free)-1]
	p.held[o.entity]++
	return Accessor{s.region, at, slot.generation}, nil, nil
}

// Access takes an accessor from outside the heartbeat, and waits while the object loads.
func (r *Region) Access(ctx context.Context, id uuid.UUID) (accessor Accessor, err error) {
	var caller [1]uintptr
	runtime.Callers(2, caller[:])
	for {
		var loading *load
		err = r.Do(ctx, func(s *Scene) (err error) {
			accessor, loading, err = s.access(id, caller[0])
			return err
		})
		if loading == nil {
			return accessor, err
		}
		select {
		case <-loading.done:
			err = loading.err
		case <-ctx.Done():
			err = ctx.Err()
		case <-r.commands.closed:
			err = ErrClosed
		}
		if err != nil {
			return Accessor{}, err
		}
	}
}

// use runs an action on the accessor's slot, under the pool's lock.
func (a Accessor) use(action func(*accessorPool, *accessorSlot)) error {
	if a.region == nil {
		return ErrReleased
	}
	p := &a.region.accessors
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.slots[a.slot].generation != a.generation {
		return ErrReleased
	}
	action(p, &p.slots[a.slot])
	return nil
}

// Object returns the object, on the owner. After release or deletion it is an error.
func (a Accessor) Object() (o Object, err error) {
	if err = a.use(func(_ *accessorPool, slot *accessorSlot) { o = slot.object }); err == nil {
		err = o.present()
	}
	if err != nil {
		return Object{}, err
	}
	return o, nil
}

// Retain adds a reference, which needs a Release of its own.
func (a Accessor) Retain() error {
	return a.use(func(_ *accessorPool, slot *accessorSlot) { slot.references++ })
}

// Release drops a reference. After the last, the accessor and all its copies are spent.
func (a Accessor) Release() error {
	return a.use(func(p *accessorPool, slot *accessorSlot) {
		if slot.references--; slot.references > 0 {
			return
		}
		if p.held[slot.object.entity]--; p.held[slot.object.entity] == 0 {
			delete(p.held, slot.object.entity)
		}
		slot.generation++
		p.free = append(p.free, a.slot)
	})
}

func (p *accessorPool) holds(e ecs.Entity) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.held[e] > 0
}

// Accessors lists those that are held, oldest first, to find leaks. Any goroutine may call it.
func (r *Region) Accessors() []AccessorInfo {
	p, held := &r.accessors, []AccessorInfo{}
	p.mutex.Lock()
	slots := slices.Clone(p.slots)
	p.mutex.Unlock()
	for _, slot := range slots {
		if slot.references > 0 {
			frame, _ := runtime.CallersFrames(slot.caller[:]).Next()
			held = append(held, AccessorInfo{slot.object.id, slot.references, slot.tick, fmt.Sprintf("%s:%d", frame.File, frame.Line)})
		}
	}
	slices.SortStableFunc(held, func(a, b AccessorInfo) int { return cmp.Compare(a.Tick, b.Tick) })
	return held
}
