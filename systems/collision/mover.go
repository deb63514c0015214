package collision

import (
	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/solver"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// A mover's box in the index covers any rotation, and its path for one to two
	// times this many seconds, or metres if that is less.
	roamSeconds = 1.5
	roamMetres  = 16
	roamMargin  = 0.25

	// A pose this far from where motion would have led was written from outside.
	jumpDistance = 0.002
	jumpRotation = 0.001
	// Keeping a rotation of unit length may change it by this much.
	stillRotation = 1e-6
)

// mover is what is kept of a solid kinematic linkset.
type mover struct {
	// roam is where the root may be before the box in the index must change.
	roam    vec.Box
	indexed bool
	// nearSleepers is set if the box in the index may hold a sleeper. Only then
	// are the last tick's pose and box kept.
	nearSleepers bool
	position     vec.V3
	rotation     vec.Quat
	box          vec.Box
}

// followMovers keeps kinematic linksets indexed and wakes what they touch.
func (s *System) followMovers() {
	x := &s.index
	if x.isBody.Count() == 0 && x.isAvatar.Count() == 0 {
		return
	}
	for table := range x.isKinematic.Tables {
		positions, velocities := vec.View(s.tables.Position.Read(table)), vec.View(s.tables.Velocity.Read(table))
		accelerations := vec.View(s.tables.Acceleration.Read(table))
		for row, e := range table.Entities() {
			id := x.proxyOf[e.Index()]
			m := &x.movers[x.proxies[id].mover]
			to := positions[row]
			from := to.Plus(meanVelocity(velocities, accelerations, row, s.tick.Step), -s.tick.Step)
			// Holds tests Min from below and Max from above, so two orders test both ends fully.
			forth, back := vec.Box{Min: from, Max: to}, vec.Box{Min: to, Max: from}
			escaped := !m.indexed || !m.roam.Holds(&forth) || !m.roam.Holds(&back)
			if m.nearSleepers {
				s.wakeAroundMover(id, m)
			}
			if escaped {
				s.reindex(id, m)
			}
		}
	}
	x.kinematics.Commit(&s.builder)
}

// meanVelocity is a kinematic row's over the tick that has just moved it.
func meanVelocity(velocities, accelerations []vec.V3, row int, step float32) vec.V3 {
	if len(accelerations) == 0 {
		return velocities[row]
	}
	return velocities[row].Plus(accelerations[row], -step/2)
}

// moverMotion is the steady motion that would have brought a mover through this tick.
func (s *System) moverMotion(e ecs.Entity) solver.Motion {
	motion := s.motion(e)
	if a := s.tables.Acceleration.Get(e); a != nil {
		motion.Linear = shortened(motion.Linear.Plus(vec.From(*a), -s.tick.Step/2), maxSpeed)
	}
	return motion
}

func (s *System) reindex(id int32, m *mover) {
	x := &s.index
	e := x.proxies[id].entity
	position, _ := s.pose(e)
	velocity := s.moverMotion(e).Linear
	// Movers that start together are given different spans, so that they do not all come back in one tick.
	ahead := min(roamSeconds, roamMetres/velocity.Len()) * (1 + float32(id%16)/16)
	m.roam = vec.Around(position, vec.Splat(roamMargin)).Swept(velocity.Scale(-s.tick.Step)).Swept(velocity.Scale(ahead))
	box := m.roam.Grow(s.reach(e) + contactMargin)
	if m.indexed {
		x.kinematics.Remove(id)
	}
	x.kinematics.Insert(id, box)

	wasNear := m.nearSleepers
	m.indexed, m.nearSleepers = true, false
	x.sleepers.Search(&box, func(*bvh.Item) { m.nearSleepers = true })
	if m.nearSleepers && !wasNear {
		// If it got here by a jump, or stands still, its own motion tells nothing.
		if s.moverMotion(e) == (solver.Motion{}) && m.box != (vec.Box{}) {
			x.disturb(s.bounds(e))
		}
		s.wakeInPath(id)
	}
	s.remember(e, m)
}

func (s *System) remember(e ecs.Entity, m *mover) {
	m.position, m.rotation = s.pose(e)
	m.box = s.bounds(e)
}

func (s *System) wakeAroundMover(id int32, m *mover) {
	e := s.index.proxies[id].entity
	position, rotation := s.pose(e)
	motion := s.moverMotion(e)
	if motion == (solver.Motion{}) && position == m.position && rotationDistance(rotation, m.rotation) < stillRotation {
		return
	}
	position, rotation = rewound(position, rotation, motion, s.tick.Step)
	box := m.box
	jumped := motion == (solver.Motion{}) ||
		position.Sub(m.position).Len() > jumpDistance || rotationDistance(rotation, m.rotation) > jumpRotation
	s.remember(e, m)
	if jumped {
		s.index.disturb(box)
		s.index.disturb(m.box)
	}
	s.wakeInPath(id)
}

// rotationDistance is about half the angle between two close rotations.
func rotationDistance(a, b vec.Quat) float32 {
	d := vec.Quat{W: a.W - b.W, X: a.X - b.X, Y: a.Y - b.Y, Z: a.Z - b.Z}
	return vec.Sqrt(d.Dot(d))
}

// wakeInPath wakes the sleepers that a mover's parts touch in this tick.
func (s *System) wakeInPath(id int32) {
	x := &s.index
	e := x.proxies[id].entity
	if s.moverMotion(e) == (solver.Motion{}) {
		return
	}
	path := s.path(e)
	var c *collider
	x.sleepers.Search(&path, func(item *bvh.Item) {
		if c == nil {
			c = s.borrow(id)
			s.rewind(c, s.tick.Step, s.tick.Step)
		}
		if sleeper := x.proxies[item.ID].collider; sleeper.solid && s.scratch[0].touches(sleeper, c, s.tick.Step) {
			s.wake(item.ID)
		}
	})
}

// path holds a mover all through this tick.
func (s *System) path(e ecs.Entity) vec.Box {
	motion := s.moverMotion(e)
	swing := min(motion.Angular.Len()*s.tick.Step, 2) * s.reach(e)
	return s.bounds(e).Grow(swing).Swept(motion.Linear.Scale(-s.tick.Step))
}

// poseCarriers puts the movers near bodies where they were at the start of this step.
func (s *System) poseCarriers() {
	for _, c := range s.colliders.carriers {
		s.rewind(c, float32(s.stepsLeft)*s.seconds, s.seconds)
	}
}

// rewind puts a mover where it was some seconds before the end of the tick, about
// to move for a span of time.
func (s *System) rewind(c *collider, seconds, span float32) {
	position, rotation := s.pose(c.entity)
	motion := s.moverMotion(c.entity)
	c.setPose(rewound(position, rotation, motion, seconds))
	c.sweep(motion, span, contactMargin/2)
}

func rewound(position vec.V3, rotation vec.Quat, motion solver.Motion, seconds float32) (vec.V3, vec.Quat) {
	return position.Plus(motion.Linear, -seconds), vec.Turn(motion.Angular, -seconds).Mul(rotation)
}
