package hosting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

const (
	hostSpace = "host"
	originKey = "origin"
)

// NewRegion describes a region or an instance to create.
type NewRegion struct {
	Name string
	// Template is a template of regions; see [region.InstancePlan]. Without one it is empty.
	Template string
	// Size overrides the template's.
	Size int
	// An Instance is on no grid and can be unloaded. Unless it is Persistent, it is deleted
	// when it is unloaded or the host starts again. A region is always persistent.
	Instance, Persistent bool
	// Build, if set, adds to it before its first beat.
	Build func(*region.Scene) error `heartland:"-"`
	// Origin, if set, is what [Host.Origin] returns from now on.
	Origin string `heartland:"-"`
}

func (n NewRegion) record() store.RegionRecord {
	return store.RegionRecord{Name: n.Name, SizeX: n.Size, SizeY: n.Size, Instance: n.Instance, Temporary: n.Instance && !n.Persistent}
}

// Origin names what first filled the host, or is empty.
func (h *Host) Origin() string {
	h.mutex.RLock()
	defer h.mutex.RUnlock()
	return h.origin
}

// Create makes a region or an instance, whole or not at all.
func (h *Host) Create(ctx context.Context, spec NewRegion) (info RegionInfo, err error) {
	plan, err := h.catalog.InstancePlan(cmp.Or(spec.Template, region.BaseTemplate))
	if err != nil {
		return info, err
	}
	if spec.Size = cmp.Or(spec.Size, plan.Size); spec.Size < 0 || spec.Size > region.MaxSize || spec.Size%region.CellSize != 0 {
		return info, property.Errorf("size", "must be a multiple of %d m up to %d", region.CellSize, region.MaxSize)
	}
	err = h.inTurn(ctx, func() error {
		err := h.create([]store.RegionRecord{spec.record()}, spec.Origin, func(made []*region.Region) error {
			return made[0].Commit(ctx, func(s *region.Scene) error { return fill(s, spec, plan) })
		})
		if err == nil {
			info, err = h.Info(spec.Name)
		}
		return err
	})
	return info, err
}

func fill(s *region.Scene, spec NewRegion, plan region.InstancePlan) error {
	if plan.Ground != s.GroundHeight(0, 0) {
		if err := s.SetHeights(0, 0, spec.Size, slices.Repeat([]float32{plan.Ground}, spec.Size*spec.Size)); err != nil {
			return err
		}
	}
	for i, planned := range plan.Objects {
		o, err := s.Generate(region.Spec{Template: planned.Template, Overrides: planned.Overrides, Persistent: !spec.record().Temporary})
		if err == nil && o.HasBody() {
			err = o.Spawn()
		}
		if err != nil {
			return property.At(fmt.Sprintf("template.objects[%d]", i), err)
		}
	}
	if spec.Build != nil {
		return spec.Build(s)
	}
	return nil
}

// errRehearsal has create undo itself without it being a failure.
var errRehearsal = errors.New("a dry run")

// create starts regions unseen, has them filled, and then gives them all their records in one transaction.
func (h *Host) create(records []store.RegionRecord, origin string, fill func([]*region.Region) error) (err error) {
	var entries []*entry
	var made []*region.Region
	defer func() {
		for i := 0; i < len(entries) && err != nil; i++ {
			h.discard(entries[i])
		}
	}()
	if err := cmp.Or(h.checkRoom(len(records)), h.completeRecords(records, origin != "" || h.folder == nil)); err != nil {
		return err
	}
	for _, record := range records {
		e := &entry{record: record}
		entries = append(entries, e)
		if e.running, err = h.launch(record, h.folder.CreateRegion); err != nil {
			return err
		}
		made = append(made, e.running.Region)
	}
	if err := fill(made); err != nil || len(records) == 0 {
		return err
	}
	origin = cmp.Or(origin, h.Origin())
	if err := h.keep(func(f *store.Folder) error {
		return f.Put(records, store.Value{Space: hostSpace, Key: originKey, Data: origin})
	}); err != nil {
		return err
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.entries, h.origin = append(h.entries, entries...), origin
	for i := 0; i < len(made) && h.begun; i++ {
		made[i].Resume()
	}
	return nil
}

// completeRecords checks the names, gives unused ids, and puts regions east of those that there are.
func (h *Host) completeRecords(records []store.RegionRecord, repeatable bool) error {
	east, ids, names := 0, map[uuid.UUID]bool{{}: true}, []string{}
	for _, e := range h.snapshot() {
		if ids[e.record.ID], names = true, append(names, e.record.Name); !e.record.Instance {
			east = max(east, e.record.CellX+e.record.SizeX/region.CellSize)
		}
	}
	for i := range records {
		r := &records[i]
		if err := checkRegionName(r.Name); err != nil {
			return err
		}
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, r.Name) }) {
			return failure(region.ErrConflict, "there is a region %q already", r.Name)
		}
		// The id varies the region's random source. A run from an archive or the demo must
		// repeat; any other stored region must not make the ids that another has made.
		for ids[r.ID] {
			if r.ID = uuid.NewSHA1(r.ID, []byte(r.Name)); !repeatable {
				r.ID = uuid.New()
			}
		}
		if ids[r.ID], names = true, append(names, r.Name); !r.Instance {
			r.CellX += east
		}
	}
	return nil
}
