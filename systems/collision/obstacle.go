package collision

import (
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	maxSlides = 4
	// An avatar that has been inside things for this long may walk through them.
	trapSeconds = 1
	// Convex pieces stand in for a mesh that is within this many metres of them.
	pieceTolerance = 0.05
	// What the capsule lands on with a normal more upright than this is under the foot.
	underfoot = 0.9
)

// surroundings is what is near one avatar.
type surroundings struct {
	obstacles []obstacle
	others    []neighbour
	room      [maxNeighbours]neighbour
}

// obstacle is a convex solid or a triangle.
type obstacle struct {
	shape.Solid
	box vec.Box
	of  *collider
	// clearance is how high above the foot the capsule starts for it.
	clearance float32
}

// neighbour is another avatar at about the same height.
type neighbour struct {
	*collider
	away vec.V3
	gap  float32
}

// floor is what a foot rests on. It is the terrain if on is nil.
type floor struct {
	height float32
	normal vec.V3
	on     *collider
}

// survey lists the surroundings. It reports false if geometry is missing there.
func (w *walker) survey() (complete bool) {
	w.obstacles, w.others, complete = w.obstacles[:0], w.room[:0], true
	half := w.parts[0].Half
	for _, p := range w.squad.near[w.nearFrom:w.nearTo] {
		c := w.system.index.proxies[p.id].collider
		if p.state == walking {
			w.heed(c)
			continue
		}
		o := obstacle{of: c, clearance: min(stepHeight, 2*(half.Z-half.X))}
		if c.light() {
			o.clearance = min(o.clearance, ankleHeight)
		}
		near := w.around
		if c.motion != (solver.Motion{}) {
			near = near.Swept(w.drift(c))
		}
		c.partsNear(near.From(c.center), func(k int32) bool {
			var solid shape.Solid
			c.place(&c.parts[k], c.center.Sub(w.origin), &solid)
			switch box, local := solid.Bounds(), near.From(w.origin); {
			case !box.Overlaps(&local):
			case c.parts[k].pending:
				complete, w.squad.wanted = false, append(w.squad.wanted, c.entity)
			case solid.Kind == shape.Surface:
				solid.EachPiece(local, pieceTolerance, &o.Solid, func() {
					o.box = o.Bounds()
					w.obstacles = append(w.obstacles, o)
				})
			default:
				o.Solid, o.box = solid, box
				w.obstacles = append(w.obstacles, o)
			}
			return complete
		})
	}
	return complete
}

func (w *walker) heed(other *collider) {
	apart, reach := w.start.Sub(other.center), w.parts[0].Half.Add(other.parts[0].Half)
	if vec.Abs(apart.Z) > reach.Z-skin {
		return
	}
	n := neighbour{other, horizontal(apart).Unit(), horizontal(apart).Len() - reach.X}
	if n.away == (vec.V3{}) {
		// Two at one point part in a direction that is theirs alone.
		mine, theirs := w.entity.Index(), other.entity.Index()
		n.away = vec.Turn(vec.V3{Z: 2.4}, float32((mine+theirs)%1024)).Rotate(vec.V3{X: 1})
		if mine < theirs {
			n.away = n.away.Neg()
		}
	}
	w.others = append(w.others, n)
}

// drift is how far a linkset has moved in this tick where the avatar is.
func (w *walker) drift(c *collider) vec.V3 { return c.velocityAt(w.start).Scale(w.system.tick.Step) }

func (w *walker) capsule(foot vec.V3, clearance float32) shape.Solid {
	capsule := w.parts[0].Solid
	capsule.Center = vec.V3{X: foot.X, Y: foot.Y, Z: foot.Z + capsule.Half.Z + clearance/2}
	capsule.Half.Z -= clearance / 2
	return capsule
}

// boxAt holds the whole avatar and its skin.
func (w *walker) boxAt(foot vec.V3) vec.Box {
	half := w.parts[0].Half
	return vec.Around(foot.Add(vec.V3{Z: half.Z}), half).Grow(skin)
}

// sweep returns the first obstacle in the way, if any.
func (w *walker) sweep(from, move vec.V3, ignored *collider) (first *obstacle, meeting shape.Meeting) {
	path := w.boxAt(from).Swept(move)
	for i := range w.obstacles {
		o := &w.obstacles[i]
		if o.of == ignored || !o.box.Overlaps(&path) || o.box.Max.Z < path.Min.Z+o.clearance {
			continue
		}
		capsule := w.capsule(from, o.clearance)
		if m, met := shape.Sweep(&capsule, &o.Solid, move, skin); met && (first == nil || m.Share < meeting.Share) {
			first, meeting = o, m
		}
	}
	return first, meeting
}

