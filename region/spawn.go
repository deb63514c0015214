package region

import (
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/systems/component"
)

// Add spawns a linkset, which must not change afterwards. It refuses one that has no
// parts, an id in use, or a number that cannot be simulated.
func (s *Scene) Add(l *linkset.Linkset) (ecs.Entity, error) {
	r := s.owner()
	if len(l.Parts) == 0 {
		return ecs.Entity{}, errors.New("a linkset needs a root part")
	}
	if _, taken := r.byID[l.ID]; taken || l.ID == uuid.Nil {
		return ecs.Entity{}, fmt.Errorf("linkset %q: the id %s is zero or in use", l.Name(), l.ID)
	}
	if _, fault := simulable(l); fault != "" {
		return ecs.Entity{}, fmt.Errorf("linkset %q: its %s is out of range or not a number", l.Name(), fault)
	}
	return r.spawn(l, l), nil
}

// spawn fills the tables from l, a simulable form of content.
func (r *Region) spawn(content, l *linkset.Linkset) ecs.Entity {
	c := r.tables
	var room [12]ecs.Kind
	e := c.World.Create(r.appendArchetype(room[:0], l)...)
	r.byID[l.ID] = e
	r.content.Set(e, content)
	c.ID.Set(e, l.ID)
	c.Position.Set(e, l.Position)
	c.Rotation.Set(e, l.Rotation)
	c.AngularVelocity.Set(e, l.AngularVelocity)
	if l.Keyframes == "" {
		c.Velocity.Set(e, l.Velocity)
		c.Acceleration.Set(e, l.Acceleration)
	}
	c.Body.Set(e, component.Body{
		GravityScale: l.Parts[0].GravityModifier * (1 - l.Buoyancy),
		Locked:       component.Axes(l.AxisLocks>>1) & (component.AxisX | component.AxisY | component.AxisZ),
	})

	parts, _ := c.PartOf.CreateChildren(e, len(l.Parts), c.Local, c.Shape, c.Surface) // e is alive
	locals, shapes, surfaces := c.Local.In(parts), c.Shape.In(parts), c.Surface.In(parts)
	for i := range l.Parts {
		p := &l.Parts[i]
		locals[i] = component.Local{Position: p.Offset, Rotation: p.Rotation}
		shapes[i] = shapeOf(p)
		surfaces[i] = component.Surface{Friction: p.Friction, Restitution: p.Restitution, Density: p.Density}
	}
	c.Refit(e)
	return e
}

func (r *Region) appendArchetype(kinds []ecs.Kind, l *linkset.Linkset) []ecs.Kind {
	c := r.tables
	kinds = append(kinds, r.content, c.ID, c.Position, c.Rotation, c.Bounds, c.PartOf.AsParent(), c.Spawned)
	if !l.Phantom() {
		kinds = append(kinds, c.Solid)
	}
	var still mgl32.Vec3
	// A keyframed linkset's saved velocity is one moment of its path, not a course to hold.
	onCourse := l.Keyframes == ""
	switch {
	case l.Physical():
		return append(kinds, c.Body, c.Awake, c.Velocity, c.AngularVelocity)
	case onCourse && l.Acceleration != still:
		return append(kinds, c.Kinematic, c.Velocity, c.AngularVelocity, c.Acceleration)
	case onCourse && (l.Velocity != still || l.AngularVelocity != still):
		return append(kinds, c.Kinematic, c.Velocity, c.AngularVelocity)
	}
	return kinds
}

// shapeOf is a sphere for a round, uncut one, and the oriented box for all else.
func shapeOf(p *linkset.Part) component.Shape {
	shape := component.Shape{Kind: component.ShapeBox, Size: p.Scale}
	x, y, z := p.Scale.Elem()
	switch {
	case !p.Collides():
		shape.Kind = component.ShapeNone
	case max(x, y, z) <= 1.01*min(x, y, z) && p.Shape.Kind() == linkset.KindSphere && p.Shape.Plain():
		shape.Kind, shape.Size = component.ShapeSphere, mgl32.Vec3{x, x, x}
	}
	return shape
}
