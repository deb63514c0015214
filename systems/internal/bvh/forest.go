package bvh

import (
	"math"
	"slices"

	"github.com/heartland-sim/heartland/internal/cow"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const (
	// Tree k holds up to smallestTree << (k*growthBits) items; the last has no limit.
	treeCount    = 6
	smallestTree = 64
	growthBits   = 3

	placeBits = 28
	pending   = treeCount
)

// nowhere overlaps no box, and adds nothing to a union.
var nowhere = vec.Box{Min: vec.Splat(float32(math.Inf(1))), Max: vec.Splat(float32(math.Inf(-1)))}

// Forest is a changing set of boxes, held in a few trees of growing size. New
// boxes go to the smallest tree with room, so an edit rarely rebuilds a large one,
// and boxes that stay cost nothing. Its zero value is empty. IDs should be dense.
type Forest struct {
	trees  [treeCount + 1]Tree // the extra one lists what Commit has yet to place
	live   [treeCount + 1]int
	places []uint32  // by ID: the tree above placeBits, the item below
	guard  cow.Guard `imprint:"-"`
}

// Lend lets a snapshot copy the forest while it goes on changing.
func (f *Forest) Lend() cow.Loan { return cow.Loan{Guard: &f.guard, Pointer: f} }

// Len is the number of boxes.
func (f *Forest) Len() (count int) {
	for _, live := range f.live {
		count += live
	}
	return count
}

// Insert adds a box under an ID that is not in the forest. Search finds it after Commit.
func (f *Forest) Insert(id int32, box vec.Box) {
	if missing := int(id) + 1 - len(f.places); missing > 0 {
		f.places = slices.Grow(f.places, missing)[:id+1]
	}
	queue := &f.trees[pending]
	cow.Touch(&f.guard, &f.places[id])
	f.places[id] = pending<<placeBits | uint32(len(queue.Items))
	queue.Items = append(queue.Items, Item{box, id})
	f.live[pending]++
}

// Remove takes out the box of an ID that is in the forest, and returns it. It may
// be called from within Search.
func (f *Forest) Remove(id int32) vec.Box {
	tree, index := f.places[id]>>placeBits, f.places[id]&(1<<placeBits-1)
	item := &f.trees[tree].Items[index]
	box := item.Box
	cow.Touch(&f.guard, item)
	*item = Item{nowhere, -1}
	f.live[tree]--
	return box
}

// Commit makes inserted boxes searchable and rebuilds trees that are mostly holes.
func (f *Forest) Commit(builder *Builder) {
	if count := f.live[pending]; count > 0 {
		target := 0
		for count += f.live[0]; target < treeCount-1 && count > smallestTree<<(target*growthBits); {
			target++
			count += f.live[target]
		}
		f.compact(target)
		f.trees[target].Items = slices.Grow(f.trees[target].Items, count-f.live[target])
		for smaller := range target {
			f.pour(smaller, target)
		}
		f.pour(pending, target)
		f.build(target, builder)
	}
	cow.TouchAll(&f.guard, f.trees[pending].Items)
	f.trees[pending].Clear()
	for k := range treeCount {
		if len(f.trees[k].Items) > 2*f.live[k] {
			f.compact(k)
			f.build(k, builder)
		}
	}
}

// Search calls visit for each box that overlaps box.
func (f *Forest) Search(box *vec.Box, visit func(item *Item)) {
	for k := range treeCount {
		if f.live[k] > 0 {
			f.trees[k].Search(box, func(item *Item) bool {
				if item.ID >= 0 {
					visit(item)
				}
				return true
			})
		}
	}
}

// compact comes before any other change to a tree as a whole.
func (f *Forest) compact(k int) {
	cow.TouchAll(&f.guard, f.trees[k].Items)
	cow.TouchAll(&f.guard, f.trees[k].nodes)
	f.trees[k].Items = slices.DeleteFunc(f.trees[k].Items, func(item Item) bool { return item.ID < 0 })
}

func (f *Forest) pour(from, to int) {
	f.compact(from)
	f.trees[to].Items = append(f.trees[to].Items, f.trees[from].Items...)
	f.live[to] += f.live[from]
	f.live[from] = 0
	f.trees[from].Clear()
}

func (f *Forest) build(k int, builder *Builder) {
	builder.Build(&f.trees[k])
	for index := range f.trees[k].Items {
		place := &f.places[f.trees[k].Items[index].ID]
		cow.Touch(&f.guard, place)
		*place = uint32(k)<<placeBits | uint32(index)
	}
}

// Box returns the box of an ID that is in the forest, only to be read.
func (f *Forest) Box(id int32) *vec.Box {
	return &f.trees[f.places[id]>>placeBits].Items[f.places[id]&(1<<placeBits-1)].Box
}

// Reserve makes room for count boxes, however they come and go.
func (f *Forest) Reserve(count int) {
	queue := &f.trees[pending]
	queue.Items = slices.Grow(queue.Items, count)
	for k := range treeCount {
		t, limit := &f.trees[k], smallestTree<<(k*growthBits)
		t.Items, t.nodes = slices.Grow(t.Items, min(count, limit)), slices.Grow(t.nodes, min(count, limit)+1)
		if count <= limit {
			return
		}
	}
}
