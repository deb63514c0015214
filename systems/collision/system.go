// Package collision moves bodies under gravity and contacts, walks avatars, answers
// queries, and keeps all that moves within the region.
// It follows the tables by itself: callers only write
// components. docs/physics.md describes its behaviour and its limits.
package collision

import (
	"fmt"
	"math"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/solver"
)

const (
	stepsPerSecond = 55
	// Fewer tasks than this are not worth handing to other workers.
	minParallelTasks = 4
)

// Config describes a region.
type Config struct {
	// Width and Depth are the region's size along X and Y, in metres.
	Width, Depth int
	// Heights is the ground: Width*Depth finite samples a metre apart, in rows from
	// the south-west. Beyond them the edge heights continue. The system keeps the
	// slice, which must not change, and never writes to it.
	Heights []float32
	// NoSleep keeps every body awake.
	NoSleep bool
}

// Stats describes the last step of the last tick.
type Stats struct {
	// AwakeBodies counts those still awake after it.
	AwakeBodies int
	// Pairs counts the pairs of linksets near enough to be tested.
	Pairs int
	// Contacts counts the patches where parts touch, or nearly touch, each other or the ground.
	Contacts int
	// MeanPenetration and WorstPenetration are the depths, in metres, of the
	// contacts that overlap.
	MeanPenetration, WorstPenetration float32
}

// System is the collision phase of one region. Only the world's owner may call its
// methods, and all but Run between ticks.
type System struct {
	tables  *component.Tables
	ground  *shape.Heightfield
	noSleep bool
	stats   Stats

	edges     edges
	index     index
	colliders colliders
	builder   bvh.Builder
	solver    *solver.Solver
	library   library
	crowd     crowd
	events    events
	finders   [2]finder // of what is solid, and of what is not

	awake *ecs.Filter
	// bodies is the rows of the awake tables in order, then those woken in this tick.
	bodies   []body
	chunks   []chunk
	broad    broadPhase
	restless []bool // by island

	// contacts holds each chunk's contacts of this step and of the one before,
	// by the parity of step. They, the events' ledgers and what colliders remember are the
	// only state that cannot be rebuilt from the tables.
	contacts [2][][]solver.Contact
	step     uint64

	// What the jobs of the step in hand need to know.
	tick      *systems.Tick
	ticks     uint64
	seconds   float32 // of one step
	stepsLeft int     // in the tick, this one included
	scratch   []narrowPhase
	jobs      struct{ begin, markOwners, findPairs, findWakers, findContacts, integrate func(chunk, worker int) }
}

// New returns the system for a world. It panics if config.Heights has the wrong length.
func New(tables *component.Tables, config Config) *System {
	if config.Width < 1 || config.Depth < 1 || len(config.Heights) != config.Width*config.Depth {
		panic(fmt.Sprintf("collision: a %d by %d m region needs one height a square metre, not %d in all",
			config.Width, config.Depth, len(config.Heights)))
	}
	s := &System{
		tables:  tables,
		ground:  shape.NewHeightfield(config.Width, config.Depth, config.Heights),
		noSleep: config.NoSleep,
		solver:  solver.New(),
		awake:   ecs.NewFilter(tables.World, placed(tables), moving(tables), ecs.With(tables.Body, tables.Awake)),
	}
	s.edges.init(tables, s.ground, config)
	s.index.init(tables)
	s.crowd.init(s)
	s.events.init(tables)
	s.colliders.borrowed = make([]int32, 0, chunkSize)
	s.reserveScratch(1)
	s.jobs.begin, s.jobs.markOwners, s.jobs.findPairs = s.begin, s.markOwners, s.findPairs
	s.jobs.findWakers, s.jobs.findContacts, s.jobs.integrate = s.findWakers, s.findContacts, s.integrate
	return s
}

func placed(t *component.Tables) ecs.Condition {
	return ecs.With(t.Spawned, t.Position, t.Rotation, t.Bounds)
}

func moving(t *component.Tables) ecs.Condition { return ecs.With(t.Velocity, t.AngularVelocity) }

// Stats describes the last tick.
func (s *System) Stats() Stats { return s.stats }

// Run advances the bodies and then the avatars by one tick. It returns the number of
// those that are awake, and of kinematic linksets.
func (s *System) Run(tick *systems.Tick) int {
	steps := max(1, int(math.Ceil(float64(tick.Step)*stepsPerSecond-0.25)))
	s.tick, s.seconds, s.stats = tick, tick.Step/float32(steps), Stats{}
	s.ticks++
	s.reserveScratch(tick.Workers.Count())

	kinematics := s.edges.stopKinematics(tick)
	s.followChanges()
	s.followMovers()
	s.events.begin()
	s.wakeDisturbed()
	s.gatherAvatars()
	s.gatherBodies()
	tick.Lap(StageIndex)
	if len(s.bodies) > 0 && s.seconds > 0 {
		for n := range steps {
			s.stepsLeft = steps - n
			s.advance(n)
		}
		s.countContacts()
		s.sleepIslands()
		s.storeBodies()
		tick.Lap(StageIntegrate)
	}
	if s.seconds > 0 {
		if s.moveAvatars(); len(s.crowd.avatars) > 0 {
			tick.Lap(StageAvatars)
		}
		s.reportEvents()
	}
	s.evictColliders()
	s.dropIdleFinders()
	return kinematics + len(s.bodies) + len(s.crowd.avatars)
}

func (s *System) reserveScratch(workers int) {
	const obstacles = 256
	for len(s.scratch) < workers {
		s.scratch = append(s.scratch, narrowPhase{})
		w := &s.scratch[len(s.scratch)-1].walker
		w.system, w.obstacles = s, make([]obstacle, 0, obstacles)
	}
}

// advance is step n of a tick.
func (s *System) advance(n int) {
	s.step++
	s.broad.afresh = n%stepsPerRebuild == 0
	s.poseCarriers()
	s.eachChunk(s.jobs.begin)
	s.updatePairs()
	s.wakeTouched()
	s.tick.Lap(StageBroad)
	s.eachChunk(s.jobs.findContacts)
	s.holdBodies()
	s.tick.Lap(StageNarrow)
	s.solver.Solve(s.contacts[s.step&1][:len(s.chunks)], s.seconds, s.tick.Workers)
	s.tick.Lap(StageSolver)
	s.eachChunk(s.jobs.integrate)
	s.catchTunnellers()
	s.tick.Lap(StageIntegrate)
}

func (s *System) eachChunk(job func(chunk, worker int)) { s.each(len(s.chunks), job) }

// each runs the tasks of chunkSize bodies or avatars.
func (s *System) each(tasks int, job func(task, worker int)) {
	if tasks >= minParallelTasks {
		s.tick.Workers.Each(tasks, job)
		return
	}
	for task := range tasks {
		job(task, 0)
	}
}

func (s *System) countContacts() {
	var overlaps int
	for i := range s.chunks {
		c := &s.chunks[i]
		s.stats.Pairs += c.tally.pairs
		s.stats.Contacts += len(s.contacts[s.step&1][i])
		s.stats.MeanPenetration += c.tally.depth
		s.stats.WorstPenetration = max(s.stats.WorstPenetration, c.tally.worst)
		overlaps += c.tally.overlaps
	}
	s.stats.MeanPenetration /= float32(max(overlaps, 1))
}
