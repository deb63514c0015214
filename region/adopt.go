package region

import (
	"maps"
	"math"
	"slices"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region/store"
)

// adoption brings objects in from a store, an archive or another region. It goes over them
// in passes, so that references resolve in any order, and can stop anywhere to let beats run.
type adoption struct {
	adoptionOptions
	region   *Region
	arrivals []arrival
	pass, at int
}

type adoptionOptions struct {
	persistent bool
	// stored says that the region's store has the objects already.
	stored bool
	// travelled says that they come from another region, and returning that it has refused them.
	travelled, returning bool
}

type arrival struct {
	store.Object
	values Values
	saved  savedHeader
	// object exists beforehand only if it is being loaded.
	object     Object
	persistent bool
	// resave says that its header differs from the stored one.
	resave bool
	stride *Stride
}

// newAdoption decodes the objects, and needs no access to the region.
func newAdoption(r *Region, objects []store.Object, options adoptionOptions) (_ *adoption, err error) {
	a := &adoption{adoptionOptions: options, region: r, arrivals: make([]arrival, len(objects))}
	for i, stored := range objects {
		next := &a.arrivals[i]
		if next.values, next.saved, err = decodeRows(stored.Linkset); err != nil {
			return nil, err
		}
		next.Object, next.persistent = stored, options.persistent
	}
	return a, nil
}

// adoptAll brings in what the store has, as the region starts.
func (r *Region) adoptAll(objects []store.Object, options adoptionOptions) error {
	r.collision.OpenEdges(func(x, y float32) bool { return r.neighbourAt(x, y) != nil })
	a, err := newAdoption(r, objects, options)
	if err == nil {
		a.reserve()
		a.advance(math.MaxInt)
		r.reopenOutbox(objects)
	}
	return err
}

func (a *adoption) reserve() {
	c, parts := a.region.tables, 0
	for i := range a.arrivals {
		parts += len(a.arrivals[i].Parts)
	}
	// Exactly, for a first load; small additions are better served by the table's own growth.
	if parts > a.region.census.parts.Count() {
		c.World.Reserve(parts, c.PartOf.AsChild(), c.Local, c.Shape, c.Surface)
	}
}

// advance does the work of about that many parts, and reports whether all is done.
func (a *adoption) advance(parts int) (done bool) {
	passes := [...]func(*arrival){a.enter, a.connect, a.prepare, a.postCreate, a.allCreated, a.announce}
	const quietPasses = 2
	for ; a.pass < len(passes); a.pass, a.at = a.pass+1, 0 {
		run := func() {
			for ; a.at < len(a.arrivals) && parts > 0; a.at++ {
				next := &a.arrivals[a.at]
				if a.pass == 0 || next.object.Exists() {
					passes[a.pass](next)
				}
				if parts -= 1 + 10*len(next.Namespaces); a.pass == 0 {
					parts -= 4 + len(next.Parts)
				}
			}
		}
		if a.stored && a.pass < quietPasses {
			a.region.saver.quietly(a.region, run)
		} else {
			run()
		}
		if a.at < len(a.arrivals) {
			return false
		}
	}
	return true
}

func (a *adoption) enter(next *arrival) {
	r, content := a.region, next.Linkset
	if len(content.Namespaces) > 0 { // the tables hold them from here on
		content = new(*content)
		content.Namespaces = nil
	}
	if o := next.object; !o.IsZero() {
		r.unloaded.Remove(o.entity)
		o.embody(content)
	} else if !next.enterNew(r, content) {
		return
	}
	if next.Unloaded {
		next.object.disembody()
		r.unloaded.Add(next.object.entity)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(next.values)) {
		r.bind(name).restore(next.object, next.values[name])
	}
}

