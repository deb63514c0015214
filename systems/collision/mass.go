package collision

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// This share of the sum of a body's moments is added to each. A needle's moments
	// would otherwise differ by more than float32 can carry through a rotation.
	inertiaFloor = 1e-4
	// A body whose moments differ by less than this share keeps its spin axis.
	evenInertia = 1e-3
)

// mass is zero for what is not a body.
type mass struct {
	centroid                vec.V3 // relative to the root, in the linkset's frame
	inverseMass             float32
	inverseInertia, inertia vec.Mat3
	lopsided                bool
}

// bulk is how a solid fills space.
type bulk struct {
	volume float64
	center mgl64.Vec3
	spread mgl64.Mat3 // the covariance of its points
}

// scales adds up the parts of a linkset.
type scales struct {
	total  float64
	first  mgl64.Vec3
	second mgl64.Mat3
}

func (w *scales) add(p *source) {
	frame := mgl64.Mat3FromCols(widen(p.Axes.X), widen(p.Axes.Y), widen(p.Axes.Z))
	var b bulk
	if p.shared == nil {
		volume, spread := p.Moments()
		b = bulk{volume: float64(volume), spread: mgl64.Diag3(widen(spread))}
	} else {
		size := widen(p.Half.Scale(2))
		b, frame = p.shared.bulk, frame.Mul3(mgl64.Diag3(size))
		b.volume *= size[0] * size[1] * size[2]
	}
	weight, center := b.volume*float64(p.density)/100, widen(p.Center).Add(frame.Mul3x1(b.center))
	w.total, w.first = w.total+weight, w.first.Add(center.Mul(weight))
	w.second = w.second.Add(frame.Mul3(b.spread).Mul3(frame.Transpose()).Add(center.OuterProd3(center)).Mul(weight))
}

// balance returns the centre of mass and the inertia about it.
func (w *scales) balance() (mgl64.Vec3, mgl64.Mat3) {
	center := w.first.Mul(1 / w.total)
	spread := w.second.Sub(center.OuterProd3(center).Mul(w.total))
	return center, mgl64.Ident3().Mul(spread.Trace()).Sub(spread)
}

func (w *scales) mass() mass {
	center, inertia := w.balance()
	// At unit scale, because Inv takes a small determinant for zero. A speck far from
	// its root can lose all its inertia to rounding.
	trace := max(inertia.Trace(), 1e-9*w.total)
	unit := inertia.Mul(1 / trace).Add(mgl64.Ident3().Mul(inertiaFloor))
	m := mass{centroid: narrow(center), inverseMass: float32(1 / w.total)}
	m.inertia, m.inverseInertia = narrowMatrix(unit.Mul(trace)), narrowMatrix(unit.Inv().Mul(1/trace))
	for _, v := range unit.Sub(mgl64.Ident3().Mul(unit.Trace() / 3)) {
		m.lopsided = m.lopsided || math.Abs(v) > evenInertia
	}
	return m
}

func narrowMatrix(m mgl64.Mat3) vec.Mat3 {
	x, y, z := m.Cols()
	return vec.Mat3{X: narrow(x), Y: narrow(y), Z: narrow(z)}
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
