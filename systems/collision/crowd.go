package collision

import (
	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// An avatar heeds at most this many others.
	maxNeighbours = 16
	// It looks this far, in metres, for what a mover may shove it against.
	maxShove = 8
)

// crowd is the avatars. Each moves by itself against the others' old places, after
// the bodies, so the order does not matter.
type crowd struct {
	awake *ecs.Filter
	// writes lists the sleeping avatars that were written.
	writes  *ecs.Tracker
	roused  []ecs.Entity
	avatars []avatar
	tree    bvh.Tree // of the awake ones, by proxy
	squads  []squad

	lookJob, walkJob func(squad, worker int)
}

// squad is one task's share of the avatars, and that task's results.
type squad struct {
	near    []pair // all by proxy
	pushes  []push
	touches []touch
	wanted  []ecs.Entity
}

// push asks that a light body move along a direction at a speed.
type push struct {
	body      *collider
	direction vec.V3
	speed     float32
}

func newAvatarFilter(t *component.Tables, more ...ecs.Kind) *ecs.Filter {
	return ecs.NewFilter(t.World, placed(t), moving(t), ecs.With(append(more, t.Avatar, t.Footing, t.Solid)...), ecs.Without(t.Body, t.Kinematic))
}

func (c *crowd) init(s *System) {
	t := s.tables
	c.awake = newAvatarFilter(t, t.Awake)
	c.writes = ecs.NewTracker(newAvatarFilter(t, t.Asleep), t.Avatar, t.Footing, t.Position, t.Velocity)
	c.lookJob, c.walkJob = s.lookAround, s.walkSquad
}

// rouse has an avatar join the tick. It stays among the sleepers until it does, so
// that bodies can find it.
func (c *crowd) rouse(avatar *collider) {
	if !avatar.stance.roused {
		avatar.stance.roused, c.roused = true, append(c.roused, avatar.entity)
	}
}

func (s *System) gatherAvatars() {
	c, x := &s.crowd, &s.index
	c.avatars = c.avatars[:0]
	for table := range c.awake.Tables {
		for _, e := range table.Entities() {
			s.addAvatar(x.find(e))
		}
	}
	for _, e := range c.writes.Drain() {
		if p := x.proxy(e); p != nil && x.isAvatar.Matches(e) && (p.state == walking || s.differs(p.collider)) {
			c.rouse(p.collider)
		}
	}
	s.gatherRoused()
	s.indexAvatars()
}

func (s *System) gatherRoused() {
	t, c := s.tables, &s.crowd
	for _, e := range c.roused {
		p := s.index.proxy(e)
		if p == nil || p.collider == nil || p.collider.stance == nil {
			continue
		}
		if p.collider.stance.roused = false; p.collider.usedAt != s.ticks {
			p.collider.rest = 0
			s.addAvatar(s.index.find(e))
			t.Asleep.QueueRemove(s.tick.Changes, e)
			t.Awake.QueueAdd(s.tick.Changes, e)
		}
	}
	c.roused = c.roused[:0]
}

func (s *System) addAvatar(id int32) {
	p := &s.index.proxies[id]
	if p.state == asleep {
		s.index.sleepers.Remove(id)
		p.state = walking
	}
	a := s.readAvatar(p.collider)
	a.sweep(solver.Motion{}, 0, contactMargin/2)
	s.scout(a.collider, a.wanted.Add(vec.V3{Z: a.velocity.Z}))
	a.usedAt, s.crowd.avatars = s.ticks, append(s.crowd.avatars, a)
}

func (s *System) indexAvatars() {
	c := &s.crowd
	c.tree.Clear()
	for i := range c.avatars {
		c.tree.Items = append(c.tree.Items, bvh.Item{Box: c.avatars[i].swept, ID: s.index.find(c.avatars[i].entity)})
	}
	s.builder.Build(&c.tree)
}

