package region

import (
	"slices"
	"time"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/stream"
	"github.com/heartland-sim/heartland/region/internal/feed"
	"github.com/heartland-sim/heartland/systems/dirty"
	"github.com/heartland-sim/heartland/systems/perception"
)

// A beat describes at most one plain object for each describeShare of its period, which takes a
// few hundredths of it. A namespace costs as much as namespaceCost of them.
const (
	describeShare = 6 * time.Microsecond
	namespaceCost = 16
)

// scout is the heartbeat's side of the feed. It gives a slot to each object that a view has met,
// and copies its changes into a batch from then until it is deleted. It only reads the world.
type scout struct {
	region *Region
	batch  *feed.Batch
	edits  *ecs.Tracker
	// catalog and namespaces are those for which edits was made.
	catalog    *definitions
	namespaces int
	shared     []sharedNamespace
	// whole says that a camera has asked for every spawned object.
	whole bool

	// byIndex has each entity's slot, counted from 1.
	byIndex []uint32
	slots   []slot
	free    []uint32
	// fresh and stale wait to be described, for the first time and again.
	fresh, stale []ecs.Entity
	// coasting is the objects that are held at an edge, and that viewers still take to be moving.
	coasting      []coaster
	stopListening func()

	terrainRevision uint32

	// Scratch.
	known  []ecs.Entity
	events []perception.Event
}

type slot struct {
	entity        ecs.Entity
	followers     []*View
	state         stream.State
	shown, queued bool
	// coasts is the beat until which its motion is kept back.
	coasts uint64
}

func newScout(r *Region) *scout {
	s := &scout{region: r, batch: new(feed.Batch), terrainRevision: 1}
	s.stopListening = r.border.listeners.add(s.noteCrossing)
	s.track()
	s.edits.Drain()
	return s
}

func (s *scout) close() {
	s.edits.Close()
	s.stopListening()
}

// track starts a tracker, which lists every object at first.
func (s *scout) track() {
	r, c := s.region, s.region.tables
	s.catalog, s.namespaces, s.shared = r.definitions(), len(r.namespaces), r.sharedNamespaces()
	columns := []ecs.Kind{r.headers, r.content, r.traits, r.avatars, c.Bounds, c.Spawned, c.Solid, c.Body, c.Mount}
	for _, shared := range s.shared {
		columns = append(columns, shared.column)
	}
	s.edits = ecs.NewTracker(ecs.NewFilter(c.World, ecs.With(r.headers)), columns...)
}

func (s *scout) find(e ecs.Entity) (number uint32, found bool) {
	if index := int(e.Index()); index < len(s.byIndex) && s.byIndex[index] > 0 {
		number = s.byIndex[index] - 1
		return number, s.slots[number].entity == e
	}
	return 0, false
}

// meet returns the slot of a living entity, which it gives one if need be.
func (s *scout) meet(e ecs.Entity) uint32 {
	if number, found := s.find(e); found {
		return number
	}
	s.fresh = append(s.fresh, e)
	return s.seat(e)
}

func (s *scout) seat(e ecs.Entity) uint32 {
	index := int(e.Index())
	if missing := index + 1 - len(s.byIndex); missing > 0 {
		s.byIndex = append(s.byIndex, make([]uint32, missing)...)
	} else if dead := s.byIndex[index]; dead > 0 {
		s.release(dead - 1)
	}
	number := uint32(len(s.slots))
	if last := len(s.free) - 1; last >= 0 {
		number, s.free = s.free[last], s.free[:last]
	} else {
		s.slots = append(s.slots, slot{})
	}
	s.byIndex[index], s.slots[number] = number+1, slot{entity: e, queued: true}
	return number
}

func (s *scout) release(number uint32) {
	s.byIndex[s.slots[number].entity.Index()], s.slots[number] = 0, slot{}
	s.batch.Freed = append(s.batch.Freed, number)
}

func (s *scout) follow(view *View) {
	r, c := s.region, s.region.tables
	s.batch.Opened = append(s.batch.Opened, &view.viewer)
	if !view.eye.IsZero() {
		view.viewer.Avatar = s.attach(view)
	} else if view.roamer == nil && !s.whole {
		s.whole = true
		for t := range ecs.NewFilter(c.World, ecs.With(r.headers, c.Spawned, c.Bounds)).Tables {
			s.fresh = append(s.fresh, t.Entities()...) // each gets its slot when its turn comes
		}
	}
}

