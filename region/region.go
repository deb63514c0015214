// Package region is one simulated region: its objects, its land and its heartbeat.
//
// One goroutine owns a region: the one in [Region.Run], or whichever calls [Region.Step].
// Others reach it through [Region.Submit] and [Region.Do], whose functions run on the
// owner with a [Scene].
package region

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/collision"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/dirty"
	"github.com/heartland-sim/heartland/systems/perception"
)

// Region simulates one piece of land.
type Region struct {
	config Config
	period time.Duration
	scene  Scene
	tick   systems.Tick
	random *rand.Rand

	tables *component.Tables
	// content is each object as it came in. The tables hold what has changed since.
	content *ecs.Component[*linkset.Linkset]
	byID    map[uuid.UUID]ecs.Entity
	census  census
	estate  estate

	phases     []phase
	collision  *collision.System
	perception *perception.System
	dirty      *dirty.System
	listeners  listeners

	commands commandQueue
	paused   atomic.Bool
	// resumed wakes Run from a pause.
	resumed  chan struct{}
	beat     Beat
	dilation dilation
}

// New returns an empty region. Close frees it.
func New(config Config) (*Region, error) {
	config, err := config.completed()
	if err != nil {
		return nil, fmt.Errorf("region %q: %w", config.Name, err)
	}
	w := ecs.NewWorld()
	r := &Region{
		config:   config,
		period:   time.Duration(float64(time.Second) / config.Hz),
		tick:     systems.Tick{Step: float32(1 / config.Hz), Workers: systems.NewWorkers(config.Workers), Changes: ecs.NewBuffer(w)},
		random:   rand.New(rand.NewPCG(config.Seed, 0)),
		tables:   component.Register(w),
		content:  ecs.Register[*linkset.Linkset](w, "content"),
		byID:     map[uuid.UUID]ecs.Entity{},
		commands: newCommandQueue(),
		resumed:  make(chan struct{}, 1),
		dilation: newDilation(config.Hz),
	}
	r.scene.region = r
	r.census = newCensus(r.tables)
	r.schedule()
	return r, nil
}

// Name is the region's name. It may come from an archive, so treat it as untrusted text.
func (r *Region) Name() string { return r.config.Name }

// Size is the region's extent along X and Y, in metres.
func (r *Region) Size() (x, y int) { return r.config.SizeX, r.config.SizeY }

// Period is the simulated time of one beat, and so its budget.
func (r *Region) Period() time.Duration { return r.period }

// Edit runs a function on the region at once. Only the owner may call it, between beats:
// before Run, after it, or between calls to Step.
func (r *Region) Edit(edit func(*Scene) error) error {
	r.scene.open()
	defer r.scene.close()
	return edit(&r.scene)
}

// Close ends the workers, fails waiting commands and removes temporary files.
// Call it after Run has returned.
func (r *Region) Close() error {
	r.commands.close()
	r.tick.Workers.Close()
	return r.estate.spool.close()
}
