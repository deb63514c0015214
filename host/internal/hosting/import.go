package hosting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// ImportRequest says what to import, and where.
type ImportRequest struct {
	// Region is the target. Without it, an archive of one region goes to the host's only region,
	// and otherwise each of its regions goes to the one of its name.
	Region string
	// Create makes a target that does not exist, as an empty host always does. With Instance
	// the target is a new instance, which may be Persistent.
	Create, Instance, Persistent bool
	Replace, DryRun              bool
	// Item is the inventory item to rez, at At or else on the ground in the middle.
	Item string
	At   *mgl32.Vec3

	archive.Placement
	Merge, MergeReplaceObjects, MergeTerrain, MergeParcels bool
	NoObjects, SkipAssets, ForceAssets, SkipBad            bool
	// MapOwner gives owners' things to others, and DefaultUser takes those of all the rest.
	MapOwner    map[uuid.UUID]uuid.UUID
	DefaultUser *uuid.UUID

	// Name stands for the file in messages, and for a region that the archive does not name.
	Name string
	// Origin, if set, is what [Host.Origin] returns once regions have been created.
	Origin string `heartland:"-"`
	// Progress, if set, is told of each stage in turn.
	Progress func(stage string, done, total int64) `heartland:"-"`
}

// ImportResult reports an import.
type ImportResult struct {
	DryRun  bool                  `json:"dry_run"`
	Regions []region.ImportReport `json:"regions"`
	// Created names the regions that were made, and SkippedEntries what SkipBad left out.
	Created        []string `json:"created"`
	SkippedEntries []string `json:"skipped_entries"`
}

func (q *ImportRequest) loadOptions() archive.LoadOptions {
	return archive.LoadOptions{
		Placement: q.Placement, Merge: q.Merge, MergeReplaceObjects: q.MergeReplaceObjects, MergeTerrain: q.MergeTerrain,
		MergeParcels: q.MergeParcels, NoObjects: q.NoObjects, SkipAssets: q.SkipAssets, ForceAssets: q.ForceAssets, SkipBad: q.SkipBad,
		Owners: archive.MapOwners(q.MapOwner, q.DefaultUser),
	}
}

// ProgressOf returns Progress for one stage, or nil.
func (q *ImportRequest) ProgressOf(stage string) func(done, total int64) {
	if q.Progress == nil {
		return nil
	}
	return func(done, total int64) { q.Progress(stage, done, total) }
}

// Import brings an archive of any kind into the host. Nothing changes until all of it has
// been read, checked and staged; then each region's part happens whole.
func (h *Host) Import(ctx context.Context, path string, request ImportRequest) (result *ImportResult, err error) {
	request.Name = cmp.Or(request.Name, path)
	cargo, err := region.ReadCargo(ctx, path, h.blobs, request.loadOptions(), request.ProgressOf("Reading"))
	if fault := new(archive.Error); errors.As(err, &fault) {
		fault.File = request.Name
	}
	if err != nil {
		return nil, err
	}
	defer func() {
		if failed := cargo.Close(); failed != nil {
			h.logger.Warn("unused assets stay until the next start", "error", failed)
		}
	}()
	result = &ImportResult{DryRun: request.DryRun, Created: []string{}, SkippedEntries: []string{}}
	for _, skipped := range cargo.Skipped {
		result.SkippedEntries = append(result.SkippedEntries, strings.Replace(skipped, path, request.Name, 1))
	}
	err = h.inTurn(ctx, func() error {
		targets, records, err := h.chooseTargets(cargo.Manifest, &request)
		if err != nil {
			return err
		}
		return h.create(ctx, records, request.Origin, func(made []*region.Region) error {
			for i := range targets {
				if targets[i] == nil {
					targets[i], made, result.Created = made[0], made[1:], append(result.Created, made[0].Name())
				}
			}
			return h.importInto(ctx, cargo, targets, &request, result)
		})
	})
	if err != nil && !errors.Is(err, errRehearsal) {
		return nil, err
	}
	return result, nil
}

