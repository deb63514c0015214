package region

import (
	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/formats/stream"
	"github.com/heartland-sim/heartland/region/internal/feed"
	"github.com/heartland-sim/heartland/systems/component"
)

// sharedNamespace is one whose values go to viewers: to all if it is public, or else to the owner.
type sharedNamespace struct {
	*binding
	public bool
}

type shareable interface{ isPublic() bool }

func (n *Namespace[T]) isPublic() bool { return n.Public }
func (n MapNamespace) isPublic() bool  { return n.Public }

func (r *Region) sharedNamespaces() (all []sharedNamespace) {
	for _, b := range r.namespaces {
		if _, shared := b.namespace.(shareable); shared {
			// The catalog may have learnt of the namespace, or dropped it, since the region did.
			declared, known := r.definitions().namespaces[b.name].(shareable)
			all = append(all, sharedNamespace{b, known && declared.isPublic()})
		}
	}
	return all
}

func (o Object) describe(d *feed.Description, namespaces []sharedNamespace) {
	r, t := o.region, o.traits()
	if d.Content = *r.content.Get(o.entity); o.header().repaired {
		d.Content, _ = simulable(d.Content)
	}
	bounds := r.tables.Bounds.Get(o.entity)
	d.Look = stream.Look{ID: o.id, Name: o.Name(), Type: t.Type, Centre: bounds.Center, Half: bounds.Half, Materials: t.Materials}
	if d.Visibility, d.Ownership = t.Visibility, uint32(r.border.passports[o.id].Ownership); t.Perceives {
		d.Look.Sight = t.Sight
	}
	for _, n := range namespaces {
		if !r.tables.World.Has(o.entity, n.column) {
			continue
		}
		values, err := n.values(o)
		if err != nil { // it holds a number that is not finite
			continue
		}
		into := &d.Private
		if n.public {
			into = &d.Public
		}
		if *into == nil {
			*into = map[string]property.Map{}
		}
		(*into)[n.name] = values
	}
}

func (r *Region) stateOf(e ecs.Entity) (state stream.State) {
	c := r.tables
	avatar := c.Avatar.Get(e)
	// In the order of the bits.
	for bit, set := range [...]bool{
		c.Awake.Has(e), c.Asleep.Has(e), c.Kinematic.Has(e), c.Body.Has(e),
		avatar != nil, avatar != nil && avatar.Gait == component.Fly, c.Mount.Has(e), !c.Solid.Has(e),
	} {
		if set {
			state |= 1 << bit
		}
	}
	return state
}

func (r *Region) motionOf(e ecs.Entity) stream.Motion {
	c := r.tables
	m := stream.Motion{Tick: uint32(r.tick.Number), State: r.stateOf(e), Position: *c.Position.Get(e), Rotation: *c.Rotation.Get(e)}
	if m.State&(stream.Awake|stream.Kinematic) != 0 {
		m.Velocity, m.Spin = *c.Velocity.Get(e), *c.AngularVelocity.Get(e)
		if acceleration := c.Acceleration.Get(e); acceleration != nil {
			m.Acceleration = *acceleration
		}
	}
	return m
}
