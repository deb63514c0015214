// Package hosting runs the regions and instances of one process, over one data folder or none.
package hosting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// Config describes a host. Every field may be left unset.
type Config struct {
	// Data is the data folder. Without one, nothing outlives the host.
	Data string
	// Definitions are the plug-ins' namespaces, behaviours, types and templates.
	Definitions []region.Definition
	// Templates names TOML files, or folders of them, besides the data folder's "templates".
	Templates []string
	// Region gives every region its Hz, Workers, Seed, SaveInterval, Setup and Logger.
	Region region.Config
	// Run is how regions run. Instances ignore its Ticks.
	Run region.RunOptions
	// Layout is regions that the host must have. Those that it lacks are made.
	Layout []Placement
	// Grid says how to meet other hosts. If it is unset, the host is alone.
	Grid grid.Config
	// Capacity, if set, is the number of parts past which a region refuses arrivals.
	Capacity int
	// OnClose is told of each region that has closed.
	OnClose func(*region.Region)
}

// Host is a set of regions, each with a heartbeat of its own. It is safe for concurrent use.
// Its methods wait for heartbeats, so a hook must call them on another goroutine.
type Host struct {
	config  Config
	logger  *slog.Logger
	chatter *rate.Limiter
	catalog *region.Catalog
	folder  *store.Folder
	blobs   *store.Blobs
	node    *grid.Node
	// values is the folder's keyed values, as they were when it was opened.
	values []store.Value

	// faltered says that the last use of the folder's own database may have failed.
	faltered atomic.Bool

	// opened is closed when the stored regions have loaded. life ends at Close, which waits for the work.
	opened chan struct{}
	life   context.Context
	end    context.CancelFunc
	work   sync.WaitGroup
	tally  tally
	// draining is held by the one drain at a time that leaves this host.
	draining sync.Mutex
	contests contests

	// turn is held for each change to the set of regions, each import and each export.
	turn chan struct{}
	// moving is held while objects are between an instance and the folder's list of residents.
	// The order of locks is turn, moving or bordering, mutex.
	moving sync.RWMutex
	// bordering is held while regions are told their neighbours.
	bordering sync.Mutex
	// settling is held by an export, to keep held objects where they are.
	settling sync.RWMutex

	mutex         sync.RWMutex
	entries       []*entry
	begun, closed bool
	origin        string
	farewells     map[uuid.UUID][]farewell

	templateMutex sync.Mutex
	// registered names the templates that PutTemplate has stored, and startup is the catalog without them.
	registered map[string]bool
	startup    *region.Catalog
}

// entry is one region. The host's mutex guards record.Unloaded and running.
type entry struct {
	record  store.RegionRecord
	running *running
}

type running struct {
	*region.Region
	stop context.CancelFunc
	// ticked is closed when the ticks asked for are done, and stopped when the goroutine ends.
	ticked, stopped chan struct{}
	// begin lets it beat.
	begin   func()
	courier *courier
	// sealed says that it is being unloaded or deleted, and confined that nothing may leave it.
	sealed, confined atomic.Bool
	// stocking is held while its assets change.
	stocking sync.Mutex
	// neighbours is what it was last told.
	neighbours []region.Neighbour
}

