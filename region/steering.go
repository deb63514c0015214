package region

import (
	"cmp"
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/property"
)

// maxSpeed bounds the built-in behaviours, in metres a second.
const maxSpeed = 100

// Steer sends the object towards a point, at no more than a speed and arriving no sooner
// than a time. A body or a walking avatar is steered along the ground and left to gravity.
func (o Object) Steer(target mgl32.Vec3, speed float32, soonest time.Duration) error {
	if o.recorded() {
		defer o.note("Steer", target, speed, soonest)()
	}
	if err := cmp.Or(o.embodied(), CheckPosition(target), inRange("speed", 0, maxRate, speed)); err != nil {
		return err
	}
	course := target.Sub(o.Position())
	grounded := o.grounded()
	if grounded {
		course[2] = 0
	}
	if distance := course.Len(); distance > 0 {
		course = course.Mul(min(speed/distance, 1/float32(max(soonest, o.region.period).Seconds())))
	}
	if o.region.avatars.Has(o.entity) {
		return o.walkAt(course)
	}
	if grounded {
		course[2] = o.Velocity()[2]
	}
	return o.SetVelocity(course)
}

// grounded reports whether gravity decides the object's height.
func (o Object) grounded() bool {
	if !o.Exists() {
		return false
	}
	avatar := o.region.avatars.Get(o.entity)
	return o.region.tables.Body.Has(o.entity) || avatar != nil && avatar.Gait != Fly
}

// Halt ends what Steer began.
func (o Object) Halt() error { return o.Steer(o.Position(), 0, 0) }

// distanceTo ignores height for an object that cannot choose its own.
func (o Object) distanceTo(target mgl32.Vec3) float32 {
	course := target.Sub(o.Position())
	if o.grounded() {
		course[2] = 0
	}
	return course.Len()
}

// The built-in behaviours pass over Steer's errors: an object with no body simply stays put.

func halt[S any](self Self, _ *S) { _ = self.Halt() }

// WanderState is the state of [Wander].
type WanderState struct {
	Speed float32
	// Radius keeps it near Home. Zero lets it roam the region.
	Radius float32
	// Home is where the object was created, if unset.
	Home   mgl32.Vec3
	Target mgl32.Vec3
	// Patience is the seconds left before it gives up on Target.
	Patience float32
}

const steerInterval = 500 * time.Millisecond

// steerAgain sets the timer for the next correction, and returns how far off that is.
// A body needs one in every beat, or friction would stop it in between.
func steerAgain(self Self) time.Duration {
	interval := max(steerInterval, self.region.period)
	if self.Spawned() && self.region.tables.Body.Has(self.entity) {
		interval = self.region.period
	}
	self.After("steer", interval)
	return interval
}

// Wander is the behaviour "wander": it walks to one random spot after another.
var Wander = &Behaviour[WanderState]{
	Name: "wander", Default: WanderState{Speed: 1.5, Radius: 20}, Destroy: halt[WanderState],
	Check: func(w *WanderState) error {
		return cmp.Or(inRange("speed", 0, maxSpeed, w.Speed), inRange("radius", 0, MaxSize, w.Radius),
			inRange("home", -maxCoordinate, maxCoordinate, w.Home[:]...), inRange("target", -maxCoordinate, maxCoordinate, w.Target[:]...))
	},
	Create: func(self Self, w *WanderState) {
		w.Home = cmp.Or(w.Home, self.Position())
		// At a random phase, so that a crowd does not think in the same beat.
		self.After("steer", time.Duration(self.Scene().Random().Int64N(int64(steerInterval))))
	},
	Timer: func(self Self, w *WanderState, _ string) {
		interval := steerAgain(self)
		if !self.Spawned() {
			return
		}
		s, at := self.Scene(), self.Position()
		if w.Patience -= float32(interval.Seconds()); w.Patience <= 0 || math.Hypot(float64(at[0]-w.Target[0]), float64(at[1]-w.Target[1])) < 0.5 {
			w.pickTarget(s, at)
		}
		// The next stride ends as high above the ground as it began.
		stride := w.Target.Vec2().Sub(at.Vec2())
		if length := w.Speed * float32(interval.Seconds()); stride.Len() > length {
			stride = stride.Mul(length / stride.Len())
		}
		next := at.Add(stride.Vec3(0))
		next[2] += s.GroundHeight(next[0], next[1]) - s.GroundHeight(at[0], at[1])
		_ = self.Steer(next, w.Speed, interval)
	},
}

func (w *WanderState) pickTarget(s *Scene, at mgl32.Vec3) {
	centre, radius := w.Home, w.Radius
	if radius == 0 {
		centre, radius = at, 40
	}
	sin, cos := math.Sincos(2 * math.Pi * s.Random().Float64())
	reach := float64(radius) * math.Sqrt(s.Random().Float64())
	sizeX, sizeY := s.region.Size()
	x, y := centre[0]+float32(reach*cos), centre[1]+float32(reach*sin)
	w.Target = mgl32.Vec3{min(max(x, 1), float32(sizeX-1)), min(max(y, 1), float32(sizeY-1)), at[2]}
	w.Patience = 1 + w.Target.Sub(at).Len()/max(w.Speed, 0.1)
}

// FollowState is the state of [Follow].
type FollowState struct {
	Target property.Ref
	Speed  float32
	// Distance is how near it comes.
	Distance float32
}

// Follow is the behaviour "follow": it keeps near another object, and waits while that is not in the world.
var Follow = &Behaviour[FollowState]{
	Name: "follow", Default: FollowState{Speed: 3, Distance: 2}, Destroy: halt[FollowState],
	Check: func(f *FollowState) error {
		return cmp.Or(inRange("speed", 0, maxSpeed, f.Speed), inRange("distance", 0, MaxSize, f.Distance))
	},
	Create: func(self Self, _ *FollowState) { self.SubscribeTick() },
	Tick: func(self Self, f *FollowState) {
		target := self.Scene().Resolve(f.Target)
		gap := self.distanceTo(target.Position()) - f.Distance
		if !target.Spawned() || gap < 0.01 {
			_ = self.Halt()
			return
		}
		_ = self.Steer(target.Position(), min(f.Speed, gap/float32(self.region.period.Seconds())), 0)
	},
}

// PatrolState is the state of [Patrol].
type PatrolState struct {
	Points []mgl32.Vec3
	Speed  float32
	// Next is the point that it is heading for.
	Next uint32
}

// Patrol is the behaviour "patrol": it visits points in turn, round and round.
var Patrol = &Behaviour[PatrolState]{
	Name: "patrol", Default: PatrolState{Speed: 1.5}, Destroy: halt[PatrolState],
	Check: func(p *PatrolState) (err error) {
		for _, point := range p.Points {
			err = cmp.Or(err, inRange("points", -maxCoordinate, maxCoordinate, point[:]...))
		}
		return cmp.Or(err, inRange("speed", 0, maxSpeed, p.Speed))
	},
	Create: func(self Self, _ *PatrolState) { self.After("steer", 0) },
	Timer: func(self Self, p *PatrolState, _ string) {
		interval := steerAgain(self)
		if len(p.Points) == 0 {
			_ = self.Halt()
			return
		}
		count := uint32(len(p.Points))
		if p.Next %= count; self.distanceTo(p.Points[p.Next]) < 0.25+p.Speed*float32(self.region.period.Seconds()) {
			p.Next = (p.Next + 1) % count
		}
		_ = self.Steer(p.Points[p.Next], p.Speed, interval)
	},
}
