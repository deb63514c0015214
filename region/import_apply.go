package region

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/region/internal/imprint"
	"github.com/heartland-sim/heartland/region/store"
)

// sliceParts is the work of one command of an import or an export, in parts. A beat takes as
// many as fit its budget for commands.
const sliceParts = 2000

// patiently is Do for a long job, which waits for room in the queue.
func (r *Region) patiently(ctx context.Context, command func(*Scene) error) error {
	for {
		if err := r.Do(ctx, command); !errors.Is(err, ErrQueueFull) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(r.period):
		}
	}
}

// Stage writes the import to the store, unseen. After a failure, or to give up, call Abandon.
func (p *Import) Stage(ctx context.Context) (err error) {
	r := p.region
	var clock time.Duration
	err = r.patiently(ctx, func(*Scene) error {
		p.span, clock = store.Span{First: r.directory.lastKey + 1, Last: r.directory.lastKey + int64(len(p.objects))}, r.clock
		inputs{r}.ReserveKeys(p.span.Last)
		return r.Health()
	})
	if err != nil {
		return err
	}
	objects := make([]store.Object, len(p.objects))
	for i, l := range p.objects {
		objects[i] = store.Object{Key: p.span.First + int64(i), Linkset: withClock(l, clock)}
	}
	p.staged = objects
	if p.adoption, err = newAdoption(r, objects, adoptionOptions{persistent: !p.options.Transient, stored: !p.options.Transient}); err != nil {
		return err
	}
	if db := r.config.Store; db != nil && !p.options.Transient {
		err = db.Stage(ctx, p.span, p.objects)
	}
	if err == nil {
		blobs := make([]store.Blob, len(p.newFiles))
		for i, f := range p.newFiles {
			blobs[i] = f.blob()
		}
		err = p.files.blobs.Claim(r.config.ID, blobs)
	}
	return cmp.Or(ctx.Err(), storeFault(err))
}

// Abandon throws away what Stage wrote.
func (p *Import) Abandon() error {
	if db := p.region.config.Store; db != nil && p.span.First > 0 && len(p.objects) > 0 {
		return storeFault(db.Unstage(p.span))
	}
	return nil
}

// Apply switches a staged import on with one transaction, and then brings it into the world
// in slices, between beats. It cannot be cancelled, and returns when all is on the disk.
// Progress, which may be nil, is told the share that is in the world.
func (p *Import) Apply(progress func(done, total int64)) error {
	r, ctx := p.region, context.Background()
	switchLand, err := p.prepareLand()
	if err != nil {
		return errors.Join(err, p.Abandon())
	}
	values := make([]store.Value, len(p.newFiles))
	for i, f := range p.newFiles {
		values[i] = f.value()
	}
	leaving := slices.Sorted(maps.Keys(p.replaced))
	erasures := make([]store.Change, len(leaving))
	for i, key := range leaving {
		erasures[i] = store.Change{Key: key, Erase: true}
	}
	var written func(context.Context) error
	err = r.patiently(ctx, func(s *Scene) error {
		r.Mark(fmt.Sprintf("import of %d linksets began, replacing %d", len(p.objects), len(p.replaced)))
		r.saver.erased = p.replaced
		switchLand()
		p.takeData(s)
		r.estate.files = p.files
		if r.geometries.rebuildFrom(r, p.before.files); r.saver.db != nil {
			r.saver.batch.Values = append(r.saver.batch.Values, values...)
			r.saver.batch.Changes = append(r.saver.batch.Changes, erasures...)
			if len(p.objects) > 0 {
				r.saver.batch.SwitchOn = append(r.saver.batch.SwitchOn, p.span)
			}
		}
		written = r.saver.commit(r)
		return nil
	})
	for err == nil && len(leaving) > 0 {
		err = r.patiently(ctx, func(*Scene) error {
			for parts := 0; parts < sliceParts && len(leaving) > 0; leaving = leaving[1:] {
				parts += inputs{r}.RemoveReplaced(r.object(r.directory.byKey[leaving[0]]), p.replaced)
			}
			if len(leaving) == 0 {
				r.saver.erased = nil
			}
			return nil
		})
	}
	for done, first := false, true; err == nil && !done; first = false {
		err = r.patiently(ctx, func(*Scene) error {
			if first {
				inputs{r}.BeginImport(imprint.Share(&p.staged), p.adoption.adoptionOptions, p.adoption)
			}
			if done = (inputs{r}).AdvanceImport(sliceParts); done {
				r.Mark(fmt.Sprintf("import of %d linksets ended", len(p.objects)))
			}
			return nil
		})
		if progress != nil {
			progress(p.adoption.progress())
		}
	}
	if err == nil {
		err = p.unloadAgain(ctx)
	}
	if err != nil {
		return err
	}
	if err := written(ctx); err != nil {
		return err
	}
	// Arriving changes things too, such as a name that was in use.
	if err := r.patiently(ctx, func(*Scene) error { written = r.saver.commit(r); return nil }); err != nil {
		return err
	}
	return written(ctx)
}

func (p *Import) unloadAgain(ctx context.Context) error {
	for ids := range slices.Chunk(p.unloaded, sliceParts/20) {
		err := p.region.patiently(ctx, func(*Scene) error {
			for _, id := range ids {
				_ = p.region.lookUp(id).Unload() // an item goes with its holder, and what is in use stays loaded
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// prepareLand encodes beside the heartbeat, and returns what is left to do on it.
func (p *Import) prepareLand() (switchLand func(), err error) {
	r, taken := p.region, p.Report.LandTaken
	if p.land == nil || len(taken) == 0 && p.land.ManifestExtra+p.land.RegionExtra == p.before.land.ManifestExtra+p.before.land.RegionExtra {
		return func() {}, nil
	}
	withTerrain := slices.Contains(taken, "terrain")
	var heights []float32
	var blobs map[string][]byte
	if withTerrain {
		heights = groundOf(r.config, p.land.Terrain)
		blobs, err = p.land.Blobs()
	} else {
		blobs, err = blobsWithoutTerrain(*p.land)
	}
	return func() {
		if withTerrain {
			inputs{r}.ReplaceGround(imprint.Share(&heights))
		} else {
			p.land.Terrain = r.estate.land.Terrain
		}
		r.estate.replaceLand(r, p.land, blobs, withTerrain)
	}, err
}

// takeData adds an archive's keyed data. What the region has wins, unless it is being replaced.
func (p *Import) takeData(s *Scene) {
	for namespace, values := range p.cargo.data[p.options.Source] {
		for key, value := range values {
			if _, known := s.region.data[dataKey{namespace, key}]; known && !p.options.Replace {
				continue
			}
			if err := s.SetData(namespace, key, value); err != nil {
				s.region.warn("a keyed value of the archive was left out", "error", err)
			}
		}
	}
}

// Players returns the loaded objects of the type "player".
func (s *Scene) Players() (players []Object) {
	r := s.owner()
	for t := range ecs.NewFilter(r.tables.World, ecs.With(r.traits, r.headers)).Tables {
		for i, traits := range r.traits.Read(t) {
			if traits.Type == TypePlayer {
				players = append(players, r.object(t.Entities()[i]))
			}
		}
	}
	return players
}
