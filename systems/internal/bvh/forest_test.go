package bvh

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// randomBox mixes sizes from millimetres to a region, stacks, equal boxes and far outliers.
func randomBox(random *rand.Rand) vec.Box {
	center := vec.V3{X: 256 * random.Float32(), Y: 256 * random.Float32(), Z: 1000 * float32(random.IntN(4))}
	switch random.IntN(50) {
	case 0:
		return vec.Around(vec.Splat(100), vec.Splat(1))
	case 1:
		center = center.Scale(float32(math.Pow(-10, float64(random.IntN(30)))))
	}
	return vec.Around(center, vec.Splat(0.001*float32(math.Pow(128000, random.Float64()))))
}

func overlapping(boxes map[int32]vec.Box, query vec.Box) (ids []int32) {
	for id, box := range boxes {
		if box.Overlaps(&query) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func TestForestAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var forest Forest
	var builder Builder
	boxes := map[int32]vec.Box{}
	for round := range 200 {
		for range 1 << random.IntN(12) {
			id := random.Int32N(3000)
			if want, ok := boxes[id]; ok {
				if got := forest.Remove(id); got != want {
					t.Fatalf("removed %v, want %v", got, want)
				}
				delete(boxes, id)
			} else if round%50 < 35 {
				boxes[id] = randomBox(random)
				forest.Insert(id, boxes[id])
			}
		}
		forest.Commit(&builder)
		for range 10 {
			query := randomBox(random)
			var got []int32
			forest.Search(&query, func(item *Item) { got = append(got, item.ID) })
			slices.Sort(got)
			if want := overlapping(boxes, query); !slices.Equal(got, want) || forest.Len() != len(boxes) {
				t.Fatalf("round %d: found %v among %d, want %v among %d", round, got, forest.Len(), want, len(boxes))
			}
		}
	}
}

func TestRefittedTreeAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var builder Builder
	for _, count := range []int32{0, 1, 4, 5, 9, 70, 1000} {
		var tree Tree
		for id := range count {
			tree.Items = append(tree.Items, Item{randomBox(random), id})
		}
		builder.Build(&tree)
		boxes := map[int32]vec.Box{}
		for i := range tree.Items {
			if i%3 == 0 {
				tree.Items[i].Box = randomBox(random)
			}
			boxes[tree.Items[i].ID] = tree.Items[i].Box
		}
		tree.Refit()
		for range 100 {
			query := randomBox(random)
			var got []int32
			tree.Search(&query, func(item *Item) bool { got = append(got, item.ID); return true })
			slices.Sort(got)
			if want := overlapping(boxes, query); !slices.Equal(got, want) {
				t.Fatalf("of %d items found %v, want %v", count, got, want)
			}
		}
	}
}
