package region

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/store"
)

// capture copies objects in slices while a tracker notes which change meanwhile. One last
// command takes those again and reads every pose, so the whole is of that moment.
type capture struct {
	region     *Region
	tracker    *ecs.Tracker
	namespaces int
	waiting    []ecs.Entity
	objects    map[ecs.Entity]*linkset.Linkset
	// unloaded is those that must be read from the store before the next round.
	unloaded []Object
	read     func(context.Context) ([]store.Object, error)
}

// Capture takes the region's contents, unloaded objects too, without holding up its beats.
// The region must be running.
func (r *Region) Capture(ctx context.Context) (contents *Contents, err error) {
	c := &capture{region: r, objects: map[ecs.Entity]*linkset.Linkset{}}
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
	}
	if err != nil {
		return nil, err
	}
	return contents, contents.complete()
}

func (c *capture) stopTracking() {
	if c.tracker != nil {
		c.tracker.Close()
	}
}

func (c *capture) advance(s *Scene) (*Contents, error) {
	r := c.region
	if c.namespaces != len(r.namespaces) { // at first, and if there is a new column to watch
		if c.stopTracking(); c.tracker != nil {
			clear(c.objects)
		}
		c.tracker, c.namespaces = ecs.NewTracker(ecs.NewFilter(r.tables.World, ecs.With(r.headers)), r.savedColumns()...), len(r.namespaces)
		c.waiting = slices.Clone(c.tracker.Drain())
	}
	last, budget := len(c.waiting) == 0, sliceParts
	if last {
		c.waiting, budget = slices.Clone(c.tracker.Drain()), math.MaxInt
	}
	for ; len(c.waiting) > 0 && budget > 0; c.waiting = c.waiting[1:] {
		switch o := r.object(c.waiting[0]); {
		case o.IsZero():
			delete(c.objects, c.waiting[0])
		case !o.Loaded():
			c.unloaded, budget = append(c.unloaded, o), budget-1
		default:
			l, err := o.capture()
			if err != nil {
				return nil, err
			}
			c.objects[o.entity], budget = l, budget-1-2*len(l.Namespaces)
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
	entities := map[uuid.UUID]ecs.Entity{}
	for _, o := range c.unloaded {
		entities[o.id] = o.entity
	}
	for _, object := range stored {
		c.objects[entities[object.ID]] = object.Linkset
	}
	c.read, c.unloaded = nil, nil
	return err
}

func (c *capture) finish(s *Scene) *Contents {
	r := c.region
	contents := &Contents{
		Tick: s.Tick(), clock: r.clock, land: *r.estate.land, owner: s.EstateOwner(), files: r.estate.files, data: maps.Clone(r.data),
		objects: make([]captured, 0, len(c.objects)), untouched: len(r.estate.stored)+len(r.estate.tiles)+len(c.objects) == 0,
		region: archive.Region{
			ID: r.config.ID, Name: r.config.Name, SizeX: r.config.SizeX, SizeY: r.config.SizeY,
			CellX: r.config.CellX, CellY: r.config.CellY, Extra: r.estate.land.RegionExtra,
		},
	}
	contents.land.Terrain = s.Terrain()
	for e, l := range c.objects {
		o, rows := r.object(e), l.Namespaces
		if o.Loaded() {
			*l = **r.content.Get(e)
			o.readPose(l)
			l.Namespaces = rows
			o.rewind(l)
		} else {
			setRow(l, o.headerRow(true))
		}
		contents.objects = append(contents.objects, captured{Linkset: l, number: o.Number(), unloaded: !o.Loaded(), persistent: o.Persistent()})
	}
	return contents
}
