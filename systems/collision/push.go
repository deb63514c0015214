package collision

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// MassProperties is a mass, with its centre and the inertia about that in the linkset's frame.
type MassProperties struct {
	Mass    float32
	Center  mgl32.Vec3
	Inertia mgl32.Mat3
}

// Mass weighs any linkset from its parts, or an avatar. It fails with ErrPending, or with
// ErrNotBody if the entity has no Position.
func (s *System) Mass(e ecs.Entity) (MassProperties, error) {
	switch {
	case !s.tables.Position.Has(e):
		return MassProperties{}, ErrNotBody
	case s.tables.Avatar.Has(e):
		return MassProperties{Mass: avatarMass}, nil
	}
	weights, err := s.weigh(e)
	if err != nil || weights.total == 0 {
		return MassProperties{}, err
	}
	center, inertia := weights.balance()
	m := MassProperties{Mass: float32(weights.total), Center: narrow(center).Public()}
	for i, v := range inertia {
		m.Inertia[i] = float32(v)
	}
	return m, nil
}

func (s *System) weigh(linkset ecs.Entity) (weights scales, err error) {
	var p source
	for child := range s.tables.PartOf.Children(linkset) {
		if !s.read(child, &p) {
			continue
		}
		if weights.add(&p); p.pending {
			s.library.want(p.geometry)
			err = ErrPending
		}
	}
	return weights, err
}

// ApplyImpulse changes the velocity of a body or an avatar, and the spin of a body, at
// once. Both impulses are in region axes. For a force that lasts one tick, pass the force
// times the tick's length. It fails with ErrNotBody, ErrOutOfRange or ErrPending.
func (s *System) ApplyImpulse(e ecs.Entity, linear, angular mgl32.Vec3) error {
	return s.strike(e, vec.From(linear), vec.From(angular), nil)
}

// ApplyImpulseAt is ApplyImpulse for a blow at a point of the region.
func (s *System) ApplyImpulseAt(e ecs.Entity, impulse, point mgl32.Vec3) error {
	at := vec.From(point)
	if !at.Within(maxCoordinate) {
		return ErrOutOfRange
	}
	return s.strike(e, vec.From(impulse), vec.V3{}, &at)
}

func (s *System) strike(e ecs.Entity, linear, angular vec.V3, at *vec.V3) error {
	const maxImpulse = 1e15
	t := s.tables
	c := collider{mass: mass{inverseMass: 1}, lever: 1}
	switch {
	case !linear.Within(maxImpulse) || !angular.Within(maxImpulse):
		return ErrOutOfRange
	case s.index.isAvatar.Matches(e):
		c.inverseMass = 1.0 / avatarMass
		t.Footing.Set(e, component.Footing{})
	case s.index.isBody.Matches(e):
		weights, err := s.weigh(e)
		if err != nil {
			return err
		}
		if c.locked = t.Body.Get(e).Locked; weights.total > 0 {
			c.mass = weights.mass()
		}
	default:
		return ErrNotBody
	}
	if c.setPose(s.pose(e)); at != nil {
		angular = at.Sub(c.center).Cross(linear)
	}
	var response vec.Mat3
	c.regionInertia(&response)
	motion := s.motion(e)
	motion = limited(solver.Motion{Linear: motion.Linear.Plus(linear, c.inverseMass), Angular: motion.Angular.Add(response.Apply(angular))})
	t.Velocity.Set(e, motion.Linear.Public())
	t.AngularVelocity.Set(e, motion.Angular.Public())
	return nil
}

// force is zero for a body that has none, or one that is not finite.
func (s *System) force(e ecs.Entity) component.Force {
	if f := s.tables.Force.Get(e); f != nil && vec.From(f.Linear).Within(maxFinite) && vec.From(f.Torque).Within(maxFinite) {
		return *f
	}
	return component.Force{}
}
