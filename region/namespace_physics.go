package region

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
)

// physicsValues is the keys of physics. Those of material are read from the root part and
// set on every part.
type physicsValues struct {
	Physical, Phantom, VolumeDetect, DieAtEdge, Temporary  bool
	Velocity, AngularVelocity, Acceleration, Force, Torque mgl32.Vec3
	Buoyancy, Gravity                                      float32
	LockedAxes                                             [3]bool
	Material, ShapeType                                    string
	Density, Friction, Restitution                         float32
	// Asleep cannot be set.
	Asleep bool
}

var (
	materialNames  = []string{"stone", "metal", "glass", "wood", "flesh", "plastic", "rubber", "light"}
	shapeTypeNames = []string{"prim", "none", "convex"}
	axisLocks      = [...]linkset.AxisLocks{linkset.LockX, linkset.LockY, linkset.LockZ}
)

type physicsNamespace struct{ plain }

func (physicsNamespace) needs() []string   { return []string{worldName} }
func (physicsNamespace) has(o Object) bool { return o.HasBody() }

func (v *physicsValues) flags() map[linkset.Flags]*bool {
	return map[linkset.Flags]*bool{
		linkset.FlagPhysical: &v.Physical, linkset.FlagPhantom: &v.Phantom, linkset.FlagVolumeDetect: &v.VolumeDetect,
		linkset.FlagDieAtEdge: &v.DieAtEdge, linkset.FlagTemporary: &v.Temporary,
	}
}

func nameAt(names []string, at int, otherwise string) string {
	if at < len(names) {
		return names[at]
	}
	return otherwise
}

func readPhysics(o Object, body *linkset.Linkset) physicsValues {
	root := &body.Parts[0]
	v := physicsValues{
		Velocity: body.Velocity, AngularVelocity: body.AngularVelocity, Acceleration: body.Acceleration,
		Buoyancy: body.Buoyancy, Gravity: root.GravityModifier,
		Material: nameAt(materialNames, int(root.Material), "wood"), ShapeType: nameAt(shapeTypeNames, int(root.PhysicsShape), "prim"),
		Density: root.Density, Friction: root.Friction, Restitution: root.Restitution,
		Asleep: !o.IsZero() && o.region.tables.Asleep.Has(o.entity),
	}
	v.Force, v.Torque = forceOf(body)
	for flag, set := range v.flags() {
		*set = body.Flags&flag != 0
	}
	for axis, lock := range axisLocks {
		v.LockedAxes[axis] = body.AxisLocks&lock != 0
	}
	return v
}

func (physicsNamespace) values(o Object) (property.Map, error) {
	return marshalMap(property.Marshal, readPhysics(o, o.simulated()))
}

func (physicsNamespace) prepare(d *draft, values property.Map) error {
	body := d.editBody()
	was := readPhysics(d.object, body)
	now := was
	if err := property.Unmarshal(values, &now); err != nil {
		return err
	}
	if err := now.check(&was); err != nil {
		return err
	}
	if was.Physical && !now.Physical && now.Velocity == was.Velocity && now.AngularVelocity == was.AngularVelocity {
		// Otherwise it would sail on, with nothing to stop it.
		now.Velocity, now.AngularVelocity, now.Acceleration = mgl32.Vec3{}, mgl32.Vec3{}, mgl32.Vec3{}
	}
	body.Velocity, body.AngularVelocity, body.Acceleration = now.Velocity, now.AngularVelocity, now.Acceleration

	flags, locks := body.Flags, body.AxisLocks
	for flag, set := range now.flags() {
		flags = withBit(flags, flag, *set)
	}
	for axis, lock := range axisLocks {
		locks = withBit(locks, lock, now.LockedAxes[axis])
	}
	if flags != body.Flags || locks != body.AxisLocks || now.Buoyancy != was.Buoyancy {
		d.editParts()
		body.Flags, body.AxisLocks, body.Buoyancy = flags, locks, now.Buoyancy
	}
	prepareMaterial(d, &now, values)
	if now.Force == was.Force && now.Torque == was.Torque {
		return nil
	}
	return editDetails(d.editParts()[:1], func(details *linkset.Details) { details.Force, details.Torque = now.Force, now.Torque })
}

func withBit[Bits ~uint8 | ~uint32](bits, bit Bits, set bool) Bits {
	if set {
		return bits | bit
	}
	return bits &^ bit
}

func (v *physicsValues) check(was *physicsValues) error {
	switch {
	case v.Asleep != was.Asleep:
		return property.Errorf("asleep", "cannot be set")
	case !slices.Contains(materialNames, v.Material):
		return property.Errorf("material", "choose from %s", strings.Join(materialNames, ", "))
	case v.ShapeType != was.ShapeType && v.ShapeType != "prim" && v.ShapeType != "convex":
		return property.Errorf("shape_type", "choose from prim, convex; a root cannot be none, so set phantom for that")
	}
	return cmp.Or(
		inRange("velocity", -maxRate, maxRate, v.Velocity[:]...),
		inRange("angular_velocity", -maxRate, maxRate, v.AngularVelocity[:]...),
		inRange("acceleration", -maxRate, maxRate, v.Acceleration[:]...),
		inRange("buoyancy", -maxBuoyancy, maxBuoyancy, v.Buoyancy), inRange("gravity", minGravity, maxGravity, v.Gravity),
		inRange("density", minDensity, maxDensity, v.Density), inRange("friction", 0, maxFriction, v.Friction),
		inRange("restitution", 0, 1, v.Restitution),
		inRange("force", -maxForce, maxForce, v.Force[:]...), inRange("torque", -maxForce, maxForce, v.Torque[:]...),
	)
}

func prepareMaterial(d *draft, now *physicsValues, values property.Map) {
	// The material comes first, since it brings a friction and a restitution with it.
	for _, edit := range []struct {
		key   string
		apply func(*linkset.Part)
	}{
		{"material", func(p *linkset.Part) { p.SetMaterial(linkset.Material(slices.Index(materialNames, now.Material))) }},
		{"density", func(p *linkset.Part) { p.Density = now.Density }},
		{"friction", func(p *linkset.Part) { p.Friction = now.Friction }},
		{"restitution", func(p *linkset.Part) { p.Restitution = now.Restitution }},
		{"gravity", func(p *linkset.Part) { p.GravityModifier = now.Gravity }},
		{"shape_type", func(p *linkset.Part) {
			p.PhysicsShape = linkset.PhysicsShape(slices.Index(shapeTypeNames, now.ShapeType))
		}},
	} {
		if _, given := values[edit.key]; given {
			for parts, i := d.editParts(), 0; i < len(parts); i++ {
				edit.apply(&parts[i])
			}
		}
	}
}
