package region

import (
	"cmp"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
)

// Object is a handle to one object of a region. It may be kept, and used in any later
// command, hook or listener of that region. Once the object is deleted, its methods return
// [ErrGone] or zero values. Use an [Accessor] to keep an object loaded.
type Object struct {
	region *Region
	entity ecs.Entity
	id     uuid.UUID
}

type stage uint8

const (
	stagePending stage = iota // created, and not yet added to the world
	stageLive
	stageDeleting
	stageKept // saved for the last time, and leaving its namespaces
)

// header is what every object has in memory, even while it is unloaded.
type header struct {
	// key is its number in this region and its store. Default names end in it.
	key      int64
	template string
	name     string
	named    bool
	stage    stage
	// held and equipped describe it as an item of its parent.
	held, equipped bool
	// doomed says that a deletion was asked for and delayed.
	doomed bool
	// retiring says that it has been told that it is leaving memory.
	retiring bool
	// condemned says that it was deleted in stageKept, and will be once it is unloaded.
	condemned bool
	// repaired says that its content has numbers which cannot be simulated.
	repaired      bool
	relationships []Relationship
	// news waits for an unloaded object to be told.
	news []RelationshipChange
}

func (r *Region) object(e ecs.Entity) Object {
	if id := r.tables.ID.Get(e); id != nil && r.headers.Has(e) {
		return Object{r, e, *id}
	}
	return Object{}
}

// header is nil once the object is gone. It lasts until the next structural change.
func (o Object) header() *header {
	if o.IsZero() {
		return nil
	}
	return o.region.scene.owner().headers.Get(o.entity)
}

func (o Object) editHeader() *header { return o.region.headers.Mut(o.entity) }

func (o Object) live() bool { h := o.header(); return h != nil && h.stage == stageLive }

func (o Object) isPending() bool { h := o.header(); return h != nil && h.stage == stagePending }

func (o Object) present() error {
	if !o.Exists() {
		return ErrGone
	}
	return nil
}

func (o Object) usable() error {
	if o.Exists() && !o.Loaded() {
		return ErrUnloaded
	}
	return o.present()
}

// changeable also refuses a change that would come too late to be saved.
func (o Object) changeable() error {
	if h := o.header(); h != nil && h.stage == stageKept {
		return cmp.Or(o.settled(), ErrUnloaded)
	}
	return o.usable()
}

func (o Object) embodied() error {
	if err := o.changeable(); err != nil || o.HasBody() {
		return err
	}
	return failure(ErrConflict, "%s has no place in the world: give it the namespace %q first", o, worldName)
}

// IsZero reports whether the handle is the zero Object, which stands for none.
func (o Object) IsZero() bool { return o.region == nil }

// ID lasts across saves and archives.
func (o Object) ID() uuid.UUID { return o.id }

// Ref is the form in which to store a reference to the object.
func (o Object) Ref() property.Ref { return property.Ref(o.id) }

// String describes the object for a message.
func (o Object) String() string { return "object " + o.id.String() }

// Scene returns the object's scene, which is valid when the object is.
func (o Object) Scene() *Scene { return &o.region.scene }

// Entity is the object's row in the tables.
func (o Object) Entity() ecs.Entity { return o.entity }

// Exists reports whether the object has not been deleted.
func (o Object) Exists() bool { return o.header() != nil }

// Loaded reports whether the object's namespaces are in memory.
func (o Object) Loaded() bool { return o.Exists() && !o.region.unloaded.Has(o.entity) }

// Spawned reports whether the object is in the world.
func (o Object) Spawned() bool { return o.Exists() && o.region.tables.Spawned.Has(o.entity) }

// Persistent reports whether the object is saved.
func (o Object) Persistent() bool { return o.Exists() && o.region.persistent.Has(o.entity) }

// HasBody reports whether the object is loaded and in the namespace "world".
func (o Object) HasBody() bool { return o.Exists() && o.region.tables.Bounds.Has(o.entity) }

// Template names the template that the object came from. It is empty for an imported linkset.
func (o Object) Template() string {
	if h := o.header(); h != nil {
		return h.template
	}
	return ""
}

// Number counts the objects of a region in the order they came, from 1.
func (o Object) Number() int64 {
	if h := o.header(); h != nil {
		return h.key
	}
	return 0
}

// Type is the object's world.type, or empty if it has no body.
func (o Object) Type() string {
	if !o.HasBody() {
		return ""
	}
	return o.traits().Type
}