func (next *arrival) enterNew(r *Region, content *linkset.Linkset) bool {
	if !r.lookUp(content.ID).IsZero() {
		r.warn("an object was left out, since another has taken its id", "object", content.ID)
		return false
	}
	var room [2]ecs.Kind
	tags, saved := room[:0], &next.saved
	if next.persistent {
		tags = append(tags, r.persistent)
	}
	if !content.Despawned && len(content.Parts) > 0 {
		tags = append(tags, r.tables.Spawned)
	}
	name, taken := "", false
	if saved.Name != nil {
		name = *saved.Name
	} else if len(r.directory.byName) > 0 {
		name = defaultName(saved.Template, next.Key)
	}
	if name != "" && !r.scene.Named(name).IsZero() {
		name, taken = r.scene.UniqueName(name), true
	}
	next.object = r.enter(content, header{key: next.Key, template: saved.Template, stage: stageLive, doomed: saved.Doomed, news: saved.News}, tags...)
	if next.resave = taken; taken || saved.Name != nil {
		next.object.setName(name, true)
	}
	return true
}

// connect restores the tree and the relationships. What they name may be gone: it may not have been persistent.
func (a *adoption) connect(next *arrival) {
	o, saved := next.object, &next.saved
	if parent := a.region.lookUp(saved.Parent.ID()); !parent.IsZero() {
		o.attachTo(parent)
		if !o.Parent().IsZero() {
			h := o.editHeader()
			h.held, h.equipped = saved.Held, saved.Held && saved.Equipped
		}
	}
	// What is gone must be struck from the store too, or it would bind the next object with that id.
	next.resave = next.resave || saved.Parent != (property.Ref{}) && o.Parent().IsZero()
	var ties []Relationship
	for _, tie := range saved.Relationships {
		other, back := a.region.lookUp(tie.Other.ID()), Relationship{tie.Kind, o.Ref()}
		if other != o && (a.travelled || slices.Contains(a.region.border.passports[o.id].Abroad, tie.Other.ID())) {
			ties = append(ties, tie) // if it has ended, a notice is on its way
			continue
		} else if other.IsZero() || other == o {
			h := o.editHeader()
			h.news = append(h.news, RelationshipChange{Relationship: tie, OtherDeleted: true})
			next.resave = true
			continue
		}
		if ties = append(ties, tie); !slices.Contains(other.Relationships(), back) {
			other.record(RelationshipChange{Relationship: back, Added: true})
		}
	}
	if len(ties) > 0 {
		h := o.editHeader()
		h.relationships = append(ties, slices.DeleteFunc(slices.Clone(h.relationships), func(tie Relationship) bool { return slices.Contains(ties, tie) })...)
	}
	if o.resumeStride(next.stride, next.Velocity); o.InTransit() {
		o.freeze()
	}
}

func (a *adoption) prepare(next *arrival) {
	o := next.object
	if next.resave {
		o.editHeader()
	}
	if len(next.values) == 0 || !o.Loaded() || o.InTransit() {
		return
	}
	for _, b := range a.region.namespaces {
		if values := next.values[b.name]; values != nil {
			b.loaded(o, values)
		}
	}
	o.fire(hookPreCreate, argument{})
}

func (a *adoption) postCreate(next *arrival) { next.object.fire(hookPostCreate, argument{flag: true}) }
func (a *adoption) allCreated(next *arrival) { next.object.fire(hookAllCreated, argument{}) }

func (a *adoption) announce(next *arrival) {
	o, r := next.object, a.region
	if !o.Loaded() {
		return
	}
	if h := *o.header(); !o.InTransit() {
		if len(next.values) > 0 {
			o.resume()
		}
		if h.doomed && !slices.Contains(r.doomed, o) {
			r.doomed = append(r.doomed, o)
		}
		if h.equipped {
			o.followHolder()
		}
	}
	if !a.returning { // listeners were never told that it had gone
		r.emit(Event{Kind: Loaded, Object: o})
		if o.Spawned() && !next.Despawned {
			r.emit(Event{Kind: Spawned, Object: o})
		}
	}
	// One at a time, so that a hook which unloads it leaves the rest for the next load.
	for o.Loaded() && !o.InTransit() && len(o.header().news) > 0 {
		h := o.editHeader()
		change := h.news[0]
		h.news = h.news[1:]
		o.tell(change)
	}
}

// progress counts the first pass, which is nearly all the work.
func (a *adoption) progress() (done, total int64) {
	if a.pass > 0 {
		return int64(len(a.arrivals)), int64(len(a.arrivals))
	}
	return int64(a.at), int64(len(a.arrivals))
}
