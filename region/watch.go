package region

import (
	"reflect"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
)

// Update is what has changed about a watched object.
type Update struct {
	ID   uuid.UUID `json:"id"`
	Tick uint64    `json:"tick"`
	// State is "spawned", "despawned", "unloaded" or "gone".
	State string `json:"state"`
	// Values has the keys that changed. One that no longer exists is nil.
	Values Values `json:"values"`
}

// watches compares watched objects with what their watchers were last told. They carry a
// tag, so one tracker sees every write to them and none to any other.
type watches struct {
	byEntity map[ecs.Entity][]*watch
	tracker  *ecs.Tracker
	// namespaces is how many the region had when the tracker was made.
	namespaces int
	// touched is the holders whose items changed, which no write to their own row shows.
	touched []ecs.Entity
}

type watch struct {
	object     Object
	namespaces []string
	sink       *listeners[Update]
	state      string
	values     Values
}

// Watch tells a listener the values that some objects have now, and then, at the end of each
// beat, those that have changed from any cause. With no namespaces it covers all. Only the
// owner may cancel it.
func (s *Scene) Watch(objects []Object, namespaces []string, listener func(Update)) (cancel func()) {
	r, sink := s.owner(), &listeners[Update]{}
	w := &r.watches
	if w.byEntity == nil {
		w.byEntity = map[ecs.Entity][]*watch{}
		w.follow(r)
	}
	objects, namespaces = slices.Clone(objects), slices.Clone(namespaces)
	stop := sink.add(listener)
	for _, o := range objects {
		added := &watch{object: o, namespaces: namespaces, sink: sink}
		if added.compare(r); (inputs{r}).SetWatched(o.entity, true) {
			w.byEntity[o.entity] = append(w.byEntity[o.entity], added)
		}
	}
	return func() {
		stop()
		for _, o := range objects {
			w.byEntity[o.entity] = slices.DeleteFunc(slices.Clone(w.byEntity[o.entity]), func(other *watch) bool { return other.sink == sink })
			if len(w.byEntity[o.entity]) == 0 {
				delete(w.byEntity, o.entity)
				inputs{r}.SetWatched(o.entity, false)
			}
		}
	}
}

// SetWatched moves an object's row, and reports whether the object exists.
func (in inputs) SetWatched(e ecs.Entity, watched bool) bool {
	if in.recorded() {
		defer in.note("SetWatched", e, watched)()
	}
	setTag(in.region.watched, e, watched)
	return in.region.tables.World.Alive(e)
}

func (w *watches) touch(o Object) {
	if len(w.byEntity[o.entity]) > 0 {
		w.touched = append(w.touched, o.entity)
	}
}

// follow makes a tracker of the columns that the region has now.
func (w *watches) follow(r *Region) {
	w.namespaces = len(r.namespaces)
	c := r.tables
	w.tracker = ecs.NewTracker(ecs.NewFilter(c.World, ecs.With(r.watched)),
		append(r.savedColumns(), c.Spawned, c.Asleep, c.Avatar, c.Footing, c.Position, c.Rotation, c.Velocity, c.AngularVelocity, c.Acceleration)...)
}

// savedColumns is every component whose writes change what is saved of an object, apart from its pose.
func (r *Region) savedColumns() []ecs.Kind {
	columns := []ecs.Kind{r.headers, r.content, r.unloaded, r.tree.AsParent()}
	for _, b := range r.namespaces {
		if b.column != nil {
			columns = append(columns, b.column)
		}
	}
	return columns
}

func (w *watches) publish(r *Region) {
	if w.tracker == nil {
		return
	}
	changed := append(w.touched, w.tracker.Drain()...)
	if w.namespaces != len(r.namespaces) {
		w.tracker.Close()
		w.follow(r)
		changed = append(changed, w.tracker.Drain()...)
	}
	w.touched = nil // listeners may add to it
	for _, e := range changed {
		for _, each := range w.byEntity[e] {
			each.compare(r)
		}
	}
}

// State is "spawned", "despawned", "unloaded" or "gone".
func (o Object) State() string {
	switch {
	case o.Spawned():
		return "spawned"
	case o.Loaded():
		return "despawned"
	case o.Exists():
		return "unloaded"
	}
	return "gone"
}

func (w *watch) compare(r *Region) {
	update := Update{ID: w.object.id, Tick: r.tick.Number, State: w.object.State(), Values: Values{}}
	// Values returns those that it has along with any error for those that it lacks.
	if now, _ := w.object.Values(w.namespaces...); now != nil {
		for name, keys := range w.values.overriddenBy(now) {
			for key := range keys {
				if was, known := w.values[name][key]; !known || !reflect.DeepEqual(was, now[name][key]) {
					if update.Values[name] == nil {
						update.Values[name] = property.Map{}
					}
					update.Values[name][key] = now[name][key]
				}
			}
		}
		w.values = now
	}
	if update.State != w.state || len(update.Values) > 0 {
		w.state = update.State
		w.sink.tell(r, update)
	}
}
