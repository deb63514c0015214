package bvh

import "github.com/heartland-sim/heartland/systems/internal/vec"

// Path is a box that moves in a straight line.
type Path struct {
	// Limit is the share of the move that is still of interest. A visitor may lower it.
	Limit         float32
	start         vec.Box
	inverseOfMove vec.V3
}

// NewPath returns the whole path of a box.
func NewPath(start vec.Box, move vec.V3) Path {
	inverse := func(v float32) float32 {
		if vec.Abs(v) < 1e-20 {
			return 1e20
		}
		return 1 / v
	}
	return Path{1, start, vec.V3{X: inverse(move.X), Y: inverse(move.Y), Z: inverse(move.Z)}}
}

// Meets reports whether the path overlaps a box before its limit.
func (p *Path) Meets(box *vec.Box) bool {
	a, b := box.Min.Sub(p.start.Max).Mul(p.inverseOfMove), box.Max.Sub(p.start.Min).Mul(p.inverseOfMove)
	enter, leave := a.Min(b), a.Max(b)
	return max(enter.X, enter.Y, enter.Z, 0) <= min(leave.X, leave.Y, leave.Z, p.Limit)
}

// Cast calls visit for each item that a path meets, in no useful order.
func (t *Tree) Cast(path *Path, visit func(item *Item)) {
	for i := 0; i < len(t.nodes)-1; {
		n := &t.nodes[i]
		if !path.Meets(&n.box) {
			i = int(n.skip)
			continue
		}
		if i++; int(n.skip) != i {
			continue
		}
		for k := n.first; k < t.nodes[i].first; k++ {
			if item := &t.Items[k]; item.ID >= 0 && path.Meets(&item.Box) {
				visit(item)
			}
		}
	}
}

// Cast calls visit for each box that a path meets.
func (f *Forest) Cast(path *Path, visit func(item *Item)) {
	for k := range treeCount {
		f.trees[k].Cast(path, visit)
	}
}
