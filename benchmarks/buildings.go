package benchmarks

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

func between(random *rand.Rand, low, high float32) float32 { return low + (high-low)*random.Float32() }

func randomID(random *rand.Rand) (id uuid.UUID) {
	binary.BigEndian.PutUint64(id[:], random.Uint64())
	binary.BigEndian.PutUint64(id[8:], random.Uint64())
	return id
}

// buildings yields static linksets of ten parts on average, seven in ten on the ground and
// the rest up to 3 km above it.
func buildings(prims int, side float32, ground func(x, y float32) float32) iter.Seq[*linkset.Linkset] {
	return func(yield func(*linkset.Linkset) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		var parts []linkset.Part
		for number, left := 1, prims; left > 0; number, left = number+1, left-len(parts) {
			parts = parts[:0]
			for i := range min(left, 255, 1+int(math.Log(1-random.Float64())/math.Log(0.9))) {
				parts = append(parts, randomPart(random, i))
			}
			x, y, height := between(random, 8, side-8), between(random, 8, side-8), between(random, 0, 10)
			if random.Float32() > 0.7 {
				height = between(random, 100, 3000)
			}
			parts[0].Name = fmt.Sprint("Object ", number)
			l := linkset.New(parts[0].ID, mgl32.Vec3{x, y, ground(x, y) + height}, parts[0], parts[1:]...)
			l.Rotation = parts[0].Rotation
			if !yield(l) {
				return
			}
		}
	}
}

func randomPart(random *rand.Rand, number int) linkset.Part {
	kind, pick := linkset.KindBox, random.IntN(100)
	for _, share := range []int{55, 20, 5, 8, 6, 3} { // in the order of the kinds; rings have the rest
		if pick -= share; pick < 0 {
			break
		}
		kind++
	}
	p := linkset.NewPart(linkset.NewShape(kind), mgl32.Vec3{between(random, 0.2, 4), between(random, 0.2, 4), between(random, 0.2, 4)})
	p.ID, p.Name = randomID(random), fmt.Sprint("Part ", number)
	p.Offset = mgl32.Vec3{between(random, -5, 5), between(random, -5, 5), between(random, 0, 5)}
	axis := mgl32.Vec3{0, 0, 1}
	if number > 0 && random.Float32() < 0.3 {
		axis = mgl32.Vec3{between(random, -1, 1), between(random, -1, 1), between(random, 0.1, 1)}.Normalize()
	}
	p.Rotation = mgl32.QuatRotate(between(random, -math.Pi, math.Pi), axis)
	if random.Float32() < 0.2 {
		p.Shape.ProfileBegin, p.Shape.ProfileHollow = 6250*uint16(random.IntN(3)), 15000+10000*uint16(random.IntN(3))
	}
	// The colour follows the texture's id and a zero byte.
	if len(p.TextureEntry) >= 20 {
		colour := []byte{byte(32 * random.IntN(8)), byte(32 * random.IntN(8)), byte(32 * random.IntN(8))}
		p.TextureEntry = p.TextureEntry[:17] + string(colour) + p.TextureEntry[20:]
	}
	return p
}
