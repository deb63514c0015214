package region

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/formats/terrain"
	"github.com/heartland-sim/heartland/region/store"
)

// The limits of a [Config].
const (
	MinHz      = 1
	DefaultHz  = 11
	MaxHz      = 120
	MaxWorkers = 256
	// A region's sides are multiples of CellSize, up to MaxSize, in metres.
	CellSize = archive.CellSize
	MaxSize  = 4096
)

// DefaultSaveInterval is that of a [Config] that sets none.
const DefaultSaveInterval = 2 * time.Second

// Config describes a region. Every field may be left unset.
type Config struct {
	// ID is derived from the name if unset.
	ID uuid.UUID
	// Name is "Region" if unset.
	Name string
	// SizeX and SizeY are in metres, and 256 if unset.
	SizeX, SizeY int
	// CellX and CellY place the south-west corner on a grid, in cells of CellSize.
	CellX, CellY int
	// Terrain is for a region whose Store has none. It is laid from the south-west corner and
	// must not change. Where it has no usable height, or is unset, the ground is level at 21 m.
	Terrain *terrain.Heightmap
	// Hz is the number of beats in a second, and DefaultHz if unset.
	Hz float64
	// Workers is the number of goroutines that share a beat's work: one for each processor
	// if unset. It never changes a result.
	Workers int
	// Seed starts the region's random source.
	Seed uint64
	// Catalog has the built-in definitions alone if unset.
	Catalog *Catalog
	// Store is where persistent objects are kept. The region starts with what it holds, and
	// closes it. If it is unset, nothing outlives the region.
	Store *store.Region
	// Blobs holds asset bytes. If it is unset they lie in a temporary file.
	Blobs *store.Blobs
	// SaveInterval is the most that the store lags behind the simulation: 2 s if unset.
	SaveInterval time.Duration
	// Setup runs before stored objects are loaded, to add listeners and systems.
	Setup func(*Scene) error
	// NoProfile leaves the flight recorder empty, which is for measuring what it costs.
	NoProfile bool
	// Logger is slog's default if unset.
	Logger *slog.Logger
}

func (c Config) completed() (Config, error) {
	c.Name = cmp.Or(c.Name, "Region")
	c.SizeX, c.SizeY = cmp.Or(c.SizeX, CellSize), cmp.Or(c.SizeY, CellSize)
	c.Hz = cmp.Or(c.Hz, DefaultHz)
	c.Workers = cmp.Or(c.Workers, min(runtime.GOMAXPROCS(0), MaxWorkers))
	c.Logger = cmp.Or(c.Logger, slog.Default()).With("region", c.Name)
	c.ID = cmp.Or(c.ID, uuid.NewSHA1(uuid.NameSpaceOID, []byte(c.Name)))
	c.SaveInterval = cmp.Or(c.SaveInterval, DefaultSaveInterval)
	if c.Catalog == nil {
		c.Catalog = NewCatalog()
	}
	if err := cmp.Or(checkSide(c.SizeX), checkSide(c.SizeY)); err != nil {
		return c, err
	}
	switch t := c.Terrain; {
	case !(c.Hz >= MinHz && c.Hz <= MaxHz):
		return c, fmt.Errorf("a rate of %v Hz is not from %d to %d", c.Hz, MinHz, MaxHz)
	case c.Workers < 1 || c.Workers > MaxWorkers:
		return c, fmt.Errorf("%d workers is not from 1 to %d", c.Workers, MaxWorkers)
	case t != nil && (t.Width < 0 || t.Height < 0 || len(t.Samples) != t.Width*t.Height):
		return c, fmt.Errorf("a terrain of %d by %d has %d samples", t.Width, t.Height, len(t.Samples))
	}
	return c, nil
}

func checkSide(metres int) error {
	if metres < CellSize || metres > MaxSize || metres%CellSize != 0 {
		return property.Errorf("", "a side of %d m is not a multiple of %d up to %d", metres, CellSize, MaxSize)
	}
	return nil
}
