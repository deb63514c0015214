package grid

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
)

const maxCell = 1 << 30

// Region is a region's entry in the directory. Instances have none.
type Region struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
	// Cell places the south-west corner, in cells of 256 m. Size is in metres.
	Cell [2]int `json:"cell"`
	Size [2]int `json:"size"`
	// Host is zero from a release until the next claim, which needs a higher Epoch.
	Host  uuid.UUID `json:"host"`
	Epoch uint64    `json:"epoch"`
}

func (r Region) check() error {
	for axis, side := range r.Size {
		if side < region.CellSize || side > region.MaxSize || side%region.CellSize != 0 {
			return property.Errorf("size", "must be a multiple of %d m up to %d", region.CellSize, region.MaxSize)
		} else if r.Cell[axis] < -maxCell || r.Cell[axis] > maxCell {
			return property.Errorf("cell", "must be from %d to %d", -maxCell, maxCell)
		}
	}
	return nil
}

// Within reports whether two regions share a cell, once one is grown by some cells on every side.
func (r Region) Within(cells int, other Region) bool {
	for axis := range r.Cell {
		if r.Cell[axis]-cells >= other.Cell[axis]+other.Size[axis]/region.CellSize || other.Cell[axis]-cells >= r.Cell[axis]+r.Size[axis]/region.CellSize {
			return false
		}
	}
	return true
}

// Host is a host that has joined the grid.
type Host struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
	// Alive says that its lease is running, and that this host can reach NATS. This host always is.
	Alive bool `json:"alive"`
	// Gone says that it will not be back: it has been forgotten, or kept nothing and has stopped.
	Gone bool `json:"-"`

	ephemeral bool
	closed    []uuid.UUID
	// session changes when it starts again.
	session uuid.UUID
}

// Directory is the grid as this host last heard of it. It never changes, and may be a little behind.
type Directory struct {
	regions map[uuid.UUID]Region
	byName  map[string]uuid.UUID
	byCell  map[[2]int]uuid.UUID
	hosts   map[uuid.UUID]Host
	// revision is that of the bucket of regions.
	revision uint64
	outdated chan struct{}
}

// directory is what a node keeps its [Directory] up to date with.
type directory struct {
	regions mirror[Region]
	hosts   mirror[presence]
	current atomic.Pointer[Directory]
	// refreshing is held while current is replaced.
	refreshing sync.Mutex
	// claiming is held for a change to the regions, and guards claimed: what this host holds.
	claiming sync.Mutex
	claimed  map[uuid.UUID]Region
}

func (n *Node) openDirectory(ctx context.Context) error {
	d := &n.directory
	d.claimed = map[uuid.UUID]Region{}
	d.current.Store(&Directory{outdated: make(chan struct{})})
	if err := d.regions.start(ctx, n, "heartland-regions", n.refresh); err != nil {
		return err
	}
	return d.hosts.start(ctx, n, "heartland-hosts", n.refresh)
}

// Directory never waits, so a heartbeat may call it.
func (n *Node) Directory() *Directory { return n.directory.current.Load() }

// FreshDirectory has every change to regions that was made before the call.
func (n *Node) FreshDirectory(ctx context.Context) (*Directory, error) {
	err := n.persist(ctx, n.directory.regions.catchUp)
	return n.Directory(), err
}

// refresh replaces the directory if a region has changed, or a host has come or gone.
func (n *Node) refresh() {
	d := &n.directory
	d.refreshing.Lock()
	defer d.refreshing.Unlock()
	was := n.Directory()
	next := *was
	next.hosts, next.outdated = map[uuid.UUID]Host{}, make(chan struct{})
	presences, _ := d.hosts.snapshot(true)
	connected := n.conn.IsConnected()
	for id, entry := range presences {
		p := entry.value
		alive := id == n.ID() || connected && !p.Stopped && time.Since(entry.seen) < p.Lease
		next.hosts[id] = Host{id, p.Name, alive, p.Forgotten || p.Ephemeral && p.Stopped, p.Ephemeral, p.Closed, p.Session}
	}
	if _, revision := d.regions.snapshot(false); revision != was.revision {
		next.index(d.regions.snapshot(true))
	} else if reflect.DeepEqual(next.hosts, was.hosts) {
		return
	}
	d.current.Store(&next)
	close(was.outdated)
}

func (d *Directory) index(entries map[uuid.UUID]mirrored[Region], revision uint64) {
	d.regions, d.byName, d.byCell, d.revision = map[uuid.UUID]Region{}, map[string]uuid.UUID{}, map[[2]int]uuid.UUID{}, revision
	for id, entry := range entries {
		r := entry.value
		d.regions[id], d.byName[strings.ToLower(r.Name)] = r, id
		for x := range r.Size[0] / region.CellSize {
			for y := range r.Size[1] / region.CellSize {
				d.byCell[[2]int{r.Cell[0] + x, r.Cell[1] + y}] = id
			}
		}
	}
}

// Outdated is closed when there is a newer directory.
func (d *Directory) Outdated() <-chan struct{} { return d.outdated }

// Region finds a region by id.
func (d *Directory) Region(id uuid.UUID) (r Region, found bool) {
	r, found = d.regions[id]
	return r, found
}

// Named finds a region by its name, in any letter case, or by its id as text.
func (d *Directory) Named(name string) (Region, bool) {
	if id, err := uuid.Parse(name); err == nil && strings.EqualFold(id.String(), name) {
		return d.Region(id)
	}
	return d.Region(d.byName[strings.ToLower(name)])
}

// At finds the region that covers a cell.
func (d *Directory) At(x, y int) (Region, bool) { return d.Region(d.byCell[[2]int{x, y}]) }

// Regions lists the regions, from south to north and then from west to east.
func (d *Directory) Regions() []Region {
	return slices.SortedFunc(maps.Values(d.regions), func(a, b Region) int {
		return cmp.Or(cmp.Compare(a.Cell[1], b.Cell[1]), cmp.Compare(a.Cell[0], b.Cell[0]))
	})
}

// Neighbours lists the regions that touch one at a side or a corner.
func (d *Directory) Neighbours(of Region) (neighbours []Region) {
	for y := -1; y <= of.Size[1]/region.CellSize; y++ {
		for x := -1; x <= of.Size[0]/region.CellSize; x++ {
			if r, found := d.At(of.Cell[0]+x, of.Cell[1]+y); found && r.ID != of.ID && !slices.Contains(neighbours, r) {
				neighbours = append(neighbours, r)
			}
		}
	}
	return neighbours
}

// Host finds a host. One that is unknown is not alive.
func (d *Directory) Host(id uuid.UUID) Host { return d.hosts[id] }

// Hosts lists the hosts by name. It leaves out those that are gone.
func (d *Directory) Hosts() []Host {
	hosts := slices.DeleteFunc(slices.Collect(maps.Values(d.hosts)), func(h Host) bool { return h.Gone })
	slices.SortFunc(hosts, func(a, b Host) int { return cmp.Or(cmp.Compare(a.Name, b.Name), slices.Compare(a.ID[:], b.ID[:])) })
	return hosts
}

// ended reports whether others may take its regions' names and cells.
func (h Host) ended() bool { return h.Gone || h.ephemeral && !h.Alive }

// Open reports whether a region's host is alive, and has not closed it to arrivals.
func (d *Directory) Open(r Region) bool {
	host := d.hosts[r.Host]
	return host.Alive && !slices.Contains(host.closed, r.ID)
}
