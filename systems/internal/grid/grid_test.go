package grid_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/heartland-sim/heartland/systems/internal/grid"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

func randomBox(random *rand.Rand) vec.Box {
	spread := []float32{40, 256, 256, 5000, 1e6}[random.IntN(5)]
	at := func() float32 { return (random.Float32()*1.2 - 0.2) * spread }
	size := func() float32 { return float32(math.Pow(10, random.Float64()*random.Float64()*5-1)) }
	return vec.Around(vec.V3{X: at(), Y: at(), Z: at()}, vec.V3{X: size(), Y: size(), Z: size()})
}

func TestNearFindsEveryOverlapOnce(t *testing.T) {
	for _, side := range []int{256, 768, 4096} {
		random := rand.New(rand.NewPCG(uint64(side), 1))
		index, boxes := grid.New[int32](side), map[int32]vec.Box{}
		for range 4000 {
			if id := random.Int32N(400); random.IntN(4) == 0 {
				index.Remove(id)
				delete(boxes, id)
			} else {
				boxes[id] = randomBox(random)
				index.Put(id, boxes[id], id)
			}
			query, found := randomBox(random), [400]int{}
			for _, run := range index.Near(query, nil) {
				for _, id := range run {
					found[id]++
				}
			}
			for id, times := range found {
				box, present := boxes[int32(id)]
				if times > 1 || times == 1 && !present || times == 0 && present && box.Overlaps(&query) {
					t.Fatalf("item %d at %v (present: %v) was found %d times by %v", id, box, present, times, query)
				}
			}
		}
	}
}

func TestStackedSkyboxesAreNotCandidates(t *testing.T) {
	index := grid.New[int32](256)
	for id := range int32(3000) {
		index.Put(id, vec.Around(vec.V3{X: 128, Y: 128, Z: float32(id)}, vec.Splat(5)), id)
	}
	candidates := 0
	for _, run := range index.Near(vec.Around(vec.V3{X: 128, Y: 128, Z: 1500}, vec.Splat(10)), nil) {
		candidates += len(run)
	}
	if candidates < 31 || candidates > 64 {
		t.Errorf("%d candidates for 31 overlaps", candidates)
	}
}
