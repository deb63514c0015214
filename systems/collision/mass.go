package collision

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	minDensity, maxDensity = 0.01, 1e6
	// This share of the sum of a body's moments is added to each. A needle's moments
	// would otherwise differ by more than float32 can carry through a rotation.
	inertiaFloor = 1e-4
	// A body with no solid part rests on the ground as a ball of this radius that cannot roll.
	standInRadius = 0.05
)

// mass is zero for what is not a body.
type mass struct {
	centroid       vec.V3 // relative to the root, in the linkset's frame
	inverseMass    float32
	inverseInertia vec.Mat3
}

// weigh works out the mass, and moves the collider's frame to the centre of it.
func (c *collider) weigh() {
	if len(c.parts) == 0 {
		c.parts = append(c.parts, part{Solid: shape.Solid{Kind: shape.Sphere, Half: vec.Splat(standInRadius)}, friction: 1})
		c.inverseMass, c.solid, c.locked = 1, false, allAxes
		return
	}
	var total float64
	var moment mgl64.Vec3
	for i := range c.parts {
		weight := c.parts[i].weight()
		total, moment = total+weight, moment.Add(widen(c.parts[i].Center).Mul(weight))
	}
	c.centroid, c.inverseMass = narrow(moment.Mul(1/total)), float32(1/total)

	var inertia mgl64.Mat3
	for i := range c.parts {
		p := &c.parts[i]
		p.Center = p.Center.Sub(c.centroid)
		offset, gyration := widen(p.Center), p.Gyration()
		tensor := mgl64.Ident3().Mul(offset.LenSqr()).Sub(offset.OuterProd3(offset))
		for k := range 3 {
			axis := widen(p.Axes.Column(k))
			tensor = tensor.Add(axis.OuterProd3(axis).Mul(float64(gyration.Axis(k))))
		}
		inertia = inertia.Add(tensor.Mul(p.weight()))
	}
	// At unit scale, because Inv takes a small determinant for zero.
	scale := 1 / inertia.Trace()
	x, y, z := inertia.Mul(scale).Add(mgl64.Ident3().Mul(inertiaFloor)).Inv().Mul(scale).Cols()
	c.inverseInertia = vec.Mat3{X: narrow(x), Y: narrow(y), Z: narrow(z)}
}

func (p *part) weight() float64 {
	return float64(p.Volume()) * float64(max(minDensity, min(p.density, maxDensity))) / 100
}

func widen(v vec.V3) mgl64.Vec3  { return mgl64.Vec3{float64(v.X), float64(v.Y), float64(v.Z)} }
func narrow(v mgl64.Vec3) vec.V3 { return vec.V3{X: float32(v[0]), Y: float32(v[1]), Z: float32(v[2])} }

const allAxes = component.AxisX | component.AxisY | component.AxisZ

// cannotTurn reports whether all axes are locked.
func (c *collider) cannotTurn() bool { return c.locked&allAxes == allAxes }

// regionInertia writes the inverse inertia in region axes, less what locks take away.
func (c *collider) regionInertia(out *vec.Mat3) {
	if c.cannotTurn() {
		*out = vec.Mat3{}
		return
	}
	if c.lever == 0 {
		*out = c.inverseInertia
	} else {
		out.SetTurned(&c.inverseInertia, &c.axes)
	}
	if c.locked == 0 {
		return
	}
	for k := range 3 {
		// The lock answers with whatever torque cancels the spin about its axis.
		if column := out.Column(k); c.locked&(1<<k) != 0 && column.Axis(k) > 0 {
			share := column.Scale(-1 / column.Axis(k))
			out.X, out.Y, out.Z = out.X.Plus(share, column.X), out.Y.Plus(share, column.Y), out.Z.Plus(share, column.Z)
		}
	}
}

// unlocked is what the locks leave of a spin.
func (c *collider) unlocked(spin vec.V3) vec.V3 {
	if c.locked&component.AxisX != 0 {
		spin.X = 0
	}
	if c.locked&component.AxisY != 0 {
		spin.Y = 0
	}
	if c.locked&component.AxisZ != 0 {
		spin.Z = 0
	}
	return spin
}
