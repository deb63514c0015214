// Package grid is a spatial index for items that move often and are found by wide queries.
//
// An item lies in the one cell that holds its centre, on a level chosen by its size, and
// a query widens itself by the largest item of each level. Cell coordinates wrap round,
// so any position has a cell and far places share one: a query returns candidates, and
// the caller makes the exact test. Moving an item takes constant time.
package grid

import (
	"math"
	"math/bits"

	"github.com/heartland-sim/heartland/internal/cow"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// levelSizes gives each level's largest half size and its cell size, in metres.
var levelSizes = [...]struct{ half, cell float32 }{{16, 32}, {128, 64}, {1024, 512}, {math.MaxFloat32, 1 << 16}}

const (
	blockItems = 16
	// Heights repeat after this many metres, or sooner if a level would pass mostCells.
	heightPeriod = 4096
	mostCells    = 1 << 18
	none         = 0 // block 0 is never used
)

// Grid holds values under small, dense ids that the caller chooses.
type Grid[T any] struct {
	levels [len(levelSizes)]level
	// A cell is a chain of blocks, all full but the first.
	blocks    []block[T]
	freeBlock int32
	places    []place
	guard     cow.Guard `imprint:"-"`
}

// Lend lets a snapshot copy the grid while it goes on changing, if nothing is written through Value.
func (g *Grid[T]) Lend() cow.Loan { return cow.Loan{Guard: &g.guard, Pointer: g} }

type level struct {
	cells       []int32 // made on first use
	perMetre    float32
	side, tiers int32 // powers of two
	items       int
	// half is the largest half size, and centres the range of centres, since the level was empty.
	half    float32
	centres vec.Box
}

type block[T any] struct {
	count, next int32
	ids         [blockItems]int32
	values      [blockItems]T
}

type place struct {
	block, cell int32
	slot, level uint8
}

// New returns an index that suits a region of about that side, in metres.
func New[T any](side int) *Grid[T] {
	g := &Grid[T]{blocks: make([]block[T], 1)}
	for i, size := range levelSizes {
		across := int32(1) << bits.Len32(uint32(max(side-1, 0)/int(size.cell)))
		tiers := max(min(heightPeriod/int32(size.cell), mostCells/(across*across)), 1)
		g.levels[i] = level{perMetre: 1 / size.cell, side: across, tiers: tiers}
	}
	return g
}

// Value returns an item's value in place, or nil if the id is absent. The next Put or
// Remove may move it.
func (g *Grid[T]) Value(id int32) *T {
	if int(id) >= len(g.places) || g.places[id].block == none {
		return nil
	}
	at := g.places[id]
	return &g.blocks[at.block].values[at.slot]
}

// Put adds an item, or moves it and replaces its value.
func (g *Grid[T]) Put(id int32, box vec.Box, value T) {
	size := box.Max.Sub(box.Min)
	half, centre := max(size.X, size.Y, size.Z)/2, box.Min.Add(size.Scale(0.5))
	depth := uint8(0)
	for half > levelSizes[depth].half {
		depth++
	}
	l := &g.levels[depth]
	cell := l.index(l.cellOf(centre.X), l.cellOf(centre.Y), l.cellOf(centre.Z))
	if missing := int(id) + 1 - len(g.places); missing > 0 {
		g.places = append(g.places, make([]place, missing)...)
	}
	if at := g.places[id]; at.block == none || at.cell != cell || at.level != depth {
		g.Remove(id)
		if l.items == 0 {
			l.half, l.centres = half, vec.Box{Min: centre, Max: centre}
		}
		g.insert(id, depth, cell)
	}
	l.half, l.centres = max(l.half, half), l.centres.Union(vec.Box{Min: centre, Max: centre})
	kept := g.Value(id)
	cow.Touch(&g.guard, kept)
	*kept = value
}

// Remove takes an item out, if it is there.
func (g *Grid[T]) Remove(id int32) {
	gap := g.Value(id)
	if gap == nil {
		return
	}
	at := g.places[id]
	l := &g.levels[at.level]
	head := l.cells[at.cell]
	first := &g.blocks[head]
	filler := first.ids[first.count-1]
	g.touch(&l.cells[at.cell], first, id)
	g.touch(&l.cells[at.cell], &g.blocks[at.block], filler)
	first.count--
	*gap, g.blocks[at.block].ids[at.slot] = first.values[first.count], filler
	g.places[filler], g.places[id] = at, place{}
	if first.count == 0 {
		l.cells[at.cell], first.next, g.freeBlock = first.next, g.freeBlock, head
	}
	l.items--
}

// Near appends runs of values that include, once each, every item that overlaps the box.
// Several goroutines may query at once.
func (g *Grid[T]) Near(box vec.Box, runs [][]T) [][]T {
	for i := range g.levels {
		l := &g.levels[i]
		// The extra metre covers rounding in an item's centre.
		wide := box.Grow(l.half + 1)
		if l.items == 0 || !wide.Overlaps(&l.centres) {
			continue
		}
		low, high := wide.Min.Max(l.centres.Min), wide.Max.Min(l.centres.Max)
		x0, x1 := l.span(low.X, high.X, l.side)
		y0, y1 := l.span(low.Y, high.Y, l.side)
		z0, z1 := l.span(low.Z, high.Z, l.tiers)
		for z := z0; z <= z1; z++ {
			for y := y0; y <= y1; y++ {
				for x := x0; x <= x1; x++ {
					for at := l.cells[l.index(x, y, z)]; at != none; at = g.blocks[at].next {
						runs = append(runs, g.blocks[at].values[:g.blocks[at].count])
					}
				}
			}
		}
	}
	return runs
}

// Len is the number of items.
func (g *Grid[T]) Len() (items int) {
	for i := range g.levels {
		items += g.levels[i].items
	}
	return items
}

// MostRuns bounds the number of runs that Near appends.
func (g *Grid[T]) MostRuns() int { return cap(g.blocks) }

func (g *Grid[T]) insert(id int32, depth uint8, cell int32) {
	l := &g.levels[depth]
	if l.cells == nil {
		l.cells = make([]int32, l.side*l.side*l.tiers)
	}
	head := l.cells[cell]
	if head == none || g.blocks[head].count == blockItems {
		if g.freeBlock == none {
			g.freeBlock = int32(len(g.blocks))
			g.blocks = append(g.blocks, block[T]{})
		}
		fresh := g.freeBlock
		g.touch(&l.cells[cell], &g.blocks[fresh], id)
		g.freeBlock, g.blocks[fresh].next = g.blocks[fresh].next, head
		head, l.cells[cell] = fresh, fresh
	}
	first := &g.blocks[head]
	g.touch(&l.cells[cell], first, id)
	first.ids[first.count] = id
	g.places[id] = place{head, cell, uint8(first.count), depth}
	first.count++
	l.items++
}

// touch comes before writes to a cell, a block and an item's place.
func (g *Grid[T]) touch(cell *int32, b *block[T], id int32) {
	cow.Touch(&g.guard, cell)
	cow.Touch(&g.guard, b)
	cow.Touch(&g.guard, &g.places[id])
}

func (l *level) cellOf(metres float32) int32 {
	const farthest = 1 << 29
	return int32(math.Floor(float64(min(max(metres*l.perMetre, -farthest), farthest))))
}

// span returns the cells of a range, but never the same wrapped cell twice.
func (l *level) span(low, high float32, period int32) (first, last int32) {
	first = l.cellOf(low)
	return first, min(l.cellOf(high), first+period-1)
}

func (l *level) index(x, y, z int32) int32 {
	return ((z&(l.tiers-1))*l.side+y&(l.side-1))*l.side + x&(l.side-1)
}
