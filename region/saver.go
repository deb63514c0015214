package region

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/store"
)

// saver turns what has changed into batches for the store. Each row has a tracker of its
// own, so a dirty namespace saves only itself. Without a store it does nothing.
type saver struct {
	db *store.Region
	// batch has been collected and not yet handed over.
	batch store.Batch
	// fault is why a row of the batch could not be encoded.
	fault error
	// erased has the keys of objects that an import has taken out of the store and not yet out of memory.
	erased map[int64]bool

	headers, bodies, poses *ecs.Tracker
	rows                   []rowTracker
	movers                 [2]*ecs.Filter
	// touched is the objects whose pose or motion was set, which for a mover no tracker sees.
	touched   []ecs.Entity
	lastFlush time.Duration
	failing   bool
	// readers wait for all changes so far to be handed over.
	readers []chan<- func(context.Context) error
}

type rowTracker struct {
	*binding
	*ecs.Tracker
	// failed is the objects whose row could not be encoded, and is still to be saved.
	failed []ecs.Entity
}

func (s *saver) start(r *Region) {
	if s.db = r.config.Store; s.db == nil {
		return
	}
	c := r.tables
	saved := func(conditions ...ecs.Condition) *ecs.Filter {
		return ecs.NewFilter(c.World, append(conditions, ecs.With(r.persistent))...)
	}
	s.headers = ecs.NewTracker(saved(), r.headers, r.unloaded)
	s.bodies = ecs.NewTracker(saved(ecs.With(c.Bounds)), r.content)
	s.poses = ecs.NewTracker(saved(ecs.With(c.Bounds), ecs.Without(c.Kinematic, c.Awake)), c.Position, c.Rotation, c.Spawned)
	s.movers = [...]*ecs.Filter{saved(ecs.With(c.Spawned, c.Kinematic)), saved(ecs.With(c.Spawned, c.Awake))}
}

func (s *saver) follow(r *Region, b *binding) {
	if s.db != nil {
		s.rows = append(s.rows, rowTracker{binding: b, Tracker: ecs.NewTracker(ecs.NewFilter(r.tables.World, ecs.With(r.persistent, b.column)), b.column)})
	}
}

func (s *saver) touchPose(o Object) {
	if s.db != nil && o.region.persistent.Has(o.entity) {
		s.touched = append(s.touched, o.entity)
	}
}

func (s *saver) erase(o Object) {
	if s.db != nil && o.Persistent() {
		s.batch.Changes = append(s.batch.Changes, store.Change{Key: o.Number(), Erase: true})
	}
}

func (s *saver) putValue(space, key, data string) {
	if s.db != nil {
		s.batch.Values = append(s.batch.Values, store.Value{Space: space, Key: key, Data: data})
	}
}

// each adds a change for each entity that is still persistent, and unless stubs is set, loaded.
// One that is leaving its namespaces has been saved, and must not lose their rows.
func (s *saver) each(r *Region, entities []ecs.Entity, stubs bool, fill func(Object, *store.Change)) {
	for _, e := range entities {
		if o, unloaded := r.object(e), r.unloaded.Has(e); r.persistent.Has(e) && (stubs || !unloaded) && o.header().stage != stageKept && !s.erased[o.Number()] {
			s.batch.Changes = append(s.batch.Changes, store.Change{Key: o.Number(), ID: o.id, Unloaded: unloaded})
			fill(o, &s.batch.Changes[len(s.batch.Changes)-1])
		}
	}
}

// collect encodes what has changed, apart from the poses of movers.
func (s *saver) collect(r *Region) {
	if s.db == nil {
		return
	}
	s.each(r, s.headers.Drain(), true, func(o Object, change *store.Change) {
		if change.Namespaces = []linkset.Namespace{o.headerRow(false)}; !change.Unloaded {
			change.Pose = o.appendPose(nil)
		}
	})
	s.each(r, s.bodies.Drain(), false, func(o Object, change *store.Change) { change.Body = *r.content.Get(o.entity) })
	for i := range s.rows {
		s.fault = cmp.Or(s.collectRows(r, i, s.rows[i].Drain()), s.fault)
	}
	s.collectPoses(r, distinct(append(s.touched, s.poses.Drain()...)))
	s.touched = s.touched[:0]
}

func (s *saver) collectRows(r *Region, tracker int, entities []ecs.Entity) (fault error) {
	b := s.rows[tracker].binding
	s.each(r, entities, false, func(o Object, change *store.Change) {
		if b.name == pathName { // progress along a path is worthless without the pose that goes with it
			s.touchPose(o)
		}
		if row, err := o.row(b); err != nil {
			r.warn("a namespace cannot be saved, so its last saved values stand", "object", o.id, "error", err)
			fault = fmt.Errorf("%s cannot be saved: %s", o, err.Error())
			s.rows[tracker].failed = append(s.rows[tracker].failed, o.entity)
		} else {
			change.Namespaces = []linkset.Namespace{row}
		}
	})
	return fault
}

// retry encodes the rows that failed before, and returns why one still does.
func (s *saver) retry(r *Region) (fault error) {
	for i := range s.rows {
		failed := s.rows[i].failed
		s.rows[i].failed = nil
		fault = cmp.Or(fault, s.collectRows(r, i, distinct(failed)))
	}
	return fault
}

func distinct(entities []ecs.Entity) []ecs.Entity {
	slices.SortFunc(entities, func(a, b ecs.Entity) int { return cmp.Compare(a.Index(), b.Index()) })
	return slices.Compact(entities)
}

