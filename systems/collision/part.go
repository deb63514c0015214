package collision

import (
	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	minDensity, maxDensity = 0.01, 1e6
	maxFriction            = 255
)

// part is a solid in its collider's frame. A linkset's part may make several.
type part struct {
	shape.Solid
	friction, restitution float32
	turned                bool // Axes is not the identity
	// pending is set if this is only the box around a geometry that has not come.
	pending  bool
	geometry uint32
}

// source is one of a linkset's parts as the tables have it.
type source struct {
	part
	density float32
	// shared is set unless part is the whole of it.
	shared *Geometry
}

// read reports false for a part that does not collide.
func (s *System) read(child ecs.Entity, out *source) bool {
	t := s.tables
	form, local, surface := t.Shape.Get(child), t.Local.Get(child), t.Surface.Get(child)
	if form == nil || local == nil || surface == nil {
		return false
	}
	*out = source{density: bounded(surface.Density, minDensity, maxDensity)}
	out.friction, out.restitution = bounded(surface.Friction, 0, maxFriction), bounded(surface.Restitution, 0, 1)
	kind, size := form.Kind, boundedV3(vec.From(form.Size), component.MinSize, component.MaxSize)
	if kind == component.ShapeGeometry {
		if g := s.library.find(form.Geometry); g == nil {
			kind, size = component.ShapeBox, size.Scale(1+float32(form.Overhang)/50)
			out.pending, out.geometry = true, form.Geometry
		} else if kind = g.kind; kind == component.ShapeGeometry {
			kind, out.shared = component.ShapeBox, g
		}
	}
	if !setForm(&out.Solid, kind, size) {
		return false
	}
	rotation := unitRotation(vec.FromQuat(local.Rotation))
	if out.Kind == shape.Sphere {
		rotation = vec.Quat{W: 1}
	}
	out.Center, out.turned = boundedV3(vec.From(local.Position), -maxCoordinate, maxCoordinate), rotation != vec.Quat{W: 1}
	out.Axes.SetRotation(rotation)
	return true
}

// setForm reports false for a kind that has no exact form.
func setForm(solid *shape.Solid, kind component.ShapeKind, size vec.V3) bool {
	half := size.Scale(0.5)
	switch {
	case kind == component.ShapeBox:
		solid.Kind = shape.Box
	case kind == component.ShapeSphere || kind == component.ShapeEllipsoid && half == vec.Splat(half.X):
		solid.Kind, half = shape.Sphere, vec.Splat(half.X)
	case kind == component.ShapeEllipsoid:
		solid.Kind = shape.Ellipsoid
	case kind == component.ShapeCylinder:
		solid.Kind = shape.Cylinder
	case kind == component.ShapeCapsule:
		radius := min(half.X, half.Z)
		solid.Kind, half = shape.Capsule, vec.V3{X: radius, Y: radius, Z: half.Z}
	default:
		return false
	}
	solid.Half = half
	return true
}

// count is the number of its solids. Only what has no mass can be a surface.
func (p *source) count(asSurface bool) int {
	if p.shared == nil || asSurface && p.shared.surface != nil {
		return 1
	}
	return len(p.shared.pieces)
}

func (p *source) solid(i int, asSurface bool) part {
	out := p.part
	switch {
	case p.shared == nil:
	case asSurface && p.shared.surface != nil:
		out.Kind, out.Mesh = shape.Surface, p.shared.surface
	default:
		out.Solid = p.Piece(p.shared.pieces[i])
	}
	return out
}
