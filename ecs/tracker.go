package ecs

import "slices"

// Tracker lists the entities that changed, at a cost in proportion to their number.
// An entity counts when it enters or leaves the tracker's filter, is created or
// destroyed within it, or while within it has a watched component written, added or removed.
type Tracker struct {
	filter  *Filter
	watched []*kind
	changed []Entity
	drained []Entity
	// listed holds the indexes of the living entities in changed.
	listed bitset
}

// NewTracker starts tracking. The entities that match already are its first changes.
func NewTracker(f *Filter, watched ...Kind) *Tracker {
	w := f.world
	tracker := &Tracker{filter: f}
	for _, component := range watched {
		tracker.watched = append(tracker.watched, w.own(component))
	}
	for _, t := range f.matching() {
		tracker.attach(t)
	}
	w.trackers = append(w.trackers, tracker)
	w.forgetTransitions()
	return tracker
}

// Drain returns each entity that changed since the last call, once, in the order of
// first change; an entity that died comes before the next user of its index. Some may
// be dead or no longer match: ask [Filter.Matches]. The slice lasts until the next call.
func (tracker *Tracker) Drain() []Entity {
	changed := tracker.changed
	for _, e := range changed {
		tracker.unmark(e)
	}
	tracker.changed, tracker.drained = tracker.drained[:0], changed
	if cap(tracker.changed) < len(changed) && len(changed) <= retainedChanges {
		tracker.changed = make([]Entity, 0, cap(changed))
	}
	return changed
}

// Up to this size both lists grow together, so that a burst allocates only once.
const retainedChanges = 1 << 16

// Remember passes pointers to its list of changes to a function that saves or restores them.
func (tracker *Tracker) Remember(visit func(pointers ...any)) {
	visit(&tracker.changed, &tracker.listed)
}

// Close stops tracking.
func (tracker *Tracker) Close() {
	w := tracker.filter.world
	self := func(other *Tracker) bool { return other == tracker }
	w.trackers = slices.DeleteFunc(w.trackers, self)
	for _, t := range tracker.filter.matching() {
		t.trackers = slices.DeleteFunc(t.trackers, self)
		for _, c := range t.columns {
			c.watchers = slices.DeleteFunc(c.watchers, self)
		}
	}
	w.forgetTransitions()
}

func (tracker *Tracker) attach(t *Table) {
	if !tracker.filter.matches(t) {
		return
	}
	t.trackers = append(t.trackers, tracker)
	for _, c := range t.columns {
		if slices.Contains(tracker.watched, c.kind) {
			c.watchers = append(c.watchers, tracker)
		}
	}
	tracker.markAll(t.Entities())
}

func (tracker *Tracker) mark(e Entity) {
	if tracker.listed.add(e.index) {
		tracker.changed = append(tracker.changed, e)
	}
}

func (tracker *Tracker) markAll(entities []Entity) {
	for _, e := range entities {
		tracker.mark(e)
	}
}

func (tracker *Tracker) unmark(e Entity) { tracker.listed.remove(e.index) }
