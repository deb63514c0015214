package collision

import (
	"math/bits"
	"slices"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// A static or kinematic linkset keeps its collider for this many ticks after a
// body was last near it.
const keepTicks = 32

// A body with no solid part rests on the ground as a ball of this radius that cannot roll.
const standInRadius = 0.05

// collider is a linkset down to its parts. Every body has one; other linksets
// have one only while a body is near.
type collider struct {
	// swept holds the linkset all through the step.
	swept vec.Box
	// center is the centre of mass of a body, and the root of anything else.
	center vec.V3
	axes   vec.Mat3
	motion solver.Motion // before this step's gravity
	spin   float32       // the length of motion.Angular
	// radius holds every part. lever is the same, but 0 if turning changes nothing.
	radius, lever float32
	thinnest      float32 // the least inner radius of a part
	roller        float32 // the greatest radius that a part can roll on
	entity        ecs.Entity
	pull          vec.V3 // the acceleration of gravity and force
	pending       bool   // a part lacks its geometry
	reports       bool   // it asks for events
	// stance is set for an avatar.
	stance *stance
	parts  []part
	single [1]part `imprint:"-"`

	root     vec.V3
	rotation vec.Quat
	bounds   vec.Box  // of the parts, in the collider's frame
	tree     bvh.Tree // of the parts, if there are several
	usedAt   uint64   // the last tick that needed it

	mass
	gravity float32 // the upward acceleration
	force   component.Force
	locked  component.Axes
	solid   bool
	heapState
	metEdge bool // a side of the region has stopped it since it was last put somewhere
	// rest is how long the body has been still, in seconds.
	rest float32
	// strayed bounds how far any point has moved since the ground was searched.
	strayed float32
	// Where the contacts that the body owned in step contactStep are.
	contactStep                          uint64
	contactChunk, contactFrom, contactTo int32
}

// colliders recycles colliders by their room for parts, a power of two.
type colliders struct {
	free [32][]*collider
	made [32]int
	// borrowed is the proxies of static and kinematic linksets that may have a collider.
	borrowed []int32
	// parts is those of the collider that is being made.
	parts []part
	// carriers is the kinematic linksets that bodies are near in this tick.
	carriers []*collider
}

func (p *colliders) take(parts int) *collider {
	class := bits.Len(uint(max(parts, 1) - 1))
	if len(p.free[class]) == 0 {
		p.refill(class)
	}
	last := len(p.free[class]) - 1
	c := p.free[class][last]
	p.free[class] = p.free[class][:last]
	*c = collider{parts: c.parts[:0], tree: c.tree}
	c.tree.Clear()
	return c
}

// refill makes colliders in growing batches, so that a new high-water mark rarely allocates.
func (p *colliders) refill(class int) {
	const leastParts = 128
	batch := make([]collider, max(min(leastParts>>class, 16), p.made[class]/2, 1))
	p.made[class] += len(batch)
	p.free[class] = slices.Grow(p.free[class], p.made[class])
	size, total := 1<<class, 0
	if class > 0 {
		total = len(batch) * size
	}
	parts, trees := make([]part, total), bvh.NewRoom(total)
	for i := range batch {
		// They are taken from the end, and so in the order of memory.
		c := &batch[len(batch)-1-i]
		if c.parts = c.single[:0]; class > 0 {
			c.parts, c.tree, parts = parts[:0:size], trees.Take(size), parts[size:]
		}
		p.free[class] = append(p.free[class], c)
	}
}

func (p *colliders) release(owner *proxy) {
	if c := owner.collider; c != nil {
		class := bits.Len(uint(max(cap(c.parts), 1) - 1))
		p.free[class], owner.collider = append(p.free[class], c), nil
	}
}

// newCollider reads a linkset's parts, and its pose.
func (s *System) newCollider(linkset ecs.Entity) *collider {
	t := s.tables
	settings := t.Body.Get(linkset)
	asSurface := settings == nil && t.Solid.Has(linkset)
	parts := s.colliders.parts[:0]
	var weights scales
	var p source
	for child := range t.PartOf.Children(linkset) {
		if !s.read(child, &p) {
			continue
		}
		for i := range p.count(asSurface) {
			parts = append(parts, p.solid(i, asSurface))
		}
		if settings != nil {
			weights.add(&p)
		}
	}
	c := s.colliders.take(len(parts))
	c.entity, c.reports, c.parts, s.colliders.parts = linkset, t.ReportsContacts.Has(linkset), append(c.parts, parts...), parts
	if settings != nil {
		c.locked, c.solid, c.force = settings.Locked, t.Solid.Has(linkset), s.force(linkset)
		c.gravity = -gravity * bounded(settings.GravityScale, -maxGravityScale, maxGravityScale)
		c.weigh(&weights)
	}
	c.measure(&s.builder)
	c.setPose(s.pose(linkset))
	return c
}

// weigh sets the mass, and moves the collider's frame to the centre of it.
func (c *collider) weigh(weights *scales) {
	if len(c.parts) == 0 {
		c.parts = append(c.parts, part{Solid: shape.Solid{Kind: shape.Sphere, Half: vec.Splat(standInRadius)}, friction: 1})
		c.inverseMass, c.solid, c.locked = 1, false, allAxes
		return
	}
	c.mass = weights.mass()
	for i := range c.parts {
		c.parts[i].Center = c.parts[i].Center.Sub(c.centroid)
	}
}

func (c *collider) measure(builder *bvh.Builder) {
	c.thinnest = component.MaxSize
	for i := range c.parts {
		p := &c.parts[i]
		box := p.Bounds()
		c.pending, c.roller = c.pending || p.pending, max(c.roller, p.RollingRadius())
		if i == 0 {
			c.bounds = box
		}
		c.bounds = c.bounds.Union(box)
		c.radius, c.thinnest = max(c.radius, p.Center.Len()+p.OuterRadius()), min(c.thinnest, p.InnerRadius())
		if len(c.parts) > 1 {
			c.tree.Items = append(c.tree.Items, bvh.Item{Box: box, ID: int32(i)})
		}
	}
	builder.Build(&c.tree)
	if len(c.parts) != 1 || c.parts[0].Kind != shape.Sphere || c.parts[0].Center != (vec.V3{}) {
		c.lever = c.radius
	}
}

func (s *System) pose(linkset ecs.Entity) (vec.V3, vec.Quat) {
	position, rotation := vec.From(*s.tables.Position.Get(linkset)), vec.FromQuat(*s.tables.Rotation.Get(linkset))
	return boundedV3(position, -maxFinite, maxFinite), unitRotation(rotation)
}

func (s *System) motion(linkset ecs.Entity) solver.Motion {
	return limited(solver.Motion{
		Linear:  vec.From(*s.tables.Velocity.Get(linkset)),
		Angular: vec.From(*s.tables.AngularVelocity.Get(linkset)),
	})
}

func (c *collider) setPose(root vec.V3, rotation vec.Quat) {
	c.root, c.rotation, c.strayed = root, rotation, maxStray
	c.axes.SetRotation(rotation)
	c.center = root.Add(c.axes.Apply(c.centroid))
}

// box holds the collider where it is.
func (c *collider) box() vec.Box {
	if c.lever == 0 {
		return vec.Around(c.center, vec.Splat(c.radius))
	}
	return vec.Around(c.center.Add(c.axes.Apply(c.bounds.Center())), c.axes.Extent(c.bounds.Half()))
}

// sweep sets the motion, and the box that the collider stays in for some seconds of it.
func (c *collider) sweep(motion solver.Motion, seconds, margin float32) {
	c.motion, c.spin = motion, motion.Angular.Len()
	c.swept = c.box().Grow(margin + c.turn(seconds)*c.lever).Swept(motion.Linear.Scale(seconds))
}

// turn bounds how far spinning for some seconds moves a point one metre from the centre.
func (c *collider) turn(seconds float32) float32 { return min(c.spin*seconds, 2) }

// place writes a part as it lies in region axes when the collider's centre is at center.
func (c *collider) place(p *part, center vec.V3, out *shape.Solid) {
	out.Kind, out.Half, out.Center = p.Kind, p.Half, center.Add(c.axes.Apply(p.Center))
	if p.Kind >= shape.Convex {
		out.Hull, out.Mesh = p.Hull, p.Mesh
	}
	if p.turned {
		out.Axes.X, out.Axes.Y, out.Axes.Z = c.axes.Apply(p.Axes.X), c.axes.Apply(p.Axes.Y), c.axes.Apply(p.Axes.Z)
	} else if p.Kind != shape.Sphere {
		out.Axes = c.axes
	}
}

// partsNear visits, until told to stop, the parts that may overlap a box given in
// region axes and relative to the centre.
func (c *collider) partsNear(box vec.Box, visit func(part int32) bool) {
	if len(c.parts) == 1 {
		visit(0)
		return
	}
	local := c.axes.Unturned(box)
	c.tree.Search(&local, func(item *bvh.Item) bool { return visit(item.ID) })
}

// borrow returns the collider of a static or kinematic linkset or a trigger, ready for this step.
func (s *System) borrow(id int32) *collider {
	p := &s.index.proxies[id]
	if p.collider == nil {
		p.collider = s.newCollider(p.entity)
		p.collider.sweep(solver.Motion{}, 0, contactMargin/2)
		if !p.borrowed {
			p.borrowed, s.colliders.borrowed = true, append(s.colliders.borrowed, id)
		}
	}
	c := p.collider
	if p.state == kinematic && c.usedAt != s.ticks {
		s.colliders.carriers = append(s.colliders.carriers, c)
		s.rewind(c, float32(s.stepsLeft)*s.seconds, s.seconds)
	}
	c.usedAt = s.ticks
	return c
}

func (s *System) evictColliders() {
	kept := s.colliders.borrowed[:0]
	for _, id := range s.colliders.borrowed {
		p := &s.index.proxies[id]
		lent := p.collider != nil && p.state.lends()
		if p.borrowed = lent && s.ticks-p.collider.usedAt < keepTicks; p.borrowed {
			kept = append(kept, id)
		} else if lent {
			s.colliders.release(p)
		}
	}
	s.colliders.borrowed, s.colliders.carriers = kept, s.colliders.carriers[:0]
}
