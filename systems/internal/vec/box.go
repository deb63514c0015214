package vec

// Box is an axis-aligned box.
type Box struct{ Min, Max V3 }

// Around is the box with a centre and half its size on each axis.
func Around(center, half V3) Box { return Box{center.Sub(half), center.Add(half)} }

// Enclosing is the smallest Box that holds an oriented box.
func Enclosing(center V3, rotation Quat, half V3) Box {
	x, y, z := rotation.Axes()
	return Around(center, x.Abs().Scale(half.X).Add(y.Abs().Scale(half.Y)).Add(z.Abs().Scale(half.Z)))
}

// Grow adds a margin on every side.
func (b Box) Grow(margin float32) Box {
	return Box{b.Min.Sub(Splat(margin)), b.Max.Add(Splat(margin))}
}

// Union is the smallest box that holds both.
func (b Box) Union(o Box) Box { return Box{b.Min.Min(o.Min), b.Max.Max(o.Max)} }

// Overlaps reports whether the boxes share a point.
func (b *Box) Overlaps(o *Box) bool {
	return b.Min.X <= o.Max.X && o.Min.X <= b.Max.X &&
		b.Min.Y <= o.Max.Y && o.Min.Y <= b.Max.Y &&
		b.Min.Z <= o.Max.Z && o.Min.Z <= b.Max.Z
}

// DistanceSq is the squared distance from p to the nearest point of the box.
func (b *Box) DistanceSq(p V3) float32 {
	// (d + |d|) / 2 is max(d, 0) without a branch.
	below, above := b.Min.Sub(p), p.Sub(b.Max)
	return below.Add(below.Abs()).Add(above.Add(above.Abs())).LenSq() / 4
}

// Center is the middle of the box.
func (b Box) Center() V3 { return b.Min.Add(b.Max).Scale(0.5) }

// Half is half the size on each axis.
func (b Box) Half() V3 { return b.Max.Sub(b.Min).Scale(0.5) }

// From is the box relative to an origin.
func (b Box) From(origin V3) Box { return Box{b.Min.Sub(origin), b.Max.Sub(origin)} }
