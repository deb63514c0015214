package collision

import (
	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	avatarMass = 80
	// An avatar pushes a body of up to this mass, and is pushed by a heavier one.
	maxPushedMass = 40

	minAvatarRadius, maxAvatarRadius = 0.05, 4
	maxAvatarHeight                  = 16
	avatarFriction                   = 0.3

	jumpSpeed    = 5.5 // metres a second
	maxFallSpeed = 54
	// A platform that moved this many metres more than its speed explains was put elsewhere.
	maxPlatformJump = 1
)

// stance is what is kept of an avatar between ticks.
type stance struct {
	// platform is the moving linkset that it stood on, and that one's pose then.
	platform         ecs.Entity
	platformRoot     vec.V3
	platformRotation vec.Quat
	// hanging is how long it has stayed near hangsAt with nothing to stand on, in seconds.
	hanging float32
	hangsAt vec.V3
	// trapped is how long it has been inside something, in seconds.
	trapped float32
	roused  bool // it is listed in crowd.roused
	held    bool // it waited for geometry in its last tick
}

// avatar is an awake avatar for the length of a tick. Its collider stays where it
// was until all have moved.
type avatar struct {
	*collider
	intent   component.Avatar
	footing  component.Footing
	start    vec.V3
	position vec.V3
	facing   vec.Quat
	velocity vec.V3
	// wanted is the velocity that its intent asks for.
	wanted vec.V3
	// carry and yaw are what its platform did to it in this tick.
	carry vec.V3
	yaw   vec.Quat
	// around holds all that it can touch in this tick, which is listed in its squad.
	around           vec.Box
	nearFrom, nearTo int32
	// atEdge says that an edge stopped it, and leaving that it heads through an open one.
	atEdge, leaving bool
}

func (c *collider) light() bool { return c.inverseMass*maxPushedMass >= 1 }

func capsuleOf(a *component.Avatar) shape.Solid {
	radius, height := a.Radius, a.Height
	if !(radius > 0) {
		radius = component.AvatarRadius
	}
	if !(height > 0) {
		height = component.AvatarHeight
	}
	radius = bounded(radius, minAvatarRadius, maxAvatarRadius)
	height = bounded(height, 2*radius, maxAvatarHeight)
	return shape.Solid{Kind: shape.Capsule, Axes: shape.Upright, Half: vec.V3{X: radius, Y: radius, Z: height / 2}}
}

func (s *System) newAvatar(e ecs.Entity) *collider {
	c := s.colliders.take(1)
	c.entity, c.solid, c.reports, c.stance, c.locked = e, true, s.tables.ReportsContacts.Has(e), &stance{}, allAxes
	c.parts = append(c.parts, part{friction: avatarFriction})
	position, _ := s.pose(e)
	c.setPose(position, vec.Quat{W: 1})
	return c
}

// differs reports whether the tables hold anything for a resting avatar to act on.
func (s *System) differs(c *collider) bool {
	intent := s.tables.Avatar.Get(c.entity)
	position, _ := s.pose(c.entity)
	return position != c.root || capsuleOf(intent).Half != c.parts[0].Half || s.motion(c.entity).Linear != (vec.V3{}) ||
		intent.Jump || wantedVelocity(intent) != (vec.V3{}) || intent.Gait != component.Fly && !s.tables.Footing.Get(c.entity).OnGround
}

func wantedVelocity(intent *component.Avatar) vec.V3 {
	direction := shortened(vec.V3{X: intent.Direction[0], Y: intent.Direction[1]}, 1)
	switch intent.Gait {
	case component.Run:
		return direction.Scale(component.RunSpeed)
	case component.Fly:
		return direction.Scale(component.FlySpeed).Add(vec.V3{Z: bounded(intent.Climb, -1, 1) * component.ClimbSpeed})
	}
	return direction.Scale(component.WalkSpeed)
}

func (s *System) readAvatar(c *collider) avatar {
	t, e := s.tables, c.entity
	a := avatar{collider: c, intent: *t.Avatar.Get(e), footing: *t.Footing.Get(e), velocity: s.motion(e).Linear}
	if capsule := capsuleOf(&a.intent); capsule.Half != c.parts[0].Half {
		c.parts[0].Solid, c.radius = capsule, 0
		c.measure(&s.builder)
	}
	if c.follow(vec.From(*t.Position.Get(e)), c.rotation) {
		c.stance.platform = ecs.Entity{}
	}
	a.start, a.position, a.wanted = c.root, c.root, wantedVelocity(&a.intent)
	a.facing = unitRotation(vec.FromQuat(*t.Rotation.Get(e)))
	return a
}

// ride finds how far an avatar's platform has taken it.
func (s *System) ride(a *avatar) {
	a.carry, a.yaw = vec.V3{}, vec.Quat{W: 1}
	st := a.stance
	if p := s.index.proxy(st.platform); p == nil || p.state == static || p.state == trigger || !a.footing.OnGround {
		return
	}
	root, rotation := s.pose(st.platform)
	arm, carry, turn := a.start.Sub(st.platformRoot), root.Sub(st.platformRoot), vec.Quat{W: 1}
	arm.Z -= a.parts[0].Half.Z
	if rotation != st.platformRotation {
		turn = rotation.Mul(st.platformRotation.Inverse()).Unit()
		carry = carry.Add(turn.Rotate(arm).Sub(arm))
	}
	motion := s.motion(st.platform)
	if carry.Len() < maxPlatformJump+2*s.tick.Step*(motion.Linear.Len()+motion.Angular.Len()*arm.Len()) {
		a.carry, a.yaw = carry, unitRotation(vec.Quat{W: turn.W, Z: turn.Z}).Unit()
	}
}

func (s *System) storeAvatar(a *avatar) {
	t, e, st := s.tables, a.entity, a.stance
	if st.held {
		a.rest = 0
		return
	}
	a.setPose(a.position, a.rotation)
	t.Position.Set(e, a.position.Public())
	t.Velocity.Set(e, a.velocity.Public())
	if *t.Footing.Get(e) != a.footing {
		t.Footing.Set(e, a.footing)
	}
	var spin vec.V3
	if a.yaw.Z != 0 {
		spin.Z = 2 * a.yaw.Z * a.yaw.W / s.tick.Step
		a.facing = a.yaw.Mul(a.facing).Unit()
	}
	if a.facing != vec.FromQuat(*t.Rotation.Get(e)) {
		t.Rotation.Set(e, a.facing.Public())
	}
	if spin != vec.From(*t.AngularVelocity.Get(e)) {
		t.AngularVelocity.Set(e, spin.Public())
	}
	if a.intent.Jump {
		t.Avatar.Mut(e).Jump = false
	}
	if a.atEdge {
		s.edges.note(e)
	}
	if a.leaving && !s.edges.inside(vec.V3{X: a.position.X, Y: a.position.Y}) {
		s.edges.passing = append(s.edges.passing, e)
	}
	st.platform = ecs.Entity{}
	if p := s.index.proxy(a.footing.On); p != nil && p.state != static {
		st.platform = a.footing.On
		st.platformRoot, st.platformRotation = s.pose(st.platform)
	}

	a.rest += s.tick.Step
	if !st.platform.IsZero() || a.velocity != (vec.V3{}) || a.wanted != (vec.V3{}) || !a.footing.OnGround && a.intent.Gait != component.Fly {
		a.rest = 0
	}
	if a.rest >= sleepSeconds && !s.noSleep {
		s.putToSleep(s.index.find(e))
		t.Awake.QueueRemove(s.tick.Changes, e)
		t.Asleep.QueueAdd(s.tick.Changes, e)
	}
}
