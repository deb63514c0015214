package region

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/systems/collision"
	"github.com/heartland-sim/heartland/systems/component"
)

// Collision is the start or the end of a touch.
type Collision struct {
	// Other is the zero Object for the terrain. By an end it may have been deleted.
	Other   Object
	Started bool
	// Normal points away from Other, and Speed is how fast the two closed along it.
	Point, Normal mgl32.Vec3
	Speed         float32
}

// tellColliders hands this beat's contacts and visits to behaviours, and deletes what dies at an edge.
func (r *Region) tellColliders() {
	for _, contact := range r.collision.Contacts() {
		a, b := r.objectOrDeparted(contact.A), Object{}
		if !contact.B.IsZero() {
			b = r.objectOrDeparted(contact.B)
		}
		r.colliding = Collision{b, contact.Started, contact.Point, contact.Normal, contact.Speed}
		a.fire(hookCollision, argument{collision: &r.colliding})
		r.colliding.Other, r.colliding.Normal = a, contact.Normal.Mul(-1)
		b.fire(hookCollision, argument{collision: &r.colliding})
	}
	for _, visit := range r.collision.Visits() {
		r.object(visit.Trigger).fire(hookTrigger, argument{other: r.objectOrDeparted(visit.Visitor), flag: visit.Entered})
	}
	for _, e := range r.collision.Stopped() {
		if content := r.content.Get(e); content != nil && (*content).Flags&linkset.FlagDieAtEdge != 0 && !r.tables.Mount.Has(e) {
			r.object(e).destroy()
		}
	}
}

// Hit is what a query found.
type Hit struct {
	// Object is the zero Object for the terrain.
	Object Object
	// Part is the id of the part.
	Part          uuid.UUID
	Point, Normal mgl32.Vec3
	Distance      float32
}

var probeShapes = map[string]component.ShapeKind{
	"box": component.ShapeBox, "sphere": component.ShapeSphere, "ellipsoid": component.ShapeEllipsoid,
	"cylinder": component.ShapeCylinder, "capsule": component.ShapeCapsule,
}

// NewProbe returns a box, sphere, ellipsoid, cylinder or capsule to sweep or overlap.
// The rotation may be zero for none.
func NewProbe(shape string, size, position mgl32.Vec3, rotation mgl32.Quat) (collision.Probe, error) {
	kind, known := probeShapes[shape]
	if !known {
		return collision.Probe{}, property.Errorf("shape", "choose from %s", choices(probeShapes))
	}
	badRotation := inRange("rotation", -maxCoordinate, maxCoordinate, rotation.W, rotation.V[0], rotation.V[1], rotation.V[2])
	(&rangeCheck{repair: true}).rotation("", &rotation)
	return collision.Probe{Kind: kind, Size: size, Position: position, Rotation: rotation},
		cmp.Or(inRange("size", component.MinSize, component.MaxSize, size[:]...), CheckPosition(position), badRotation)
}

// Queries, pushes and masses return ErrNotReady while a shape that they need is being built.
// Ask again in a later beat, or use [Region.Await].

// Ray finds the first surface between two points.
func (s *Scene) Ray(from, to mgl32.Vec3, filter collision.Filter) (hit Hit, found bool, err error) {
	if s.recorded() {
		defer s.note("Ray", from, to, filter)()
	}
	raw, found, err := s.owner().collision.Ray(from, to, filter)
	return s.region.hit(raw), found, s.region.physicsFault(err)
}

// Sweep finds the first thing that a shape meets as it moves in a straight line to a point.
func (s *Scene) Sweep(probe collision.Probe, to mgl32.Vec3, filter collision.Filter) (hit Hit, found bool, err error) {
	if s.recorded() {
		defer s.note("Sweep", probe, to, filter)()
	}
	raw, found, err := s.owner().collision.Sweep(probe, to, filter)
	return s.region.hit(raw), found, s.region.physicsFault(err)
}

// Overlap finds each object, and the terrain, that a shape overlaps.
func (s *Scene) Overlap(probe collision.Probe, filter collision.Filter) (hits []Hit, err error) {
	if s.recorded() {
		defer s.note("Overlap", probe, filter)()
	}
	all, err := s.owner().collision.Overlap(probe, filter, nil)
	for _, raw := range all {
		hits = append(hits, s.region.hit(raw))
	}
	return hits, s.region.physicsFault(err)
}

func (r *Region) hit(raw collision.Hit) Hit {
	hit := Hit{Object: r.object(raw.Linkset), Point: raw.Point, Normal: raw.Normal, Distance: raw.Distance}
	if content := r.content.Get(raw.Linkset); content != nil && raw.Part >= 0 && raw.Part < len((*content).Parts) {
		hit.Part = (*content).Parts[raw.Part].ID
	}
	return hit
}

func (r *Region) physicsFault(err error) error {
	switch {
	case errors.Is(err, collision.ErrPending):
		r.geometries.buildWanted(r)
		return failure(ErrNotReady, "a shape is being built")
	case errors.Is(err, collision.ErrNotBody):
		return failure(ErrConflict, "the object is not physical and in the world")
	case errors.Is(err, collision.ErrOutOfRange):
		return property.Errorf("", "a number is not finite or is out of range")
	}
	return err
}

// Push gives a body or an avatar an impulse at its centre of mass, and a body an angular one.
// For a force that lasts one beat, pass the force times the beat's period.
func (o Object) Push(linear, angular mgl32.Vec3) error {
	if o.recorded() {
		defer o.note("Push", linear, angular)()
	}
	if err := o.embodied(); err != nil {
		return err
	}
	o.region.saver.touchPose(o)
	return o.region.physicsFault(o.region.collision.ApplyImpulse(o.entity, linear, angular))
}

// PushAt is Push for a blow at a point of the region.
func (o Object) PushAt(impulse, point mgl32.Vec3) error {
	if o.recorded() {
		defer o.note("PushAt", impulse, point)()
	}
	if err := o.embodied(); err != nil {
		return err
	}
	o.region.saver.touchPose(o)
	return o.region.physicsFault(o.region.collision.ApplyImpulseAt(o.entity, impulse, point))
}

// Mass weighs the object from its shapes.
func (o Object) Mass() (collision.MassProperties, error) {
	if o.recorded() {
		defer o.note("Mass")()
	}
	if err := o.embodied(); err != nil {
		return collision.MassProperties{}, err
	}
	mass, err := o.region.collision.Mass(o.entity)
	return mass, o.region.physicsFault(err)
}

// Await repeats a command, run by Do or Commit, for as long as it returns [ErrNotReady],
// waiting between attempts for what is being built or loaded.
func (r *Region) Await(ctx context.Context, run func(context.Context, func(*Scene) error) error, command func(*Scene) error) error {
	for {
		var awaited []*job
		err := run(ctx, func(s *Scene) error {
			s.collectJobs()
			err := command(s)
			if errors.Is(err, ErrNotReady) {
				awaited = slices.Clone(r.jobs.running)
			}
			return err
		})
		if !errors.Is(err, ErrNotReady) || len(awaited) == 0 {
			return err
		}
		for _, running := range awaited {
			select {
			case <-running.done:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}
