package region

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
)

// Get returns one property.
func (o Object) Get(namespace, key string) (any, error) {
	all, err := o.Values(namespace)
	if err != nil {
		return nil, err
	}
	value, known := all[namespace][key]
	if !known {
		return nil, failure(ErrNotFound, "the namespace %q of %s has no key %.80q", namespace, o, key)
	}
	return value, nil
}

// Values returns every property of some namespaces, or with none named, of all that the object is in.
func (o Object) Values(namespaces ...string) (all Values, err error) {
	if err := o.usable(); err != nil {
		return nil, err
	}
	all = Values{}
	for _, b := range o.region.namespaces {
		if (len(namespaces) == 0 || slices.Contains(namespaces, b.name)) && b.has(o) {
			if all[b.name], err = b.values(o); err != nil {
				return nil, fmt.Errorf("%s cannot be read: %s", o, property.At(b.name, err).Error())
			}
		}
	}
	for _, name := range namespaces {
		if all[name] == nil {
			return all, failure(ErrNotFound, "%s is not in the namespace %.80q", o, name)
		}
	}
	return all, nil
}

// Set changes properties, all or none, and returns what they were; nil where there was
// none. The object joins any namespace that it is not yet in.
func (o Object) Set(values Values) (previous Values, err error) {
	if o.recorded() {
		defer o.note("Set", values)()
	}
	values, change, err := o.admit(values)
	if err != nil {
		return nil, err
	}
	previous, before := o.pick(values), o.checkpoint()
	if err := change.apply(o); err != nil {
		before.rollBack(o, change, previous)
		return nil, err
	}
	if o.live() && o.Loaded() && len(o.region.events[PropertyChanged]) > 0 {
		o.announce(previous, o.pick(values))
	}
	return previous, nil
}

// Check returns the error that Set would, short of one from a Generate hook, and changes nothing.
func (o Object) Check(values Values) error {
	_, _, err := o.admit(values)
	return err
}

func (o Object) admit(given Values) (values Values, change *draft, err error) {
	if err = o.changeable(); err == nil {
		values, err = given.normalised()
	}
	if err == nil {
		change, err = o.draft(values)
	}
	if err == nil {
		err = change.admit(o)
	}
	return values, change, err
}

func (o Object) draft(values Values) (*draft, error) {
	d := o.region.definitions()
	change := &draft{definitions: d, object: o, template: d.templates[o.Template()], budget: &budget{}}
	return change, change.prepare(values)
}

// pick returns the object's values for the keys that keys has.
func (o Object) pick(keys Values) Values {
	picked := Values{}
	for name, wanted := range keys {
		// A namespace that is absent, or holds a NaN that this write may mend, has no values.
		all, _ := o.Values(name)
		picked[name] = property.Map{}
		for key := range wanted {
			picked[name][key] = all[name][key]
		}
	}
	return picked
}

func (o Object) announce(before, after Values) {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		for _, key := range slices.Sorted(maps.Keys(before[name])) {
			if was, now := before[name][key], after[name][key]; !reflect.DeepEqual(was, now) {
				o.region.emit(Event{Kind: PropertyChanged, Object: o, Namespace: name, Key: key, Old: was, New: now})
			}
		}
	}
}

// checkpoint is an object's body, and the namespaces bound up with it, before a Set.
// Only a Generate hook can fail a change that has been admitted.
type checkpoint struct {
	body         *linkset.Linkset
	traits       traits
	avatar, path bool
}

func (o Object) checkpoint() checkpoint {
	r := o.region
	return checkpoint{o.current(), o.traits(), r.bind(avatarName).has(o), r.bind(pathName).has(o)}
}

func (c checkpoint) rollBack(o Object, failed *draft, previous Values) {
	if !o.Loaded() {
		return
	}
	restore := func(name string, had bool) {
		if b := o.region.bind(name); !had && b.has(o) {
			b.leave(o, true)
		} else if had && previous[name] != nil {
			if change, err := o.draft(Values{name: previous[name]}); err == nil {
				_ = change.apply(o) // it joins no namespace, so nothing can fail
			}
		}
	}
	restore(pathName, c.path)
	restore(avatarName, c.avatar)
	if len(c.body.Parts) > 0 {
		o.reembody(c.body, c.traits, failed.reshaped)
	} else if o.HasBody() {
		o.dropBody()
		o.region.content.Add(o.entity, c.body)
		o.refitEquipment()
	}
}
