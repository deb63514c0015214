package region

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/systems/component"
)

// An object's content is its linkset as it came in or was last reshaped, and never changes.
// The tables are filled from it, and from then on they have the true pose and motion.

// enter makes the entity of an object, with a body if its content has parts.
func (r *Region) enter(content *linkset.Linkset, h header, extra ...ecs.Kind) Object {
	c := r.tables
	var room [16]ecs.Kind
	kinds := append(append(room[:0], extra...), r.headers, r.content, c.ID)
	if len(content.Parts) > 0 {
		// Most of what embody would add, since one table is quicker than a step through each.
		kinds = append(kinds, c.Position, c.Rotation, c.Bounds, c.PartOf.AsParent())
		if !content.Phantom() {
			kinds = append(kinds, c.Solid)
		}
	}
	o := Object{r, c.World.Create(kinds...), content.ID}
	c.ID.Set(o.entity, o.id)
	r.headers.Set(o.entity, h)
	r.directory.add(o, h.key)
	o.embody(content)
	return o
}

func (o Object) embody(content *linkset.Linkset) {
	if len(content.Parts) == 0 {
		o.region.content.Add(o.entity, content)
	} else {
		o.reembody(content, defaultTraits, true)
	}
}

// reembody brings the tables into line with a linkset, and writes only what differs.
func (o Object) reembody(l *linkset.Linkset, t traits, reshaped bool) {
	r, c, e := o.region, o.region.tables, o.entity
	fit, fault := simulable(l)
	if reshaped {
		r.content.Add(e, l)
		if repaired := fault != ""; repaired != o.header().repaired {
			o.editHeader().repaired = repaired
		}
		if fault != "" {
			r.warn("a value cannot be simulated, so the nearest usable one stands in", "object", o.id, "label", l.Name(), "field", fault)
		}
	}
	put(c.Position, e, fit.Position, true)
	put(c.Rotation, e, fit.Rotation, true)
	if reshaped {
		o.rebuildParts(fit)
		o.importKeyframes(l.Keyframes)
	}
	if !t.equal(o.traits()) {
		r.traits.Add(e, t)
	}
	put(c.Sight, e, t.Sight, t.Perceives)
	put(c.Visibility, e, t.Visibility, t.Visibility > 0)
	o.setState(fit, t)
	r.moved(o)
}

func (t traits) equal(other traits) bool {
	return t.Type == other.Type && t.Perceives == other.Perceives && t.Collides == other.Collides &&
		t.Sight == other.Sight && t.Visibility == other.Visibility && slices.Equal(t.Materials, other.Materials)
}

// put makes a component present with a value, or absent, and leaves it unwritten if it is so already.
func put[T comparable](c *ecs.Component[T], e ecs.Entity, value T, present bool) {
	switch current := c.Get(e); {
	case present && (current == nil || *current != value):
		c.Add(e, value)
	case !present && current != nil:
		c.Remove(e)
	}
}

func (o Object) rebuildParts(l *linkset.Linkset) {
	c := o.region.tables
	o.removeParts()
	parts, _ := c.PartOf.CreateChildren(o.entity, len(l.Parts), c.Local, c.Shape, c.Surface) // the entity is alive
	locals, shapes, surfaces := c.Local.In(parts), c.Shape.In(parts), c.Surface.In(parts)
	for i := range l.Parts {
		p := &l.Parts[i]
		locals[i] = component.Local{Position: p.Offset, Rotation: p.Rotation}
		shapes[i] = o.region.geometries.shapeOf(p)
		surfaces[i] = component.Surface{Friction: p.Friction, Restitution: p.Restitution, Density: p.Density}
	}
	c.Bounds.Add(o.entity, component.Bounds{})
	c.Refit(o.entity)
}

func (o Object) removeParts() {
	c := o.region.tables
	for part := range c.PartOf.Children(o.entity) {
		o.region.geometries.release(c.Shape.Get(part))
		c.World.Destroy(part)
	}
}

// disembody leaves an object only what it has while unloaded, and the components named.
func (o Object) disembody(kept ...ecs.Kind) {
	r := o.region
	o.removeParts()
	r.tables.World.Strip(o.entity, append(kept, r.headers, r.tables.ID, r.persistent, r.watched)...)
}

// dropBody removes all that reembody gave an object, and leaves it its other namespaces.
func (o Object) dropBody() {
	r := o.region
	kept := []ecs.Kind{r.leftovers}
	for _, b := range r.namespaces {
		if b.column != nil && b.name != worldName {
			kept = append(kept, b.column)
		}
	}
	o.disembody(kept...)
	o.retag()
}

// current returns the object's content with the pose and motion that it has now.
func (o Object) current() *linkset.Linkset {
	l := **o.region.content.Get(o.entity)
	o.readPose(&l)
	return &l
}

// simulated is current with usable numbers in place of any that are not.
func (o Object) simulated() *linkset.Linkset {
	fit, _ := simulable(o.current())
	return fit
}

// readPose overwrites the pose in a copy of the object's content. A value that had to be
// repaired stays as it came in, for as long as the simulation has not changed it.
func (o Object) readPose(l *linkset.Linkset) {
	c, e := o.region.tables, o.entity
	l.Despawned, l.Namespaces = !c.Spawned.Has(e), nil
	if len(l.Parts) == 0 {
		return
	}
	fit := l
	if o.header().repaired {
		fit, _ = simulable(l)
	}
	read := func(into, repaired *mgl32.Vec3, column *ecs.Component[mgl32.Vec3], kept bool) {
		switch now := column.Get(e); {
		case now != nil && *now != *repaired:
			*into = *now
		case now == nil && !kept && *repaired != mgl32.Vec3{}:
			*into = mgl32.Vec3{}
		}
	}
	keyframed := l.Keyframes != ""
	read(&l.Position, &fit.Position, c.Position, false)
	read(&l.Velocity, &fit.Velocity, c.Velocity, keyframed)
	read(&l.AngularVelocity, &fit.AngularVelocity, c.AngularVelocity, keyframed)
	read(&l.Acceleration, &fit.Acceleration, c.Acceleration, keyframed || l.Physical())
	l.Rotation = *c.Rotation.Get(e)
}

// Linkset returns the object's parts with its pose and motion as they are now, or nil if
// it has no body. The parts are shared and must not be changed.
func (o Object) Linkset() *linkset.Linkset {
	if !o.HasBody() {
		return nil
	}
	return o.current()
}

// Reshape gives the object the parts, flags, pose and motion of a linkset, whose id must
// be the object's and which must not change afterwards.
func (o Object) Reshape(l *linkset.Linkset) error {
	if o.recorded() {
		defer o.note("Reshape", l)()
	}
	if err := o.changeable(); err != nil {
		return err
	}
	if len(l.Parts) == 0 || len(l.Parts) > MaxParts || l.ID != o.id || l.Parts[0].ID != o.id {
		return property.Errorf("", "a linkset needs from 1 to %d parts, and the object's id", MaxParts)
	}
	if _, fault := simulable(l); fault != "" {
		return property.Errorf("", "the linkset's %s is out of range or not a number", fault)
	}
	hadBody := o.HasBody()
	if o.reembody(l, o.traits(), true); !hadBody {
		o.refitEquipment()
	}
	return nil
}