// Open opens a host and loads its regions. They take commands, and do not beat until Begin.
func Open(ctx context.Context, config Config) (_ *Host, err error) {
	h := &Host{
		config: config, logger: cmp.Or(config.Region.Logger, slog.Default()), catalog: region.NewCatalog(),
		blobs: new(store.Blobs), turn: make(chan struct{}, 1), registered: map[string]bool{},
		chatter: rate.NewLimiter(0.2, 10), opened: make(chan struct{}), farewells: map[uuid.UUID][]farewell{},
	}
	h.life, h.end = context.WithCancel(context.Background())
	h.tally.init()
	if err := h.loadTemplateFiles(); err != nil {
		return nil, err
	}
	if config.Data != "" {
		if h.folder, err = store.Open(config.Data); err != nil {
			return nil, err
		}
		h.blobs = h.folder.Blobs()
		h.clearScratch()
	}
	if err := h.restore(ctx); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *Host) restore(ctx context.Context) (err error) {
	var records []store.RegionRecord
	if h.folder != nil {
		if h.values, err = h.folder.Values(); err != nil {
			return err
		}
		h.restoreTemplates()
		if records, err = h.folder.Regions(); err != nil {
			return err
		}
	}
	missing, err := h.missingPlacements(records)
	if err = cmp.Or(err, h.restoreFarewells()); err == nil {
		records, err = h.join(ctx, records)
	}
	for i := 0; i < len(records) && err == nil; i++ {
		e := &entry{record: records[i]}
		if h.entries = append(h.entries, e); !e.record.Unloaded {
			e.running, err = h.launch(e.record, h.folder.OpenRegion)
		}
		err = cmp.Or(err, ctx.Err())
	}
	if h.origin = h.value(hostSpace, originKey); err != nil {
		return err
	}
	close(h.opened)
	h.work.Go(h.watchGrid)
	err = h.serve()
	h.finishJourneys(ctx)
	h.turn <- struct{}{}
	defer func() { <-h.turn }()
	defer h.openEdges()
	for _, e := range slices.Clone(h.entries) {
		if e.record.Temporary && err == nil {
			// With nowhere to send its players it stays, rather than keep the host from starting.
			if err = h.delete(ctx, e); errors.Is(err, region.ErrConflict) || errors.Is(err, grid.ErrUnreachable) {
				h.logger.Warn("an instance that is not persistent was kept", "cause", err)
				err = nil
			}
		}
	}
	if err != nil {
		return err
	}
	return h.place(ctx, h.withoutDrained(missing))
}

// launch starts a region's goroutine, paused.
func (h *Host) launch(record store.RegionRecord, open func(uuid.UUID) (*store.Region, error)) (_ *running, err error) {
	config, options := h.config.Region, h.config.Run
	config.ID, config.Name, config.Catalog, config.Blobs = record.ID, record.Name, h.catalog, h.blobs
	config.SizeX, config.SizeY, config.CellX, config.CellY = record.SizeX, record.SizeY, record.CellX, record.CellY
	if config.Hz = h.rateOf(record); record.Instance { // there may be many, and most are small
		config.Workers, options.Ticks = 1, 0
	}
	if h.folder != nil {
		if config.Store, err = open(record.ID); err != nil {
			return nil, failure(errors.Join(region.ErrStore, err), "region %q: %v", record.Name, err)
		}
	}
	ctx, stop := context.WithCancel(context.Background())
	c := &courier{host: h, life: ctx}
	config.Setup = func(s *region.Scene) error {
		if c.setUp(s); h.config.Region.Setup == nil {
			return nil
		}
		return h.config.Region.Setup(s)
	}
	r, err := region.New(config)
	if err != nil {
		stop()
		return nil, err
	}
	waiting, begin := context.WithCancel(ctx)
	started := &running{Region: r, stop: stop, ticked: make(chan struct{}), stopped: make(chan struct{}), courier: c}
	started.begin = func() { begin(); r.Resume() }
	r.Pause()
	go func() {
		defer close(started.stopped)
		if options.Ticks > 0 { // only then is it known whether it runs in lockstep
			r.Run(waiting, options)
		}
		c.mutex.Lock()
		together := c.lockstep
		c.mutex.Unlock()
		if together != nil {
			together.run(ctx, started, options)
		} else {
			r.Run(ctx, options)
		}
		close(started.ticked)
		r.Pause()
		r.Run(ctx, region.RunOptions{}) // for commands alone
	}()
	return started, nil
}

func (h *Host) shut(r *running) error {
	r.stop()
	<-r.stopped
	r.courier.work.Wait()
	if h.config.OnClose != nil {
		h.config.OnClose(r.Region)
	}
	if err := r.Close(); err != nil {
		return fmt.Errorf("region %q: its last changes are not saved: %w", r.Name(), err)
	}
	return nil
}

