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
	// Cell places a region's south-west corner, in cells of 256 m. Without it, the region goes east of all others.
	Cell *[2]int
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
	if spec.Instance && spec.Cell != nil {
		return info, property.Errorf("cell", "is for a region, since an instance is on no grid")
	} else if spec.Cell != nil && min(spec.Cell[0], spec.Cell[1]) < 0 {
		return info, property.Errorf("cell", "cannot be negative")
	}
	err = h.inTurn(ctx, func() error {
		record := spec.record()
		if spec.Cell != nil {
			record.CellX, record.CellY = spec.Cell[0], spec.Cell[1]
		} else if !spec.Instance {
			record.CellX = h.eastEdge()
		}
		err := h.create(ctx, []store.RegionRecord{record}, spec.Origin, func(made []*region.Region) error {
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
func (h *Host) create(ctx context.Context, records []store.RegionRecord, origin string, fill func([]*region.Region) error) (err error) {
	var entries []*entry
	var made []*region.Region
	defer func() {
		for i := 0; i < len(entries) && err != nil; i++ {
			h.discard(entries[i])
		}
		if err != nil {
			h.tidyDirectory()
		}
	}()
	if err := cmp.Or(h.checkRoom(len(records)), h.completeRecords(records, origin != "" || h.folder == nil || h.config.Run.Ticks > 0)); err != nil {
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
	if err := fill(made); err != nil || len(records) == 0 && origin == "" {
		return err
	}
	if err := h.claim(ctx, records); err != nil {
		return err
	}
	origin = cmp.Or(origin, h.Origin())
	if err := h.keep(func(f *store.Folder) error {
		return f.Put(records, store.Value{Space: hostSpace, Key: originKey, Data: origin})
	}); err != nil {
		return err
	}
	defer h.openEdges()
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.entries, h.origin = append(h.entries, entries...), origin
	for i := 0; i < len(made) && h.begun; i++ {
		entries[i].running.begin()
	}
	return nil
}

// completeRecords checks the names and cells, and gives unused ids.
func (h *Host) completeRecords(records []store.RegionRecord, repeatable bool) error {
	directory, ids, names := h.node.Directory(), map[uuid.UUID]bool{{}: true}, []string{}
	for _, r := range h.records() {
		ids[r.ID], names = true, append(names, r.Name)
	}
	for _, r := range directory.Regions() {
		ids[r.ID] = true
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
			if r.ID = uuid.NewSHA1(r.ID, []byte(r.Name)); !repeatable || !h.node.Embedded() {
				r.ID = uuid.New()
			}
		}
		if ids[r.ID], names = true, append(names, r.Name); !r.Instance {
			if err := directory.Check(h.listings(records[i:])[0]); err != nil {
				return err
			}
		}
	}
	return nil
}