// attach has a view follow what its eye perceives, and returns the eye's slot.
func (s *scout) attach(view *View) uint32 {
	number := s.meet(view.eye)
	s.slots[number].followers = append(s.slots[number].followers, view)
	s.known = s.region.perception.Known(view.eye, s.known[:0])
	for _, e := range s.known {
		s.sight(view, e, true)
	}
	return number
}

func (s *scout) unfollow(view *View) {
	if number, found := s.find(view.eye); found {
		eye := &s.slots[number]
		eye.followers = slices.DeleteFunc(eye.followers, func(other *View) bool { return other == view })
	}
}

func (s *scout) sight(view *View, e ecs.Entity, entered bool) {
	number, found := s.find(e)
	if !found && entered && s.region.headers.Has(e) {
		number, found = s.meet(e), true
	}
	if found {
		s.batch.Sightings = append(s.batch.Sightings, feed.Sighting{Viewer: &view.viewer, Slot: number, Entered: entered})
	}
}

// noteEdits follows all that happens to objects, apart from motion.
func (s *scout) noteEdits() {
	r := s.region
	for _, e := range s.edits.Drain() {
		switch number, found := s.find(e); {
		case !found && s.whole && r.tables.Spawned.Has(e):
			s.meet(e)
		case found && !r.headers.Has(e):
			s.release(number)
		case found && !s.slots[number].queued:
			s.slots[number].queued, s.stale = true, append(s.stale, e)
		}
	}
	if s.catalog != r.definitions() || s.namespaces != len(r.namespaces) {
		s.edits.Close()
		s.track()
		s.noteEdits()
	}
}

// noteBeat takes what perception and dirty tracking have listed.
func (s *scout) noteBeat() {
	for _, event := range s.region.perception.Events() {
		if number, found := s.find(event.Perceiver); found {
			for _, view := range s.slots[number].followers {
				s.sight(view, event.Object, event.Entered)
			}
		}
	}
	for _, change := range s.region.dirty.Changes() {
		if change.Aspects&(dirty.Appeared|dirty.Moved) != 0 {
			s.noteMotion(change.Entity)
		}
	}
	s.endCoasting()
}

func (s *scout) noteMotion(e ecs.Entity) {
	if number, found := s.find(e); found && s.slots[number].shown && s.slots[number].coasts == 0 && s.region.tables.Position.Has(e) {
		move := feed.Move{Slot: number, Motion: s.region.motionOf(e)}
		s.slots[number].state, s.batch.Moves = move.State, append(s.batch.Moves, move)
	}
}

// describe takes a beat's share of each queue.
func (s *scout) describe() {
	for _, queue := range [...]*[]ecs.Entity{&s.fresh, &s.stale} {
		done, budget := 0, int(s.region.period/describeShare)
		most := min(budget, len(*queue))
		s.batch.Descriptions, s.batch.Moves = slices.Grow(s.batch.Descriptions, most), slices.Grow(s.batch.Moves, most)
		for ; budget > 0 && done < len(*queue); done++ {
			budget -= s.describeOne((*queue)[done])
		}
		*queue = slices.Delete(*queue, 0, done)
	}
}

func (s *scout) describeOne(e ecs.Entity) (cost int) {
	number, found := s.find(e)
	if !found && s.whole && s.region.headers.Has(e) {
		number = s.seat(e)
	} else if !found {
		return 0
	}
	d, at := feed.Description{Slot: number}, &s.slots[number]
	if o := s.region.object(e); o.Spawned() && o.HasBody() {
		o.describe(&d, s.shared)
	}
	s.batch.Descriptions = append(s.batch.Descriptions, d)
	wasShown := at.shown
	// Otherwise the motion stays the one that dirty tracking is comparing with.
	if at.queued, at.shown = false, d.Content != nil; !wasShown || at.state != s.region.stateOf(e) {
		s.noteMotion(e)
	}
	return 1 + namespaceCost*(len(d.Public)+len(d.Private))
}

// swap finishes the batch, and starts on an empty one.
func (s *scout) swap(empty *feed.Batch) *feed.Batch {
	r, b := s.region, s.batch
	b.Tick, b.Region, b.Slots = uint32(r.tick.Number), r.describeForViews(s.terrainRevision), len(s.slots)
	b.Paused, b.Loading, b.Shedding = r.Paused(), len(s.fresh) > 0, r.flight.shedding()
	s.batch, s.free = empty, append(s.free, b.Freed...)
	return b
}