// slide returns where a move ends when it goes along what it meets. A level one takes
// every obstacle for an upright wall.
func (w *walker) slide(from, move vec.V3, level bool, ignored *collider) vec.V3 {
	var last vec.V3
	for n := 0; n < maxSlides && move.LenSq() > 1e-10; n++ {
		o, m := w.sweep(from, move, ignored)
		if o == nil {
			from = from.Add(move)
			break
		}
		from, move = from.Plus(move, m.Share), move.Scale(1-m.Share)
		w.strike(o, from, m.Normal)
		normal := m.Normal
		if level {
			normal = horizontal(normal).Unit()
		} else if normal.Z > underfoot && move.Z < 0 {
			move.Z = 0
			continue
		}
		w.velocity = clipped(w.velocity, normal)
		if move = clipped(move, normal); move.Dot(last) < 0 {
			crease := normal.Cross(last).Unit()
			move = crease.Scale(crease.Dot(move))
		}
		last = normal
	}
	held := from.Max(w.low).Min(w.high)
	if held != from {
		w.velocity, w.atEdge = clipped(w.velocity, held.Sub(from).Unit()), true
	}
	return held
}

func (w *walker) strike(o *obstacle, foot, normal vec.V3) {
	capsule := w.capsule(foot, o.clearance)
	w.note(o.of, capsule.Center.Plus(vec.V3{Z: capsule.Half.X - capsule.Half.Z}, normal.Z).Plus(normal, -capsule.Half.X), normal)
	if direction := horizontal(normal).Unit().Neg(); o.of.light() && direction.Dot(w.impact) > 0 {
		w.squad.pushes = append(w.squad.pushes, push{o.of, direction, direction.Dot(w.impact)})
	}
}

func (w *walker) hasHeadroom(foot vec.V3, rise float32) bool {
	if rise < skin/2 {
		return true
	}
	o, m := w.sweep(foot, vec.V3{Z: rise}, nil)
	return o == nil || (1-m.Share)*rise < skin/2
}

// floorAt returns the highest floor under the capsule, down to drop below the foot.
func (w *walker) floorAt(foot vec.V3, drop float32) (best floor, found bool) {
	best.height, best.normal = w.system.ground.Surface(w.origin.X+foot.X, w.origin.Y+foot.Y)
	best.height -= w.origin.Z
	if found = best.height >= foot.Z-drop; !found {
		best.height = foot.Z - drop
	}
	// The sole starts inside the capsule, so that it is clear of all that the capsule is.
	radius := w.parts[0].Half.X
	sole := shape.Solid{Axes: shape.Upright, Half: vec.V3{X: radius / 2, Y: radius / 2, Z: radius / 4}}
	for i := range w.obstacles {
		o := &w.obstacles[i]
		top := foot.Z + o.clearance + radius/2
		sole.Center = vec.V3{X: foot.X, Y: foot.Y, Z: top + sole.Half.Z}
		move := vec.V3{Z: best.height - top}
		if path := vec.Around(sole.Center, sole.Half).Swept(move); move.Z >= 0 || !o.box.Overlaps(&path) {
			continue
		}
		if m, met := shape.Sweep(&sole, &o.Solid, move, 0); met && m.Share > 0 {
			best, found = floor{top + m.Share*move.Z, m.Normal, o.of}, true
		}
	}
	return best, found
}

// giveWay moves the avatar with its platform, ahead of what moved into it, and out of overlaps.
func (w *walker) giveWay() {
	var platform *collider
	if p := w.system.index.proxy(w.stance.platform); p != nil && w.carry != (vec.V3{}) {
		platform = p.collider
		w.foot = w.slide(w.foot, w.carry, false, platform)
	}
	escape, trapped := float32(maxEscape), false
	for i := range w.obstacles {
		o := &w.obstacles[i]
		if o.of.motion != (solver.Motion{}) && o.of != platform && !o.of.light() {
			// Seen from the obstacle, the avatar came from where the obstacle went.
			drift := w.drift(o.of).Sub(w.carry)
			capsule := w.capsule(w.foot.Add(drift), o.clearance)
			if m, met := shape.Sweep(&capsule, &o.Solid, drift.Neg(), skin); met {
				w.yield(o, m.Normal, min(m.Normal.Dot(drift)*(1-m.Share), maxShove))
			}
		}
		if box := w.boxAt(w.foot); !o.box.Overlaps(&box) || o.box.Max.Z < w.foot.Z+o.clearance {
			continue
		}
		capsule := w.capsule(w.foot, o.clearance)
		gap, normal := shape.Separation(&capsule, &o.Solid, 0)
		if gap >= 0 {
			continue
		}
		if trapped = true; w.stance.trapped > trapSeconds && w.wanted != (vec.V3{}) {
			o.box = vec.Box{Min: vec.Splat(maxFinite), Max: vec.Splat(maxFinite)}
			continue
		}
		distance := min(skin-gap, escape)
		if w.grounded && normal.Z < 0 { // there is no way out through the floor
			normal = horizontal(normal).Unit()
		}
		escape -= distance
		w.yield(o, normal, distance)
	}
	if w.stance.trapped += w.system.tick.Step; !trapped {
		w.stance.trapped = 0
	}
}

func (w *walker) yield(o *obstacle, normal vec.V3, distance float32) {
	w.strike(o, w.foot, normal)
	w.foot = w.slide(w.foot, normal.Scale(distance), false, o.of)
}
