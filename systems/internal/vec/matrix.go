package vec

// Mat3 is a matrix by columns. As a rotation, its columns are the turned axes.
type Mat3 struct{ X, Y, Z V3 }

// SetRotation makes m the matrix of a unit rotation.
func (m *Mat3) SetRotation(q Quat) { m.X, m.Y, m.Z = q.Axes() }

// Apply is m times v.
func (m *Mat3) Apply(v V3) V3 {
	return V3{
		m.X.X*v.X + m.Y.X*v.Y + m.Z.X*v.Z,
		m.X.Y*v.X + m.Y.Y*v.Y + m.Z.Y*v.Z,
		m.X.Z*v.X + m.Y.Z*v.Y + m.Z.Z*v.Z,
	}
}

// Unapply is the transpose of m times v, which undoes a rotation.
func (m *Mat3) Unapply(v V3) V3 { return V3{m.X.Dot(v), m.Y.Dot(v), m.Z.Dot(v)} }

// Extent is half the size of the axis-aligned box around a box turned by m.
func (m *Mat3) Extent(half V3) V3 {
	return m.X.Abs().Scale(half.X).Add(m.Y.Abs().Scale(half.Y)).Add(m.Z.Abs().Scale(half.Z))
}

// Column is X, Y or Z for 0, 1 or 2.
func (m *Mat3) Column(i int) V3 {
	switch i {
	case 0:
		return m.X
	case 1:
		return m.Y
	}
	return m.Z
}

// SetTurned makes m the symmetric tensor t as seen after the rotation r: r t rᵀ.
func (m *Mat3) SetTurned(t, r *Mat3) {
	m.X = r.Apply(t.Apply(V3{r.X.X, r.Y.X, r.Z.X}))
	m.Y = r.Apply(t.Apply(V3{r.X.Y, r.Y.Y, r.Z.Y}))
	m.Z = r.Apply(t.Apply(V3{r.X.Z, r.Y.Z, r.Z.Z}))
}

// Axis is X, Y or Z for 0, 1 or 2.
func (a V3) Axis(i int) float32 {
	switch i {
	case 0:
		return a.X
	case 1:
		return a.Y
	}
	return a.Z
}

// Plus is a + b times s.
func (a V3) Plus(b V3, s float32) V3 { return V3{a.X + b.X*s, a.Y + b.Y*s, a.Z + b.Z*s} }

// Swept is the box that holds b all along a move.
func (b Box) Swept(move V3) Box { return Box{b.Min.Add(move.Min(V3{})), b.Max.Add(move.Max(V3{}))} }

// Holds reports whether o lies wholly inside b.
func (b *Box) Holds(o *Box) bool {
	return b.Min.X <= o.Min.X && o.Max.X <= b.Max.X &&
		b.Min.Y <= o.Min.Y && o.Max.Y <= b.Max.Y &&
		b.Min.Z <= o.Min.Z && o.Max.Z <= b.Max.Z
}

// Mul is the product on each axis.
func (a V3) Mul(b V3) V3 { return V3{a.X * b.X, a.Y * b.Y, a.Z * b.Z} }

// Div is the quotient on each axis.
func (a V3) Div(b V3) V3 { return V3{a.X / b.X, a.Y / b.Y, a.Z / b.Z} }

// Neg is -a.
func (a V3) Neg() V3 { return V3{-a.X, -a.Y, -a.Z} }

// Unit is a at length 1, or zero if it has no direction.
func (a V3) Unit() V3 {
	if lengthSq := a.LenSq(); lengthSq > 1e-30 {
		return a.Scale(1 / Sqrt(lengthSq))
	}
	return V3{}
}

// Within reports whether every axis is a number no farther from zero than limit.
func (a V3) Within(limit float32) bool {
	return Abs(a.X) <= limit && Abs(a.Y) <= limit && Abs(a.Z) <= limit
}

// Unturned is the box that holds b after the rotation m is undone.
func (m *Mat3) Unturned(b Box) Box {
	half := b.Half()
	return Around(m.Unapply(b.Center()), V3{m.X.Abs().Dot(half), m.Y.Abs().Dot(half), m.Z.Abs().Dot(half)})
}