func (s *System) moveAvatars() {
	c := &s.crowd
	before := len(c.avatars)
	if s.gatherRoused(); len(c.avatars) > before {
		s.indexAvatars()
	}
	if len(c.avatars) == 0 {
		return
	}
	c.squads = resized(c.squads, (len(c.avatars)+chunkSize-1)/chunkSize)
	s.each(len(c.squads), c.lookJob)
	s.stepsLeft = 0
	for i := range c.squads {
		for _, p := range c.squads[i].near {
			if p.state.lends() {
				s.borrow(p.id)
			}
		}
	}
	s.poseCarriers()
	s.each(len(c.squads), c.walkJob)

	for i := range c.avatars {
		s.storeAvatar(&c.avatars[i])
	}
	for i := range c.squads {
		q := &c.squads[i]
		for _, p := range q.pushes {
			s.pushBody(p)
		}
		for _, e := range q.wanted {
			s.wantParts(e)
		}
		s.events.touching.seen = append(s.events.touching.seen, q.touches...)
	}
}

func (c *crowd) members(squad int) []avatar {
	return c.avatars[squad*chunkSize : min((squad+1)*chunkSize, len(c.avatars))]
}

func (s *System) pushBody(p push) {
	velocity := s.motion(p.body.entity).Linear
	if lack := p.speed - velocity.Dot(p.direction); lack > 0 {
		share := avatarMass / (avatarMass + 1/p.body.inverseMass)
		s.tables.Velocity.Set(p.body.entity, velocity.Plus(p.direction, lack*share).Public())
	}
}

func (s *System) lookAround(squad, _ int) {
	q, members, seconds := &s.crowd.squads[squad], s.crowd.members(squad), s.tick.Step
	if q.near == nil {
		q.near, q.pushes = make([]pair, 0, pairsPerBody*chunkSize), make([]push, 0, chunkSize)
	}
	q.near = q.near[:0]
	for i := range members {
		a := &members[i]
		s.ride(a)
		speed := a.wanted.Len()
		if a.intent.Gait != component.Fly && (!a.footing.OnGround || a.intent.Jump) {
			speed += a.velocity.Len() + gravity*seconds + jumpSpeed
		}
		travel := speed * seconds
		a.around = a.swept.Grow(travel + maxEscape).Swept(a.carry)
		a.around.Min.Z, a.around.Max.Z = a.around.Min.Z-stepHeight, a.around.Max.Z+stepHeight
		a.nearFrom = int32(len(q.near))
		if shove := s.findNear(a, q) * seconds; shove > skin {
			q.near, a.around = q.near[:a.nearFrom], a.around.Grow(min(shove, maxShove))
			s.findNear(a, q)
		}
		a.nearTo = int32(len(q.near))
	}
}

// findNear returns the greatest speed of what may shove the avatar.
func (s *System) findNear(a *avatar, q *squad) (fastest float32) {
	x := &s.index
	neighbours := 0
	add := func(id int32, state state) {
		if state == walking {
			if neighbours++; neighbours > maxNeighbours {
				return
			}
		}
		q.near = append(q.near, pair{id, state})
	}
	x.statics.Search(&a.around, func(item *bvh.Item) { add(item.ID, static) })
	x.kinematics.Search(&a.around, func(item *bvh.Item) {
		e := x.proxies[item.ID].entity
		if path := s.path(e); path.Overlaps(&a.around) {
			motion := s.moverMotion(e)
			fastest = max(fastest, motion.Linear.Len()+motion.Angular.Len()*s.reach(e))
			add(item.ID, kinematic)
		}
	})
	x.sleepers.Search(&a.around, func(item *bvh.Item) {
		if other := x.proxies[item.ID].collider; other.stance != nil {
			add(item.ID, walking)
		} else if other.solid {
			add(item.ID, asleep)
		}
	})
	if len(s.bodies) > 0 {
		s.broad.tree.Search(&a.around, func(item *bvh.Item) bool {
			b := &s.bodies[item.ID]
			if add(x.find(b.entity), awake); !b.light() {
				fastest = max(fastest, b.motion.Linear.Len()+b.spin*b.lever)
			}
			return true
		})
	}
	s.crowd.tree.Search(&a.around, func(item *bvh.Item) bool {
		if x.proxies[item.ID].collider != a.collider {
			add(item.ID, walking)
		}
		return neighbours < maxNeighbours
	})
	return fastest
}

func (s *System) walkSquad(squad, worker int) {
	q, members := &s.crowd.squads[squad], s.crowd.members(squad)
	q.pushes, q.touches, q.wanted = q.pushes[:0], q.touches[:0], q.wanted[:0]
	w := &s.scratch[worker].walker
	w.squad = q
	for i := range members {
		w.walk(&members[i])
	}
}
