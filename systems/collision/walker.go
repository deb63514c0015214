package collision

import (
	"math"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// An avatar's capsule floats: it starts at the knee, and a small square foot is lowered
// from there to find the floor. Steps and stairs then need no case of their own, and
// nothing slides while it stands.

const (
	stepHeight = 0.5
	// A light body is stepped on only if it is this low. Otherwise it is pushed.
	ankleHeight = 0.1
	// walkable is the cosine of the steepest slope to stand on, 50 degrees.
	walkable = 0.642
	// skin is the gap that the capsule keeps.
	skin = 0.01
	// maxEscape is how far an avatar is moved out of an overlap in a tick.
	maxEscape = 0.3
	// A move is made in strides of about this many metres, and in slices of time.
	strideLength, maxStrides = 0.3, 64
	sliceSeconds             = 0.1
	// airControl is the acceleration that an intent has in the air.
	airControl = 10
	// Nothing in free flight stays this near one place for this long. What does is wedged, and may jump.
	wedgedMetres, wedgedSeconds = 0.05, 0.35
)

// walker moves one avatar at a time. Places are relative to where its foot was at the
// start of the tick.
type walker struct {
	system *System
	squad  *squad
	*avatar
	origin, foot vec.V3
	// low and high are where the edges of the region let the foot go.
	low, high vec.V3
	// impact is its velocity before anything stopped it.
	impact           vec.V3
	grounded, flying bool
	surroundings
}

func (w *walker) walk(a *avatar) {
	seconds, half := w.system.tick.Step, a.parts[0].Half
	w.avatar, w.origin, w.foot = a, a.start.Sub(vec.V3{Z: half.Z}), vec.V3{}
	if a.stance.held = !w.survey(); a.stance.held {
		return
	}
	e := &w.system.edges
	w.low = vec.V3{X: half.X, Y: half.X, Z: -maxFinite}.Sub(a.start).Min(vec.V3{})
	w.high = vec.V3{X: e.width - half.X, Y: e.depth - half.X, Z: component.Ceiling - edgeInset}.Sub(a.start).Max(vec.V3{})
	w.flying = a.intent.Gait == component.Fly
	w.grounded = a.footing.OnGround && !w.flying
	if w.flying {
		a.velocity = a.wanted
	} else if w.grounded {
		a.velocity = a.wanted.Plus(a.carry, 1/seconds)
	}
	if a.intent.Jump && !w.flying && (w.grounded || a.stance.hanging > wedgedSeconds) {
		w.grounded, a.footing = false, component.Footing{}
		a.velocity.Z = max(a.velocity.Z, 0) + jumpSpeed
		a.carry = vec.V3{} // its velocity has the platform's in it
	}
	w.impact = a.velocity
	w.giveWay()
	w.openWay(seconds)

	slices := int(math.Ceil(float64(seconds / sliceSeconds)))
	for range slices {
		w.travel(seconds/float32(slices), 1/float32(slices))
	}

	if w.grounded && w.foot.LenSq() < 1e-8 { // rounding must not add up to creeping
		w.foot = vec.V3{}
	}
	a.position = a.start.Add(w.foot)
	if a.stance.hanging += seconds; w.grounded || w.flying || a.position.Sub(a.stance.hangsAt).Len() > wedgedMetres {
		a.stance.hanging, a.stance.hangsAt = 0, a.position
	}
	if w.grounded || w.flying || a.stance.hanging > wedgedSeconds {
		a.velocity = a.position.Sub(a.start).Scale(1 / seconds)
	}
}

// openWay lifts the bounds on the sides where the avatar is about to go through an open edge or corner.
func (w *walker) openWay(seconds float32) {
	e, radius, heading := &w.system.edges, w.parts[0].Half.X, w.velocity.Add(w.wanted.Scale(0.01))
	// ahead is where the front of the capsule will be on an axis, if that is past the edge that it heads for.
	ahead := func(at, speed, size float32) (float32, bool) {
		if front := at + speed*seconds + float32(math.Copysign(float64(radius), float64(speed))); speed < 0 && front < 0 || speed > 0 && front >= size {
			return front, true
		}
		return 0, false
	}
	x, outX := ahead(w.start.X, heading.X, e.width)
	y, outY := ahead(w.start.Y, heading.Y, e.depth)
	if !outX && !outY {
		return
	}
	if !outX || !outY || !e.leadsOut(vec.V3{X: x, Y: y}) {
		outX = outX && e.leadsOut(vec.V3{X: x, Y: bounded(w.start.Y, 0, e.depth-radius)})
		outY = outY && !outX && e.leadsOut(vec.V3{X: bounded(w.start.X, 0, e.width-radius), Y: y})
	}
	if outX {
		w.low.X, w.high.X = -maxFinite, maxFinite
	}
	if outY {
		w.low.Y, w.high.Y = -maxFinite, maxFinite
	}
	w.leaving = outX || outY
}

// travel makes a share of the tick's own move.
func (w *walker) travel(seconds, share float32) {
	move := w.wanted.Scale(seconds)
	if !w.grounded && !w.flying {
		move = w.fall(seconds)
	}
	move = w.avoidOthers(move, share)
	strides := min(1+int(horizontal(move).Len()/strideLength), maxStrides)
	for range strides {
		w.stride(move.Scale(1 / float32(strides)))
	}
}

// fall returns the move of an avatar that is in the air or sliding.
func (w *walker) fall(seconds float32) vec.V3 {
	before, slope := w.velocity, vec.From(w.footing.Normal)
	if w.wanted != (vec.V3{}) {
		steer := shortened(w.wanted.Sub(horizontal(before)), airControl*seconds)
		w.velocity = before.Add(clipped(steer, horizontal(slope).Unit()))
	}
	w.velocity.Z = max(w.velocity.Z-gravity*seconds, -maxFallSpeed)
	w.velocity = shortened(clipped(w.velocity, slope), maxSpeed)
	w.impact = w.velocity
	return before.Add(w.velocity).Scale(seconds / 2)
}

// stride makes a short move, or what it can of it, and finds the floor there.
func (w *walker) stride(move vec.V3) {
	from := w.foot
	for try := 0; ; try++ {
		to := w.slide(from, move, w.grounded, nil)
		var drop float32
		if w.grounded {
			drop = stepHeight
		} else if move.Z <= 0 {
			drop = skin
		}
		floor, found := w.floorAt(to, drop)
		steep := floor.normal.Z < walkable
		if !found || steep && floor.height < to.Z-skin {
			w.foot, w.grounded, w.footing = to, false, component.Footing{}
			return
		}
		climb := floor.height - max(from.Z, to.Z)
		tooHigh := steep && climb > skin/10 || climb > stepHeight+ankleHeight
		if !tooHigh && w.hasHeadroom(to, floor.height-to.Z) || horizontal(move) == (vec.V3{}) {
			w.land(to, floor, steep)
			return
		}
		// It goes along the foot of what it cannot climb, or else not at all.
		wall := horizontal(floor.normal).Unit()
		if try > 0 || wall.Dot(move) >= 0 {
			wall, move = horizontal(move).Unit().Neg(), vec.V3{Z: move.Z}
		}
		move, w.velocity = clipped(move, wall), clipped(w.velocity, wall)
	}
}

func (w *walker) land(at vec.V3, floor floor, steep bool) {
	w.foot = vec.V3{X: at.X, Y: at.Y, Z: floor.height}
	w.note(floor.on, w.foot, floor.normal)
	if !w.grounded && !w.flying && !steep && w.velocity.Z > 0 {
		return // it has cleared a ledge on the way up
	}
	w.footing = component.Footing{Normal: floor.normal.Public(), OnGround: !steep}
	if floor.on != nil {
		w.footing.On = floor.on.entity
	}
	if w.grounded = !steep && !w.flying; steep {
		w.velocity = clipped(w.velocity, floor.normal)
	} else if w.velocity.Z < 0 {
		w.velocity.Z = 0
	}
}

// avoidOthers lets an avatar close half its gap to each other one in a tick. As the
// other does the same, they never overlap, and an overlap is undone.
func (w *walker) avoidOthers(move vec.V3, share float32) vec.V3 {
	for pass := range min(len(w.others), 3) {
		for i := range w.others {
			o := &w.others[i]
			if excess := -o.away.Dot(move) - max(o.gap/2, -maxEscape/2)*share; excess > 0 {
				if move = move.Plus(o.away, excess); pass == 0 && o.gap < 4*skin {
					w.note(o.collider, w.foot.Add(vec.V3{Z: w.parts[0].Half.Z}).Plus(o.away, -w.parts[0].Half.X), o.away)
				}
			}
		}
	}
	return move
}

// note records a touch, if anyone asks. The terrain is nil.
func (w *walker) note(other *collider, point, normal vec.V3) {
	if !w.reports && (other == nil || !other.reports) {
		return
	}
	var entity ecs.Entity
	point, closing := point.Add(w.origin), w.impact.Neg()
	if other != nil {
		entity, closing = other.entity, closing.Add(other.velocityAt(point))
	}
	w.squad.touches = append(w.squad.touches, newTouch(w.entity, entity, point, normal, normal.Dot(closing), true))
}

func horizontal(v vec.V3) vec.V3 { return vec.V3{X: v.X, Y: v.Y} }

// clipped is v without any part of it that goes against a unit normal.
func clipped(v, normal vec.V3) vec.V3 { return v.Plus(normal, -min(v.Dot(normal), 0)) }
