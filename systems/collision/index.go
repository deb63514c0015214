package collision

import (
	"slices"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

type state uint8

const (
	absent state = iota
	static
	kinematic
	trigger
	awake
	asleep  // a body or an avatar
	walking // an avatar that is not asleep
)

// lends reports whether a proxy has a collider only while something is near.
func (s state) lends() bool { return s == static || s == kinematic || s == trigger }

// proxy is what the system knows of a linkset that can collide.
type proxy struct {
	entity   ecs.Entity
	collider *collider
	mover    int32 // of a kinematic linkset
	state    state
	borrowed bool // it is listed in colliders.borrowed
	scouted  bool // its geometry has been asked for
	stirred  bool // it is listed in index.stirred
}

// index holds one box for each linkset that is not an awake body, under its proxy's number.
type index struct {
	statics, kinematics, sleepers, triggers bvh.Forest

	proxies     []proxy
	proxyOf     []int32 // by entity index; proxy 0 stands for none
	freeProxies []int32
	movers      []mover
	freeMovers  []int32
	sleepRoom   int
	unscouted   int

	isStatic, isKinematic, isBody, isAsleep, isTrigger, isAvatar *ecs.Filter
	// An edit to a linkset makes its proxy afresh. A nudge may only wake it.
	edits  [5]*ecs.Tracker
	nudges *ecs.Tracker

	// disturbed is the boxes within which sleepers have yet to be woken.
	disturbed []vec.Box
	// woken is the bodies that are awake but still in a table of sleepers.
	woken []ecs.Entity
	// stirred is the triggers that came or changed in this tick.
	stirred []int32
}

func (x *index) init(t *component.Tables) {
	x.proxies = make([]proxy, 1)
	x.isStatic = ecs.NewFilter(t.World, placed(t), ecs.With(t.Solid), ecs.Without(t.Kinematic, t.Body, t.Avatar))
	x.isKinematic = ecs.NewFilter(t.World, placed(t), moving(t), ecs.With(t.Solid, t.Kinematic), ecs.Without(t.Body, t.Avatar))
	x.isBody = ecs.NewFilter(t.World, placed(t), moving(t), ecs.With(t.Body))
	x.isAsleep = ecs.NewFilter(t.World, placed(t), moving(t), ecs.With(t.Body, t.Asleep), ecs.Without(t.Awake))
	x.isTrigger = ecs.NewFilter(t.World, placed(t), ecs.With(t.Trigger), ecs.Without(t.Solid, t.Body, t.Avatar))
	x.isAvatar = newAvatarFilter(t)
	x.edits = [...]*ecs.Tracker{
		ecs.NewTracker(x.isStatic, t.Position, t.Rotation, t.Bounds, t.ReportsContacts),
		ecs.NewTracker(x.isKinematic, t.Bounds, t.ReportsContacts),
		ecs.NewTracker(x.isBody, t.Bounds, t.Body, t.Solid, t.ReportsContacts),
		ecs.NewTracker(x.isTrigger, t.Position, t.Rotation, t.Bounds),
		ecs.NewTracker(x.isAvatar, t.ReportsContacts),
	}
	x.nudges = ecs.NewTracker(x.isAsleep, t.Position, t.Rotation, t.Velocity, t.AngularVelocity, t.Force)
}

// find returns the proxy that holds an entity's index, which may be a dead entity's.
func (x *index) find(e ecs.Entity) int32 {
	if int(e.Index()) >= len(x.proxyOf) {
		return 0
	}
	return x.proxyOf[e.Index()]
}

func (x *index) newProxy(e ecs.Entity, state state) (int32, *proxy) {
	if missing := int(e.Index()) + 1 - len(x.proxyOf); missing > 0 {
		x.proxyOf = slices.Grow(x.proxyOf, missing)[:e.Index()+1]
	}
	id := claim(&x.proxies, &x.freeProxies)
	x.proxyOf[e.Index()] = id
	p := &x.proxies[id]
	p.entity, p.state, p.scouted = e, state, false
	x.unscouted++
	return id, p
}

func claim[T any](slots *[]T, free *[]int32) int32 {
	if last := len(*free) - 1; last >= 0 {
		id := (*free)[last]
		*free = (*free)[:last]
		return id
	}
	var zero T
	*slots = append(*slots, zero)
	return int32(len(*slots) - 1)
}

// reserve spares a large load the growing of arrays by steps.
func (x *index) reserve(linksets []ecs.Entity) {
	var last uint32
	for _, e := range linksets {
		last = max(last, e.Index())
	}
	x.proxyOf = slices.Grow(x.proxyOf, max(int(last)+1-len(x.proxyOf), 0))
	x.proxies = slices.Grow(x.proxies, max(len(linksets)-len(x.proxies), 0)+1)
}

// followChanges brings the index in step with the tables.
func (s *System) followChanges() {
	x := &s.index
	for _, tracker := range x.edits {
		edited := tracker.Drain()
		x.reserve(edited)
		for _, e := range edited {
			s.refresh(e)
		}
	}
	for _, e := range x.nudges.Drain() {
		if id := x.find(e); x.proxies[id].entity == e {
			s.nudge(id)
		}
	}
	s.useArrivals()
	x.reserveSleep(x.isBody.Count() + x.isAvatar.Count())
	x.statics.Commit(&s.builder)
	x.sleepers.Commit(&s.builder)
	x.triggers.Commit(&s.builder)
}

func (s *System) refresh(e ecs.Entity) {
	x := &s.index
	old := x.find(e)
	known := x.proxies[old].entity == e
	if old != 0 && (known || s.tables.World.Alive(e)) {
		s.drop(old)
	}
	switch {
	case x.isStatic.Matches(e):
		id, _ := x.newProxy(e, static)
		box := s.bounds(e)
		x.statics.Insert(id, box)
		x.disturb(box)
	case x.isKinematic.Matches(e):
		_, p := x.newProxy(e, kinematic)
		p.mover = claim(&x.movers, &x.freeMovers)
		x.movers[p.mover] = mover{}
		x.disturb(s.bounds(e))
	case x.isTrigger.Matches(e):
		id, _ := x.newProxy(e, trigger)
		x.triggers.Insert(id, s.bounds(e))
		x.stir(id)
	case x.isAvatar.Matches(e):
		_, p := x.newProxy(e, walking)
		p.collider = s.newAvatar(e)
		x.markScouted(p)
		s.crowd.rouse(p.collider)
	case x.isBody.Matches(e):
		id, p := x.newProxy(e, awake)
		if p.collider = s.newCollider(e); !p.collider.pending {
			x.markScouted(p)
		}
		if x.isAsleep.Matches(e) {
			s.putToSleep(id)
			if known {
				s.wake(id)
			}
		}
	}
}

func (s *System) drop(id int32) {
	x := &s.index
	p := &x.proxies[id]
	switch p.state {
	case static:
		x.disturb(x.statics.Remove(id))
	case asleep:
		x.disturb(x.sleepers.Remove(id))
	case trigger:
		x.triggers.Remove(id)
	case kinematic:
		m := &x.movers[p.mover]
		if m.indexed {
			x.kinematics.Remove(id)
		}
		if m.nearSleepers {
			x.disturb(m.box)
		}
		x.freeMovers = append(x.freeMovers, p.mover)
	}
	s.colliders.release(p)
	x.markScouted(p)
	x.proxyOf[p.entity.Index()] = 0
	p.entity, p.state = ecs.Entity{}, absent
	x.freeProxies = append(x.freeProxies, id)
}

// bounds is a linkset's box in the region, from its row alone.
func (s *System) bounds(linkset ecs.Entity) vec.Box {
	position, rotation := s.pose(linkset)
	center, half := s.ownBounds(linkset)
	return vec.Enclosing(position.Add(rotation.Rotate(center)), rotation, half).Grow(contactMargin / 2)
}

func (s *System) ownBounds(linkset ecs.Entity) (center, half vec.V3) {
	bounds := s.tables.Bounds.Get(linkset)
	return boundedV3(vec.From(bounds.Center), -maxCoordinate, maxCoordinate), boundedV3(vec.From(bounds.Half), 0, maxCoordinate)
}

// reach holds a linkset however it is turned about its root.
func (s *System) reach(linkset ecs.Entity) float32 {
	center, half := s.ownBounds(linkset)
	return center.Len() + half.Len()
}
