package region

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
)

// behavioursNamespace has a key for each attached behaviour, whose value is its state.
type behavioursNamespace struct{ plain }

// savedBehaviours is the namespace's row. Clock is the region's when the row was written,
// so that another region can tell how long each timer had left.
type savedBehaviours struct {
	Clock    time.Duration
	Attached map[string]savedAttachment
}

type savedAttachment struct {
	State  property.Map
	Ticks  int
	Timers []timer
}

func (behavioursNamespace) column(r *Region) ecs.Kind { return r.behaviours }
func (behavioursNamespace) has(o Object) bool         { return len(o.attachments()) > 0 }

func (behavioursNamespace) values(o Object) (_ property.Map, err error) {
	values := property.Map{}
	for _, a := range o.attachments() {
		if values[a.name] = a.leftovers; a.spec != nil {
			if values[a.name], err = property.Marshal(a.state); err != nil {
				return nil, property.At(a.name, err)
			}
		}
	}
	return values, nil
}

func (behavioursNamespace) prepare(d *draft, values property.Map) error {
	commits := map[string]func(any) any{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		spec, current := d.behaviours[name], d.object.attachment(name)
		state, isMap := values[name].(property.Map)
		switch value := values[name]; {
		case (value == nil || value == false) && (spec != nil || current != nil):
			commits[name] = nil
			continue
		case spec == nil:
			return property.Errorf(name, "there is no such behaviour: choose from %s", choices(d.behaviours))
		case !isMap && value != true:
			return property.Errorf(name, "wants a map of state, true or false, not %s", property.Describe(value))
		}
		var err error
		if commits[name], err = spec.prepare(cmp.Or(current, &attachment{}).state, state); err != nil {
			return property.At(name, err)
		}
	}
	d.then(func(Object) error { d.finally(func(o Object) { o.reattach(d.behaviours, commits) }); return nil })
	return nil
}

func (o Object) reattach(specs map[string]*behaviourSpec, commits map[string]func(any) any) {
	var added []*attachment
	for _, name := range slices.Sorted(maps.Keys(commits)) {
		a := o.attachment(name)
		switch commit := commits[name]; {
		case commit == nil && a != nil:
			// First, so that a Destroy which detaches or deletes is not run again.
			o.setAttachments(slices.DeleteFunc(slices.Clone(o.attachments()), func(other *attachment) bool { return other == a }))
			if !o.isPending() {
				a.call(o, hookDestroy, argument{})
			}
			a.stopped = true
		case commit != nil && a != nil:
			a.edit(o)
			if a.state = commit(a.state); a.stopped {
				a.stopped = false
				o.region.timers.scheduleAll(o, a)
			}
			o.setAttachments(o.attachments())
		case commit != nil:
			added = append(added, &attachment{name: name, spec: specs[name], state: commit(nil)})
		}
	}
	added = slices.DeleteFunc(added, func(a *attachment) bool { return o.attachment(a.name) != nil }) // by a Destroy hook
	if len(added) == 0 || !o.Loaded() {
		return
	}
	o.setAttachments(slices.Concat(o.attachments(), added))
	order := []hook{hookPreCreate}
	if o.live() {
		order = append(order, hookCreate, hookPostCreate, hookAllCreated)
	}
	for _, h := range order {
		for _, a := range added {
			a.call(o, h, argument{})
		}
	}
}

func (o Object) setAttachments(all []*attachment) {
	if slices.SortFunc(all, func(a, b *attachment) int { return cmp.Compare(a.name, b.name) }); len(all) == 0 {
		o.region.behaviours.Remove(o.entity)
	} else if o.Loaded() {
		o.region.behaviours.Add(o.entity, all)
	}
	o.retag()
}

func (a *attachment) stored() (property.Map, error) {
	state, err := savedState(a.state, a.leftovers)
	timers, _ := property.Marshal(a.timers)
	return property.Map{"state": state, "ticks": int64(a.ticks), "timers": timers}, err
}

func (behavioursNamespace) stored(o Object) (_ property.Map, err error) {
	attached := property.Map{}
	for _, a := range o.attachments() {
		if attached[a.name], err = a.stored(); err != nil {
			return nil, property.At(a.name, err)
		}
	}
	return property.Map{"clock": int64(o.region.clock), "attached": attached}, nil
}

func (behavioursNamespace) restore(o Object, values property.Map) {
	var saved savedBehaviours
	restoreState(o, behavioursName, &saved, values)
	var all []*attachment
	for _, name := range slices.Sorted(maps.Keys(saved.Attached)) {
		was := saved.Attached[name]
		a := &attachment{name: name, spec: o.region.definitions().behaviours[name], leftovers: was.State, ticks: was.Ticks, timers: was.Timers}
		if a.spec != nil {
			a.state, a.leftovers = a.spec.restore(o, was.State)
		}
		all = append(all, a)
	}
	if len(all) > 0 {
		o.region.behaviours.Add(o.entity, all)
	}
}

// resume starts the ticks and timers of restored behaviours.
func (o Object) resume() {
	for _, a := range o.attachments() {
		o.region.timers.scheduleAll(o, a)
	}
	o.retag()
}

func (behavioursNamespace) leave(o Object, _ bool) {
	for _, a := range o.attachments() {
		a.edit(o)
		a.stopped = true
	}
	o.setAttachments(nil)
}

// onClock returns a row of behaviours from another region with its timers moved to this one's clock.
func onClock(row string, clock time.Duration) string {
	var saved savedBehaviours
	values, err := property.Decode(row)
	if err != nil || property.UnmarshalLenient(values, &saved) != nil {
		return row
	}
	attached := property.Map{}
	for name, a := range saved.Attached {
		for i := range a.Timers {
			a.Timers[i].Due += clock - saved.Clock
		}
		attached[name], _ = (&attachment{leftovers: a.State, ticks: a.Ticks, timers: a.Timers}).stored()
	}
	return property.Encode(property.Map{"clock": int64(clock), "attached": attached})
}
