package region

import (
	"encoding/binary"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/region/internal/imprint"
	"github.com/heartland-sim/heartland/systems/component"
)

// Scene is the owner's access to a region. It is valid only inside the command, listener
// or edit that was given it.
type Scene struct {
	_      imprint.Handle
	region *Region
	depth  int
}

func (s *Scene) open()  { s.depth++ }
func (s *Scene) close() { s.depth-- }

func (s *Scene) owner() *Region {
	if s.depth == 0 {
		panic("region: a Scene was used after its callback returned: go through Region.Do or Region.Submit")
	}
	return s.region
}

// Region returns the region, whose Submit and Do may be kept for later.
func (s *Scene) Region() *Region { return s.region }

// Tables returns the built-in components, and through them the world.
func (s *Scene) Tables() *component.Tables { return s.owner().tables }

// Changes queues structural changes until the end of the command or phase.
func (s *Scene) Changes() *ecs.Buffer {
	if s.recorded() {
		s.region.journal.warn(unrecordedStructure)
	}
	return s.owner().tick.Changes
}

// Tick is the number of the current or last beat, from 1.
func (s *Scene) Tick() uint64 { return s.owner().tick.Number }

// Random is the region's seeded source. Any other makes runs differ.
func (s *Scene) Random() *rand.Rand { return s.owner().random }

// NewID returns an unused id from the region's seeded source.
func (s *Scene) NewID() uuid.UUID {
	r := s.owner()
	for {
		var id uuid.UUID
		binary.BigEndian.PutUint64(id[:], r.random.Uint64()&^0xf000|0x4000)
		binary.BigEndian.PutUint64(id[8:], r.random.Uint64()>>2|1<<63)
		if r.lookUp(id).IsZero() {
			return id
		}
	}
}

// Now is the simulated time since the region was first made. It goes on across restarts.
func (s *Scene) Now() time.Duration { return s.owner().clock }

// GroundHeight is the height of the terrain at a point.
func (s *Scene) GroundHeight(x, y float32) float32 { return s.owner().collision.GroundHeight(x, y) }

// Counts says how much the region holds now.
func (s *Scene) Counts() Counts { return s.owner().census.count() }

// StateHash digests the region's world. The same build, content, seed and commands give
// the same hash with any number of workers.
func (s *Scene) StateHash() uint64 { return s.owner().tables.World.Hash() }
