// Package region is one simulated region: its objects, its land and its heartbeat.
//
// One goroutine owns a region: the one in [Region.Run], or whichever calls [Region.Step].
// Others reach it through [Region.Submit], [Region.Do] and [Region.Commit], whose functions
// run on the owner with a [Scene]. Plug-ins describe themselves to a [Catalog].
package region

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/internal/imprint"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/collision"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/dirty"
	"github.com/heartland-sim/heartland/systems/kinematics"
	"github.com/heartland-sim/heartland/systems/perception"
)

// Region simulates one piece of land.
type Region struct {
	_      imprint.Handle
	config Config
	period time.Duration
	scene  Scene
	tick   systems.Tick
	// clock is simulated time.
	clock  time.Duration
	starts uint64
	source rand.PCG
	random *rand.Rand
	// chatter limits the log lines that could come for every object.
	chatter *rate.Limiter

	tables *component.Tables
	columns
	directory  directory
	bindings   map[string]*binding
	namespaces []*binding // in the order in which they become ready
	estate     estate
	data       map[dataKey]string

	phases     []phase
	collision  *collision.System
	kinematics *kinematics.System
	carrier    *kinematics.Carrier
	perception *perception.System
	dirty      *dirty.System
	census     census
	geometries geometries
	// sitters lists who has sat on each seat. Their mounts say who still does.
	sitters map[ecs.Entity][]Object

	events      [eventKinds]listeners[Event]
	onHeartbeat listeners[*Scene]
	onChanges   listeners[[]dirty.Change]
	onBeat      listeners[*Beat]
	watches     watches
	nesting     int
	// colliding is the event being told, kept here so that it need not be allocated.
	colliding Collision

	pending []pendingObject
	doomed  []Object
	timers  timerQueue
	// displaced is the objects placed since perception last indexed them.
	displaced           []ecs.Entity
	scratch, candidates []ecs.Entity

	saver     saver
	loads     map[ecs.Entity]*load
	accessors accessorPool
	// importing is the import whose objects are on their way in.
	importing *adoption
	// parked holds the unloaded objects of a region that has no store, by key.
	parked map[int64]*linkset.Linkset

	commands commandQueue
	jobs     jobs
	// repeatable has each beat wait for the jobs that were begun before it.
	repeatable bool
	paused     atomic.Bool
	// resumed wakes Run from a pause.
	resumed  chan struct{}
	beat     Beat
	dilation dilation
	closing  func() error

	flight  flight
	journal journal
	views   views
	border  border
}

// columns is the components that the region keeps beside those of the systems.
type columns struct {
	headers    *ecs.Component[header]
	content    *ecs.Component[*linkset.Linkset]
	traits     *ecs.Component[traits]
	behaviours *ecs.Component[[]*attachment]
	leftovers  *ecs.Component[Values]
	avatars    *ecs.Component[avatarState]
	paths      *ecs.Component[pathState]
	expiries   *ecs.Component[time.Duration]
	tree       *ecs.Relation

	persistent, unloaded, holder, ticking, attentive, farsighted, watched, playing *ecs.Tag
	subscribers, lookouts, players, temporaries                                    *ecs.Filter
}

func registerColumns(tables *component.Tables) columns {
	w := tables.World
	c := columns{
		headers: ecs.Register[header](w, "header"), content: ecs.Register[*linkset.Linkset](w, "content"),
		traits: ecs.Register[traits](w, "traits"), behaviours: ecs.Register[[]*attachment](w, "behaviours"),
		leftovers: ecs.Register[Values](w, "leftovers"), tree: ecs.RegisterRelation(w, "tree"),
		avatars: ecs.Register[avatarState](w, "avatar_state"), paths: ecs.Register[pathState](w, "path"),
		expiries: ecs.Register[time.Duration](w, "expiry"), playing: ecs.RegisterTag(w, "playing"),
		persistent: ecs.RegisterTag(w, "persistent"), unloaded: ecs.RegisterTag(w, "unloaded"), holder: ecs.RegisterTag(w, "holder"),
		ticking: ecs.RegisterTag(w, "ticking"), attentive: ecs.RegisterTag(w, "attentive"), watched: ecs.RegisterTag(w, "watched"),
	}
	c.farsighted = ecs.RegisterTag(w, "farsighted")
	c.lookouts = ecs.NewFilter(w, ecs.With(c.farsighted, tables.Spawned, tables.Sight))
	c.subscribers = ecs.NewFilter(w, ecs.With(c.ticking))
	c.players = ecs.NewFilter(w, ecs.With(c.playing, c.paths, tables.Spawned))
	c.temporaries = ecs.NewFilter(w, ecs.With(c.expiries, tables.Spawned))
	return c
}

// New returns a region with what its store holds, if it has one. Close frees it; if New
// fails, it closes the store itself.
func New(config Config) (*Region, error) {
	config, err := config.completed()
	w := ecs.NewWorld()
	tables := component.Register(w)
	r := &Region{
		config: config, tables: tables, columns: registerColumns(tables), sitters: map[ecs.Entity][]Object{}, chatter: rate.NewLimiter(1, 10),
		bindings: map[string]*binding{}, data: map[dataKey]string{}, loads: map[ecs.Entity]*load{}, parked: map[int64]*linkset.Linkset{},
		commands: newCommandQueue(), jobs: jobs{finished: make(chan struct{}, 1)}, resumed: make(chan struct{}, 1),
	}
	r.scene.region, r.closing = r, sync.OnceValue(r.close)
	r.directory.init()
	if err == nil {
		r.period, r.dilation = time.Duration(float64(time.Second)/config.Hz), newDilation(config.Hz)
		r.tick = systems.Tick{Step: float32(1 / config.Hz), Workers: systems.NewWorkers(config.Workers), Changes: ecs.NewBuffer(w)}
		r.census = newCensus(r.tables)
		err = r.Edit(func(*Scene) error {
			err := r.start()
			if err != nil {
				r.saver.db = nil // what was half loaded must not be saved
			}
			return err
		})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("region %q: %w", config.Name, err), r.Close())
	}
	return r, nil
}

func (r *Region) start() error {
	values, objects, err := r.readStore()
	if err != nil {
		return err
	}
	r.saver.start(r)
	if err := r.restoreValues(values); err != nil {
		return err
	}
	r.schedule()
	for _, name := range slices.Sorted(maps.Keys(r.definitions().namespaces)) {
		r.bind(name)
	}
	for _, stored := range objects {
		r.directory.lastKey = max(r.directory.lastKey, stored.Key)
	}
	if r.config.Setup != nil {
		if err := r.config.Setup(&r.scene); err != nil {
			return err
		}
	}
	return r.adoptAll(objects, adoptionOptions{persistent: true, stored: true})
}

// ID lasts for the life of the region.
func (r *Region) ID() uuid.UUID { return r.config.ID }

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
	defer r.saver.commitForReaders(r)
	defer r.endEdit()
	return edit(&r.scene)
}

// Closed is closed when the region is.
func (r *Region) Closed() <-chan struct{} { return r.commands.closed }

// Close saves everything, fails waiting commands and frees the region. Call it after Run has returned.
func (r *Region) Close() error { return r.closing() }

func (r *Region) close() (err error) {
	r.commands.close()
	r.journal.close(r)
	defer r.flight.close()
	if r.saver.db != nil {
		err = r.Edit(func(*Scene) error { return r.saver.close(r) })
	}
	r.jobs.wait()
	if r.config.Store != nil {
		err = errors.Join(err, r.config.Store.Close())
	}
	if r.tick.Workers != nil {
		r.tick.Workers.Close()
	}
	return errors.Join(err, r.estate.close())
}
