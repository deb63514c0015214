package hosting

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// Locate returns the region that has an object, and loads it if it is an unloaded instance.
func (h *Host) Locate(ctx context.Context, id uuid.UUID) (*region.Region, error) {
	for attempt := 1; ; attempt++ {
		deleted := false
		r, name, err := h.locate(id)
		if name != "" {
			r, err = h.Region(ctx, name)
			deleted = errors.Is(err, region.ErrNotFound)
		}
		// Deleting its instance meanwhile has sent it elsewhere, or left word that it is gone.
		if !deleted || attempt == maxAttempts {
			return r, err
		}
	}
}

// locate returns the loaded region that has an object, or else the name of the unloaded one.
func (h *Host) locate(id uuid.UUID) (r *region.Region, name string, err error) {
	if r := h.holder(id); r != nil {
		return r, "", nil
	} else if h.contests.hides(id) {
		return nil, "", failure(region.ErrInTransit, "a region is on its way between two hosts: try again shortly")
	}
	h.moving.RLock()
	r, deleted := h.holder(id), false
	err = h.keep(func(f *store.Folder) (err error) {
		name, deleted, err = f.Residence(id)
		return err
	})
	h.moving.RUnlock()
	switch {
	case r != nil || err != nil:
		return r, "", err
	case deleted:
		return nil, "", failure(region.ErrGone, "object %s was in %q, which has been deleted", id, name)
	case name != "":
		return nil, name, nil
	}
	return nil, "", failure(region.ErrNotFound, "there is no object %s", id)
}

func (h *Host) holder(id uuid.UUID) *region.Region {
	h.mutex.RLock()
	defer h.mutex.RUnlock()
	// An object is in its new region before it leaves its old one, so only a departure can hide it from one look.
	for range maxAttempts {
		departed := h.tally.departed.Load()
		for _, e := range h.entries {
			if e.running != nil && e.running.Has(id) {
				return e.running.Region
			}
		}
		if h.tally.departed.Load() == departed {
			break
		}
	}
	return nil
}

// Use says how [Host.WithObject] treats its object.
type Use uint8

// The uses, which may be combined.
const (
	// Loading loads the object if it is not loaded.
	Loading Use = 1 << iota
	// Writing waits until the changes are on the disk, as [region.Region.Commit] does.
	Writing
)

func (use Use) runner(r *region.Region) func(context.Context, func(*region.Scene) error) error {
	if use&Writing != 0 {
		return r.Commit
	}
	return r.Do
}

// maxAttempts bounds the chase of an object or an instance that others keep moving or unloading.
const maxAttempts = 32

// WithScene is [Host.WithObject] for a region by name. It is no method, since those are public.
func WithScene(ctx context.Context, h *Host, name string, use Use, action func(*region.Scene) error) error {
	for attempt, reached := 1, false; ; attempt++ {
		r, err := h.Region(ctx, name)
		if err != nil {
			return err
		}
		err = r.Await(ctx, use.runner(r), func(s *region.Scene) error { reached = true; return action(s) })
		if reached || attempt == maxAttempts || !errors.Is(err, region.ErrClosed) {
			return err
		}
	}
}

// WithObject runs a function on an object, on the heartbeat of whichever region has it.
// It repeats the function for as long as that returns [region.ErrNotReady]. For an object in
// transit it waits a while; then it refuses a write with [region.ErrInTransit], and reads the held copy.
func (h *Host) WithObject(ctx context.Context, id uuid.UUID, use Use, action func(region.Object) error) error {
	for attempt, pause, waited := 1, time.Millisecond, time.Duration(0); ; {
		r, err := h.Locate(ctx, id)
		if err != nil {
			return err
		}
		held := false
		reached, err := withObject(ctx, r, id, use, func(o region.Object) error {
			if held = o.InTransit() && (waited < answerTimeout || use&Writing != 0); held {
				return region.ErrInTransit
			}
			return action(o)
		})
		if held && waited < answerTimeout {
			if !grid.Sleep(ctx, pause) {
				return ctx.Err()
			}
			pause, waited = min(2*pause, 10*shortestPause), waited+pause
			continue
		}
		// It may have moved, or its instance been unloaded, since it was located.
		if attempt++; reached || attempt > maxAttempts || !errors.Is(err, region.ErrNotFound) && !errors.Is(err, region.ErrClosed) {
			return err
		}
	}
}

func withObject(ctx context.Context, r *region.Region, id uuid.UUID, use Use, action func(region.Object) error) (reached bool, err error) {
	for unloaded := true; unloaded && err == nil; {
		err = r.Await(ctx, use.runner(r), func(s *region.Scene) error {
			o, err := s.Find(id)
			if unloaded = err == nil && use&Loading != 0 && !o.Loaded(); err != nil || unloaded {
				return err
			}
			reached = true
			return action(o)
		})
		if unloaded && err == nil {
			err = loadObject(ctx, r, id)
		}
	}
	return reached, err
}

func loadObject(ctx context.Context, r *region.Region, id uuid.UUID) error {
	accessor, err := r.Access(ctx, id)
	if err != nil {
		return err
	}
	return accessor.Release()
}

// Get returns an object's properties in some namespaces, or with none named, in all.
func (h *Host) Get(ctx context.Context, id uuid.UUID, namespaces ...string) (values region.Values, err error) {
	err = h.WithObject(ctx, id, Loading, func(o region.Object) (err error) {
		values, err = o.Values(namespaces...)
		return err
	})
	return values, err
}

// Set changes properties, waits for the disk, and returns the previous values.
func (h *Host) Set(ctx context.Context, id uuid.UUID, values region.Values) (previous region.Values, err error) {
	err = h.WithObject(ctx, id, Loading|Writing, func(o region.Object) (err error) {
		previous, err = o.Set(values)
		return err
	})
	return previous, err
}

// SetLater queues a Set of a loaded object and waits for nothing, so a hook may call it.
// The values must not change afterwards. A failure is logged.
func (h *Host) SetLater(id uuid.UUID, values region.Values) error {
	r := h.holder(id)
	if r == nil {
		return failure(region.ErrNotFound, "no loaded region has the object %s", id)
	}
	report := func(_ region.Values, err error) {
		if err != nil {
			h.logger.Warn("a set that was not waited for failed", "object", id, "error", err)
		}
	}
	return r.Submit(func(s *region.Scene) {
		if o, err := s.Find(id); err == nil && !o.InTransit() {
			report(o.Set(values))
		} else {
			go func() { report(h.Set(h.life, id, values)) }()
		}
	})
}
