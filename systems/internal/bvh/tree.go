// Package bvh finds the boxes that overlap a box. A Tree is built in one go; a
// Forest of trees takes insertions and removals. Neither depends on the scale or
// the place of its boxes, and both reuse their memory.
package bvh

import "github.com/heartland-sim/heartland/systems/internal/vec"

const leafSize = 4

// Item is a box and its owner's name for it.
type Item struct {
	Box vec.Box
	ID  int32
}

// Nodes lie in depth-first order, so a search needs no stack. A node's items
// start at first; a leaf's end where those of the next node start.
type node struct {
	box   vec.Box
	skip  int32 // the first node that is not below this one
	first int32
}

// Tree is a bounding-volume hierarchy. Any number of goroutines may search it.
type Tree struct {
	// Items is what the tree holds. Call Builder.Build after changing its length,
	// and Refit or Build after changing a box.
	Items []Item
	nodes []node // the last one only marks the end of the items
}

// Search calls visit for each item that overlaps box, until it returns false.
func (t *Tree) Search(box *vec.Box, visit func(item *Item) bool) {
	nodes := t.nodes
	for i := 0; i < len(nodes)-1; {
		n := &nodes[i]
		if !overlap(&n.box, box) {
			i = int(n.skip)
			continue
		}
		i++
		if int(n.skip) != i {
			continue
		}
		items := t.Items[n.first:nodes[i].first]
		for k := range items {
			if overlap(&items[k].Box, box) && !visit(&items[k]) {
				return
			}
		}
	}
}

// overlap makes one hard-to-predict branch out of six.
func overlap(a, b *vec.Box) bool {
	return bit(a.Min.X <= b.Max.X)&bit(b.Min.X <= a.Max.X)&
		bit(a.Min.Y <= b.Max.Y)&bit(b.Min.Y <= a.Max.Y)&
		bit(a.Min.Z <= b.Max.Z)&bit(b.Min.Z <= a.Max.Z) != 0
}

func bit(set bool) (b uint8) {
	if set {
		b = 1
	}
	return b
}

// Refit makes the tree right again after its items' boxes changed.
func (t *Tree) Refit() {
	nodes := t.nodes
	for i := len(nodes) - 2; i >= 0; i-- {
		n, next := &nodes[i], &nodes[i+1]
		if int(n.skip) != i+1 {
			n.box = next.box
			include(&n.box, &nodes[next.skip].box)
			continue
		}
		n.box = t.Items[n.first].Box
		for k := n.first + 1; k < next.first; k++ {
			include(&n.box, &t.Items[k].Box)
		}
	}
}

func include(box, other *vec.Box) {
	box.Min, box.Max = box.Min.Min(other.Min), box.Max.Max(other.Max)
}

// Room is memory for many small trees, allocated at once.
type Room struct{ rest Tree }

// NewRoom is for trees of so many items in all.
func NewRoom(items int) Room { return Room{Tree{make([]Item, items), make([]node, 2*items)}} }

// Take returns an empty tree that can be built with count items and no allocation.
func (r *Room) Take(count int) Tree {
	items, nodes := r.rest.Items, r.rest.nodes
	r.rest = Tree{items[count:], nodes[2*count:]}
	return Tree{items[:0:count], nodes[: 0 : 2*count]}
}

// Clear empties the tree.
func (t *Tree) Clear() { t.Items, t.nodes = t.Items[:0], t.nodes[:0] }
