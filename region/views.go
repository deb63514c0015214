package region

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/heartland-sim/heartland/formats/stream"
	"github.com/heartland-sim/heartland/region/internal/feed"
)

// views feeds those who look at the region. With none it holds nothing and costs nothing.
type views struct {
	all   []*View
	scout *scout
	pump  *pump
}

// pump runs a feed beside the heartbeat. Of its two batches the scout fills one. Whoever holds
// the other has the feed.
type pump struct {
	feed          *feed.Feed
	work, spare   chan *feed.Batch
	updates, size atomic.Int64
	// nudged says that a paused region has been asked for a batch.
	nudged atomic.Bool
}

func (v *views) open(r *Region, view *View) {
	if v.scout == nil {
		v.scout = newScout(r)
		v.pump = &pump{feed: feed.New(r.ID()), work: make(chan *feed.Batch, 1), spare: make(chan *feed.Batch, 1)}
		v.pump.spare <- new(feed.Batch)
		go v.pump.run(r)
	}
	v.all = append(v.all, view)
	v.scout.follow(view)
}

// publish runs in the publish phase, once behaviours and listeners have had their events.
func (v *views) publish(r *Region) {
	if v.scout == nil {
		return
	}
	v.scout.noteEdits()
	v.scout.noteBeat()
	pump := v.pump
	v.flush(r, !r.commands.budgeted)
	r.flight.sent(int(pump.updates.Swap(0)), int(pump.size.Swap(0)))
}

// flush hands the batch over, unless the feed is busy, in which case the batch goes on growing.
// A region that is stepped by hand serves its views within the beat instead, so that runs repeat.
func (v *views) flush(r *Region, stepped bool) {
	v.all = slices.DeleteFunc(v.all, func(view *View) bool {
		over := view.viewer.Closed() || view.roamer == nil && !view.eye.IsZero() && !r.tables.Spawned.Has(view.eye)
		if over {
			view.Close()
			v.scout.unfollow(view)
			close(view.ended)
		} else if view.roamer != nil {
			v.scout.roam(view)
		}
		return over
	})
	if len(v.all) == 0 {
		v.scout.close()
		close(v.pump.work)
		*v = views{}
		return
	}
	v.scout.describe()
	if stepped {
		v.pump.serve(v.scout.swap(<-v.pump.spare))
		return
	}
	select {
	case spare := <-v.pump.spare:
		v.pump.work <- v.scout.swap(spare)
	default:
	}
}

func (v *views) groundChanged() {
	if v.scout != nil {
		v.scout.terrainRevision++
	}
}

// whilePaused stands in for the beats that are not coming.
func (v *views) whilePaused(r *Region) {
	if v.scout != nil && r.Paused() {
		v.scout.noteEdits()
		for _, e := range r.displaced {
			v.scout.noteMotion(e)
		}
		v.flush(r, false)
	}
}

func (p *pump) run(r *Region) {
	ticker := time.NewTicker(r.period)
	defer ticker.Stop()
	nudge := func(*Scene) { p.nudged.Store(false); r.views.whilePaused(r) }
	for {
		select {
		case batch, open := <-p.work:
			if !open {
				return
			}
			p.serve(batch)
		case <-ticker.C:
			if r.Paused() && !p.nudged.Swap(true) && r.Submit(nudge) != nil {
				p.nudged.Store(false)
			}
		case <-r.Closed():
			return
		}
	}
}

func (p *pump) serve(batch *feed.Batch) {
	updates, size := p.feed.Serve(batch)
	p.updates.Add(int64(updates))
	p.size.Add(int64(size))
	batch.Clear()
	p.spare <- batch
}

func (r *Region) describeForViews(terrainRevision uint32) stream.Region {
	c := &r.config
	return stream.Region{
		Name: c.Name, Size: [2]int32{int32(c.SizeX), int32(c.SizeY)}, Cell: [2]int32{int32(c.CellX), int32(c.CellY)},
		Hz: float32(c.Hz), WaterHeight: float32(r.estate.land.Settings.WaterHeight), TerrainRevision: terrainRevision,
	}
}
