package region

import (
	"fmt"
	"slices"

	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/collision"
	"github.com/heartland-sim/heartland/systems/dirty"
	"github.com/heartland-sim/heartland/systems/kinematics"
	"github.com/heartland-sim/heartland/systems/perception"
)

// The built-in phases of a beat, in order.
const (
	PhaseCommands   = "commands"
	PhaseBehaviours = "behaviours"
	PhaseKinematics = "kinematics"
	PhaseCollision  = "collision"
	PhasePerception = "perception"
	PhaseDirty      = "dirty"
	PhasePublish    = "publish"
)

type phase struct {
	*label
	system systems.System
}

func (r *Region) newPhase(name string, system systems.System) phase {
	return phase{newLabel(r.config.Name, name), system}
}

type systemFunc func() (entities int)

func (f systemFunc) Run(*systems.Tick) int { return f() }

// schedule is the one place where the order of a beat is written.
func (r *Region) schedule() {
	c := r.config
	r.collision = collision.New(r.tables, collision.Config{Width: c.SizeX, Depth: c.SizeY, Heights: r.estate.heights(r)})
	r.kinematics = kinematics.New(r.tables)
	r.carrier = kinematics.NewCarrier(r.tables)
	r.perception = perception.New(r.tables, max(c.SizeX, c.SizeY))
	r.dirty = dirty.New(r.tables)
	r.phases = []phase{
		r.newPhase(PhaseCommands, systemFunc(r.runCommands)),
		r.newPhase(PhaseBehaviours, systemFunc(r.runBehaviours)),
		r.newPhase(PhaseKinematics, systemFunc(r.move)),
		r.newPhase(PhaseCollision, systemFunc(r.collide)),
		r.newPhase(PhasePerception, systemFunc(r.perceive)),
		r.newPhase(PhaseDirty, r.dirty),
		r.newPhase(PhasePublish, systemFunc(r.publish)),
	}
	r.flight.init(r)
}

func (r *Region) runBehaviours() int {
	visited := r.retryDeletions() + r.expire() + r.runTimers() + r.tickSubscribers()
	r.onHeartbeat.tell(r, &r.scene)
	return visited + len(r.onHeartbeat)
}

func (r *Region) move() int {
	r.followPaths()
	return r.kinematics.Run(&r.tick)
}

func (r *Region) collide() int {
	entities := r.collision.Run(&r.tick) + r.carrier.Run(&r.tick)
	r.border.cross(r)
	r.geometries.buildWanted(r)
	r.geometries.sweep(r)
	return entities
}

func (r *Region) perceive() int {
	r.displaced = r.displaced[:0]
	r.directory.ageDeparted()
	return r.perception.Run(&r.tick)
}

func (r *Region) publish() int {
	changes, events := r.dirty.Changes(), r.perception.Events()
	r.tellColliders()
	r.tellPerceivers(events)
	r.onChanges.tell(r, changes)
	r.applyChanges()
	r.watches.publish(r)
	r.views.publish(r)
	r.saver.flushIfDue(r)
	return len(changes) + len(events)
}

// guardedSystem is a plug-in's system. One that panics is not run again.
type guardedSystem struct {
	region   *Region
	name     string
	system   systems.System
	disabled bool
}

func (g *guardedSystem) Run(tick *systems.Tick) (entities int) {
	if g.disabled {
		return 0
	}
	err := guarded(func() error { entities = g.system.Run(tick); return nil })
	if g.disabled = err != nil; g.disabled {
		g.region.logPanic("a system panicked and was disabled", err, "system", g.name)
	}
	return entities
}

// AddSystemBefore runs a system in every beat from the next on, just before the named
// phase or system. Its own name, which must be new, labels its metrics.
func (s *Scene) AddSystemBefore(next, name string, system systems.System) error {
	return s.owner().addSystem(next, 0, s.region.newPhase(name, system))
}

// AddSystemAfter is [Scene.AddSystemBefore] for just after the named phase or system.
func (s *Scene) AddSystemAfter(previous, name string, system systems.System) error {
	return s.owner().addSystem(previous, 1, s.region.newPhase(name, system))
}

// Systems names the phases and the added systems, in run order.
func (s *Scene) Systems() (names []string) {
	for _, p := range s.owner().phases {
		names = append(names, p.name)
	}
	return names
}

func (r *Region) addSystem(neighbour string, offset int, added phase) error {
	find := func(name string) int {
		return slices.IndexFunc(r.phases, func(p phase) bool { return p.name == name })
	}
	at := find(neighbour)
	if at < 0 {
		return fmt.Errorf("system %q: there is no phase or system %q", added.name, neighbour)
	}
	if find(added.name) >= 0 {
		return fmt.Errorf("system %q: the name is taken", added.name)
	}
	added.system = &guardedSystem{region: r, name: added.name, system: added.system}
	// A new slice, since a beat may be ranging over the old one.
	r.phases = slices.Insert(slices.Clone(r.phases), at+offset, added)
	return nil
}
