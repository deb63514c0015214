package region

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime"

	"github.com/heartland-sim/heartland/formats/terrain"
)

// The limits of a [Config].
const (
	MinHz, DefaultHz, MaxHz = 1, 11, 120
	MaxWorkers              = 256
	// A region's sides are multiples of CellSize, up to MaxSize, in metres.
	CellSize, MaxSize = 256, 4096
)

// Config describes a region. Every field may be left unset.
type Config struct {
	// Name is "Region" if unset.
	Name string
	// SizeX and SizeY are in metres, and 256 if unset.
	SizeX, SizeY int
	// Terrain is laid from the south-west corner and must not change afterwards. Where it
	// has no usable height, or is unset, the ground is level at 21 m.
	Terrain *terrain.Heightmap
	// Hz is the number of beats in a second, and DefaultHz if unset.
	Hz float64
	// Workers is the number of goroutines that share a beat's work: one for each processor
	// if unset. It never changes a result.
	Workers int
	// Seed starts the region's random source.
	Seed uint64
	// Logger is slog's default if unset.
	Logger *slog.Logger
}

func (c Config) completed() (Config, error) {
	c.Name = cmp.Or(c.Name, "Region")
	c.SizeX, c.SizeY = cmp.Or(c.SizeX, CellSize), cmp.Or(c.SizeY, CellSize)
	c.Hz = cmp.Or(c.Hz, DefaultHz)
	c.Workers = cmp.Or(c.Workers, min(runtime.GOMAXPROCS(0), MaxWorkers))
	c.Logger = cmp.Or(c.Logger, slog.Default()).With("region", c.Name)
	for _, side := range [...]int{c.SizeX, c.SizeY} {
		if side < CellSize || side > MaxSize || side%CellSize != 0 {
			return c, fmt.Errorf("a side of %d m is not a multiple of %d up to %d", side, CellSize, MaxSize)
		}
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
