package region

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
)

// Spec describes an object to generate.
type Spec struct {
	Template string
	// Overrides win over the template's values, key by key.
	Overrides  Values
	Persistent bool
	// Spawn puts the object in the world. It needs the namespace "world".
	Spawn bool
	// Parent is the region itself if unset.
	Parent Object
	// ID comes from the region's seeded source if unset.
	ID uuid.UUID
}

// pendingObject has been created and not yet added to the world.
type pendingObject struct {
	Object
	persistent, spawn bool
}

// Generate makes an object with all its namespaces, or nothing at all.
// It is [Scene.Create] and [Object.AddToWorld] in one.
func (s *Scene) Generate(spec Spec) (Object, error) {
	o, err := s.Create(spec)
	if err == nil {
		err = o.AddToWorld()
	}
	return o, err
}

// Create is the first of two steps: the object has its namespaces and has had PreCreate,
// and may be adjusted. Unless [Object.AddToWorld] follows within the same command or phase,
// it is thrown away.
func (s *Scene) Create(spec Spec) (Object, error) {
	if s.recorded() {
		defer s.note("Create", spec)()
	}
	r := s.owner()
	change, err := r.definitions().draftNew(spec, &budget{})
	if err != nil {
		return Object{}, err
	}
	if spec.Spawn && change.body == nil {
		return Object{}, property.Errorf("spawn", "an object needs the namespace %q to be spawned", worldName)
	}
	return r.create(spec, change)
}

func (r *Region) create(spec Spec, change *draft) (Object, error) {
	if spec.ID == uuid.Nil {
		spec.ID = r.scene.NewID()
	} else if !r.lookUp(spec.ID).IsZero() {
		return Object{}, failure(ErrConflict, "the id %s is in use", spec.ID)
	}
	o := r.enter(&linkset.Linkset{ID: spec.ID}, header{key: r.nextKey(spec.Template), template: spec.Template})
	r.pending = append(r.pending, pendingObject{o, spec.Persistent, spec.Spawn})
	err := change.admit(o)
	if err == nil && !spec.Parent.IsZero() {
		err = o.SetParent(spec.Parent)
	}
	if err == nil {
		err = change.apply(o)
	}
	if err = cmp.Or(err, o.present()); err != nil {
		o.destroy()
		return Object{}, err
	}
	return o, nil
}

// AddToWorld is the second step of creation: it runs Create, PostCreate and AllCreated on
// the object and its new items, and spawns it if its [Spec] said so.
func (o Object) AddToWorld() error {
	if o.recorded() {
		defer o.note("AddToWorld")()
	}
	if err := o.present(); err != nil {
		return err
	}
	r := o.region
	at := o.pendingIndex()
	if at < 0 || !o.isPending() {
		return failure(ErrConflict, "%s has been added to the world already", o)
	}
	pending := r.pending[at]
	if r.complete([]Object{o}, pending.persistent); pending.spawn {
		_ = o.Spawn() // a hook may have deleted it, or made it an item
	}
	return nil
}

func (o Object) pendingIndex() int {
	return slices.IndexFunc(o.region.pending, func(p pendingObject) bool { return p.Object == o })
}

// complete brings new objects to life, with the new items that they hold.
func (r *Region) complete(objects []Object, persistent bool) {
	for i := 0; i < len(objects); i++ {
		o := objects[i]
		if !o.Exists() {
			continue
		}
		persistent := persistent
		if o.header().held { // a hook may have given it to another holder
			persistent = o.Parent().Persistent()
		}
		o.editHeader().stage = stageLive
		setTag(r.persistent, o.entity, persistent)
		if at := o.pendingIndex(); at >= 0 {
			r.pending = slices.Delete(r.pending, at, at+1)
		}
		for _, child := range o.Children() {
			if h := child.header(); h.held && h.stage == stagePending {
				objects = append(objects, child)
			} else if h.held {
				child.setPersistent(persistent)
			}
		}
	}
	for _, h := range [...]hook{hookCreate, hookPostCreate, hookAllCreated} {
		for _, o := range objects {
			o.fire(h, argument{})
		}
	}
	for _, o := range objects {
		if o.Loaded() {
			r.emit(Event{Kind: Created, Object: o})
		}
		if o.Loaded() && o.header().equipped {
			o.followHolder()
		}
	}
}

func (r *Region) discardPending() {
	for len(r.pending) > 0 {
		o := r.pending[0].Object
		if r.pending = r.pending[1:]; o.Exists() {
			r.warn("an object was created and never added to the world, so it was thrown away", "template", o.Template())
			o.destroy()
		}
	}
}

// Add makes a spawned object of a linkset, which must not change afterwards. It refuses one
// with no parts, with an id in use, or with a number that cannot be simulated.
func (s *Scene) Add(l *linkset.Linkset, persistent bool) (Object, error) {
	if s.recorded() {
		defer s.note("Add", l, persistent)()
	}
	r := s.owner()
	if len(l.Parts) == 0 || len(l.Namespaces) > 0 {
		return Object{}, property.Errorf("", "a linkset to add needs a root part and no namespaces")
	}
	if l.ID == uuid.Nil || !r.lookUp(l.ID).IsZero() {
		return Object{}, failure(ErrConflict, "linkset %q: the id %s is zero or in use", l.Name(), l.ID)
	}
	if _, fault := simulable(l); fault != "" {
		return Object{}, property.Errorf("", "linkset %q: its %s is out of range or not a number", l.Name(), fault)
	}
	o := r.enter(l, header{key: r.nextKey("")})
	if r.complete([]Object{o}, persistent); o.live() {
		o.setSpawned(true)
	}
	return o, nil
}

// Spawn puts the object in the world, where it moves, collides and is perceived.
func (o Object) Spawn() error {
	if o.recorded() {
		defer o.note("Spawn")()
	}
	return o.requestSpawned(true)
}

// Despawn takes the object out of the world and leaves it loaded.
func (o Object) Despawn() error {
	if o.recorded() {
		defer o.note("Despawn")()
	}
	return o.requestSpawned(false)
}

func (o Object) requestSpawned(spawned bool) error {
	if err := o.usable(); err != nil || o.Spawned() == spawned {
		return err
	}
	switch h := o.header(); {
	case h.held:
		return failure(ErrConflict, "%s is an item: equip it, or take it out of its inventory", o)
	case h.stage != stageLive || h.retiring:
		return failure(ErrConflict, "%s has not been added to the world, or is leaving it", o)
	}
	if err := o.embodied(); err != nil {
		return err
	}
	o.setSpawned(spawned)
	return nil
}

func (o Object) setSpawned(spawned bool) {
	if !o.HasBody() || o.Spawned() == spawned {
		return
	}
	r := o.region
	setTag(r.tables.Spawned, o.entity, spawned)
	r.moved(o)
	if !spawned {
		o.unseatAll()
	}
	for _, child := range o.Children() {
		if h := child.header(); h != nil && h.equipped {
			child.followHolder()
		}
	}
	if o.Spawned() != spawned { // an item's listener has turned it back, or deleted it
		return
	}
	kind := Despawned
	if spawned {
		kind = Spawned
	}
	r.emit(Event{Kind: kind, Object: o})
}
