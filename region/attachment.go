package region

import (
	"cmp"
	"hash/fnv"
	"io"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
)

// attachment is one behaviour on one object. Unlike other components it changes in place,
// so that a hook's state stays where it is while the hook creates and deletes objects.
type attachment struct {
	name string
	// spec is nil if the plug-in is absent. All its saved state is then in leftovers.
	spec      *behaviourSpec
	state     any
	leftovers property.Map
	ticks     int
	timers    []timer
	// passed has a bit for each hook that runs once and has run.
	passed uint8
	// stopped says that it has panicked or been detached.
	stopped bool
	// hash is 0 until it is asked for, and after each change.
	hash uint64
}

// StateHash covers what is saved, since a state may hold caches that cannot be hashed.
func (a *attachment) StateHash() uint64 {
	if a.hash == 0 {
		values, _ := a.stored() // a state that cannot be saved counts as none
		hash := fnv.New64a()
		_, _ = io.WriteString(hash, a.name+property.Encode(values))
		a.hash = hash.Sum64()
	}
	return a.hash
}

// edit declares a change to an attachment. It must come first, for a snapshot that is being taken.
func (a *attachment) edit(o Object) {
	o.region.behaviours.Mut(o.entity)
	a.hash = 0
}

func (o Object) attachments() []*attachment {
	if !o.IsZero() {
		if all := o.region.scene.owner().behaviours.Get(o.entity); all != nil {
			return *all
		}
	}
	return nil
}

func (o Object) attachment(name string) *attachment {
	for _, a := range o.attachments() {
		if a.name == name {
			return a
		}
	}
	return nil
}

// fire calls a hook of each behaviour in order of name, and reports whether all agreed.
func (o Object) fire(h hook, arg argument) (agreed bool) {
	agreed = true
	for _, a := range o.attachments() {
		agreed = a.call(o, h, arg) && agreed
	}
	return agreed
}

func (a *attachment) handles(h hook) bool {
	return !a.stopped && a.spec != nil && a.spec.hooks[h] != nil
}

func (a *attachment) call(o Object, h hook, arg argument) (agreed bool) {
	if !a.handles(h) {
		return true
	}
	if o.region.journal.picture != nil {
		a.edit(o)
	}
	if h <= hookAllCreated || h == hookDestroy {
		// One that a hook attaches or detaches would otherwise be told twice.
		if a.passed&(1<<h) != 0 {
			return true
		}
		a.passed |= 1 << h
	}
	r := o.region
	agreed = true
	err := r.flight.timeBehaviour(o, a.name, func() error {
		return r.nested(func() error {
			agreed = a.spec.hooks[h](Self{o, a}, a.state, arg)
			return nil
		})
	})
	a.edit(o) // afterwards, since the hook may have saved part-way
	if err != nil {
		r.logPanic("a behaviour panicked and was disabled", err, "object", o.id, "name", o.Name(), "behaviour", a.name)
		a.stopped = true
		o.retag()
	}
	return agreed
}

// retag keeps the tags by which only subscribers cost time.
func (o Object) retag() {
	var ticking, attentive, touchy, farsighted bool
	for _, a := range o.attachments() {
		ticking = ticking || a.ticks > 0 && a.handles(hookTick)
		attentive, touchy = attentive || a.handles(hookPerceive), touchy || a.handles(hookCollision)
		farsighted = farsighted || a.handles(hookBeyond)
	}
	setTag(o.region.tables.ReportsContacts, o.entity, touchy)
	setTag(o.region.ticking, o.entity, ticking)
	setTag(o.region.farsighted, o.entity, farsighted)
	setTag(o.region.attentive, o.entity, attentive)
}

func setTag(tag *ecs.Tag, e ecs.Entity, set bool) {
	switch has := tag.Has(e); {
	case set && !has:
		tag.Add(e)
	case has && !set:
		tag.Remove(e)
	}
}

// Self is an object as one of its behaviours sees it.
type Self struct {
	Object
	attachment *attachment
}

// SubscribeTick has the behaviour's Tick called in every beat. Subscriptions are counted:
// after two it takes two calls of UnsubscribeTick to stop.
func (s Self) SubscribeTick() { s.countTicks(1) }

// UnsubscribeTick takes back one subscription, if there is one.
func (s Self) UnsubscribeTick() { s.countTicks(-1) }

func (s Self) countTicks(change int) {
	s.attachment.edit(s.Object)
	s.attachment.ticks = max(s.attachment.ticks+change, 0)
	s.retag()
}

// Message is what [Object.Send] delivers.
type Message struct {
	Topic string
	// From is the sender, if it is an object.
	From property.Ref
	// Body is any Go value. From the HTTP API it is a property value.
	Body any
}

// Send calls the Message hook of each of the object's behaviours now, and returns how many there were.
func (o Object) Send(message Message) (receivers int, err error) {
	if o.recorded() {
		defer o.note("Send", message)()
	}
	if err := cmp.Or(o.settled(), o.usable()); err != nil {
		return 0, err
	}
	for _, a := range o.attachments() {
		if a.handles(hookMessage) {
			a.call(o, hookMessage, argument{message: &message})
			receivers++
		}
	}
	return receivers, nil
}

func (r *Region) tickSubscribers() int {
	// A copy, since hooks may move rows.
	r.scratch = appendMatches(r.scratch[:0], r.subscribers)
	for _, e := range r.scratch {
		o := r.object(e)
		for _, a := range o.attachments() {
			if a.ticks > 0 {
				a.call(o, hookTick, argument{})
			}
		}
	}
	return len(r.scratch)
}

func appendMatches(entities []ecs.Entity, filter *ecs.Filter) []ecs.Entity {
	for t := range filter.Tables {
		entities = append(entities, t.Entities()...)
	}
	return entities
}
