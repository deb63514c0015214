package archive

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// Placement is OpenSimulator's options for where content goes. In order: it is turned, cut to the
// bounding box, moved so that the box's corner is at x, y = 0, and displaced. The zero value moves
// and drops nothing; with any field set, what lies outside the box or the target is dropped.
type Placement struct {
	// Rotation is in degrees, anticlockwise seen from above.
	Rotation float64
	// RotationCenter is by default the middle of the source region.
	RotationCenter *mgl32.Vec3
	// BoundingOrigin is by default 0, 0, -100.
	BoundingOrigin *mgl32.Vec3
	// BoundingSize is by default the target's size and 50100 m high. An X or Y that is not
	// positive, or is larger than the target's, is the target's.
	BoundingSize *mgl32.Vec3
	Displacement mgl32.Vec3
	// Crop applies the default box where no other field is set.
	Crop bool
}

// The heights between which a region can hold objects.
const lowest, highest = -100, 50000

// Active reports whether the placement may move or drop anything.
func (p Placement) Active() bool {
	p.RotationCenter = nil
	return p != Placement{}
}

// Placer applies a [Placement] between two regions. It is safe for concurrent use.
type Placer struct {
	active                       bool
	source, target               Size
	origin, size, displacement   mgl32.Vec3
	sine, cosine, pivotX, pivotY float64
	turn                         mgl32.Quat
}

// Between returns the placer from a region of one size into a region of another.
func (p Placement) Between(source, target Size) *Placer {
	const mostDegrees = 359
	radians := min(max(p.Rotation, -mostDegrees), mostDegrees) * math.Pi / 180
	placer := &Placer{
		active: p.Active(), source: source, target: target, displacement: p.Displacement,
		origin: mgl32.Vec3{2: lowest}, size: mgl32.Vec3{2: highest - lowest},
		pivotX: float64(source.X) / 2, pivotY: float64(source.Y) / 2,
		turn: mgl32.Quat{W: float32(math.Cos(radians / 2)), V: mgl32.Vec3{2: float32(math.Sin(radians / 2))}},
	}
	if placer.sine, placer.cosine = math.Sincos(radians); math.Mod(p.Rotation, 90) == 0 && math.Abs(p.Rotation) < mostDegrees {
		placer.sine, placer.cosine = math.Round(placer.sine), math.Round(placer.cosine)
	}
	if p.RotationCenter != nil {
		placer.pivotX, placer.pivotY = float64(p.RotationCenter[0]), float64(p.RotationCenter[1])
	}
	if p.BoundingOrigin != nil {
		placer.origin = *p.BoundingOrigin
	}
	if p.BoundingSize != nil {
		placer.size = *p.BoundingSize
	}
	for axis, most := range [2]float32{float32(target.X), float32(target.Y)} {
		if placer.size[axis] <= 0 || placer.size[axis] > most {
			placer.size[axis] = most
		}
	}
	return placer
}

// rotate turns a point by the rotation if direction is 1, and back if it is -1.
func (p *Placer) rotate(x, y, direction float64) (float64, float64) {
	x, y, sine := x-p.pivotX, y-p.pivotY, p.sine*direction
	return p.pivotX + x*p.cosine - y*sine, p.pivotY + x*sine + y*p.cosine
}

func within(point, origin, size mgl32.Vec3) bool {
	for axis, v := range point {
		if !(v >= origin[axis] && v < origin[axis]+size[axis]) {
			return false
		}
	}
	return true
}

func (p *Placer) point(at mgl32.Vec3) (_ mgl32.Vec3, kept bool) {
	if p.cosine != 1 {
		x, y := p.rotate(float64(at[0]), float64(at[1]), 1)
		at[0], at[1] = float32(x), float32(y)
	}
	kept = within(at, p.origin, p.size)
	at = at.Sub(mgl32.Vec3{p.origin[0], p.origin[1]}).Add(p.displacement)
	return at, kept && (p.displacement == mgl32.Vec3{} || p.target.Holds(at))
}

// Holds reports whether a point is inside a region of this size, at a height of -100 to 50000 m.
func (s Size) Holds(point mgl32.Vec3) bool {
	return within(point, mgl32.Vec3{2: lowest}, mgl32.Vec3{float32(s.X), float32(s.Y), highest - lowest})
}

// Linkset moves l and reports whether it is kept; if not, l is unchanged. Objects that are not in
// the world are always kept. As in OpenSimulator, velocities and keyframes stay as they are.
func (p *Placer) Linkset(l *linkset.Linkset) (kept bool) {
	if !p.active || len(l.Parts) == 0 {
		return true
	}
	position, kept := p.point(l.Position)
	if !kept && !l.Despawned {
		return false
	}
	if l.Position = position; p.cosine != 1 {
		l.Rotation = p.turn.Mul(l.Rotation)
	}
	return true
}

// eachCell visits the cells of the target that come from a source of the given size, both counted
// in squares of cell metres, with the index of each and of its nearest source.
func (p *Placer) eachCell(cell float64, source, target Size, visit func(to, from int)) {
	floor := func(metres float32) float64 { return math.Floor(float64(metres)/cell) * cell }
	originX, originY, shiftX, shiftY := floor(p.origin[0]), floor(p.origin[1]), floor(p.displacement[0]), floor(p.displacement[1])
	for row := range target.Y {
		for column := range target.X {
			x, y := float64(column)*cell-shiftX, float64(row)*cell-shiftY
			if x < 0 || y < 0 || x >= float64(p.size[0]) || y >= float64(p.size[1]) {
				continue
			}
			x, y = p.rotate(x+originX+cell/2, y+originY+cell/2, -1)
			if x, y = x/cell, y/cell; x >= 0 && y >= 0 && x < float64(source.X) && y < float64(source.Y) {
				visit(row*target.X+column, int(y)*source.X+int(x))
			}
		}
	}
}

// FlatHeight is the height of a new region's ground.
const FlatHeight = 21

// Terrain returns the target's terrain with incoming placed on it, and changes neither. A nil
// existing is flat. Where incoming does not reach or is not finite, existing
// shows. If nothing is to be moved or resized, the result is incoming itself.
func (p *Placer) Terrain(incoming, existing *terrain.Heightmap) *terrain.Heightmap {
	if !p.active && p.target == (Size{incoming.Width, incoming.Height}) {
		return incoming
	}
	merged := &terrain.Heightmap{Width: p.target.X, Height: p.target.Y, Samples: slices.Repeat([]float32{FlatHeight}, p.target.X*p.target.Y)}
	if existing != nil {
		Placement{}.Between(p.target, p.target).paste(existing, merged)
	}
	p.paste(incoming, merged)
	return merged
}

func (p *Placer) paste(from, onto *terrain.Heightmap) {
	p.eachCell(1, Size{from.Width, from.Height}, Size{onto.Width, onto.Height}, func(to, source int) {
		if height := from.Samples[source]; math.Abs(float64(height)) <= math.MaxFloat32 {
			onto.Samples[to] = height + p.displacement[2]
		}
	})
}
