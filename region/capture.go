package region

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/store"
)

// capture copies objects in slices while trackers note which change meanwhile. One last
// command takes those again and reads the poses that may have changed, so the whole is of that moment.
type capture struct {
	region *Region
	// slice is the work of one command, and rest the wait after it.
	slice int
	rest  time.Duration
	// tracker sees all but poses, and resting sees the poses of what is not a mover.
	tracker, resting *ecs.Tracker
	namespaces       int
	waiting          []ecs.Entity
	objects          map[ecs.Entity]captured
	// unloaded is those that must be read from the store before the next round.
	unloaded []Object
	read     func(context.Context) ([]store.Object, error)
}

// Capture takes the region's contents, unloaded objects too, without holding up its beats.
// The region must be running.
func (r *Region) Capture(ctx context.Context) (*Contents, error) {
	return (&capture{region: r, slice: sliceParts}).run(ctx)
}

// CaptureGently is [Region.Capture] for what can wait: it takes one thin slice in each beat.
func (r *Region) CaptureGently(ctx context.Context) (*Contents, error) {
	return (&capture{region: r, slice: sliceParts / 10, rest: r.period}).run(ctx)
}

func (c *capture) run(ctx context.Context) (contents *Contents, err error) {
	r := c.region
	c.objects = map[ecs.Entity]captured{}
	defer func() {
		_ = r.patiently(context.Background(), func(*Scene) error { c.stopTracking(); return nil }) // a closed region tracks nothing
	}()
	for contents == nil && err == nil {
		err = r.patiently(ctx, func(s *Scene) (err error) {
			contents, err = c.advance(s)
			return err
		})
		if err == nil && c.read != nil {
			err = c.readUnloaded(ctx)
		}
		if err == nil && contents == nil && c.rest > 0 {
			select {
			case <-ctx.Done():
				err = ctx.Err()
			case <-time.After(c.rest):
			}
		}
	}
	if err != nil {
		return nil, err
	}
	contents.objects = slices.AppendSeq(make([]captured, 0, len(c.objects)), maps.Values(c.objects))
	return contents, contents.complete()
}

func (c *capture) stopTracking() {
	if c.tracker != nil {
		c.tracker.Close()
		c.resting.Close()
	}
}

func (c *capture) advance(s *Scene) (*Contents, error) {
	r := c.region
	if c.namespaces != len(r.namespaces) { // at first, and if there is a new column to watch
		if c.stopTracking(); c.tracker != nil {
			clear(c.objects)
		}
		w := r.tables
		c.tracker = ecs.NewTracker(ecs.NewFilter(w.World, ecs.With(r.headers)), append(r.savedColumns(), r.persistent)...)
		c.resting = ecs.NewTracker(ecs.NewFilter(w.World, ecs.With(w.Bounds), ecs.Without(w.Kinematic, w.Awake)), w.Position, w.Rotation, w.Spawned)
		c.resting.Drain()
		c.namespaces = len(r.namespaces)
		c.waiting = slices.Clone(c.tracker.Drain())
	}
	last, budget := len(c.waiting) == 0, c.slice
	if last {
		c.waiting, budget = slices.Clone(c.tracker.Drain()), math.MaxInt
	}
	for ; len(c.waiting) > 0 && budget > 0; c.waiting = c.waiting[1:] {
		switch o := r.object(c.waiting[0]); {
		case o.IsZero():
			delete(c.objects, c.waiting[0])
		case !o.Loaded():
			// The header in memory is the true one, and the store has the rest.
			stub := &linkset.Linkset{ID: o.id, Namespaces: []linkset.Namespace{o.headerRow(true)}}
			c.objects[o.entity] = captured{Linkset: stub, number: o.Number(), unloaded: true, persistent: true}
			c.unloaded, budget = append(c.unloaded, o), budget-3
		default:
			l, err := o.capture()
			if err != nil {
				return nil, err
			}
			o.rewind(l)
			c.objects[o.entity], budget = captured{Linkset: l, number: o.Number(), persistent: o.Persistent()}, budget-1-2*len(l.Namespaces)
		}
	}
	if len(c.unloaded) > 0 {
		c.read = r.readUnloaded(c.unloaded)
	} else if last {
		return c.finish(s), nil
	}
	return nil, nil
}

func (c *capture) readUnloaded(ctx context.Context) error {
	stored, err := c.read(ctx)
	stubs := map[uuid.UUID]*linkset.Linkset{}
	for _, o := range c.unloaded {
		stubs[o.id] = c.objects[o.entity].Linkset
	}
	for _, object := range stored {
		setRow(object.Linkset, stubs[object.ID].Namespaces[0])
		*stubs[object.ID] = *object.Linkset
	}
	c.read, c.unloaded = nil, nil
	return err
}

func (c *capture) finish(s *Scene) *Contents {
	r := c.region
	contents := &Contents{
		Tick: s.Tick(), clock: r.clock, land: *r.estate.land, owner: s.EstateOwner(), files: r.estate.files, data: maps.Clone(r.data),
		untouched: len(r.estate.stored)+len(r.estate.tiles)+len(c.objects) == 0,
		region: archive.Region{
			ID: r.config.ID, Name: r.config.Name, SizeX: r.config.SizeX, SizeY: r.config.SizeY,
			CellX: r.config.CellX, CellY: r.config.CellY, Extra: r.estate.land.RegionExtra,
		},
	}
	contents.land.Terrain = s.Terrain()
	moved := slices.Clone(c.resting.Drain())
	for _, mover := range []*ecs.Tag{r.tables.Kinematic, r.tables.Awake} {
		moved = appendMatches(moved, ecs.NewFilter(r.tables.World, ecs.With(mover)))
	}
	for _, e := range moved {
		if o, l := r.object(e), c.objects[e].Linkset; l != nil && o.Loaded() {
			rows := l.Namespaces
			*l = **r.content.Get(e)
			o.readPose(l)
			l.Namespaces = rows
			o.rewind(l)
		}
	}
	return contents
}