// Begin starts the heartbeats, of the regions that there are and of those to come.
func (h *Host) Begin() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.begun {
		return
	}
	if h.begun = true; h.config.Run.Ticks > 0 {
		h.formLockstep()
	}
	for _, e := range h.entries {
		if e.running != nil {
			e.running.begin()
		}
	}
}

// BeginAlone starts one region's heartbeat, and leaves the others waiting. It is no method, since those are public.
func BeginAlone(h *Host, r *region.Region) { h.runningByID(r.ID()).begin() }

// Wait returns when the context ends, or each region has run the ticks that the [Config] asks for.
// It also returns if another process has taken the host's place on the grid, which Close then reports.
func (h *Host) Wait(ctx context.Context) {
	if h.config.Run.Ticks == 0 {
		select {
		case <-ctx.Done():
		case <-h.node.Ousted():
		}
		return
	}
	for _, e := range h.snapshot() {
		if e.running != nil && !e.record.Instance {
			select {
			case <-e.running.ticked:
			case <-ctx.Done():
			}
		}
	}
}

// Close waits for any import, saves every region and releases the data folder. What is in
// transit stays held until the next start. Calling it again does nothing.
func (h *Host) Close() (err error) {
	h.end() // first, since a drain keeps the turn for as long as NATS is away
	h.turn <- struct{}{}
	defer func() { <-h.turn }()
	if h.closed {
		return nil
	}
	all := h.snapshot()
	h.mutex.Lock()
	h.entries, h.closed = nil, true
	h.mutex.Unlock()
	for _, e := range all {
		if e.running != nil {
			err = errors.Join(err, h.shut(e.running))
		}
	}
	if h.work.Wait(); h.node != nil {
		err = errors.Join(err, h.leave())
	}
	if h.folder != nil {
		return errors.Join(err, h.folder.Close())
	}
	return errors.Join(err, h.blobs.Close())
}

// Health returns why changes cannot be saved, or nil.
func (h *Host) Health() error {
	for _, r := range h.Loaded() {
		if err := r.Health(); err != nil {
			return fmt.Errorf("region %q: %w", r.Name(), err)
		}
	}
	// Nothing retries a write to the folder's own database, so a trial tells whether it works again.
	if h.faltered.Swap(false) {
		return h.keepValue(hostSpace, "trial write", uuid.NewString())
	}
	return nil
}

// Catalog is what the host's regions share.
func (h *Host) Catalog() *region.Catalog { return h.catalog }

// snapshot copies the entries, so that they can be read without the mutex.
func (h *Host) snapshot() []entry {
	h.mutex.RLock()
	defer h.mutex.RUnlock()
	all := make([]entry, len(h.entries))
	for i, e := range h.entries {
		all[i] = *e
	}
	return all
}

// inTurn runs a change to the host when no other is under way.
func (h *Host) inTurn(ctx context.Context, change func() error) error {
	select {
	case h.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	case <-h.life.Done():
		return region.ErrClosed
	}
	defer func() { <-h.turn }()
	if h.closed {
		return region.ErrClosed
	}
	return change()
}

// keep writes to the folder's own database, if there is one.
func (h *Host) keep(write func(*store.Folder) error) error {
	if h.folder == nil {
		return nil
	}
	if err := write(h.folder); err != nil {
		h.faltered.Store(true)
		return fmt.Errorf("%w: %w", region.ErrStore, err)
	}
	return nil
}

func (h *Host) keepValue(space, key, data string) error {
	return h.keep(func(f *store.Folder) error { return f.Put(nil, store.Value{Space: space, Key: key, Data: data}) })
}

type because struct {
	error
	cause error
}

func (b because) Unwrap() error { return b.cause }

// failure gives one of package region's causes a message of its own.
func failure(cause error, format string, arguments ...any) error {
	return because{fmt.Errorf(format, arguments...), cause}
}