func (s *saver) collectPoses(r *Region, entities []ecs.Entity) {
	const usualSize = 48
	poses := make([]byte, 0, usualSize*len(entities))
	s.batch.Changes = slices.Grow(s.batch.Changes, len(entities))
	s.each(r, entities, false, func(o Object, change *store.Change) {
		start := len(poses)
		poses = o.appendPose(poses)
		change.Pose = poses[start:]
	})
}

func (o Object) appendPose(buffer []byte) []byte {
	l := **o.region.content.Get(o.entity)
	o.readPose(&l)
	return l.AppendPose(buffer)
}

// quietly runs work whose changes are in the store already. It must run no plug-in code.
func (s *saver) quietly(r *Region, work func()) {
	s.collect(r)
	if work(); s.db == nil {
		return
	}
	for _, tracker := range []*ecs.Tracker{s.headers, s.bodies, s.poses} {
		tracker.Drain()
	}
	for _, row := range s.rows {
		row.Drain()
	}
	s.touched = s.touched[:0]
}

// flushIfDue flushes twice in a save interval, which leaves the writer half of it.
func (s *saver) flushIfDue(r *Region) {
	if s.db != nil && r.clock+r.period-s.lastFlush > r.config.SaveInterval/2 {
		s.lastFlush = r.clock
		_ = s.retry(r) // it has been logged
		s.flush(r, true)
		s.reportHealth(r)
	}
}

// flush hands over what has changed, if anything has.
func (s *saver) flush(r *Region, withMovers bool) {
	if s.db == nil {
		return
	}
	s.collect(r)
	if s.fault = nil; withMovers {
		r.scratch = appendMatches(appendMatches(r.scratch[:0], s.movers[0]), s.movers[1])
		s.collectPoses(r, r.scratch)
	}
	// A timer draws nearer with nothing changing but the clock.
	if len(s.batch.Changes)+len(s.batch.Values) > 0 || withMovers && r.timers.anySaved(r) {
		s.handOver(r)
	}
}

func (s *saver) handOver(r *Region) <-chan error {
	if len(s.batch.Changes)+len(s.batch.Values)+len(s.batch.SwitchOn) > 0 || r.timers.anySaved(r) {
		s.putValue(ownSpace, countersKey, r.encodeCounters())
	}
	receipt := s.db.Save(s.batch)
	s.batch = store.Batch{}
	return receipt
}

// close hands over everything, and returns why a row had to be left out.
func (s *saver) close(r *Region) error {
	s.collect(r)
	fault := s.retry(r)
	s.putValue(ownSpace, countersKey, r.encodeCounters())
	s.flush(r, true)
	return fault
}

// begin collects what came before a write, so that another object's fault is not taken for the write's.
func (s *saver) begin(r *Region) {
	s.collect(r)
	s.fault = nil
}

// commit flushes, and returns a function that waits until all so far is on the disk.
func (s *saver) commit(r *Region) func(context.Context) error {
	if s.db == nil {
		return func(context.Context) error { return nil }
	}
	s.collect(r)
	fault, receipt := s.fault, s.handOver(r)
	s.fault = nil
	return func(ctx context.Context) error {
		select {
		case err := <-receipt:
			return cmp.Or(storeFault(err), fault)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// commitSoon is commit at the end of the command or the beat, since half of one must not reach the disk.
func (s *saver) commitSoon() func(context.Context) error {
	handed := make(chan func(context.Context) error, 1)
	s.readers = append(s.readers, handed)
	return func(ctx context.Context) error {
		select {
		case written := <-handed:
			return written(ctx)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *saver) commitForReaders(r *Region) {
	for ; len(s.readers) > 0; s.readers = s.readers[1:] {
		s.readers[0] <- s.commit(r)
	}
}

func storeFault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrStore, err)
}

// Health returns an [ErrStore] while saving fails, and otherwise nil. Any goroutine may call it.
func (r *Region) Health() error {
	if r.config.Store == nil {
		return nil
	}
	return storeFault(r.config.Store.Failure())
}

func (s *saver) reportHealth(r *Region) {
	switch err := s.db.Failure(); {
	case err != nil && !s.failing:
		r.config.Logger.Error("saving fails: changes wait in memory, and writes are refused until it works again", "error", err)
	case err == nil && s.failing:
		r.config.Logger.Info("saving works again")
	default:
		return
	}
	s.failing = !s.failing
}

// Save has a persistent object's pose saved by the next flush even if it is moving; all else
// about it is anyway. Call it in [Region.Commit] to wait for the disk.
func (o Object) Save() error {
	if err := o.present(); err != nil {
		return err
	}
	if !o.Persistent() {
		return failure(ErrConflict, "%s is not persistent: make it so to save it", o)
	}
	for _, member := range o.Family() {
		o.region.saver.touchPose(member)
	}
	return nil
}

// SetPersistent has the object and its items saved, or removes them from the store and leaves
// them loaded. It refuses an item, which is as persistent as its holder.
func (o Object) SetPersistent(persistent bool) error {
	if o.recorded() {
		defer o.note("SetPersistent", persistent)()
	}
	if err := o.changeable(); err != nil {
		return err
	}
	if o.header().held && persistent != o.Parent().Persistent() {
		return failure(ErrConflict, "%s is an item: it is saved if its holder is", o)
	}
	o.setPersistent(persistent)
	return nil
}

func (o Object) setPersistent(persistent bool) {
	r := o.region
	if at := o.pendingIndex(); at >= 0 {
		r.pending[at].persistent = persistent
	}
	if !o.live() {
		return
	}
	if !persistent {
		r.saver.erase(o)
	}
	setTag(r.persistent, o.entity, persistent)
	o.keepPassport()
	for _, item := range o.Items() {
		r.lookUp(item.ID.ID()).setPersistent(persistent)
	}
}