// chooseTargets returns a region for each of the archive's, or nil for one to be made from the next record.
func (h *Host) chooseTargets(manifest *archive.Manifest, q *ImportRequest) (targets []*region.Region, records []store.RegionRecord, err error) {
	sources := manifest.Regions
	if len(sources) == 0 { // an inventory
		sources = []*archive.Region{{SizeX: region.CellSize, SizeY: region.CellSize}}
	} else if q.Item != "" {
		return nil, nil, property.Errorf("item", "is for an inventory, and this is an archive of regions")
	}
	regions := slices.DeleteFunc(h.Regions(), func(info RegionInfo) bool { return info.Instance })
	if len(sources) > 1 && (q.Region != "" || q.Instance) {
		return nil, nil, property.Errorf("region", "the archive holds %d regions, and each goes to the region of its own name", len(sources))
	}
	var names []string
	for _, source := range sources {
		base := filepath.Base(q.Name)
		name := cmp.Or(q.Region, cleanName(source.Name), cleanName(strings.TrimSuffix(base, filepath.Ext(base))), "Region")
		if len(sources) == 1 && len(regions) == 1 && q.Region == "" && !q.Create && !q.Instance {
			name = regions[0].Name
		}
		if slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) }) {
			name = cleanName(fmt.Sprintf("%d_%d %s", source.CellX, source.CellY, name))
		}
		names = append(names, name)
		target, err := h.load(name)
		switch missing := errors.Is(err, region.ErrNotFound); {
		case q.Instance || missing && (q.Create || len(regions) == 0):
			record := NewRegion{Name: name, Instance: q.Instance, Persistent: q.Persistent}.record()
			record.ID, record.SizeX, record.SizeY, record.CellX, record.CellY = source.ID, source.SizeX, source.SizeY, source.CellX, source.CellY
			if !q.Instance {
				record.CellX += h.eastEdge()
			}
			targets, records = append(targets, nil), append(records, record)
		case missing:
			return nil, nil, fmt.Errorf("%w: name one with --region, or have it made with --create", err)
		case err != nil:
			return nil, nil, err
		default:
			targets = append(targets, target.Region)
		}
	}
	return targets, records, nil
}

func (h *Host) importInto(ctx context.Context, cargo *region.Cargo, targets []*region.Region, q *ImportRequest, result *ImportResult) (err error) {
	// What is being replaced must not leave, or it and the archive's object of the same id would both exist.
	for _, target := range targets {
		if r := h.runningByID(target.ID()); r != nil && (q.Replace || q.MergeReplaceObjects) && !q.DryRun {
			release, err := h.confine(ctx, r)
			defer release()
			if err != nil {
				return err
			}
		}
	}
	for _, target := range targets {
		if r := h.runningByID(target.ID()); r != nil { // an import replaces the list of assets that it planned from
			r.stocking.Lock()
			defer r.stocking.Unlock()
		}
	}
	var plans []*region.Import
	defer func() {
		for _, plan := range plans {
			err = errors.Join(err, plan.Abandon())
		}
	}()
	planned := h.inUseAtOthers(ctx, cargo.IDs())
	for i, target := range targets {
		options, err := h.importOptions(ctx, target, q, planned)
		if err != nil {
			return err
		}
		if len(cargo.Manifest.Regions) > 0 {
			options.Source = cargo.Manifest.Regions[i]
		}
		plan, err := target.PlanImport(ctx, cargo, options)
		if err != nil {
			return err
		}
		plans, result.Regions = append(plans, plan), append(result.Regions, plan.Report)
		for _, id := range plan.IDs() {
			planned[id] = true
		}
	}
	if q.DryRun {
		return errRehearsal
	}
	for _, plan := range plans {
		if err := plan.Stage(ctx); err != nil {
			return err
		}
	}
	for len(plans) > 0 && err == nil {
		plan := plans[0]
		plans, err = plans[1:], plan.Apply(q.ProgressOf("Placing"))
	}
	return err
}

func (h *Host) importOptions(ctx context.Context, target *region.Region, q *ImportRequest, planned map[uuid.UUID]bool) (region.ImportOptions, error) {
	here := h.elsewhere(target)
	options := region.ImportOptions{Replace: q.Replace, Item: q.Item, Transient: q.Instance && !q.Persistent, Elsewhere: func(id uuid.UUID) bool {
		return planned[id] || here(id)
	}}
	if q.At != nil {
		options.At = *q.At
		return options, property.At("at", region.CheckPosition(*q.At))
	}
	err := target.Do(ctx, func(s *region.Scene) error {
		sizeX, sizeY := target.Size()
		options.At = mgl32.Vec3{float32(sizeX / 2), float32(sizeY / 2), s.GroundHeight(float32(sizeX/2), float32(sizeY/2)) + 1}
		return nil
	})
	return options, err
}
